//! Smooths the depth of water and ice with a narrow-range filter.

use floe_gpu::Kernel;
use glam::Vec2;
use wgpu::TextureFormat::Rg32Float;

use super::Viewpoint;
use crate::gpu::{Bindings, Recorder, Scratch, groups_for_pixels, kernels, kernels_with, uniform};

/// The ring, in spacings, that cancels bumps one spacing apart.
const FIRST_RING: f32 = 0.42;
/// The widest ring, in spacings.
const MAX_RING: f32 = 2.2;

pub(super) struct Smooth {
    first_round: Kernel,
    narrow_range: Kernel,
}

impl Smooth {
    pub fn new(device: &wgpu::Device) -> Self {
        let [first_round] = kernels_with(device.into(), "surface/smooth", ["narrow_range"], &["FIRST"]);
        let [narrow_range] = kernels(device, "surface/smooth", ["narrow_range"]);
        Self { first_round, narrow_range }
    }

    /// Makes `surface_depth` from `nearest`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        let (device, groups) = (recorder.device, groups_for_pixels(from.size));
        let mut depths = [0, 1].map(|side| scratch.image(device, ("floe depth", side), from.size, Rg32Float));
        let mut pass = recorder.compute(from.pass_name("smooth"));
        let last = from.smoothing_rounds - 1;
        for round in 0..=last {
            let (radius, power) = match round {
                0 => (FIRST_RING, 1.0),
                _ => (MAX_RING, (last - round) as f32 / (last - 1) as f32),
            };
            // Each ring is turned, so that their samples do not line up. The last lies on the pixel grid.
            let turn = Vec2::from_angle(0.3 * (last - round) as f32);
            bindings.set("ring", &uniform(device, &[radius, power, turn.x, turn.y]));
            pass.run(
                if round == 0 { &self.first_round } else { &self.narrow_range },
                groups,
                bindings.set("rough", &depths[0]).set("smoothed", &depths[1]),
            );
            depths.swap(0, 1);
        }
        let [finished, _] = depths;
        bindings.set("surface_depth", &finished);
        finished
    }
}
