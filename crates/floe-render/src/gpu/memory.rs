//! Buffers, textures and samplers.

use glam::UVec2;
use wgpu::util::DeviceExt;

pub(crate) fn buffer_with(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    contents: &[u8],
) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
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

/// A storage buffer that is replaced, by one full of zeros, when it has to grow.
#[derive(Debug, Default)]
pub(crate) struct Scratch(Option<wgpu::Buffer>);

impl Scratch {
    pub fn at_least(&mut self, device: &wgpu::Device, label: &str, bytes: u64) -> wgpu::Buffer {
        // Room to spare, so that a running tap does not cause an allocation every frame.
        let size = match &self.0 {
            Some(buffer) if buffer.size() >= bytes => return buffer.clone(),
            Some(_) => (bytes + bytes / 4).next_multiple_of(16).min(largest_buffer(device)),
            None => bytes,
        };
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.0.insert(device.create_buffer(&descriptor)).clone()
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

/// A texture that one kernel writes and later ones read.
pub(crate) fn image(
    device: &wgpu::Device,
    label: &str,
    size: UVec2,
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
    texture(device, label, size, format, 1, usage)
}

pub(crate) fn linear_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("floe linear"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}
