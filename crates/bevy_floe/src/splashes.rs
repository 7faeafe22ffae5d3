//! Turns the water's splashes into messages.

use bevy::prelude::*;
use floe::Event;

use crate::{
    bodies::Bodies,
    config::WaterConfig,
    messages::{Faults, Splash},
    schedules::{Phase, Run},
    simulation::Floe,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Run::Receive, announce.in_set(Phase::React));
}

fn announce(
    mut floe: ResMut<Floe>,
    config: Res<WaterConfig>,
    bodies: Bodies,
    mut splashes: MessageWriter<Splash>,
    mut faults: Faults,
    mut is_faulty: Local<bool>,
) {
    faults.check_once(None, floe.world_mut().set_splash_threshold(config.splash_threshold), &mut is_faulty);
    for event in floe.world_mut().take_events() {
        if let Event::Splash { position, energy, body, .. } = event {
            splashes.write(Splash {
                position,
                energy,
                body: body.and_then(|body| bodies.entity(body, &floe)),
            });
        }
    }
}
