//! Records passes, and dispatches kernels in them.

use floe_gpu::{Kernel, KernelError, PassTimer};
use glam::UVec2;

use super::Bindings;
use crate::Error;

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
    /// Of the first kernel that was left out.
    refusal: Option<KernelError>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        device: &'a wgpu::Device,
        encoder: &'a mut wgpu::CommandEncoder,
        timer: Option<&'a mut PassTimer>,
    ) -> Self {
        Self { device, encoder, timer, refusal: None }
    }

    /// Fails if the driver has refused a kernel that should have run.
    pub fn check(&self) -> Result<(), Error> {
        let named = |KernelError { kernel, cause }| Err(Error::Kernel { name: kernel, cause });
        self.refusal.clone().map_or(Ok(()), named)
    }

    pub fn clear(&mut self, buffer: &wgpu::Buffer, bytes: u64) {
        self.encoder.clear_buffer(buffer, 0, Some(bytes));
    }

    pub fn compute(&mut self, name: &'static str) -> ComputePass<'_> {
        let timestamp_writes = self.timer.as_mut().and_then(|timer| timer.compute_pass(name));
        let descriptor = wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes };
        let pass = self.encoder.begin_compute_pass(&descriptor);
        ComputePass { device: self.device, pass, refusal: &mut self.refusal }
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
    refusal: &'a mut Option<KernelError>,
}

impl ComputePass<'_> {
    pub fn run(&mut self, kernel: &Kernel, groups: UVec2, bindings: &Bindings) {
        // Later kernels would work on what the refused one should have written.
        *self.refusal = self.refusal.take().or_else(|| kernel.check().err());
        if self.refusal.is_some() {
            return;
        }
        kernel
            .bind(self.device, |name| bindings.resource(name))
            .dispatch(&mut self.pass, [groups.x, groups.y, 1]);
    }
}
