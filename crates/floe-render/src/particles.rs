//! Where the particles come from.

use floe::DrawParticle;

use crate::error::{Error, require, require_within};
use crate::gpu::largest_buffer;

/// The particles to draw. Their order may change from frame to frame; any that are not finite are skipped.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ParticleSource<'a> {
    /// Particles in main memory, which are uploaded.
    Slice(&'a [DrawParticle]),
    /// Particles that are on the device already.
    Buffer {
        /// A draw buffer, as [`DrawParticle`] describes it, with `STORAGE` usage. It must keep its
        /// particles until the frame's last draw.
        buffer: &'a wgpu::Buffer,
        /// An upper bound of the count in the buffer. Memory and dispatches are sized by it.
        at_most: u32,
    },
}

/// The most bytes that any one buffer of the renderer spends on a particle.
const MAX_BYTES_PER_PARTICLE: u64 = 64;

/// The most particles in one draw buffer.
pub(crate) fn max_particles(device: &wgpu::Device) -> u32 {
    let threads = device.limits().max_compute_workgroups_per_dimension.saturating_mul(128);
    (largest_buffer(device) / MAX_BYTES_PER_PARTICLE).min(threads.into()) as u32
}

/// A draw buffer that holds `particles`.
pub(crate) fn upload(device: &wgpu::Device, particles: &[DrawParticle]) -> wgpu::Buffer {
    let (header, bytes) = (DrawParticle::HEADER_BYTES as usize, bytemuck::cast_slice::<_, u8>(particles));
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("floe particles"),
        // A binding must hold at least one element.
        size: (header + bytes.len().max(size_of::<DrawParticle>())) as u64,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: true,
    });
    let mut mapped = buffer.get_mapped_range_mut(..);
    mapped.slice(..4).copy_from_slice(&(particles.len() as u32).to_le_bytes());
    mapped.slice(header..header + bytes.len()).copy_from_slice(bytes);
    drop(mapped);
    buffer.unmap();
    buffer
}

impl ParticleSource<'_> {
    /// The draw buffer, and an upper bound of its count.
    pub(crate) fn on_device(&self, device: &wgpu::Device) -> Result<(wgpu::Buffer, u32), Error> {
        const STRIDE: u64 = size_of::<DrawParticle>() as u64;
        let limit = max_particles(device).into();
        match *self {
            Self::Slice(particles) => {
                require_within("the number of particles", particles.len() as u64, limit)?;
                Ok((upload(device, particles), particles.len() as u32))
            }
            Self::Buffer { buffer, at_most } => {
                let storage = buffer.usage().contains(wgpu::BufferUsages::STORAGE);
                require(storage, "the particle buffer's usage", "STORAGE, among others", buffer.usage())?;
                let room = buffer.size().saturating_sub(DrawParticle::HEADER_BYTES) / STRIDE;
                let whole = room > 0 && buffer.size().is_multiple_of(4);
                require(
                    whole,
                    "the particle buffer's size",
                    "a multiple of 4, with room for a particle",
                    buffer.size(),
                )?;
                require_within("the particle buffer's size in bytes", buffer.size(), largest_buffer(device))?;
                let at_most = room.min(at_most.into());
                require_within("the number of particles", at_most, limit)?;
                Ok((buffer.clone(), at_most as u32))
            }
        }
    }
}
