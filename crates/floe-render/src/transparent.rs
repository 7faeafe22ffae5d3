//! Has the host draw its transparent things twice: all, and those in front of the water. The difference is what lies in it.

use floe_gpu::Kernel;
use glam::UVec2;

use crate::Frame;
use crate::camera::CameraUniform;
use crate::composite::tile_count;
use crate::gpu::{Bindings, Drawing, Pipelines, Recorder, Scratch, Target, groups_for_pixels, uniform};

/// Draws a host's transparent things into a pass.
pub(crate) type DrawTransparent<'a> = &'a mut dyn FnMut(wgpu::RenderPass<'_>);

/// Makes `sunken`.
pub(crate) fn record(
    recorder: &mut Recorder,
    (find_sunken, pipelines, scratch): (&Kernel, &mut Pipelines, &mut Scratch),
    bindings: &mut Bindings,
    (frame, camera): (&Frame, &CameraUniform),
    draw: DrawTransparent,
) {
    let (device, host_depth) = (recorder.device, frame.depth.texture());
    let (size, samples) = (UVec2::new(host_depth.width(), host_depth.height()), host_depth.sample_count());
    let mut attachment = |label, format, samples| scratch.attachment(device, label, size, format, samples);

    // The host's own depth is not used, in case something does write to it.
    let depth = attachment("floe transparent depth", host_depth.format(), samples);
    let target = Target { color: None, depth: Some(host_depth.format()), samples };
    let multisampled =
        (samples > 1).then(|| attachment("floe transparent samples", frame.color_format(), samples));
    let mut own = bindings.clone();
    own.set("camera", &uniform(device, camera));
    for (name, fragment) in [("all_transparent", "up_to_scene"), ("front_transparent", "up_to_water")] {
        let depth_test = Some(wgpu::CompareFunction::Always);
        let drawing =
            Drawing { file: "transparent", vertex: "wet_tiles", fragment, blends: false, depth_test };
        let mut pass =
            recorder.render("transparent", &[], Some((&depth, wgpu::LoadOp::Clear(camera.reversed as f32))));
        camera.set_viewport(&mut pass);
        pipelines.set(device, &mut pass, (drawing, target), &own);
        pass.draw(0..6 * tile_count(camera.size), 0..1);
        drop(pass);

        let layer = attachment(name, frame.color_format(), 1);
        bindings.set(name, &layer);
        let color = wgpu::RenderPassColorAttachment {
            view: multisampled.as_ref().unwrap_or(&layer),
            depth_slice: None,
            resolve_target: multisampled.as_ref().map(|_| &layer),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                store: wgpu::StoreOp::Store,
            },
        };
        let mut pass = recorder.render("transparent", &[Some(color)], Some((&depth, wgpu::LoadOp::Load)));
        camera.set_viewport(&mut pass);
        draw(pass);
    }
    let size = camera.working().size;
    let sunken = scratch.image(device, ("floe sunken", 0), size, wgpu::TextureFormat::Rgba16Float);
    bindings.set("new_sunken", &sunken).set("sunken", &sunken);
    recorder.compute("transparent").run(find_sunken, groups_for_pixels(size), bindings);
}
