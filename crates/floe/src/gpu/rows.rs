//! Particles on their way to or from the device's three arrays.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, pod_read_unaligned};
use rayon::prelude::*;

use super::{
    buffers::{Buffers, bytes},
    constants::EMPTY,
    upload::upload,
};
use crate::{
    Result,
    particle::Record,
    solver::state::{self, Motion, Place, Traits},
};

/// Particles go up this many at a time, which keeps a level's worth in the processor's cache.
const BATCH: usize = 8192;

/// Fewer particles than this are not worth another thread.
const LEAST_SHARED: usize = 32_768;

pub struct Rows;

impl Rows {
    /// Puts these particles into the slots of a range, and marks any more as empty.
    pub fn write(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        buffers: &Buffers,
        records: &[Record],
        Range { start, end }: Range<u32>,
    ) -> Result<()> {
        for (first, batch) in (start..).step_by(BATCH).zip(records.chunks(BATCH)) {
            let (places, motions, traits): (Vec<_>, Vec<_>, Vec<_>) =
                batch.iter().map(state::split).collect();
            let rows = [cast_slice(&places), cast_slice(&motions), cast_slice(&traits)];
            let starts = Self::reads(buffers, first);
            upload(device, encoder, &[0, 1, 2].map(|k| (starts[k].0, starts[k].1, rows[k])))?;
        }
        let filled = start + records.len() as u32;
        let empty = vec![Place { extra: EMPTY, ..Place::default() }; end.saturating_sub(filled) as usize];
        if !empty.is_empty() {
            upload(device, encoder, &[(&buffers.places, bytes::<Place>(filled.into()), cast_slice(&empty))])?;
        }
        Ok(())
    }

    /// Each array, with the bytes that its first `slots` take.
    pub fn reads(buffers: &Buffers, slots: u32) -> [(&wgpu::Buffer, u64); 3] {
        let slots = u64::from(slots);
        [
            (&buffers.places, bytes::<Place>(slots)),
            (&buffers.motions, bytes::<Motion>(slots)),
            (&buffers.traits, bytes::<Traits>(slots)),
        ]
    }

    /// What `convert` makes of each particle that [`reads`](Self::reads) brought back.
    pub fn read<T: Send>(
        [places, motions, traits]: [&[u8]; 3],
        convert: impl Fn(Record) -> T + Sync,
    ) -> Vec<T> {
        let is_held = |place: &[u8; size_of::<Place>()]| row::<Place>(place, 0).extra != EMPTY;
        let slots = (0..places.as_chunks().0.partition_point(is_held)).into_par_iter();
        let particle =
            |slot| convert(state::join(&row(places, slot), &row(motions, slot), &row(traits, slot)));
        slots.with_min_len(LEAST_SHARED).map(particle).collect()
    }
}

/// A mapped buffer need not be aligned as its rows are.
fn row<T: Pod>(rows: &[u8], slot: usize) -> T {
    pod_read_unaligned(&rows[slot * size_of::<T>()..][..size_of::<T>()])
}
