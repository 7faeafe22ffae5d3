//! Reads the host's depth, and finds where the near plane is under water.

use floe_gpu::Kernel;
use glam::UVec2;
use wgpu::TextureFormat::{Rg32Float, Rgba16Float};

use crate::gpu::{Bindings, Compiler, Recorder, Scratch, groups_for_pixels, kernels};

pub(crate) struct Prepare {
    read_depth: Kernel,
    read_depth_samples: Kernel,
    find_submersion: Kernel,
    add_submersion: Kernel,
}

impl Prepare {
    pub fn new(compiler: Compiler) -> Self {
        let [read_depth, read_depth_samples, find_submersion, add_submersion] = kernels(
            compiler,
            "surface/prepare",
            ["read_depth", "read_depth_samples", "find_submersion", "add_submersion"],
        );
        Self { read_depth, read_depth_samples, find_submersion, add_submersion }
    }

    /// Makes `scene_depth` and `submersion`. `still` is a grid of the still water around the near plane.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        host_depth: &wgpu::TextureView,
        size: UVec2,
        still: Option<Bindings>,
    ) {
        let (device, submersion_size) = (recorder.device, (size + 7) / 8);
        let depth = scratch.image(device, ("floe scene depth", 0), size, Rg32Float);
        let submersion = scratch.image(device, ("floe submersion", 0), submersion_size, Rgba16Float);
        bindings.set("host_depth", host_depth).set("host_depth_samples", host_depth);
        bindings
            .set("new_scene_depth", &depth)
            .set("scene_depth", &depth)
            .set("new_submersion", &submersion)
            .set("submersion", &submersion);
        let read =
            if host_depth.texture().sample_count() > 1 { &self.read_depth_samples } else { &self.read_depth };
        let mut pass = recorder.compute("read scene");
        pass.run(read, groups_for_pixels(size), bindings);
        pass.run(&self.find_submersion, groups_for_pixels(submersion_size), bindings);
        if let Some(still) = still {
            let both = scratch.image(device, ("floe submersion", 1), submersion_size, Rgba16Float);
            let mut own = bindings.clone();
            own.set_all(still).set("new_submersion", &both);
            pass.run(&self.add_submersion, groups_for_pixels(submersion_size), &own);
            bindings.set("submersion", &both);
        }
    }
}
