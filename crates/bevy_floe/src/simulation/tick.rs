//! Gives each water its settings, and steps it.

use bevy::prelude::*;

use super::{cadence::Cadence, per_water::PerWater, waters::Waters};
use crate::{
    config::{WaterConfig, WaterSettings},
    extra::Each,
    messages::Faults,
    schedules::{Phase, Run},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TickOwed>()
        .add_systems(Run::Send, apply_settings.in_set(Phase::Describe))
        .add_systems(Run::Step, step);
}

/// Whether some water has yet to run the tick that closed last.
#[derive(Resource, Default)]
pub(crate) struct TickOwed(pub bool);

fn apply_settings(
    mut waters: Waters,
    mut settings: Each<WaterSettings>,
    mut faults: Faults,
    mut is_faulty: Local<PerWater<bool>>,
) {
    for floe in waters.working() {
        let (Some(settings), is_faulty) = (settings.of(floe.entity()), is_faulty.of(floe.id())) else {
            continue;
        };
        if *floe.world().settings() != settings.0 || *is_faulty {
            faults.check_once(floe.entity(), floe.world_mut().set_settings(settings.0.clone()), is_faulty);
        }
    }
}

pub(crate) fn step(
    mut waters: Waters,
    mut cadence: ResMut<Cadence>,
    mut owed: ResMut<TickOwed>,
    config: Res<WaterConfig>,
    mut faults: Faults,
) {
    let is_closing = cadence.is_closing();
    if is_closing {
        cadence.close();
    }
    for floe in waters.working().filter(|floe| is_closing || floe.owes_tick()) {
        floe.close_tick(config.when_late, &mut faults);
    }
    owed.0 = waters.working().any(|floe| floe.owes_tick());
}
