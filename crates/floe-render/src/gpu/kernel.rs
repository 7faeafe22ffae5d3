//! Compute kernels and the passes that they are recorded into.

use glam::UVec2;

use super::{Bindings, PassTimer};

/// WGSL files that are joined into one module.
pub(crate) struct Shader {
    pub name: &'static str,
    pub parts: &'static [&'static str],
}

impl Shader {
    pub fn source(&self) -> String {
        self.parts.join("\n")
    }

    pub fn compile(&self, device: &wgpu::Device) -> Module {
        let source = self.source();
        let code = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}: {}", self.name, error.emit_to_string(&source)));
        let uses = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
            .validate(&code)
            .unwrap_or_else(|error| panic!("{}: {}", self.name, error.emit_to_string(&source)));
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(self.name),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        // wgpu's counter in every loop keeps drivers from unrolling them; `docs/rendering.md` has the cost.
        // All other checks stay on.
        let checks =
            wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the source is this crate's own, and each of its loops counts to a bound that is fixed before
        // the loop starts, so all of them end.
        let compiled = unsafe { device.create_shader_module_trusted(descriptor, checks) };
        Module { compiled, code, uses }
    }

    pub fn kernels<const N: usize>(&self, device: &wgpu::Device, entries: [&'static str; N]) -> [Kernel; N] {
        let module = self.compile(device);
        entries.map(|entry| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module.compiled,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            Kernel { slots: module.slots(&[entry], pipeline.get_bind_group_layout(0)), pipeline }
        })
    }
}

pub(crate) struct Module {
    pub compiled: wgpu::ShaderModule,
    code: naga::Module,
    uses: naga::valid::ModuleInfo,
}

impl Module {
    /// The variables that `entries` use, for a pipeline whose `layout` was derived from them.
    pub fn slots(&self, entries: &[&str], layout: wgpu::BindGroupLayout) -> Slots {
        let used = |variable: naga::Handle<naga::GlobalVariable>| {
            self.code.entry_points.iter().enumerate().any(|(index, entry)| {
                entries.contains(&entry.name.as_str())
                    && !self.uses.get_entry_point(index)[variable].is_empty()
            })
        };
        let variables = self.code.global_variables.iter().filter(|&(handle, _)| used(handle));
        let names = variables.filter_map(|(_, it)| Some((it.binding.as_ref()?.binding, it.name.clone()?)));
        Slots { layout, names: names.collect() }
    }
}

/// What a pipeline binds: each binding's number, and its name in WGSL.
pub(crate) struct Slots {
    layout: wgpu::BindGroupLayout,
    names: Vec<(u32, String)>,
}

impl Slots {
    pub fn fill(&self, device: &wgpu::Device, bindings: &Bindings) -> wgpu::BindGroup {
        let entry = |(binding, name): &(u32, String)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: bindings.resource(name),
        };
        let entries: Vec<_> = self.names.iter().map(entry).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// One compute entry point.
pub(crate) struct Kernel {
    pipeline: wgpu::ComputePipeline,
    slots: Slots,
}

/// Workgroups for a kernel of size 128 with one thread for each item.
pub(crate) fn groups_for_items(count: u32) -> UVec2 {
    UVec2::new(count.div_ceil(128).max(1), 1)
}

/// Workgroups for a kernel of size 16 × 8 with one thread for each pixel.
pub(crate) fn groups_for_pixels(size: UVec2) -> UVec2 {
    UVec2::new(size.x.div_ceil(16), size.y.div_ceil(8))
}

/// The host's encoder, and the timer if passes are being timed.
pub(crate) struct Recorder<'a> {
    pub device: &'a wgpu::Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub timer: Option<&'a mut PassTimer>,
}

impl Recorder<'_> {
    pub fn clear(&mut self, buffer: &wgpu::Buffer, bytes: u64) {
        self.encoder.clear_buffer(buffer, 0, Some(bytes));
    }

    pub fn compute(&mut self, name: &'static str) -> ComputePass<'_> {
        let timestamp_writes = self.timer.as_mut().and_then(|timer| timer.compute_pass(name));
        let descriptor = wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes };
        ComputePass { device: self.device, pass: self.encoder.begin_compute_pass(&descriptor) }
    }

    pub fn render(
        &mut self,
        name: &'static str,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
        depth: Option<(&wgpu::TextureView, wgpu::LoadOp<f32>)>,
    ) -> wgpu::RenderPass<'_> {
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments,
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            timestamp_writes: self.timer.as_mut().and_then(|timer| timer.render_pass(name)),
            ..Default::default()
        })
    }
}

pub(crate) struct ComputePass<'a> {
    device: &'a wgpu::Device,
    pass: wgpu::ComputePass<'a>,
}

impl ComputePass<'_> {
    pub fn run(&mut self, kernel: &Kernel, groups: UVec2, bindings: &Bindings) {
        self.load(kernel, bindings);
        self.pass.dispatch_workgroups(groups.x, groups.y, 1);
    }

    /// Runs as many workgroups as an earlier kernel wrote into `groups`.
    pub fn run_indirect(&mut self, kernel: &Kernel, groups: &wgpu::Buffer, bindings: &Bindings) {
        self.load(kernel, bindings);
        self.pass.dispatch_workgroups_indirect(groups, 0);
    }

    fn load(&mut self, kernel: &Kernel, bindings: &Bindings) {
        self.pass.set_pipeline(&kernel.pipeline);
        self.pass.set_bind_group(0, &kernel.slots.fill(self.device, bindings), &[]);
    }
}
