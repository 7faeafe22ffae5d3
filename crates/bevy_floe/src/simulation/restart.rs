//! Builds the water, and builds it anew when its configuration changes.

use bevy::prelude::*;
#[cfg(feature = "render")]
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use floe::CpuWater;

use super::{Engine, Floe};
use crate::{Backend, WaterConfig, WaterProgram, WaterRestarted, custom, messages::Faults, scene::Playing};

const GPU_REPORT_LAG: u32 = 2;

/// What a scene asks of the water.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub spacing: f32,
    pub capacity: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Blueprint {
    /// As bits, so that NaN is refused once and not at every frame.
    spacing: u32,
    capacity: u32,
    is_on_gpu: bool,
    report_lag: u32,
}

#[cfg(feature = "render")]
type Device<'w> = Option<(Res<'w, RenderDevice>, Res<'w, RenderQueue>, Res<'w, RenderAdapterInfo>)>;
#[cfg(not(feature = "render"))]
type Device<'w> = Option<()>;

pub(super) fn restart(
    mut floe: ResMut<Floe>,
    config: Res<WaterConfig>,
    program: Res<WaterProgram>,
    playing: Res<Playing>,
    device: Device,
    mut restarted: MessageWriter<WaterRestarted>,
    mut faults: Faults,
) {
    let program = custom::wanted(&program, &playing);
    let is_on_gpu = match config.backend {
        Backend::Auto if !program.runs_on_cpu() => device.is_some(),
        Backend::Auto => is_hardware(&device) && program.runs_on_gpu(),
        Backend::Gpu => true,
        Backend::Cpu => false,
    };
    let wanted = Blueprint {
        spacing: floe.demand.map_or(config.spacing, |demand| demand.spacing).to_bits(),
        capacity: floe.demand.map_or(0, |demand| demand.capacity).max(config.capacity),
        is_on_gpu,
        report_lag: config.report_lag.unwrap_or(if is_on_gpu { GPU_REPORT_LAG } else { 0 }),
    };
    #[cfg(feature = "render")]
    if floe.is_on_gpu() && device.as_ref().is_some_and(|(device, ..)| device.is_changed()) {
        // Bevy has replaced a lost device.
        floe.blueprint = None;
    }
    let wants_reset = std::mem::take(&mut floe.wants_reset);
    if floe.blueprint.replace(wanted) != Some(wanted) || wants_reset && !floe.is_sound {
        match faults.check(None, build(wanted, &device)) {
            Some(engine) => (floe.engine, floe.is_sound) = (engine, true),
            // The last good water runs on.
            None => return,
        }
        floe.builds += 1;
        let is_profiling = floe.is_profiling;
        floe.set_profiling(is_profiling);
    } else if wants_reset {
        floe.engine.reset();
    } else {
        return;
    }
    floe.epoch += 1;
    floe.generation += 1;
    floe.is_fresh = true;
    restarted.write(WaterRestarted);
}

fn build(blueprint: Blueprint, device: &Device) -> floe::Result<Engine> {
    let builder = floe::World::builder(f32::from_bits(blueprint.spacing));
    let mut world = builder.capacity(blueprint.capacity).report_lag(blueprint.report_lag).build()?;
    world.listen_for_splashes(true);
    match device {
        _ if !blueprint.is_on_gpu => Ok(Engine::Cpu(Box::new(CpuWater::new(world)))),
        #[cfg(feature = "render")]
        Some((device, queue, _)) => {
            super::gpu::OnGpu::new(world, device.wgpu_device(), queue).map(|gpu| Engine::Gpu(Box::new(gpu)))
        }
        _ => Err(floe::Error::NoAdapter(
            "`Backend::Gpu` needs Bevy's renderer and the feature `render`; use `Backend::Auto` or `Cpu`"
                .into(),
        )),
    }
}

fn is_hardware(device: &Device) -> bool {
    match device {
        #[cfg(feature = "render")]
        Some((_, _, adapter)) => adapter.device_type != wgpu::DeviceType::Cpu,
        _ => false,
    }
}
