//! A wgpu device as Floe uses it: bytes go up and come back in the order of the host's encoder, and nothing waits.

mod download;
mod gpu;
mod health;
mod spares;
mod upload;

pub use download::Read;
pub use gpu::Gpu;
use health::Health;
use spares::Spares;
use wgpu::BufferUsages as Usage;

use crate::error::{Error, Result};

/// The alignment of a uniform binding that every device allows.
pub const UNIFORM_STRIDE: u64 = 256;

pub const STORAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);
pub const UNIFORM: Usage = Usage::UNIFORM.union(Usage::COPY_SRC).union(Usage::COPY_DST);

/// Buffers under the names by which shaders ask for them.
pub trait NamedBuffers {
    fn named(&self, name: &str) -> &wgpu::Buffer;
}

/// A host's device, with the staging buffers of one water.
pub struct Device {
    pub raw: wgpu::Device,
    health: Health,
    uploads: Spares,
    downloads: Spares,
    /// For large reads that recur.
    bulk_downloads: Spares,
}

impl Device {
    pub fn new(raw: &wgpu::Device) -> Result<Self> {
        let device = Self {
            raw: raw.clone(),
            health: Health::new(),
            uploads: Spares::small(),
            downloads: Spares::small(),
            bulk_downloads: Spares::of_any_size(),
        };
        // A device's first staging buffer of each kind takes many milliseconds, which a tick should not pay.
        device.uploads.keep(device.mapped(upload::MIN_BYTES)?);
        device.downloads.keep(device.buffer("download", download::USAGE, 256));
        Ok(device)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("floe") })
    }

    pub fn buffer(&self, label: &str, usage: Usage, size: u64) -> wgpu::Buffer {
        self.raw.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Makes a buffer at least this long, with room to spare, and keeps what it holds. Returns whether it was replaced.
    pub fn reserve(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &mut wgpu::Buffer,
        size: u64,
    ) -> Result<bool> {
        if size <= buffer.size() {
            return Ok(false);
        }
        let old = buffer.clone();
        self.replace(
            buffer,
            (size + size / 2).next_multiple_of(16).min(largest_buffer(&self.raw) & !15).max(size),
        )?;
        encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, old.size());
        Ok(true)
    }

    /// Replaces a buffer that is shorter than this with one of zeros. Returns whether it did.
    pub fn replace(&self, buffer: &mut wgpu::Buffer, size: u64) -> Result<bool> {
        if size <= buffer.size() {
            return Ok(false);
        }
        if size > largest_buffer(&self.raw) {
            return Err(Error::Device(format!(
                "the level needs a buffer of {} MB, more than it allows",
                size >> 20
            )));
        }
        *buffer = self.allocate(|| self.buffer("level", buffer.usage(), size))?;
        Ok(true)
    }
}

/// The size of the largest storage buffer that a device allows.
pub fn largest_buffer(device: &wgpu::Device) -> u64 {
    device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size)
}

pub fn bytes<T>(count: impl Into<u64>) -> u64 {
    size_of::<T>() as u64 * count.into()
}

/// The part of a uniform buffer that holds the `T` of this index.
pub fn uniform_at<T>(buffer: &wgpu::Buffer, index: usize) -> wgpu::BindingResource<'_> {
    let size = std::num::NonZero::new(size_of::<T>().next_multiple_of(16) as u64);
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: index as u64 * UNIFORM_STRIDE, size })
}
