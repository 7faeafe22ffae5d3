//! Finds the water's normals from its depth.

use floe_gpu::Kernel;
use wgpu::TextureFormat::Rgba16Float;

use super::Viewpoint;
use crate::gpu::{Bindings, Compiler, Recorder, Scratch, groups_for_pixels, kernels};

pub(super) struct Normals {
    find_normals: Kernel,
}

impl Normals {
    pub fn new(compiler: Compiler) -> Self {
        let [find_normals] = kernels(compiler, "surface/normals", ["find_normals"]);
        Self { find_normals }
    }

    /// Makes `normals`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        let normals = scratch.image(recorder.device, ("floe normals", 0), from.size, Rgba16Float);
        bindings.set("new_normals", &normals).set("normals", &normals);
        let mut pass = recorder.compute(from.pass_name("normals"));
        pass.run(&self.find_normals, groups_for_pixels(from.size), bindings);
        normals
    }
}
