//! Records passes, and dispatches kernels in them.

use floe_gpu::{Kernel, PassTimer};
use glam::UVec2;

use super::Bindings;

/// Workgroups for a kernel of size 128 with one thread for each item.
pub(crate) fn groups_for_items(count: u32) -> UVec2 {
    UVec2::new(count.div_ceil(128).max(1), 1)
}

/// Enough threads to fill a large GPU twice. Beyond that, culled particles would cost workgroups that do nothing.
pub(crate) const MAX_THREADS: u32 = 1 << 19;

/// Workgroups for a kernel of size 128 that strides over its items, of which there are `at_most` this many.
pub(crate) fn groups_for_many(at_most: u32) -> UVec2 {
    groups_for_items(at_most.min(MAX_THREADS))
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
        kernel
            .bind(self.device, |name| bindings.resource(name))
            .dispatch(&mut self.pass, [groups.x, groups.y, 1]);
    }
}
