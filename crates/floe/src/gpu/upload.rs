//! Copies to the device. Unlike `Queue::write_buffer`, each happens at its place in the host's
//! encoder, so that two ticks of one frame each see their own.

use wgpu::BufferUsages as Usage;

use super::{
    failure::{allocating, check_alive},
    spares::Spares,
};
use crate::Result;

/// A run of bytes, for an offset in a buffer.
type Write<'a> = (&'a wgpu::Buffer, u64, &'a [u8]);

/// The shortest buffer of the ring, which holds a plain tick's inputs.
const LEAST_BYTES: u64 = 4096;

/// Writes through a buffer that is made for the purpose.
pub fn upload(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, writes: &[Write]) -> Result<()> {
    stage(&mapped(device, length(writes))?, encoder, writes);
    Ok(())
}

/// A ring of mapped buffers, for what is written at every tick or frame.
pub struct Uploads(Spares);

impl Uploads {
    /// A device's first such buffer takes many milliseconds, which a tick should not pay.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let spares = Spares::small();
        spares.keep(mapped(device, LEAST_BYTES)?);
        Ok(Self(spares))
    }

    pub fn write(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        writes: &[Write],
    ) -> Result<()> {
        let size = length(writes);
        if !self.0.would_keep(size) {
            return upload(device, encoder, writes);
        }
        let staging = match self.0.take(size) {
            // A lost device destroys its buffers, and writing to one would panic.
            Some(spare) => check_alive(device).map(|()| spare)?,
            None => mapped(device, size.next_power_of_two().max(LEAST_BYTES))?,
        };
        stage(&staging, encoder, writes);
        let (spares, spent) = (self.0.clone(), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |result| {
            if result.is_ok() {
                spares.keep(spent);
            }
        });
        Ok(())
    }
}

fn length(writes: &[Write]) -> u64 {
    writes.iter().map(|(_, _, bytes)| bytes.len() as u64).sum::<u64>().max(4)
}

fn mapped(device: &wgpu::Device, size: u64) -> Result<wgpu::Buffer> {
    let (label, usage) = (Some("upload"), Usage::MAP_WRITE | Usage::COPY_SRC);
    let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: true };
    // Writing to a buffer that could not be made would panic.
    allocating(device, || device.create_buffer(&descriptor))
}

/// Fills a mapped buffer, unmaps it, and records the copies from it.
fn stage(staging: &wgpu::Buffer, encoder: &mut wgpu::CommandEncoder, writes: &[Write]) {
    let (mut view, mut start) = (staging.get_mapped_range_mut(..), 0);
    for (buffer, offset, bytes) in writes.iter().filter(|(_, _, bytes)| !bytes.is_empty()) {
        view.slice(start..start + bytes.len()).copy_from_slice(bytes);
        encoder.copy_buffer_to_buffer(staging, start as u64, buffer, *offset, bytes.len() as u64);
        start += bytes.len();
    }
    drop(view);
    staging.unmap();
}
