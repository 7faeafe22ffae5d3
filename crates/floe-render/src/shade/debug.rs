//! The views that show the particles or the surface's data instead of water.

use floe_gpu::Kernel;
use glam::UVec2;

use crate::View;
use crate::gpu::{Bindings, Recorder, Scratch, groups_for_pixels, kernels};

pub(super) struct DebugViews {
    show_particles: Kernel,
    show_sprites: Kernel,
    find_depth_range: Kernel,
    show_depth: Kernel,
    show_thickness: Kernel,
    show_normals: Kernel,
}

impl DebugViews {
    pub fn new(device: &wgpu::Device) -> Self {
        let [show_particles, show_sprites, find_depth_range, show_depth, show_thickness, show_normals] =
            kernels(
                device,
                "shade/debug",
                [
                    "show_particles",
                    "show_sprites",
                    "find_depth_range",
                    "show_depth",
                    "show_thickness",
                    "show_normals",
                ],
            );
        Self { show_particles, show_sprites, find_depth_range, show_depth, show_thickness, show_normals }
    }

    /// Makes `shaded` and `front`, for any view but the shaded surface.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        size: UVec2,
        view: View,
    ) {
        let kernels: &[&Kernel] = match view {
            View::Surface | View::Mesh => &[],
            View::Particles => &[&self.show_particles],
            View::Sprites => &[&self.show_sprites],
            View::Depth => &[&self.find_depth_range, &self.show_depth],
            View::Thickness => &[&self.show_thickness],
            View::Normals => &[&self.show_normals],
        };
        bindings.set("depth_range", &scratch.zeros(recorder, "floe depth range", 8));
        let mut pass = recorder.compute("shade");
        kernels.iter().for_each(|kernel| pass.run(kernel, groups_for_pixels(size), bindings));
    }
}
