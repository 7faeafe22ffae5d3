//! Which liquid an entity's components pour, take or see.

use std::borrow::Cow;

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};

use super::placement::{NamedLiquid, Placement};
use crate::{
    dormant::once_used,
    schedules::{Phase, Run},
    simulation::waters::Waters,
};

pub(super) fn plugin(app: &mut App) {
    let is_used = once_used::<WaterLiquid>(app);
    app.register_type::<WaterLiquid>()
        .add_observer(forget)
        .add_systems(Run::Send, look_up.in_set(Phase::Ask).run_if(is_used));
}

/// Names one of the [settings'](crate::WaterSettings) liquids for the components on the same entity.
///
/// A [`Water`](crate::Water) or an emitter gives that liquid. A drain takes only that, and a sensor or another query
/// sees only that and its solid. While the settings lack it, they send a [`WaterError`](crate::WaterError) and wait.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_floe::prelude::*;
///
/// fn volcano(mut commands: Commands, mut settings: ResMut<WaterSettings>) {
///     settings.add_liquid(Liquid::lava());
///     commands.spawn((WaterEmitter::nozzle(0.1, 0.02), WaterLiquid::new("lava")));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Component, Debug, PartialEq)]
pub struct WaterLiquid(pub Cow<'static, str>);

impl WaterLiquid {
    /// The liquid of this name. The main one's is "water".
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

/// The placement changes when the liquid comes or goes, so that what was refused is tried again.
fn look_up(waters: Waters, mut named: Query<(&WaterLiquid, &mut Placement)>) {
    for (WaterLiquid(name), mut placement) in &mut named {
        let known_in = waters
            .iter()
            .filter(|floe| placement.is_in(floe.entity(), true))
            .filter(|floe| floe.world().settings().liquid_names().any(|own| own == name))
            .count();
        if placement.liquid.as_ref().is_none_or(|last| last.name != *name || last.known_in != known_in) {
            placement.liquid = Some(NamedLiquid { name: name.to_string(), known_in });
        }
    }
}

fn forget(removed: On<Remove, WaterLiquid>, mut placed: Query<&mut Placement, Allow<Disabled>>) {
    if let Ok(mut placement) = placed.get_mut(removed.entity) {
        placement.liquid = None;
    }
}
