//! Gives the water its settings, and steps it.

use bevy::prelude::*;

use super::resource::Floe;
use crate::{
    config::{WaterConfig, WaterSettings},
    messages::Faults,
    schedules::{Phase, Run},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Run::Send, apply_settings.in_set(Phase::Describe)).add_systems(Run::Step, step);
}

fn apply_settings(
    mut floe: ResMut<Floe>,
    settings: Res<WaterSettings>,
    mut faults: Faults,
    mut is_faulty: Local<bool>,
) {
    if *floe.world().settings() != settings.0 || *is_faulty {
        faults.check_once(None, floe.world_mut().set_settings(settings.0.clone()), &mut is_faulty);
    }
}

pub(crate) fn step(mut floe: ResMut<Floe>, config: Res<WaterConfig>, mut faults: Faults) {
    floe.close_tick(config.when_late, &mut faults);
}
