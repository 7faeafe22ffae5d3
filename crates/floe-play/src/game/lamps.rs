//! Basins that burn once they hold their fuel and fire touches them.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    Turn,
    hero::{Controls, Hero},
    level::{LANE, Level},
    machines::{Drives, Linked},
    spells::{self, Casting, Spell},
    stage::across_lane,
};

/// The share of a lamp that must be fuel for it to light.
const ENOUGH: f32 = 0.3;
/// How long a lamp takes to burn up and work its machines fully, in seconds.
const KINDLING: f32 = 1.2;

#[derive(Component)]
#[require(WaterSensor)]
pub struct Lamp {
    pub area: Rect,
    fuel: String,
    pub is_fuelled: bool,
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, burn.in_set(Turn::React).after(spells::cast));
}

pub fn spawn(commands: &mut Commands, level: &Level) {
    for lamp in &level.lamps {
        // Fuel that floats on other liquid counts too.
        let watched = Rect { max: lamp.area.max + Vec2::Y * 0.4, ..*lamp.area };
        commands.spawn((
            Lamp { area: *lamp.area, fuel: lamp.fuel.clone(), is_fuelled: false },
            Linked::to(&lamp.name, level),
            across_lane(watched),
        ));
    }
}

fn burn(
    (time, casting, controls, settings): (Res<Time>, Res<Casting>, Res<Controls>, Res<WaterSettings>),
    hero: Single<&Hero>,
    mut drives: ResMut<Drives>,
    mut lamps: Query<(&mut Lamp, &Linked, &WaterSensor)>,
) {
    let aim = spells::target(hero.feet, controls.aim);
    for (mut lamp, link, sensor) in &mut lamps {
        let fuel = settings.liquid_number(&lamp.fuel).map_or(0.0, |fuel| sensor.liquid(fuel));
        lamp.is_fuelled = fuel >= ENOUGH * lamp.area.size().element_product() * 2.0 * LANE;
        let is_touched = aim.distance(aim.clamp(lamp.area.min, lamp.area.max)) < spells::RADIUS;
        let drive = &mut drives[link.0];
        drive.pulled |= lamp.is_fuelled && is_touched && **casting == Some(Spell::Fire);
        if drive.pulled {
            drive.travel = (drive.travel + time.delta_secs() / KINDLING).min(1.0);
        }
    }
}
