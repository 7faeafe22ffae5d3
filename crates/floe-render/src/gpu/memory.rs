//! Buffers, textures and samplers.

use std::collections::HashMap;

use glam::{UVec2, UVec3};
use wgpu::util::DeviceExt;

use super::Recorder;

pub(crate) fn buffer_with(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    contents: &[u8],
) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
}

/// Zeros, for kernels to write and for anything to read.
pub(crate) fn storage_buffer(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE
        | wgpu::BufferUsages::UNIFORM
        | wgpu::BufferUsages::COPY_DST
        | wgpu::BufferUsages::COPY_SRC;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// A new buffer each time: with `Queue::write_buffer`, every view in a submission would see the last one's.
pub(crate) fn uniform(device: &wgpu::Device, value: &impl bytemuck::Pod) -> wgpu::Buffer {
    buffer_with(device, "floe uniform", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(value))
}

/// The most bytes that one storage binding can hold.
pub(crate) fn largest_buffer(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}

/// Working memory, kept from frame to frame under its label.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    buffers: HashMap<&'static str, wgpu::Buffer>,
    images: HashMap<(&'static str, u32), wgpu::TextureView>,
}

impl Scratch {
    /// A storage buffer of at least `bytes`. It is replaced, by one full of zeros, when it has to grow.
    pub fn buffer(&mut self, device: &wgpu::Device, label: &'static str, bytes: u64) -> wgpu::Buffer {
        // Room to spare, so that a running tap does not cause an allocation every frame.
        let size = match self.buffers.get(label) {
            Some(buffer) if buffer.size() >= bytes => return buffer.clone(),
            Some(_) => (bytes + bytes / 4).next_multiple_of(16).min(largest_buffer(device)),
            None => bytes,
        };
        let buffer = storage_buffer(device, label, size);
        self.buffers.insert(label, buffer.clone());
        buffer
    }

    /// A storage buffer whose first `bytes` are zero.
    pub fn zeros(&mut self, recorder: &mut Recorder, label: &'static str, bytes: u64) -> wgpu::Buffer {
        let buffer = self.buffer(recorder.device, label, bytes);
        recorder.clear(&buffer, bytes);
        buffer
    }

    /// A texture that one kernel writes and later ones read. `key` is a label and a number.
    pub fn image(
        &mut self,
        device: &wgpu::Device,
        key: (&'static str, u32),
        size: UVec2,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        let fits =
            |view: &&wgpu::TextureView| [view.texture().width(), view.texture().height()] == size.to_array();
        if let Some(view) = self.images.get(&key).filter(fits) {
            return view.clone();
        }
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
        let view = texture(device, key.0, size, format, 1, usage);
        self.images.insert(key, view.clone());
        view
    }

    /// A texture for render passes to draw into.
    pub fn attachment(
        &mut self,
        device: &wgpu::Device,
        label: &'static str,
        size: UVec2,
        format: wgpu::TextureFormat,
        samples: u32,
    ) -> wgpu::TextureView {
        let fits = |it: &wgpu::Texture| {
            (UVec2::new(it.width(), it.height()), it.format(), it.sample_count()) == (size, format, samples)
        };
        if let Some(view) = self.images.get(&(label, 0)).filter(|view| fits(view.texture())) {
            return view.clone();
        }
        let view = texture(device, label, size, format, samples, wgpu::TextureUsages::RENDER_ATTACHMENT);
        self.images.insert((label, 0), view.clone());
        view
    }

    /// As [`image`](Self::image), for an array of `Rgba16Float` layers.
    pub fn layers(
        &mut self,
        device: &wgpu::Device,
        key: (&'static str, u32),
        size: UVec2,
        count: u32,
    ) -> wgpu::TextureView {
        self.stack(device, key, size.extend(count), wgpu::TextureViewDimension::D2Array)
    }

    /// The same for a 3D texture, which may be deeper than was asked for.
    pub fn volume(&mut self, device: &wgpu::Device, label: &'static str, size: UVec3) -> wgpu::TextureView {
        let depth = self.images.get(&(label, 0)).map_or(0, |view| view.texture().depth_or_array_layers());
        self.stack(device, (label, 0), size.with_z(size.z.max(depth)), wgpu::TextureViewDimension::D3)
    }

    fn stack(
        &mut self,
        device: &wgpu::Device,
        key: (&'static str, u32),
        size: UVec3,
        dimension: wgpu::TextureViewDimension,
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z };
        if let Some(view) = self.images.get(&key).filter(|view| view.texture().size() == size) {
            return view.clone();
        }
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(key.0),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: dimension.compatible_texture_dimension(),
            format: wgpu::TextureFormat::Rgba16Float,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let dimension = Some(dimension);
        let view = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        self.images.insert(key, view.clone());
        view
    }
}

pub(crate) fn texture(
    device: &wgpu::Device,
    label: &str,
    size: UVec2,
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

pub(crate) fn linear_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("floe linear"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}
