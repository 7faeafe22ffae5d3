//! Writes the water's colour and depth into the host's textures.

use glam::UVec2;

use crate::Frame;
use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Drawing, Pipelines, Recorder, Target};

/// The number of tiles in a picture, as `tiles.wgsl` lays them out.
pub(crate) fn tile_count(size: UVec2) -> u32 {
    size.x.div_ceil(32) * size.y.div_ceil(32)
}

pub(crate) fn record(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    bindings: &Bindings,
    (frame, camera): (&Frame, &CameraUniform),
) {
    let (device, depth) = (recorder.device, frame.depth.texture());
    let target = Target {
        color: Some(frame.color_format()),
        depth: Some(depth.format()),
        samples: depth.sample_count(),
    };
    let nearer = if camera.reversed == 1 {
        wgpu::CompareFunction::GreaterEqual
    } else {
        wgpu::CompareFunction::LessEqual
    };
    let color = wgpu::RenderPassColorAttachment {
        view: frame.samples.unwrap_or(frame.color),
        depth_slice: None,
        resolve_target: frame.samples.map(|_| frame.color),
        ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
    };
    let mut pass = recorder.render("composite", &[Some(color)], Some((frame.depth, wgpu::LoadOp::Load)));
    camera.set_viewport(&mut pass);
    for (vertex, fragment, depth_test) in
        [("overlay_tiles", "overlay", None), ("surface_tiles", "surface", Some(nearer))]
    {
        let drawing =
            Drawing { file: "composite", vertex, fragment, blends: depth_test.is_none(), depth_test };
        pipelines.set(device, &mut pass, (drawing, target), bindings);
        pass.draw(0..6 * tile_count(camera.size), 0..1);
    }
}
