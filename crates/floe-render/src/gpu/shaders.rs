//! The renderer's WGSL files, and how they are put on a device.

use floe::{ColliderTree, DrawParticle};
use floe_gpu::{CompiledShader, Kernel, Library};

pub(super) fn library() -> Library {
    floe_gpu::library![
        "camera",
        "cloud/drops",
        "cloud/fit",
        "cloud/grid",
        "cloud/neighbourhood",
        "cloud/pieces",
        "cloud/sort",
        "cloud/source",
        "cloud/splat",
        "colliders",
        "composite",
        "field/bricks",
        "field/cover",
        "field/depth",
        "field/march",
        "field/mesh",
        "field/resolve",
        "foam/draw",
        "foam/drops",
        "foam/lace",
        "foam/speck",
        "foam/step",
        "liquid",
        "math",
        "motion",
        "noise",
        "palette",
        "samplers",
        "shade/antialias",
        "shade/behind",
        "shade/conditional_pass",
        "shade/contents",
        "shade/debug",
        "shade/glow",
        "shade/ice",
        "shade/lights",
        "shade/opaque",
        "shade/refraction",
        "shade/sunken",
        "shade/toon",
        "shade/trace",
        "shade/volume",
        "shade/water",
        "sight",
        "steam/draw",
        "steam/puff",
        "steam/step",
        "steam/veil",
        "still/gather",
        "still/keep",
        "still/record",
        "studio/backdrop",
        "studio/sky",
        "studio/tone_map",
        "sun/caustics",
        "sun/fit",
        "sun/windows",
        "surface/add_shares",
        "surface/blend",
        "surface/clipping",
        "surface/dye",
        "surface/find_flow",
        "surface/flow",
        "surface/layers",
        "surface/medium",
        "surface/nearest",
        "surface/normals",
        "surface/prepare",
        "surface/pyramid",
        "surface/raster",
        "surface/ripples",
        "surface/scene",
        "surface/shares",
        "surface/smooth",
        "surface/thickness",
        "tiles",
        "transparent",
        "wetness/look_up",
        "wetness/mark",
        "wetness/table",
    ]
    .with("draw_particle", DrawParticle::WGSL)
    .with("faces", ColliderTree::wgsl())
}

/// A device, and which variant of the shaders to put on it.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub device: &'a wgpu::Device,
    /// Sets the flag `BLEND`, for several materials or one that is not plain.
    pub blended: bool,
}

impl<'a> From<&'a wgpu::Device> for Compiler<'a> {
    fn from(device: &'a wgpu::Device) -> Self {
        Self { device, blended: false }
    }
}

/// Links some entry points of `src/FILE.wgsl`, and puts them on the device.
pub(crate) fn compile(device: &wgpu::Device, file: &str, entries: &[&str]) -> CompiledShader {
    compile_with(device.into(), file, entries, &[])
}

fn compile_with(compiler: Compiler, file: &str, entries: &[&str], flags: &[&str]) -> CompiledShader {
    let flags: Vec<_> = flags.iter().copied().chain(compiler.blended.then_some("BLEND")).collect();
    let shader = library().shader(file, entries, &flags);
    // wgpu's counter in every loop keeps drivers from unrolling them, which was measured at 9% on an H200.
    // All other checks stay on.
    let checks =
        wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is this crate's own, and each of its loops counts to a bound that is fixed before
    // the loop starts, so all of them end.
    unsafe { shader.compile_trusted(compiler.device, checks) }
}

/// A kernel for each of some compute entry points of `src/FILE.wgsl`.
pub(crate) fn kernels<'a, const N: usize>(
    compiler: impl Into<Compiler<'a>>,
    file: &str,
    entries: [&str; N],
) -> [Kernel; N] {
    kernels_with(compiler.into(), file, entries, &[])
}

/// As [`kernels`], with more flags.
pub(crate) fn kernels_with<const N: usize>(
    compiler: Compiler,
    file: &str,
    entries: [&str; N],
    flags: &[&str],
) -> [Kernel; N] {
    let shader = compile_with(compiler, file, &entries, flags);
    entries.map(|entry| Kernel::new(compiler.device, &shader, entry))
}

/// A kernel that reads `cloud/source.wgsl`, for each kind of water.
pub(crate) struct SourceKernel {
    pub moving: Kernel,
    pub still: Kernel,
}

/// As [`kernels`], for entry points that read `cloud/source.wgsl`.
pub(crate) fn source_kernels<const N: usize>(
    compiler: Compiler,
    file: &str,
    entries: [&str; N],
) -> [SourceKernel; N] {
    let [moving, still] = [&[][..], &["STILL"]].map(|flags| compile_with(compiler, file, &entries, flags));
    entries.map(|entry| SourceKernel {
        moving: Kernel::new(compiler.device, &moving, entry),
        still: Kernel::new(compiler.device, &still, entry),
    })
}

#[cfg(test)]
#[test]
fn every_shader_translates_for_vulkan_direct3d_and_metal() {
    use std::collections::{BTreeSet, HashSet};

    let library = library();
    let after = |text: &str, mark: &str| -> Vec<String> {
        let word = |rest: &str| {
            rest.split(|it: char| !it.is_alphanumeric() && it != '_')
                .find(|it| !it.is_empty())
                .map(Into::into)
        };
        text.split(mark).skip(1).filter_map(word).collect()
    };
    let flags =
        Vec::from_iter(library.files().flat_map(|(_, text)| after(text, "@if(")).collect::<BTreeSet<_>>());
    let mut seen = HashSet::new();
    for (file, text) in library.files() {
        let stages =
            ["@compute", "@vertex", "@fragment"].into_iter().flat_map(|stage| text.split(stage).skip(1));
        let entries = Vec::from_iter(stages.map(|rest| after(rest, "fn ").remove(0)));
        let entries = Vec::from_iter(entries.iter().map(String::as_str));
        for bits in (0..1 << flags.len()).filter(|_| !entries.is_empty()) {
            let set = flags.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
            let set = Vec::from_iter(set.map(|(_, flag)| flag.as_str()));
            let shader = library.shader(file, &entries, &set);
            if seen.insert(shader.text().map(String::from)) {
                assert!(
                    shader.text() == library.shader(file, &entries, &set).text(),
                    "{file} links by chance"
                );
                let name = [&[file], &set[..]].concat().join("-");
                shader.translate(&format!("render/{name}")).unwrap_or_else(|error| panic!("{name}: {error}"));
            }
        }
    }
    assert!(seen.len() > 50, "only {} shaders were found", seen.len());
}
