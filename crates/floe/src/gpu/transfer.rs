//! Copies to and from the device, in the order of the host's encoder and without waiting.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wgpu::BufferUsages as Usage;

use super::{buffers, failure::allocating};
use crate::error::{Error, Result};

/// Writes each run of bytes at an offset in its buffer. Unlike `Queue::write_buffer`, this happens
/// at its place in the encoder, so that two ticks of one frame each see their own.
pub fn upload(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    writes: &[(&wgpu::Buffer, u64, &[u8])],
) -> Result<()> {
    let writes = || writes.iter().filter(|(_, _, bytes)| !bytes.is_empty());
    let size = writes().map(|(_, _, bytes)| bytes.len() as u64).sum::<u64>().max(4);
    let (label, usage) = (Some("upload"), Usage::MAP_WRITE | Usage::COPY_SRC);
    let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: true };
    // Writing to a buffer that could not be made would panic.
    let staging = allocating(device, || device.create_buffer(&descriptor))?;
    let mut start = 0;
    for (buffer, offset, bytes) in writes() {
        encoder.copy_buffer_to_buffer(&staging, start, buffer, *offset, bytes.len() as u64);
        start += bytes.len() as u64;
    }
    let (mut mapped, mut start) = (staging.get_mapped_range_mut(..), 0);
    for (_, _, bytes) in writes() {
        mapped.slice(start..start + bytes.len()).copy_from_slice(bytes);
        start += bytes.len();
    }
    drop(mapped);
    staging.unmap();
    Ok(())
}

/// A ring of buffers that bring bytes back. Clones share it.
#[derive(Clone)]
pub struct Downloads {
    free: Arc<Mutex<Vec<wgpu::Buffer>>>,
    failure: Arc<OnceLock<String>>,
    /// Keeps the memory for uploads from going back to the driver.
    _anchor: wgpu::Buffer,
}

/// Larger buffers, such as a snapshot's, are not kept for reuse.
const LARGEST_KEPT: u64 = 1 << 20;

impl Downloads {
    /// A device's first buffer for either direction takes many milliseconds, which a tick should not pay.
    pub fn new(device: &wgpu::Device) -> Self {
        let _anchor = buffers::create(device, "upload", Usage::MAP_WRITE | Usage::COPY_SRC, 16);
        let first = buffers::create(device, "download", Usage::MAP_READ | Usage::COPY_DST, 256);
        Self { free: Arc::new(Mutex::new(vec![first])), failure: Arc::default(), _anchor }
    }

    /// Copies the first bytes of each buffer, and hands them to `arrived` on a later submit or poll.
    pub fn read<const N: usize>(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        reads: [(&wgpu::Buffer, u64); N],
        arrived: impl FnOnce([&[u8]; N]) + Send + 'static,
    ) {
        let size = reads.iter().map(|(_, length)| length).sum::<u64>().max(16);
        let spare = self.free.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let staging = spare
            .filter(|buffer| buffer.size() >= size)
            .unwrap_or_else(|| buffers::create(device, "download", Usage::MAP_READ | Usage::COPY_DST, size));
        let mut end = 0;
        let ranges = reads.map(|(buffer, length)| {
            if length > 0 {
                encoder.copy_buffer_to_buffer(buffer, 0, &staging, end, length);
            }
            end += length;
            (end - length) as usize..end as usize
        });
        let (ring, mapped) = (self.clone(), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            if let Err(cause) = result {
                ring.failure.get_or_init(|| format!("a report did not come back: {cause}"));
                return;
            }
            let view = mapped.get_mapped_range(..);
            arrived(ranges.map(|range| &view[range]));
            drop(view);
            mapped.unmap();
            if mapped.size() <= LARGEST_KEPT {
                ring.free.lock().unwrap_or_else(PoisonError::into_inner).push(mapped);
            }
        });
    }

    /// Fails once any read has.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| Err(Error::Device(why.clone())))
    }
}
