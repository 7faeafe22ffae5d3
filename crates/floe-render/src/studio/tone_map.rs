//! Tone-maps the picture and brings it back to main memory, or shows it in a texture.

use std::sync::mpsc;

use floe_gpu::{Kernel, PassTimer, TimedPasses};
use glam::UVec2;

use crate::Error;
use crate::gpu::{Bindings, Drawing, Pipelines, Recorder, Scratch, Target, groups_for_pixels, kernels};

/// Later passes of a picture go untimed.
pub(super) const MAX_TIMED_PASSES: u32 = 96;
const TIMESTAMP_BYTES: u64 = MAX_TIMED_PASSES as u64 * PassTimer::BYTES_PER_PASS;

/// Draws a picture into a texture of its size.
pub(super) fn show(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    picture: &wgpu::TextureView,
    target: &wgpu::Texture,
) {
    let (device, view) = (recorder.device, target.create_view(&Default::default()));
    let fragment = if target.format().is_srgb() { "show_light" } else { "show_encoded" };
    let drawing =
        Drawing { file: "studio/tone_map", vertex: "cover", fragment, blends: false, depth_test: None };
    let color = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = recorder.render("tone map", &[Some(color)], None);
    let key = (drawing, Target { color: Some(target.format()), depth: None, samples: 1 });
    pipelines.set(device, &mut pass, key, Bindings::default().set("picture", picture));
    pass.draw(0..3, 0..1);
}

pub(super) struct ToneMapper {
    size: UVec2,
    tone_map: Kernel,
    quantise: Kernel,
    pixels: wgpu::Buffer,
    /// The pass times, then the pixels.
    readback: wgpu::Buffer,
}

impl ToneMapper {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let [tone_map, quantise] = kernels(device, "studio/tone_map", ["tone_map", "quantise"]);
        let bytes = 4 * size.as_u64vec2().element_product();
        let readback = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("floe picture"),
            size: TIMESTAMP_BYTES + bytes,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let pixels = Scratch::default().buffer(device, "floe picture", bytes);
        Self { size, tone_map, quantise, pixels, readback }
    }

    /// A picture that is `data` rather than light is written as it is. It is brought back only to `keep` it.
    pub fn record(&self, recorder: &mut Recorder, picture: &wgpu::TextureView, data: bool, keep: bool) {
        let kernel = if data { &self.quantise } else { &self.tone_map };
        recorder.compute("tone map").run(
            kernel,
            groups_for_pixels(self.size),
            Bindings::default().set("picture", picture).set("pixels", &self.pixels),
        );
        if keep {
            recorder.encoder.copy_buffer_to_buffer(&self.pixels, 0, &self.readback, TIMESTAMP_BYTES, None);
        }
    }

    /// Brings the timestamps back too, if the passes were timed.
    pub fn resolve_times(&self, recorder: &mut Recorder) -> Option<TimedPasses> {
        let (timestamps, passes) = recorder.timer.as_mut()?.resolve(recorder.encoder);
        recorder.encoder.copy_buffer_to_buffer(timestamps, 0, &self.readback, 0, passes.bytes());
        Some(passes)
    }

    /// Waits for the device, and gives the resolved timestamps and the pixels.
    pub fn read(&self, device: &wgpu::Device, kept: bool) -> Result<(Vec<u8>, Vec<u8>), Error> {
        let failed = |cause: &dyn std::fmt::Display| Error::Device(cause.to_string());
        let (sender, mapped) = mpsc::channel();
        self.readback.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| failed(&cause))?;
        mapped.recv().map_err(|cause| failed(&cause))?.map_err(|cause| failed(&cause))?;
        let bytes = self.readback.get_mapped_range(..);
        let (stamps, pixels) = bytes.split_at(TIMESTAMP_BYTES as usize);
        let copies = (stamps.to_vec(), if kept { pixels.to_vec() } else { Vec::new() });
        drop(bytes);
        self.readback.unmap();
        Ok(copies)
    }
}
