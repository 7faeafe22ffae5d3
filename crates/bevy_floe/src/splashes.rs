//! Turns the water's splashes into messages.

use bevy::prelude::*;
use floe::Event;

use crate::{
    bodies::Bodies,
    config::WaterConfig,
    extra::Each,
    messages::{Faults, Splash},
    schedules::{Phase, Run},
    simulation::{per_water::PerWater, waters::Waters},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Run::Receive, announce.in_set(Phase::React));
}

fn announce(
    mut waters: Waters,
    mut configs: Each<WaterConfig>,
    bodies: Bodies,
    mut splashes: MessageWriter<Splash>,
    mut faults: Faults,
    mut is_faulty: Local<PerWater<bool>>,
) {
    for floe in waters.working() {
        let water = floe.entity();
        let threshold = configs.of(water).and_then(|config| config.splash_threshold);
        faults.check_once(water, floe.world_mut().set_splash_threshold(threshold), is_faulty.of(floe.id()));
        for event in floe.world_mut().take_events() {
            if let Event::Splash { position, energy, body, .. } = event {
                splashes.write(Splash {
                    position,
                    energy,
                    body: body.and_then(|body| bodies.entity(body, floe)),
                    water,
                });
            }
        }
    }
}
