//! A stage, compiled with wgpu's runtime checks.

use std::{num::NonZero, sync::Arc};

use super::{
    memory::{Frame, Layout},
    needs::Needs,
    shader::Shader,
    tokens::HIDDEN,
};
use crate::{
    custom::Program,
    error::{Error, Result},
    gpu::{
        buffers::{UNIFORM_STRIDE, largest},
        constants::{GROUP, GROUPS_PER_ROW},
        kernel::declaration,
    },
};

#[derive(Debug)]
pub struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    /// Each binding, with the name of its buffer.
    slots: Vec<(u32, String)>,
    pub needs: Needs,
}

/// Checks the WGSL of the stages that have any.
pub fn check(program: &Program) -> Result<()> {
    let sources =
        program.stages.iter().enumerate().filter_map(|(index, stage)| Some((index, stage.wgsl.as_ref()?)));
    sources.into_iter().try_for_each(|(index, wgsl)| Shader::new(program, index, wgsl).map(drop))
}

/// One pipeline for each stage, if the program fits the device at this capacity.
pub fn compile(device: &wgpu::Device, program: &Program, capacity: u32) -> Result<Arc<[Pipeline]>> {
    let compile = |index: usize| {
        let (stage, why) =
            (&program.stages[index], "is a stage with no WGSL, so the GPU backend cannot run it");
        let wgsl = stage.wgsl.as_ref().ok_or_else(|| Error::program(&stage.name, why))?;
        Pipeline::new(device, &stage.name, Shader::new(program, index, wgsl)?)
    };
    let pipelines = (0..program.stages.len()).map(compile).collect::<Result<Arc<[_]>>>()?;
    let bytes = Layout::new(program).bytes(capacity, &pipelines);
    if !program.is_empty() && bytes > largest(device).min(4 << 32) {
        let (wanted, room) = (bytes >> 20, largest(device) >> 20);
        let why = format!(
            "needs a buffer of {wanted} MB, but this device allows {room}; use fewer attributes or cells, or a lower capacity"
        );
        return Err(Error::program("program", why));
    }
    Ok(pipelines)
}

impl Pipeline {
    fn new(device: &wgpu::Device, name: &str, Shader { text, needs }: Shader) -> Result<Self> {
        let (mut slots, mut entries) = (Vec::new(), Vec::new());
        // The stage's own text has no bindings, but its comments may look like some.
        let floes = &text[..text.find("fn floe_run_stage").unwrap_or(0)];
        for (slot, mut entry) in floes.lines().filter_map(declaration) {
            let name = slot.name.trim_start_matches(HIDDEN);
            if let wgpu::BindingType::Buffer { has_dynamic_offset, .. } = &mut entry.ty {
                *has_dynamic_offset = name == "frame";
            }
            slots.push((entry.binding, name.to_owned()));
            entries.push(entry);
        }
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal];
        let scopes = filters.map(|filter| device.push_error_scope(filter));
        let label = Some(name);
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            })),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match errors.first() {
            Some(error) => Err(Error::program(name, format!("is a stage that this device refuses: {error}"))),
            None => Ok(Self { pipeline, layout, slots, needs }),
        }
    }

    /// Gives each of the shader's resources the buffer that `find` has for its name.
    pub fn bind<'a>(
        &self,
        device: &wgpu::Device,
        find: impl Fn(&str) -> &'a wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let entry = |(binding, name): &(u32, String)| {
            let size = NonZero::new(if name == "frame" { size_of::<Frame>() as u64 } else { 0 });
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: find(name), offset: 0, size });
            wgpu::BindGroupEntry { binding: *binding, resource }
        };
        let entries: Vec<_> = self.slots.iter().map(entry).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }

    /// Runs this many threads, which read the frame of this number.
    pub fn run(&self, pass: &mut wgpu::ComputePass, group: &wgpu::BindGroup, frame: u32, threads: u32) {
        let groups = threads.div_ceil(GROUP);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, group, &[frame * UNIFORM_STRIDE as u32]);
        pass.dispatch_workgroups(groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1);
    }
}
