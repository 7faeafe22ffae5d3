//! The length of water and of ice along each ray.

use bytemuck::{Pod, Zeroable};
use floe::DrawParticle;
use glam::UVec2;

use super::{SCENE, Viewpoint};
use crate::gpu::{Bindings, Kernel, Recorder, Scratch, Shader, groups_for_items, groups_for_pixels, uniform};
use crate::{cloud, liquid};

const SHADER: Shader = Shader {
    name: "floe thickness",
    parts: &[liquid::WGSL, DrawParticle::WGSL, cloud::GRID, SCENE, include_str!("thickness.wgsl")],
};

const MOST_LEVELS: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Level {
    size: UVec2,
    first: u32,
    is_top: u32,
}

pub(super) struct Thickness {
    add_all: Kernel,
    add_visible: Kernel,
    descend: Kernel,
    finish: Kernel,
}

impl Thickness {
    pub fn new(device: &wgpu::Device) -> Self {
        let [add_all, add_visible, descend, finish] =
            SHADER.kernels(device, ["add_all", "add_visible", "descend", "finish"]);
        Self { add_all, add_visible, descend, finish }
    }

    /// Makes `columns`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        let device = recorder.device;
        // A level of no size takes no particles.
        let mut levels = [Level::zeroed(); MOST_LEVELS];
        let widest = from.widest_spacing.clamp(1.0, from.size.max_element() as f32);
        let count = (widest.log2() as usize + 1).clamp(2, MOST_LEVELS);
        let (mut size, mut texels) = (from.size, 0);
        for (rank, level) in levels[..count].iter_mut().enumerate() {
            size = (size + 1) / 2;
            *level = Level { size, first: texels, is_top: u32::from(rank + 1 == count) };
            texels += size.element_product();
        }
        let sums = scratch.zeros(recorder, "floe thickness sums", 12 * u64::from(texels));
        bindings.set("open_sums", &sums).set("sums", &sums).set("levels", &uniform(device, &levels));

        let mut pass = recorder.compute(from.pass_name("thickness"));
        let add = if from.in_scene { &self.add_visible } else { &self.add_all };
        pass.run(add, groups_for_items(from.particles), bindings);
        let mut image = |rank: usize| {
            scratch.image(
                device,
                ("floe thickness", rank as u32),
                levels[rank].size,
                wgpu::TextureFormat::Rgba16Float,
            )
        };
        // The top level ignores what is above it, but something must be bound.
        let mut coarser = image(0);
        for rank in (0..count).rev() {
            let finer = image(rank);
            bindings
                .set("level", &uniform(device, &levels[rank]))
                .set("coarser", &coarser)
                .set("finer", &finer);
            let kernel = if rank == 0 { &self.finish } else { &self.descend };
            pass.run(kernel, groups_for_pixels(levels[rank].size), bindings);
            coarser = finer;
        }
        bindings.set("columns", &coarser);
        coarser
    }
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    crate::gpu::testing::assert_layout!(&SHADER.source(), "Level", Level { size, first, is_top });
}
