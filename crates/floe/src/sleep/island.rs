//! A body of water that the host holds. It never changes, so snapshots and renderers share it.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use rayon::prelude::*;

use super::footprint::{Footprint, cell_bits, cell_of};
use crate::{
    config::MAX_CAPACITY,
    dispatch::bytes_held,
    error::{Result, check_range},
    geometry::{Bounds, Scale},
    liquid::LiquidSet,
    particles::{
        Extras, Record,
        piece::{HELD, LIQUID},
    },
};

#[derive(Debug, Default)]
pub struct Island {
    /// No other in the process has it.
    pub id: u64,
    /// In order of cell, and then of id.
    pub records: Vec<Record>,
    pub extras: Extras,
    pub footprint: Footprint,
    /// The [`cell_bits`] of that.
    pub bits: u32,
    /// Where the records of each of its cells end.
    ends: Vec<u32>,
    /// The ids of its rigid ice, in order.
    pub rigid: Vec<u32>,
    pub frozen: u32,
    /// The sum of the particles' own.
    pub hash: u32,
    /// Spacings/s.
    pub max_speed: f32,
    /// Whether the particles remember a coarse pressure.
    pub has_pressure: bool,
    pub flowing: LiquidSet,
}

impl Island {
    /// Of all these records.
    pub fn new(records: &[Record], extras: &Extras, bits: u32) -> Self {
        Self::of(records, extras, (0..records.len() as u32).collect(), bits)
    }

    /// Of the records that have these indices.
    pub fn of(records: &[Record], extras: &Extras, indices: Vec<u32>, bits: u32) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let keyed = |index: u32| {
            let record = &records[index as usize];
            let cell = cell_of(record.position, bits)
                .iter()
                .fold(0, |key, &axis| key << 20 | (axis + (1 << 19)) as u64);
            (cell, record.id, index)
        };
        let mut order: Vec<_> = indices.into_par_iter().with_min_len(1 << 14).map(keyed).collect();
        order.par_sort_unstable();
        let picked = order.par_iter().with_min_len(1 << 14).map(|&(.., index)| records[index as usize]);
        let mut island = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            records: picked.collect(),
            bits,
            extras: extras.picked(order.iter().map(|&(.., index)| index as usize)),
            ..Self::default()
        };
        let (mut cells, mut end) = (Vec::new(), 0);
        for cell in order.chunk_by(|one, other| one.0 == other.0) {
            let mut bounds = Bounds::default();
            for record in &island.records[end..][..cell.len()] {
                bounds = bounds.join(Bounds::at(record.position));
                island.rigid.extend((record.piece >= HELD).then_some(record.id));
                island.frozen += u32::from(record.piece != LIQUID);
                island.hash = island.hash.wrapping_add(record.hash());
                island.max_speed = island.max_speed.max(record.velocity.length());
                island.flowing = island.flowing.join(record.flowing());
                island.has_pressure |= record.pressure_state.coarse() != 0.0;
            }
            end += cell.len();
            cells.push(bounds);
            island.ends.push(end as u32);
        }
        island.rigid.par_sort_unstable();
        island.footprint.refill(cells);
        island
    }

    /// Where water is whose particles are yet to come.
    pub fn outline(cells: impl IntoIterator<Item = Bounds>) -> Self {
        let mut island = Self::default();
        island.footprint.refill(cells);
        island
    }

    pub fn len(&self) -> u32 {
        self.records.len() as u32
    }

    /// The records in a cell of its footprint.
    pub fn range(&self, cell: usize) -> Range<usize> {
        cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[cell] as usize
    }

    /// The indices of its records, by the pools that they make up.
    pub fn pools(&self, scale: Scale) -> Vec<Vec<u32>> {
        let mut pool_of = Vec::new();
        let mut pools = vec![Vec::new(); self.footprint.label(scale, &mut pool_of)];
        for (cell, pool) in pool_of.into_iter().enumerate() {
            pools[pool as usize].extend(self.range(cell).map(|index| index as u32));
        }
        pools
    }

    /// Refuses values that no world of this scale could have had, whose particles have fewer `pieces` than this.
    pub fn check(&self, scale: Scale, pieces: u32) -> Result<()> {
        check_range("sleeping particles", self.len(), 1..=MAX_CAPACITY, "")?;
        check_range("cell", self.bits, cell_bits(scale)..=cell_bits(scale), "bits")?;
        self.extras.check(self.records.len())?;
        self.records.iter().try_for_each(|record| record.check(pieces))
    }

    pub fn bytes(&self) -> usize {
        let cells = bytes_held(&self.footprint.cells) + bytes_held(&self.ends);
        bytes_held(&self.records) + bytes_held(&self.extras.rows) + bytes_held(&self.rigid) + cells
    }
}
