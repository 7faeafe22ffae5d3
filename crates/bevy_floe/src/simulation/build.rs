//! Makes a backend, on Bevy's device or on the CPU.

use bevy::math::DVec3;
#[cfg(feature = "render")]
use bevy::{
    prelude::Res,
    render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue},
};

use super::engine::Engine;

#[cfg(feature = "render")]
pub(crate) type Device<'w> =
    Option<(Res<'w, RenderDevice>, Res<'w, RenderQueue>, Res<'w, RenderAdapterInfo>)>;
#[cfg(not(feature = "render"))]
pub(crate) type Device<'w> = Option<()>;

/// m.
const MAX_SHIFT: f64 = 1e5;

/// All that cannot change without a rebuild.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Blueprint {
    /// As bits, so that NaN is refused once and not at every frame.
    pub spacing_bits: u32,
    pub capacity: u32,
    pub awake_capacity: Option<u32>,
    pub is_on_gpu: bool,
    pub report_lag: u32,
}

impl Blueprint {
    pub(super) fn build(self, origin: DVec3, device: &Device) -> floe::Result<Engine> {
        let builder = floe::World::builder(f32::from_bits(self.spacing_bits))
            .awake_capacity(self.awake_capacity.unwrap_or(self.capacity));
        let mut world = builder.capacity(self.capacity).report_lag(self.report_lag).build()?;
        // One shift is an `f32` of limited length, so a far origin takes several.
        while world.origin().distance(origin) > 1e-6 {
            world.shift_origin((origin - world.origin()).clamp_length_max(MAX_SHIFT).as_vec3())?;
        }
        world.listen_for_splashes(true);
        match device {
            _ if !self.is_on_gpu => Ok(Engine::cpu(world)),
            #[cfg(feature = "render")]
            Some((device, queue, _)) => Engine::gpu(world, device.wgpu_device(), queue),
            _ => Err(floe::Error::NoAdapter(
                "`Backend::Gpu` needs Bevy's renderer and the feature `render`; use `Backend::Auto` or `Cpu`"
                    .into(),
            )),
        }
    }
}

pub(crate) fn is_hardware(device: &Device) -> bool {
    match device {
        #[cfg(feature = "render")]
        Some((_, _, adapter)) => adapter.device_type != wgpu::DeviceType::Cpu,
        _ => false,
    }
}
