//! Kernels as SPIR-V that keeps to Vulkan's rules for layouts, for the drivers that insist on them.
//!
//! naga gives every array and struct an explicit layout, which workgroup memory must not have
//! (<https://github.com/gfx-rs/wgpu/issues/7696>), and no WGSL avoids that. Most drivers let it pass. Qualcomm's does
//! not, so there Floe takes the layouts off, and hands wgpu the SPIR-V.

use std::collections::{BTreeMap, BTreeSet};

use naga::{
    AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, ScalarKind, ShaderStage, StorageAccess,
    TypeInner,
    back::spv,
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
};
use spirv::{Decoration, Op, StorageClass};

use crate::Shader;

const QUALCOMM: u32 = 0x5143;
const HEADER_WORDS: usize = 5;

/// The variable `FLOE_STRICT_SPIRV` asks for it on any other Vulkan driver.
pub(crate) fn is_wanted(device: &wgpu::Device) -> bool {
    let adapter = device.adapter_info();
    adapter.backend == wgpu::Backend::Vulkan
        && device.features().contains(wgpu::Features::PASSTHROUGH_SHADERS)
        && (adapter.vendor == QUALCOMM || std::env::var_os("FLOE_STRICT_SPIRV").is_some())
}

impl Shader {
    /// The module of one entry point, and its layout, which wgpu cannot derive from SPIR-V. There is none of an entry
    /// point that naga cannot write, and wgpu then says why.
    pub(crate) fn strict_kernel(
        &self,
        device: &wgpu::Device,
        entry: &str,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> Option<(wgpu::ShaderModule, wgpu::PipelineLayout)> {
        let words = self.strict_spirv((ShaderStage::Compute, entry), checks).ok()?;
        let entries =
            Vec::from_iter(self.bound(&[entry]).map(|(handle, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: self.binding_type(handle, entry),
                count: None,
            }));
        let label = Some(entry);
        let group =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], immediate_size: 0 };
        let source = wgpu::ShaderModuleDescriptorPassthrough {
            label,
            spirv: Some(words.into()),
            ..Default::default()
        };
        // SAFETY: naga wrote it from a module that it had validated, with the checks that wgpu would have put in, and
        // the layout has just its resources. Without this `spirv-val` refuses every kernel with a workgroup array.
        let module = unsafe { device.create_shader_module_passthrough(source) };
        Some((module, device.create_pipeline_layout(&layout)))
    }

    pub(crate) fn strict_spirv(
        &self,
        (stage, entry): (ShaderStage, &str),
        checks: wgpu::ShaderRuntimeChecks,
    ) -> Result<Vec<u32>, spv::Error> {
        let policy =
            if checks.bounds_checks { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
        // wgpu numbers a layout's entries from zero for Vulkan, whatever their bindings are.
        let renumbered = |(binding, (_, own))| {
            let info = spv::BindingInfo { descriptor_set: 0, binding, binding_array_size: None };
            (naga::ResourceBinding { group: 0, binding: own }, info)
        };
        let options = spv::Options {
            // Later versions allow no layouts on private and local variables either.
            lang_version: (1, 3),
            flags: spv::WriterFlags::empty(),
            binding_map: (0..).zip(self.bound(&[entry])).map(renumbered).collect(),
            bounds_check_policies: BoundsCheckPolicies {
                index: policy,
                buffer: policy,
                // Vulkan makes those harmless, and naga's check of unsigned coordinates is not valid SPIR-V.
                image_load: BoundsCheckPolicy::Unchecked,
                binding_array: policy,
            },
            force_loop_bounding: checks.force_loop_bounding,
            zero_initialize_workgroup_memory: match self.clears_own_memory() {
                true => spv::ZeroInitializeWorkgroupMemoryMode::None,
                false => spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
            },
            ..Default::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.into() };
        without_workgroup_layouts(&spv::write_vec(self.module(), &self.uses, &options, Some(&pipeline))?)
    }

    fn binding_type(&self, handle: Handle<GlobalVariable>, entry: &str) -> wgpu::BindingType {
        use wgpu::{BindingType as Type, TextureSampleType as Sample, TextureViewDimension as View};
        let (module, global) = (self.module(), &self.module().global_variables[handle]);
        let buffer = |ty| Type::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Storage { access }, _) => {
                buffer(wgpu::BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) })
            }
            (_, TypeInner::Sampler { comparison: true }) => {
                Type::Sampler(wgpu::SamplerBindingType::Comparison)
            }
            (_, TypeInner::Sampler { .. }) => Type::Sampler(wgpu::SamplerBindingType::Filtering),
            (_, &TypeInner::Image { dim, arrayed, class }) => {
                let view_dimension = match (dim, arrayed) {
                    (ImageDimension::D1, _) => View::D1,
                    (ImageDimension::D2, false) => View::D2,
                    (ImageDimension::D2, true) => View::D2Array,
                    (ImageDimension::D3, _) => View::D3,
                    (ImageDimension::Cube, false) => View::Cube,
                    (ImageDimension::Cube, true) => View::CubeArray,
                };
                let texture =
                    |sample_type, multisampled| Type::Texture { sample_type, view_dimension, multisampled };
                let mut own = module.entry_points.iter().enumerate().filter(|(_, it)| it.name == entry);
                let filterable = own.any(|(index, _)| {
                    self.uses.get_entry_point(index).sampling_set.iter().any(|it| it.image == handle)
                });
                match class {
                    ImageClass::Sampled { kind: ScalarKind::Uint, multi } => texture(Sample::Uint, multi),
                    ImageClass::Sampled { kind: ScalarKind::Sint, multi } => texture(Sample::Sint, multi),
                    ImageClass::Sampled { multi, .. } => texture(Sample::Float { filterable }, multi),
                    ImageClass::Depth { multi } => texture(Sample::Depth, multi),
                    // WebGPU's core has no other access for most formats.
                    ImageClass::Storage { format, .. } => Type::StorageTexture {
                        access: wgpu::StorageTextureAccess::WriteOnly,
                        format: wgpu_naga_bridge::map_storage_format_from_naga(format),
                        view_dimension,
                    },
                    ImageClass::External => Type::ExternalTexture,
                }
            }
            _ => buffer(wgpu::BufferBindingType::Uniform),
        }
    }
}

