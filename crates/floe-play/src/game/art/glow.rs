//! The light that lamps and lava throw on what is round them.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    model::point_light,
    noise::noise,
    palette::{FLAME, rgb},
};
use crate::game::{
    hero::Hero,
    lamps::Lamp,
    level::{LANE, Level},
    machines::{Drives, Linked},
    stage::{OnStage, across_lane},
};

/// Lava gets a light about every so many metres.
const STRIDE: f32 = 1.5;

/// A stretch of a pool or basin that glows by how much of it is molten.
#[derive(Component)]
#[require(OnStage, WaterSensor)]
pub struct Molten {
    liquid: String,
    /// Cubic metres.
    full: f32,
}

fn light_over(area: Rect) -> impl Bundle {
    children![(point_light(Vec3::ZERO), Transform::from_xyz(0.0, area.height() / 2.0 + 0.45, 0.35))]
}

pub fn spawn(
    mut commands: Commands,
    level: Res<Level>,
    new_heroes: Query<(), Added<Hero>>,
    lamps: Query<(Entity, &Lamp), Added<Lamp>>,
) {
    for (entity, lamp) in &lamps {
        commands.entity(entity).insert((Visibility::default(), light_over(lamp.area)));
    }
    if new_heroes.is_empty() {
        return;
    }
    let pools = level.water.iter().map(|pool| (*pool.area, &pool.liquid));
    for (area, liquid) in pools.chain(level.taps.iter().map(|tap| (*tap.fills, &tap.liquid))) {
        if !level.scalding_liquids().any(|(name, _)| name == liquid) {
            continue;
        }
        let count = (area.width() / STRIDE).ceil();
        for index in 0..count as u32 {
            let [left, right] = [index, index + 1].map(|end| area.min.x.lerp(area.max.x, end as f32 / count));
            let part = Rect::new(left, area.min.y, right, area.max.y);
            let molten = Molten { liquid: liquid.clone(), full: part.size().element_product() * 2.0 * LANE };
            commands.spawn((molten, across_lane(part), Visibility::default(), light_over(part)));
        }
    }
}

pub fn shine(
    (time, drives, settings): (Res<Time>, Res<Drives>, Res<WaterSettings>),
    mut lights: Query<(&ChildOf, &mut PointLight)>,
    lamps: Query<&Linked, With<Lamp>>,
    pools: Query<(&Molten, &WaterSensor)>,
) {
    for (parent, mut light) in &mut lights {
        if let Ok(link) = lamps.get(parent.parent()) {
            let flicker = 0.8 + 0.4 * noise(vec2(time.elapsed_secs() * 9.0, link.0 as f32));
            *light = point_light(rgb(FLAME) * 1.6 * drives[link.0].travel * flicker);
        } else if let Ok((molten, sensor)) = pools.get(parent.parent()) {
            let volume = settings.liquid_number(&molten.liquid).map_or(0.0, |number| sensor.liquid(number));
            *light = point_light(rgb(0xff6a20) * 1.3 * (volume / molten.full).min(1.0).powi(2));
        }
    }
}
