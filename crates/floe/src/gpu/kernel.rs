//! One compute shader, joined from plain WGSL files and bound to buffers by name.

use std::borrow::Cow;

use super::constants::{self, GROUP, GROUPS_PER_ROW};

/// A resource that the shader declares.
pub struct Slot {
    binding: u32,
    pub name: String,
}

pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    slots: Vec<Slot>,
}

/// The whole text of a shader made of these files.
pub fn source(files: &[&str]) -> String {
    [&constants::wgsl(), include_str!("common.wgsl"), &files.concat()].concat()
}

impl Kernel {
    pub fn new(device: &wgpu::Device, entry: &'static str, files: &[&str]) -> Self {
        let text = source(files);
        let (slots, entries): (Vec<_>, Vec<_>) = text.lines().filter_map(declaration).unzip();
        let label = Some(entry);
        let entry_point = label.filter(|_| text.matches("@compute").count() > 1);
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let descriptor =
            wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(Cow::Owned(text)) };
        // SAFETY: these are Floe's own kernels. Each index is a slot below `params.slots`, which the
        // world keeps within the capacity, a masked cell, or an index that the host built along with
        // the array it points into; each loop is bounded by one of those. `docs/performance.md` has
        // what the checks would cost.
        let module = unsafe {
            device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            })),
            module: &module,
            entry_point,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { pipeline, layout, slots }
    }

    /// Gives each of the shader's resources the buffer that `find` has for its name.
    pub fn bind<'a>(&self, device: &wgpu::Device, find: impl Fn(&str) -> wgpu::BindingResource<'a>) -> Bound {
        let entry = |slot: &Slot| wgpu::BindGroupEntry { binding: slot.binding, resource: find(&slot.name) };
        let entries: Vec<_> = self.slots.iter().map(entry).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        Bound { pipeline: self.pipeline.clone(), group: device.create_bind_group(&descriptor) }
    }
}

/// Reads a line such as `@group(0) @binding(4) var<storage, read> places: array<Place>;`.
pub fn declaration(line: &str) -> Option<(Slot, wgpu::BindGroupLayoutEntry)> {
    let (binding, rest) = line.strip_prefix("@group(0) @binding(")?.split_once(") var<")?;
    let (space, rest) = rest.split_once("> ")?;
    let slot = Slot { binding: binding.parse().ok()?, name: rest.split_once(':')?.0.into() };
    let ty = match space {
        "uniform" => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only: space == "storage, read" },
    };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let entry = wgpu::BindGroupLayoutEntry {
        binding: slot.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    Some((slot, entry))
}

/// A kernel with its buffers.
pub struct Bound {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

impl Bound {
    /// Runs a thread for each of this many slots.
    pub fn over(&self, pass: &mut wgpu::ComputePass, slots: u32) {
        self.groups(pass, slots.div_ceil(GROUP));
    }

    pub fn groups(&self, pass: &mut wgpu::ComputePass, groups: u32) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1);
    }
}
