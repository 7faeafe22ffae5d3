//! Finds how the surface moves, and the water's normals.

use floe_gpu::Kernel;
use wgpu::TextureFormat::Rgba16Float;

use super::Viewpoint;
use crate::gpu::{Bindings, Compiler, Recorder, Scratch, groups_for_pixels, kernels};

pub(super) struct Normals {
    find_flow: Kernel,
    find_normals: Kernel,
}

impl Normals {
    pub fn new(compiler: Compiler) -> Self {
        let [find_flow] = kernels(compiler.device, "surface/find_flow", ["find_flow"]);
        let [find_normals] = kernels(compiler, "surface/normals", ["find_normals"]);
        Self { find_flow, find_normals }
    }

    /// Makes `normals`, and `flow` if the viewpoint needs it.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        if from.sees_flow {
            let size = (from.size + 3) / 4;
            let flow = scratch.image(recorder.device, ("floe flow", 0), size, Rgba16Float);
            bindings.set("new_flow", &flow).set("flow", &flow);
            recorder.compute("flow").run(&self.find_flow, groups_for_pixels(size), bindings);
        }
        let normals = scratch.image(recorder.device, ("floe normals", 0), from.size, Rgba16Float);
        bindings.set("new_normals", &normals).set("normals", &normals);
        let mut pass = recorder.compute(from.pass_name("normals"));
        pass.run(&self.find_normals, groups_for_pixels(from.size), bindings);
        normals
    }
}