fn without_workgroup_layouts(words: &[u32]) -> Result<Vec<u32>, spv::Error> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let instructions = Vec::from_iter(std::iter::from_fn(|| {
        let instruction = rest.split_off(..*rest.first()? as usize >> 16)?;
        Some((Op::from_u32(instruction[0] & 0xffff), instruction))
    }));
    let parts = BTreeMap::from_iter(instructions.iter().filter_map(|&(op, words)| match op? {
        Op::TypeArray | Op::TypeRuntimeArray => Some((words[1], &words[2..3])),
        Op::TypeStruct => Some((words[1], &words[2..])),
        _ => None,
    }));
    let types_in = |classes: &[StorageClass]| {
        let pointers = instructions.iter().filter(|(op, _)| *op == Some(Op::TypePointer));
        let pointers = pointers.filter(|(_, words)| classes.iter().any(|&class| class as u32 == words[2]));
        let (mut found, mut next) = (BTreeSet::new(), Vec::from_iter(pointers.map(|(_, words)| words[3])));
        while let Some(id) = next.pop() {
            next.extend(parts.get(&id).filter(|_| found.insert(id)).into_iter().copied().flatten());
        }
        found
    };
    let shared = types_in(&[StorageClass::Workgroup]);
    if !shared.is_disjoint(&types_in(&[StorageClass::Uniform, StorageClass::StorageBuffer])) {
        return Err(spv::Error::Validation("a buffer and workgroup memory share an array or a struct"));
    }
    let is_layout = |op, words: &[u32]| match op {
        Some(Op::Decorate) => words[2] == Decoration::ArrayStride as u32,
        Some(Op::MemberDecorate) => true,
        _ => false,
    };
    let kept =
        instructions.iter().filter(|&&(op, words)| !(is_layout(op, words) && shared.contains(&words[1])));
    Ok(header.iter().chain(kept.flat_map(|(_, words)| *words)).copied().collect())
}
