//! Has the host draw its transparent things twice: all, and those in front of the water. The difference is what lies in it.

use glam::UVec2;

use crate::Frame;
use crate::camera::CameraUniform;
use crate::gpu::{Bindings, Drawing, Pipelines, Recorder, Scratch, Target};

/// Draws a host's transparent things into a pass.
pub(crate) type DrawTransparent<'a> = &'a mut dyn FnMut(wgpu::RenderPass<'_>);

/// Makes `all_transparent` and `front_transparent`.
pub(crate) fn record(
    recorder: &mut Recorder,
    (pipelines, scratch): (&mut Pipelines, &mut Scratch),
    bindings: &mut Bindings,
    (frame, camera): (&Frame, &CameraUniform),
    draw: DrawTransparent,
) {
    let (device, host_depth) = (recorder.device, frame.depth.texture());
    let (size, samples) = (UVec2::new(host_depth.width(), host_depth.height()), host_depth.sample_count());
    let mut attachment = |label, format, samples| scratch.attachment(device, label, size, format, samples);

    let water_depth = attachment("floe water depth", host_depth.format(), samples);
    let drawing = Drawing {
        file: "transparent",
        vertex: "whole_picture",
        fragment: "water_depth",
        blends: false,
        depth_test: Some(wgpu::CompareFunction::Always),
    };
    let mut pass = recorder.render("transparent", &[], Some((&water_depth, wgpu::LoadOp::Clear(0.0))));
    camera.set_viewport(&mut pass);
    pipelines.set(
        device,
        &mut pass,
        (drawing, Target { color: None, depth: Some(host_depth.format()), samples }),
        bindings,
    );
    pass.draw(0..3, 0..1);
    drop(pass);

    let multisampled =
        (samples > 1).then(|| attachment("floe transparent samples", frame.color_format(), samples));
    for (name, depth) in [("all_transparent", frame.depth), ("front_transparent", &water_depth)] {
        let layer = attachment(name, frame.color_format(), 1);
        let color = wgpu::RenderPassColorAttachment {
            view: multisampled.as_ref().unwrap_or(&layer),
            depth_slice: None,
            resolve_target: multisampled.as_ref().map(|_| &layer),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                store: wgpu::StoreOp::Store,
            },
        };
        let mut pass = recorder.render("transparent", &[Some(color)], Some((depth, wgpu::LoadOp::Load)));
        camera.set_viewport(&mut pass);
        draw(pass);
        bindings.set(name, &layer);
    }
}
