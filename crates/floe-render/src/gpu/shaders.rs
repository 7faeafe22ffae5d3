//! The renderer's WGSL files, and how they are put on a device.

use floe::DrawParticle;
use floe_gpu::{CompiledShader, Kernel, Library};

pub(super) fn library() -> Library {
    floe_gpu::library![
        "camera",
        "cloud/fit",
        "cloud/grid",
        "cloud/pieces",
        "cloud/sort",
        "cloud/source",
        "cloud/splat",
        "composite",
        "foam/draw",
        "foam/speck",
        "foam/step",
        "liquid",
        "math",
        "samplers",
        "shade/antialias",
        "shade/behind",
        "shade/conditional_pass",
        "shade/debug",
        "shade/ice",
        "shade/lights",
        "shade/trace",
        "shade/water",
        "sight",
        "still/gather",
        "still/keep",
        "still/record",
        "studio/backdrop",
        "studio/sky",
        "studio/tone_map",
        "sun/caustics",
        "sun/fit",
        "sun/windows",
        "surface/dye",
        "surface/layers",
        "surface/normals",
        "surface/prepare",
        "surface/pyramid",
        "surface/raster",
        "surface/scene",
        "surface/smooth",
        "surface/thickness",
        "tiles",
    ]
    .with("draw_particle", DrawParticle::WGSL)
}

/// Links some entry points of `src/FILE.wgsl`, and puts them on the device.
pub(crate) fn compile(device: &wgpu::Device, file: &str, entries: &[&str]) -> CompiledShader {
    compile_with(device, file, entries, &[])
}

fn compile_with(device: &wgpu::Device, file: &str, entries: &[&str], flags: &[&str]) -> CompiledShader {
    let shader = library().shader(file, entries, flags);
    // wgpu's counter in every loop keeps drivers from unrolling them; `docs/rendering.md` has the cost.
    // All other checks stay on.
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is this crate's own, and each of its loops counts to a bound that is fixed before
    // the loop starts, so all of them end.
    unsafe { shader.compile_trusted(device, checks) }
}

/// A kernel for each of some compute entry points of `src/FILE.wgsl`.
pub(crate) fn kernels<const N: usize>(device: &wgpu::Device, file: &str, entries: [&str; N]) -> [Kernel; N] {
    let shader = compile(device, file, &entries);
    entries.map(|entry| Kernel::new(device, &shader, entry))
}

/// As [`kernels`], with the flag `STILL`.
pub(crate) fn still_kernels<const N: usize>(
    device: &wgpu::Device,
    file: &str,
    entries: [&str; N],
) -> [Kernel; N] {
    let shader = compile_with(device, file, &entries, &["STILL"]);
    entries.map(|entry| Kernel::new(device, &shader, entry))
}

/// A kernel that reads `cloud/source.wgsl`, for each kind of water.
pub(crate) struct SourceKernel {
    pub moving: Kernel,
    pub still: Kernel,
}

/// As [`kernels`], for entry points that read `cloud/source.wgsl`.
pub(crate) fn source_kernels<const N: usize>(
    device: &wgpu::Device,
    file: &str,
    entries: [&str; N],
) -> [SourceKernel; N] {
    let (moving, still) = (compile(device, file, &entries), compile_with(device, file, &entries, &["STILL"]));
    entries.map(|entry| SourceKernel {
        moving: Kernel::new(device, &moving, entry),
        still: Kernel::new(device, &still, entry),
    })
}
