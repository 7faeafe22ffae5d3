//! Copies to the device. Unlike `Queue::write_buffer`, each happens at its place in the host's
//! encoder, so that two ticks of one frame each see their own.

use wgpu::BufferUsages as Usage;

use super::Device;
use crate::error::Result;

/// A run of bytes, for an offset in a buffer.
type Write<'a, 'b> = (&'a wgpu::Buffer, u64, &'b [u8]);

/// The shortest buffer of the ring, which holds a plain tick's inputs.
pub(super) const MIN_BYTES: u64 = 4096;

impl Device {
    /// Writes through a buffer that is made for the purpose.
    pub fn write_once(&self, encoder: &mut wgpu::CommandEncoder, writes: &[Write]) -> Result<()> {
        self.stage(writes).map(|staged| staged.record(encoder))
    }

    /// The same in two steps, of which any thread can take the first.
    pub fn stage<'a>(&self, writes: &[Write<'a, '_>]) -> Result<Staged<'a>> {
        Ok(Staged::new(self.mapped(length(writes))?, writes))
    }

    /// Writes through a ring of mapped buffers, for what is written at every tick or frame.
    pub fn write(&self, encoder: &mut wgpu::CommandEncoder, writes: &[Write]) -> Result<()> {
        let size = length(writes);
        if !self.uploads.would_keep(size) {
            return self.write_once(encoder, writes);
        }
        let staging = match self.uploads.take(size) {
            // A lost device destroys its buffers, and writing to one would panic.
            Some(spare) => self.check_alive().map(|()| spare)?,
            None => self.mapped(size.next_power_of_two().max(MIN_BYTES))?,
        };
        Staged::new(staging.clone(), writes).record(encoder);
        let (spares, spent) = (self.uploads.clone(), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |result| {
            if result.is_ok() {
                spares.keep(spent);
            }
        });
        Ok(())
    }

    pub(super) fn mapped(&self, size: u64) -> Result<wgpu::Buffer> {
        let (label, usage) = (Some("upload"), Usage::MAP_WRITE | Usage::COPY_SRC);
        // Writing to a buffer that could not be made would panic.
        self.allocate(|| {
            self.raw.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: true })
        })
    }
}

fn length(writes: &[Write]) -> u64 {
    writes.iter().map(|(_, _, bytes)| bytes.len() as u64).sum::<u64>().max(4)
}

/// Runs of bytes in a staging buffer, with where each goes and its length.
pub struct Staged<'a> {
    staging: wgpu::Buffer,
    copies: Vec<(&'a wgpu::Buffer, u64, u64)>,
}

impl<'a> Staged<'a> {
    /// Fills a mapped buffer, and unmaps it.
    fn new(staging: wgpu::Buffer, writes: &[Write<'a, '_>]) -> Self {
        let (mut view, mut start, mut copies) = (staging.get_mapped_range_mut(..), 0, Vec::new());
        for &(buffer, offset, bytes) in writes.iter().filter(|(_, _, bytes)| !bytes.is_empty()) {
            view.slice(start..start + bytes.len()).copy_from_slice(bytes);
            copies.push((buffer, offset, bytes.len() as u64));
            start += bytes.len();
        }
        drop(view);
        staging.unmap();
        Self { staging, copies }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut start = 0;
        for &(buffer, offset, length) in &self.copies {
            encoder.copy_buffer_to_buffer(&self.staging, start, buffer, offset, length);
            start += length;
        }
    }
}
