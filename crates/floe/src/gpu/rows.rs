//! Particles on their way to or from the device's three arrays.

use std::ops::Range;

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::{
    buffers::{Buffers, bytes},
    constants::EMPTY,
    transfer::upload,
};
use crate::{
    Result,
    particle::Record,
    solver::state::{self, Motion, Place, Traits},
};

/// Particles go up this many at a time, which keeps a level's worth in the processor's cache.
const BATCH: usize = 8192;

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

    /// The particles in what [`reads`](Self::reads) brought back.
    pub fn records([places, motions, traits]: [&[u8]; 3]) -> Vec<Record> {
        let places: Vec<Place> = pod_collect_to_vec(places);
        let count = places.partition_point(|place| place.extra != EMPTY);
        state::join(&places[..count], &pod_collect_to_vec(motions), &pod_collect_to_vec(traits))
    }
}
