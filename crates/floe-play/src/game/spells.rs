//! Frost and fire, and the warmth that frees the hero from ice.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;
use serde::Deserialize;

use super::{
    Turn,
    hero::{Controls, Hero},
    level::{LANE, Level},
    stage::OnStage,
};

/// How far from the hero's chest a spell can be aimed, in metres.
const REACH: f32 = 3.8;
/// The radius of a spell in the picture, in metres. It acts across the whole lane.
pub const RADIUS: f32 = 0.68;
const CHEST: Vec2 = vec2(0.0, 0.6);

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Spell {
    Frost,
    Fire,
}

/// The spell at work: the one that the player asks for, if the level allows it.
#[derive(Default, Deref, Resource)]
pub struct Casting(Option<Spell>);

#[derive(Component)]
pub struct Focus;

/// Feels for lava round the focus, far enough out that a sweep is warned of it in time.
#[derive(Component)]
#[require(WaterSensor, Transform)]
pub struct Surroundings;

/// Melts the ice round a trapped hero, for this many more seconds.
#[derive(Component)]
pub struct Warmth(pub f32);

pub fn plugin(app: &mut App) {
    app.init_resource::<Casting>().add_systems(FixedUpdate, (cast, thaw).in_set(Turn::React));
}

pub fn spawn(commands: &mut Commands, level: &Level) {
    let across = Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2));
    let mut focus = commands.spawn((OnStage, Focus, WaterShape::cylinder(RADIUS, 2.0 * LANE + 0.2), across));
    if level.scalding_liquids().next().is_some() {
        focus.with_child((Surroundings, WaterShape::cylinder(RADIUS + 0.5, 2.0 * LANE)));
    }
    commands.spawn((OnStage, Warmth(0.0), WaterShape::cylinder(0.5, 2.0 * LANE + 0.2), across));
}

/// Where a spell lands: at `aim`, or as near to it as the hero can reach.
pub fn target(feet: Vec2, aim: Vec2) -> Vec2 {
    feet + CHEST + (aim - feet - CHEST).clamp_length_max(REACH)
}

/// Near lava, fire is as hot as that, or it would chill it. Elsewhere it is too mild to boil the player's water away.
fn fire(level: &Level, settings: &WaterSettings, near: Option<&WaterSensor>) -> Heat {
    let is_near =
        |name| settings.liquid_number(name).is_ok_and(|it| near.is_some_and(|near| near.liquid(it) > 0.0));
    let scalding = level.scalding_liquids().filter(|&(name, _)| is_near(name));
    let celsius = scalding.map(|(_, celsius)| celsius).fold(50.0, f32::max);
    Heat::new(celsius).rate(400.0 / celsius)
}

pub fn cast(
    mut commands: Commands,
    (controls, level, settings): (Res<Controls>, Res<Level>, Res<WaterSettings>),
    surroundings: Query<&WaterSensor, With<Surroundings>>,
    mut casting: ResMut<Casting>,
    hero: Single<&Hero>,
    focus: Single<(Entity, &mut Transform), With<Focus>>,
) {
    let (focus, mut place) = focus.into_inner();
    place.translation = target(hero.feet, controls.aim).extend(0.0);
    casting.0 = controls.spell.filter(|spell| level.spells.contains(spell));
    let fire = fire(&level, &settings, surroundings.single().ok());
    match casting.0 {
        Some(Spell::Frost) => commands.entity(focus).insert(Heat::new(-35.0)),
        Some(Spell::Fire) => commands.entity(focus).insert(fire),
        None => commands.entity(focus).remove::<Heat>(),
    };
}

fn thaw(
    mut commands: Commands,
    time: Res<Time>,
    hero: Single<(&Hero, &WaterSensor, &Immersion)>,
    warmth: Single<(Entity, &mut Warmth, &mut Transform)>,
    mover: MoveAndSlide,
    ice: Query<(), With<IcePiece>>,
) {
    let ((hero, inside, immersion), (entity, mut warmth, mut place)) = (*hero, warmth.into_inner());
    let (body, centre) = hero.body();
    let (mut left, mut right, mut above, mut touches_ice) = (false, false, false, false);
    mover.intersections(
        &body,
        centre,
        Quat::IDENTITY,
        0.05,
        &SpatialQueryFilter::DEFAULT,
        |solid, _, normal| {
            touches_ice |= ice.contains(solid);
            left |= normal.x > 0.7;
            right |= normal.x < -0.7;
            above |= normal.y < -0.6;
            true
        },
    );
    let held_under = above && immersion.depth() > 0.4;
    // The edge of a thin fin of ice stops a sweep, but makes no contact.
    let (headroom, filter) = (ShapeCastConfig::from_max_distance(0.1), SpatialQueryFilter::DEFAULT);
    let roof = mover.spatial_query.cast_shape(&body, centre, Quat::IDENTITY, Dir3::Y, &headroom, &filter);
    let cannot_jump_clear = hero.blocked && roof.is_some_and(|roof| ice.contains(roof.entity));
    let trapped =
        inside.ice() > 0.03 || cannot_jump_clear || (touches_ice && (held_under || (left && right)));
    warmth.0 = if trapped { 0.4 } else { (warmth.0 - time.delta_secs()).max(0.0) };
    place.translation = centre + Vec3::Y * 0.15;
    if warmth.0 > 0.0 {
        commands.entity(entity).insert(Heat::new(30.0));
    } else {
        commands.entity(entity).remove::<Heat>();
    }
}
