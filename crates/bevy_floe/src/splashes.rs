//! Turns the water's splashes and boiling into messages.

use bevy::prelude::*;
use floe::Event;

use crate::{
    bodies::Bodies,
    config::WaterConfig,
    extra::Each,
    messages::{Faults, Splash, WaterBoiled},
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
    mut boiled: MessageWriter<WaterBoiled>,
    mut faults: Faults,
    mut is_faulty: Local<PerWater<bool>>,
) {
    for floe in waters.working() {
        let water = floe.entity();
        let threshold = configs.of(water).and_then(|config| config.splash_threshold);
        faults.check_once(water, floe.world_mut().set_splash_threshold(threshold), is_faulty.of(floe.id()));
        for event in floe.world_mut().take_events() {
            match event {
                Event::Splash { position, energy, body, .. } => {
                    let body = body.and_then(|body| bodies.entity(body, floe));
                    splashes.write(Splash { position, energy, body, water });
                }
                Event::Boiled { position, volume, liquid, .. } => {
                    boiled.write(WaterBoiled { position, volume, liquid, water });
                }
                _ => {}
            }
        }
    }
}
