//! Turns a level into colliders and water.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    conditions, hero, lamps,
    level::{LANE, Level, Raft, Slope},
    machines, spells, zones,
};
use crate::quality::Quality;

/// Keeps a body in the plane of the picture.
pub const IN_PLANE: LockedAxes = LockedAxes::new().lock_translation_z().lock_rotation_x().lock_rotation_y();

/// Goes when the level ends or starts again.
#[derive(Component, Default)]
pub struct OnStage;

/// A loose thing, with its size or radius in metres.
#[derive(Component)]
#[require(OnStage, RigidBody::Dynamic, LockedAxes = IN_PLANE, TransformInterpolation)]
pub enum Cargo {
    Crate(Vec3),
    Raft(Vec3),
    Boulder(f32),
}

pub fn plugin(app: &mut App) {
    app.add_observer(|ice: On<Add, IcePiece>, mut commands: Commands| {
        commands.entity(ice.entity).insert(IN_PLANE);
    });
}

/// The distance between particles, in metres.
fn spacing(quality: Quality) -> f32 {
    match quality {
        Quality::Low => 0.1,
        Quality::Medium => 0.075,
        Quality::High => 0.05,
    }
}

/// Where the middle of an area is, on the lane.
pub fn placed(area: Rect) -> Transform {
    Transform::from_translation(area.center().extend(0.0))
}

/// An area across the whole lane.
pub fn across_lane(area: Rect) -> (WaterShape, Transform) {
    (WaterShape::cuboid(area.width(), area.height(), 2.0 * LANE), placed(area))
}

/// An area as a solid that no water gets round.
pub fn barrier(area: Rect) -> (Collider, Transform) {
    (Collider::cuboid(area.width(), area.height(), 2.0 * LANE + 0.4), placed(area))
}

/// A slope as such a solid.
fn ramp(slope: Slope) -> Option<(Collider, Transform)> {
    let middle = slope.incline().bounds().center();
    let ends = |corner: Vec2| [-1.0, 1.0].map(|side| (corner - middle).extend(side * (LANE + 0.2)));
    let hull = Collider::convex_hull(slope.outline().into_iter().flat_map(ends).collect())?;
    Some((hull, Transform::from_translation(middle.extend(0.0))))
}

/// Clears the stage, and sets it for the start of the level.
pub fn set(
    mut commands: Commands,
    (level, quality): (Res<Level>, Res<Quality>),
    (mut floe, mut config, mut settings): (ResMut<Floe>, ResMut<WaterConfig>, ResMut<WaterSettings>),
    old: Query<Entity, With<OnStage>>,
) {
    for entity in &old {
        commands.entity(entity).despawn();
    }
    config.spacing = spacing(*quality);
    config.capacity = (level.max_water() * 1.5 / config.spacing.powi(3)) as u32 + 1000;
    settings.kill_height = Some(level.bounds.min.y - 2.0);
    settings.ice_strength = level.ice_strength.unwrap_or(floe::Settings::default().ice_strength);
    settings.liquids.clone_from(&level.other_liquids);
    floe.reset();

    for ground in &level.ground {
        commands.spawn((OnStage, RigidBody::Static, barrier(ground.area())));
    }
    for ramp in level.slopes.iter().copied().filter_map(ramp) {
        commands.spawn((OnStage, RigidBody::Static, ramp));
    }
    // Unseen panes keep the water in the lane. Ice freezes to them, so a bridge needs no piers.
    let pane = level.bounds.inflate(8.0);
    for side in [-1.0, 1.0] {
        let place = Transform::from_translation(pane.center().extend(side * (LANE + 0.5)));
        commands.spawn((
            OnStage,
            WaterCollider::default(),
            WaterShape::cuboid(pane.width(), pane.height(), 1.0),
            place,
        ));
    }
    for pool in &level.water {
        let water = Water::default();
        let water = match level.liquid(&pool.liquid) {
            Some(liquid) if pool.frozen => {
                water.temperature((liquid.freezing_point - 10.0).clamp(-273.0, 10.0))
            }
            Some(_) => water,
            None => water.temperature(if pool.frozen { -10.0 } else { 5.0 }),
        };
        let mut area = *pool.area;
        if pool.frozen {
            // Rows are centred in their shape, and a dam whose lowest is off the floor would leak.
            area.max.y =
                area.min.y + (area.height() / config.spacing + 0.01).floor().max(1.0) * config.spacing;
        }
        commands.spawn((OnStage, water, WaterLiquid::new(pool.liquid.clone()), across_lane(area)));
    }
    for area in &level.crates {
        let size = area.size().extend(area.width().min(LANE * 1.5));
        commands.spawn((
            Cargo::Crate(size),
            Collider::from(Cuboid::from_size(size)),
            ColliderDensity(450.0),
            placed(**area),
        ));
    }
    for Raft { area, moored } in &level.rafts {
        let size = area.size().extend(LANE * 1.5);
        commands.spawn((
            Cargo::Raft(size),
            if *moored { IN_PLANE.lock_translation_x() } else { IN_PLANE },
            Collider::from(Cuboid::from_size(size)),
            ColliderDensity(400.0),
            // Ballast, so that a flood does not capsize it.
            CenterOfMass(Vec3::NEG_Y * 0.4),
            AngularDamping(6.0),
            LinearDamping(2.0),
            placed(**area),
        ));
    }
    for boulder in &level.boulders {
        commands.spawn((
            Cargo::Boulder(*boulder.radius),
            Collider::sphere(*boulder.radius),
            ColliderDensity(2700.0),
            // Rolling resistance.
            AngularDamping(0.3),
            // A floe that is crushed under it can kick it out of the level.
            MaxLinearSpeed(7.0),
            Transform::from_translation(boulder.at.extend(0.0)),
        ));
    }
    machines::spawn(&mut commands, &level);
    lamps::spawn(&mut commands, &level);
    zones::spawn(&mut commands, &level);
    conditions::spawn(&mut commands, &level);
    hero::spawn(&mut commands, *level.start);
    spells::spawn(&mut commands, &level);
}
