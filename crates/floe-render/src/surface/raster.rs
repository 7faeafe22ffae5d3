//! Rasterises the splats' depth in compute.

use glam::UVec2;
use wgpu::TextureFormat::Rgba16Float;

use super::Viewpoint;
use crate::gpu::{
    Bindings, Compiler, MAX_THREADS, Recorder, Scratch, SourceKernel, groups_for_items, groups_for_many,
    largest_buffer, source_kernels,
};

pub(super) struct Raster {
    bin_all: SourceKernel,
    bin_in_scene: SourceKernel,
    draw_surface: SourceKernel,
    draw_spheres: SourceKernel,
    color_spheres: SourceKernel,
}

impl Raster {
    pub fn new(compiler: Compiler) -> Self {
        let [bin_all, bin_in_scene, draw_surface, draw_spheres, color_spheres] = source_kernels(
            compiler,
            "surface/raster",
            ["bin_all", "bin_in_scene", "draw_surface", "draw_spheres", "color_spheres"],
        );
        Self { bin_all, bin_in_scene, draw_surface, draw_spheres, color_spheres }
    }

    /// Makes `nearest`.
    pub fn record_ellipsoids(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) {
        // The rasteriser is shared with the spheres, so their colours must be bound, though they are not written.
        let unused = scratch.image(recorder.device, ("floe no spheres", 0), UVec2::ONE, Rgba16Float);
        bindings.set("sphere_colors", &unused);
        let bin = if from.in_scene { &self.bin_in_scene } else { &self.bin_all };
        rasterise(recorder, scratch, bindings, (from, from.particles), bin, &[&self.draw_surface]);
    }

    /// Makes `nearest` and `sphere_colors`.
    pub fn record_spheres(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) {
        let colors = scratch.image(recorder.device, ("floe spheres", 0), from.size, Rgba16Float);
        bindings.set("sphere_colors", &colors);
        let spheres = from.still.iter().map(|batch| batch.count).fold(from.particles, u32::max);
        rasterise(
            recorder,
            scratch,
            bindings,
            (from, spheres),
            &self.bin_all,
            &[&self.draw_spheres, &self.color_spheres],
        );
    }
}

fn rasterise(
    recorder: &mut Recorder,
    scratch: &mut Scratch,
    bindings: &mut Bindings,
    (from, splats): (&Viewpoint, u32),
    bin: &SourceKernel,
    draws: &[&SourceKernel],
) {
    let pixels = from.size.as_u64vec2().element_product();
    // Room for every splat in four pieces, and for large ones that cover the picture 256 times over.
    let job_bytes = 32 * (4096 + 4 * u64::from(splats) + pixels / 4);
    let jobs = scratch.buffer(recorder.device, "floe jobs", job_bytes.min(largest_buffer(recorder.device)));
    bindings.set("jobs", &jobs).set("nearest", &scratch.zeros(recorder, "floe nearest", 8 * pixels));
    for batch in std::iter::once(None).chain(from.still.iter().map(Some)) {
        let particles = batch.map_or(from.particles, |batch| batch.count);
        if let Some(batch) = batch {
            batch.bind(bindings);
        }
        recorder.clear(&jobs, 16);
        let mut pass = recorder.compute(from.pass_name("depth"));
        let mut run = |kernel: &SourceKernel, groups| {
            pass.run(if batch.is_some() { &kernel.still } else { &kernel.moving }, groups, bindings);
        };
        run(bin, groups_for_many(particles));
        let workers = (pixels / 4).max(particles.min(MAX_THREADS).into()).min(1 << 21) as u32;
        draws.iter().for_each(|draw| run(draw, groups_for_items(workers)));
    }
}
