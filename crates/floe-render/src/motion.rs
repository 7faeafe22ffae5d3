//! Motion vectors, for the host's temporal anti-aliasing, upscaling and motion blur.

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Drawing, Pipelines, Recorder, Target, uniform};
use crate::{Camera, composite};

/// Where a [`Frame`](crate::Frame)'s motion vectors go, and the cameras that they are between.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MotionVectors<'a> {
    pub target: &'a wgpu::TextureView,
    pub now: Camera,
    pub before: Camera,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Views {
    now: Mat4,
    before: Mat4,
    seconds: f32,
    padding: [f32; 3],
}

impl MotionVectors<'_> {
    /// The water has moved for `seconds` since the last picture.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        bindings: &mut Bindings,
        camera: &CameraUniform,
        seconds: f32,
    ) {
        let (device, texture) = (recorder.device, self.target.texture());
        let [now, before] = [self.now, self.before].map(|it| it.clip_from_around(camera.eye));
        bindings.set("views", &uniform(device, &Views { now, before, seconds, padding: [0.0; 3] }));
        let drawing = Drawing {
            file: "motion",
            vertex: "motion_tiles",
            fragment: "motion",
            blends: false,
            depth_test: None,
        };
        let target = Target { color: Some(texture.format()), depth: None, samples: texture.sample_count() };
        let color = wgpu::RenderPassColorAttachment {
            view: self.target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let mut pass = recorder.render("motion vectors", &[Some(color)], None);
        camera.set_viewport(&mut pass);
        pipelines.set(device, &mut pass, (drawing, target), bindings);
        pass.draw(0..6 * composite::tile_count(camera.size), 0..1);
    }
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    crate::gpu::testing::assert_layout!("motion", "Views", Views { now, before, seconds });
}
