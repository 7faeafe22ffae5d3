//! Particles on their way to or from the device.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, pod_read_unaligned};
use rayon::prelude::*;

use super::buffers::Buffers;
use crate::{
    device::{Device, Read, bytes},
    error::Result,
    particles::{Attributes, Position, Record, Scalars, Tag},
};

/// Particles go up this many at a time, which keeps a level's worth in the processor's cache.
const BATCH: u32 = 8192;

/// Fewer particles than this are not worth another thread.
const MIN_SHARED: usize = 32_768;

/// Where the positions, velocities, scalars and attributes of some slots are.
pub fn runs(buffers: &Buffers, slots: Range<u32>) -> [Read<'_>; 4] {
    let (first, count) = (u64::from(slots.start), slots.len() as u64);
    let column = |index: u64| {
        (&buffers.particles, bytes::<Position>(index * buffers.capacity() + first), bytes::<Position>(count))
    };
    [
        column(0),
        column(1),
        column(2),
        (&buffers.attributes, bytes::<Attributes>(first), bytes::<Attributes>(count)),
    ]
}

/// Puts so many particles, which `record` gives by their index, into the slots of a range, and marks any more as empty.
pub fn write(
    device: &Device,
    encoder: &mut wgpu::CommandEncoder,
    buffers: &Buffers,
    (count, record): (u32, impl Fn(usize) -> Record + Sync),
    Range { start, end }: Range<u32>,
) -> Result<()> {
    let stage = |batch: u32| {
        let indices = batch * BATCH..count.min((batch + 1) * BATCH);
        let starts = runs(buffers, start + indices.start..start + indices.start);
        let split = |record: Record| {
            let ((position, velocity, attributes), Record { density, pressure_state, .. }) =
                (record.split(), record);
            (position, velocity, Scalars { density, pressure_state, ..Scalars::default() }, attributes)
        };
        let (positions, velocities, scalars, attributes): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            indices.map(|index| split(record(index as usize))).collect();
        let rows =
            [cast_slice(&positions), cast_slice(&velocities), cast_slice(&scalars), cast_slice(&attributes)];
        device.stage(&[0, 1, 2, 3].map(|k| (starts[k].0, starts[k].1, rows[k])))
    };
    // A pool that wakes would keep one thread for milliseconds.
    let staged: Result<Vec<_>> = (0..count.div_ceil(BATCH)).into_par_iter().map(stage).collect();
    staged?.iter().for_each(|batch| batch.record(encoder));
    let filled = start + count;
    let empty =
        vec![Position { tag: Tag::EMPTY, ..Position::default() }; end.saturating_sub(filled) as usize];
    if !empty.is_empty() {
        device.write_once(encoder, &[(&buffers.particles, bytes::<Position>(filled), cast_slice(&empty))])?;
    }
    Ok(())
}

/// What `convert` makes of each particle in the bytes of some [`runs`].
pub fn read<T: Send>(
    [positions, velocities, scalars, attributes]: [&[u8]; 4],
    convert: impl Fn(Record) -> T + Sync,
) -> Vec<T> {
    let is_held = |position: &[u8; size_of::<Position>()]| row::<Position>(position, 0).tag != Tag::EMPTY;
    let slots = (0..positions.as_chunks().0.partition_point(is_held)).into_par_iter();
    let particle = |slot| {
        let Scalars { density, pressure_state, .. } = row(scalars, slot);
        convert(Record::join(
            &row(positions, slot),
            &row(velocities, slot),
            &row(attributes, slot),
            (density, pressure_state),
        ))
    };
    slots.with_min_len(MIN_SHARED).map(particle).collect()
}

/// A mapped buffer need not be aligned as its rows are.
fn row<T: Pod>(rows: &[u8], slot: usize) -> T {
    pod_read_unaligned(&rows[slot * size_of::<T>()..][..size_of::<T>()])
}
