//! Compute kernels and the passes that they are recorded into.

use glam::UVec2;

use super::PassTimer;

/// WGSL files that are joined into one module.
pub(crate) struct Shader {
    pub name: &'static str,
    pub parts: &'static [&'static str],
}

impl Shader {
    pub fn source(&self) -> String {
        self.parts.join("\n")
    }

    pub fn compile(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(self.name),
            source: wgpu::ShaderSource::Wgsl(self.source().into()),
        })
    }

    pub fn kernels<const N: usize>(&self, device: &wgpu::Device, entries: [&'static str; N]) -> [Kernel; N] {
        let module = self.compile(device);
        entries.map(|entry| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            Kernel { layout: pipeline.get_bind_group_layout(0), pipeline }
        })
    }
}

/// Something that a shader can bind.
pub(crate) trait Bind {
    fn resource(&self) -> wgpu::BindingResource<'_>;
}

impl Bind for wgpu::Buffer {
    fn resource(&self) -> wgpu::BindingResource<'_> {
        self.as_entire_binding()
    }
}

impl Bind for wgpu::TextureView {
    fn resource(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(self)
    }
}

impl Bind for wgpu::Sampler {
    fn resource(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Sampler(self)
    }
}

pub(crate) fn bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    bindings: &[(u32, &dyn Bind)],
) -> wgpu::BindGroup {
    let entries: Vec<_> = bindings
        .iter()
        .map(|&(binding, bound)| wgpu::BindGroupEntry { binding, resource: bound.resource() })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// One compute entry point, with the layout that its own use of group 0 implies.
pub(crate) struct Kernel {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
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
    pub fn clear(&mut self, buffer: &wgpu::Buffer) {
        self.encoder.clear_buffer(buffer, 0, None);
    }

    /// Clears the 16 bytes of counters at the start of a list.
    pub fn clear_header(&mut self, buffer: &wgpu::Buffer) {
        self.encoder.clear_buffer(buffer, 0, Some(16));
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
    pub fn run(&mut self, kernel: &Kernel, groups: UVec2, bindings: &[(u32, &dyn Bind)]) {
        self.pass.set_pipeline(&kernel.pipeline);
        self.pass.set_bind_group(0, &bind_group(self.device, &kernel.layout, bindings), &[]);
        self.pass.dispatch_workgroups(groups.x, groups.y, 1);
    }
}
