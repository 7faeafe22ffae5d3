//! How much of each material lies along each ray, and the one medium that they amount to.

use floe_gpu::Kernel;

use super::Viewpoint;
use super::pyramid::Levels;
use crate::gpu::{
    Bindings, Compiler, Recorder, Scratch, SourceKernel, groups_for_pixels, kernels, source_kernels, uniform,
};

/// With more sums than this, the pyramid starts a level higher. That blurs only interfaces whose particles are
/// smaller than its texels.
const MAX_BYTES: u64 = 40 << 20;
const BYTES_PER_TEXEL: u64 = 16;

pub(super) struct Blend {
    add_all: SourceKernel,
    add_visible: SourceKernel,
    upsample: Kernel,
    blend: Kernel,
}

impl Blend {
    pub fn new(compiler: Compiler) -> Self {
        let [add_all, add_visible] =
            source_kernels(compiler, "surface/add_shares", ["add_all", "add_visible"]);
        let [upsample] = kernels(compiler, "surface/add_shares", ["upsample"]);
        let [blend] = kernels(compiler, "surface/blend", ["blend"]);
        Self { add_all, add_visible, upsample, blend }
    }

    /// Makes `shares` and `media`, from the particles and `surface_depth`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) {
        let (device, layers) = (recorder.device, from.materials + 1);
        let bytes = |pyramid: &Levels| BYTES_PER_TEXEL * u64::from(layers) * u64::from(pyramid.texels);
        let mut pyramid = Levels::new(from, 0);
        while bytes(&pyramid) > MAX_BYTES {
            pyramid = Levels::new(from, pyramid.ranks.start + 1);
        }
        let sums = scratch.zeros(recorder, "floe shares", bytes(&pyramid));
        let Levels { levels, ranks, .. } = pyramid;
        bindings.set("atomic_sums", &sums).set("sums", &sums).set("levels", &uniform(device, &levels));

        let mut pass = recorder.compute(from.pass_name("materials"));
        let add = if from.in_scene { &self.add_visible } else { &self.add_all };
        add.run(&mut pass, (from.particles, from.still), 1, bindings);
        let mut image =
            |rank: usize| scratch.layers(device, ("floe shares", rank as u32), levels[rank].size, layers);
        // The top level ignores what is above it, but something must be bound.
        bindings.set("shares", &image(ranks.start));
        for rank in ranks.rev() {
            let finer = image(rank);
            bindings.set("level", &uniform(device, &levels[rank])).set("new_shares", &finer);
            pass.run(&self.upsample, groups_for_pixels(levels[rank].size), bindings);
            bindings.set("shares", &finer);
        }
        let media = scratch.layers(device, ("floe media", 0), from.size, 3);
        bindings.set("new_media", &media).set("media", &media);
        pass.run(&self.blend, groups_for_pixels(from.size), bindings);
    }
}
