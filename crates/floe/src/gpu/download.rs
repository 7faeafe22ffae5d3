//! Copies from the device, in the order of the host's encoder and without waiting.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages as Usage;

use super::{buffers, failure::check_alive, spares::Spares};
use crate::error::{Error, Result};

/// A ring of buffers that bring bytes back. Clones share it.
#[derive(Clone)]
pub struct Downloads {
    spares: Spares,
    failure: Arc<OnceLock<String>>,
}

impl Downloads {
    /// A device's first such buffer takes many milliseconds, which a tick should not pay.
    pub fn new(device: &wgpu::Device) -> Self {
        let spares = Spares::small();
        spares.keep(buffers::create(device, "download", Usage::MAP_READ | Usage::COPY_DST, 256));
        Self { spares, failure: Arc::default() }
    }

    /// A ring for large reads that recur, which keeps its buffers. Its failures count as this one's.
    pub fn for_bulk(&self) -> Self {
        Self { spares: Spares::of_any_size(), ..self.clone() }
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
        let staging = self
            .spares
            .take(size)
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
            ring.spares.keep(mapped);
        });
    }

    /// Fails once any read has, and names a lost device as the cause.
    pub fn check(&self, device: &wgpu::Device) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| check_alive(device).and(Err(Error::Device(why.clone()))))
    }
}
