//! The length of water, of ice and of dye along each ray.

use floe_gpu::Kernel;

use super::Viewpoint;
use super::pyramid::Levels;
use crate::gpu::{
    Bindings, Compiler, Recorder, Scratch, SourceKernel, groups_for_pixels, kernels, source_kernels, uniform,
};

const TOP_RANK: usize = 2;

pub(super) struct Thickness {
    add_all: SourceKernel,
    add_visible: SourceKernel,
    upsample: Kernel,
    sum_the_top: Kernel,
    finish: Kernel,
    add_tints: SourceKernel,
    upsample_tints: Kernel,
}

/// What is added up, and how.
struct Pyramid<'a> {
    name: &'static str,
    label: &'static str,
    bytes_per_texel: u64,
    /// The threads that share a particle.
    lanes: u32,
    /// For the particles, for each level but the last, and for the last.
    kernels: (&'a SourceKernel, &'a Kernel, &'a Kernel),
    /// For the level of [`TOP_RANK`] and all above it at once.
    top: Option<&'a Kernel>,
}

impl Thickness {
    pub fn new(compiler: Compiler) -> Self {
        let [add_all, add_visible] =
            source_kernels(compiler, "surface/thickness", ["add_all", "add_visible"]);
        let [upsample, sum_the_top, finish] =
            kernels(compiler, "surface/thickness", ["upsample", "sum_the_top", "finish"]);
        let [add_tints] = source_kernels(compiler, "surface/dye", ["add_tints"]);
        let [upsample_tints] = kernels(compiler, "surface/dye", ["upsample_tints"]);
        Self { add_all, add_visible, upsample, sum_the_top, finish, add_tints, upsample_tints }
    }

    /// Makes `columns`, and `dyes` if the particles are tinted.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        if from.sees_tints {
            let kernels = (&self.add_tints, &self.upsample_tints, &self.upsample_tints);
            let dyes =
                Pyramid { name: "dye", label: "floe dye", bytes_per_texel: 16, lanes: 1, kernels, top: None };
            let dyes = dyes.record(recorder, scratch, bindings, from);
            bindings.set("dyes", &dyes);
        }
        let add = if from.in_scene { &self.add_visible } else { &self.add_all };
        let kernels = (add, &self.upsample, &self.finish);
        let water = Pyramid {
            name: "thickness",
            label: "floe thickness",
            bytes_per_texel: 12,
            lanes: 6,
            kernels,
            top: Some(&self.sum_the_top),
        };
        let columns = water.record(recorder, scratch, bindings, from);
        bindings.set("columns", &columns);
        columns
    }
}

impl Pyramid<'_> {
    /// Returns the finest level.
    fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> wgpu::TextureView {
        let (add, upsample, finish) = self.kernels;
        let device = recorder.device;
        let Levels { levels, ranks, texels } = Levels::new(from, 0);
        let sums = scratch.zeros(recorder, self.label, self.bytes_per_texel * u64::from(texels));
        bindings.set("atomic_sums", &sums).set("sums", &sums).set("levels", &uniform(device, &levels));

        let mut pass = recorder.compute(from.pass_name(self.name));
        add.run(&mut pass, (from.particles, from.still), self.lanes, bindings);
        let mut image = |rank: usize| {
            scratch.image(
                device,
                (self.label, rank as u32),
                levels[rank].size,
                wgpu::TextureFormat::Rgba16Float,
            )
        };
        // The top level ignores what is above it, but something must be bound.
        let mut coarser = image(0);
        let top = (ranks.end - 1).min(self.top.map_or(usize::MAX, |_| TOP_RANK));
        for rank in (0..=top).rev() {
            let finer = image(rank);
            bindings
                .set("level", &uniform(device, &levels[rank]))
                .set("coarser", &coarser)
                .set("finer", &finer);
            let kernel =
                self.top.filter(|_| rank == top).unwrap_or(if rank == 0 { finish } else { upsample });
            pass.run(kernel, groups_for_pixels(levels[rank].size), bindings);
            coarser = finer;
        }
        coarser
    }
}
