//! The level's drains and sources of heat.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    Turn,
    level::{LANE, Level},
    machines::{Drives, Linked},
    stage::{OnStage, placed},
};

#[derive(Clone)]
pub enum Effect {
    /// Of one liquid, or of all.
    Drain(Option<String>),
    Heat(Heat),
}

#[derive(Component)]
#[require(OnStage)]
pub struct Zone {
    pub area: Rect,
    pub effect: Effect,
    pub is_on: bool,
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, switch.in_set(Turn::React));
}

pub fn spawn(commands: &mut Commands, level: &Level) {
    let drains =
        level.drains.iter().map(|drain| (*drain.area, Effect::Drain(drain.only.clone()), &drain.worked_by));
    let heat = level.heat.iter().map(|source| {
        let heat = Heat::new(*source.temperature);
        (*source.area, Effect::Heat(source.rate.map_or(heat, |rate| heat.rate(*rate))), &source.worked_by)
    });
    for (area, effect, worked_by) in drains.chain(heat) {
        let shape = WaterShape::cuboid(area.width(), area.height(), 2.0 * LANE + 0.2);
        let mut zone = commands.spawn((Zone { area, effect, is_on: false }, shape, placed(area)));
        if let Some(name) = worked_by {
            zone.insert(Linked::to(name, level));
        }
    }
}

fn switch(
    mut commands: Commands,
    drives: Res<Drives>,
    mut zones: Query<(Entity, &mut Zone, Option<&Linked>)>,
) {
    for (entity, mut zone, link) in &mut zones {
        let is_on = link.is_none_or(|link| drives[link.0].is_on());
        if zone.is_on == is_on {
            continue;
        }
        zone.is_on = is_on;
        let mut entity = commands.entity(entity);
        match &zone.effect {
            _ if !is_on => entity.remove::<(WaterDrain, Heat)>(),
            Effect::Drain(None) => entity.insert(WaterDrain),
            Effect::Drain(Some(liquid)) => entity.insert((WaterDrain, WaterLiquid::new(liquid.clone()))),
            Effect::Heat(heat) => entity.insert(*heat),
        };
    }
}
