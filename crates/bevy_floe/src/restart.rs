//! Builds each water, and builds it anew when its configuration changes.

use bevy::prelude::*;
use floe::custom::Program;

use crate::{
    config::{Backend, WaterConfig},
    custom::program::WaterProgram,
    extra::Each,
    messages::{Faults, WaterRestarted},
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::{
        build::{Blueprint, Device, is_hardware},
        cadence::Cadence,
        per_water::PerWater,
        waters::Waters,
    },
};

/// A browser's reports come back through another process, and only between frames.
const GPU_REPORT_LAG: u32 = if cfg!(target_arch = "wasm32") { 3 } else { 2 };

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Run::Prepare, restart.in_set(Phase::Restart));
}

fn restart(
    mut waters: Waters,
    (mut configs, mut programs): (Each<WaterConfig>, Each<WaterProgram>),
    overrides: Res<Overrides>,
    device: Device,
    mut cadence: ResMut<Cadence>,
    mut last_tried: Local<PerWater<Option<Blueprint>>>,
    mut restarted: MessageWriter<WaterRestarted>,
    mut faults: Faults,
) {
    let mut has_restarted = false;
    // Regions are placed by it, so it outlasts a rebuild, and a new water takes it on.
    let origin = waters.get(None).map(|main| main.world().origin()).unwrap_or_default();
    for floe in waters.iter_mut() {
        let (water, last_tried) = (floe.entity(), last_tried.of(floe.id()));
        let Some(config) = configs.of(water) else { continue };
        let wanted = blueprint(&config, programs.of(water).as_deref(), overrides.of(water), &device);
        #[cfg(feature = "render")]
        if floe.is_on_gpu() && device.as_ref().is_some_and(|(device, ..)| device.is_changed()) {
            // Bevy has replaced a lost device.
            *last_tried = None;
        }
        let is_outdated = last_tried.replace(wanted) != Some(wanted);
        if faults.check(water, floe.restart_if_due(wanted, is_outdated, origin, &device)) == Some(true) {
            restarted.write(WaterRestarted { water });
            has_restarted = true;
        }
        #[cfg(feature = "render")]
        floe.set_fallback(config.backend == Backend::Auto);
    }
    // While another water runs on, this one joins the open tick.
    if has_restarted && waters.are_fresh() {
        *cadence = default();
    }
}

fn blueprint(
    config: &WaterConfig,
    own: Option<&WaterProgram>,
    overrides: &Overrides,
    device: &Device,
) -> Blueprint {
    let program = overrides.program().or(own.map(|own| &**own));
    let is_on_gpu = match config.backend {
        Backend::Auto if !program.is_none_or(Program::runs_on_cpu) => device.is_some(),
        Backend::Auto => is_hardware(device) && program.is_none_or(Program::runs_on_gpu),
        Backend::Gpu => true,
        Backend::Cpu => false,
    };
    Blueprint {
        spacing_bits: overrides.scene().map_or(config.spacing, |scene| scene.spacing).to_bits(),
        capacity: overrides.scene().map_or(0, |scene| scene.min_capacity).max(config.capacity),
        awake_capacity: overrides.scene().and_then(|scene| scene.awake_capacity).or(config.awake_capacity),
        is_on_gpu,
        report_lag: config.report_lag.unwrap_or(if is_on_gpu { GPU_REPORT_LAG } else { 0 }),
    }
}
