//! Tone-maps the picture and brings it back to main memory.

use std::sync::mpsc;

use glam::UVec2;

use crate::Error;
use crate::gpu::{Bindings, Kernel, PassTimer, Recorder, Scratch, Shader, groups_for_pixels};

pub(super) const SHADER: Shader = Shader { name: "floe develop", parts: &[include_str!("develop.wgsl")] };

pub(super) struct Developer {
    size: UVec2,
    tone_map: Kernel,
    quantise: Kernel,
    pixels: wgpu::Buffer,
    /// The pass times, then the pixels.
    readback: wgpu::Buffer,
}

impl Developer {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let [tone_map, quantise] = SHADER.kernels(device, ["tone_map", "quantise"]);
        let bytes = 4 * size.as_u64vec2().element_product();
        let readback = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("floe picture"),
            size: PassTimer::BYTES + bytes,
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
            recorder.encoder.copy_buffer_to_buffer(&self.pixels, 0, &self.readback, PassTimer::BYTES, None);
        }
        if let Some(timer) = &recorder.timer {
            timer.resolve(recorder.encoder, &self.readback, 0);
        }
    }

    /// Waits for the device, and gives the resolved timestamps and the pixels.
    pub fn read(&self, device: &wgpu::Device, kept: bool) -> Result<(Vec<u8>, Vec<u8>), Error> {
        let failed = |cause: &dyn std::fmt::Display| Error::Device(cause.to_string());
        let (sender, mapped) = mpsc::channel();
        self.readback.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| failed(&cause))?;
        mapped.recv().map_err(|cause| failed(&cause))?.map_err(|cause| failed(&cause))?;
        let bytes = self.readback.get_mapped_range(..);
        let (stamps, pixels) = bytes.split_at(PassTimer::BYTES as usize);
        let copies = (stamps.to_vec(), if kept { pixels.to_vec() } else { Vec::new() });
        drop(bytes);
        self.readback.unmap();
        Ok(copies)
    }
}
