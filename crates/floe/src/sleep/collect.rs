//! Picks out particles by the boxes that they are in: to copy them to the host, or to calm them.

use bytemuck::{Pod, Zeroable, cast, pod_read_unaligned};
use glam::IVec3;
use rayon::prelude::*;

use super::footprint::cell_of;
use crate::{
    dispatch::CHUNK,
    error::{Result, check_range},
    geometry::Bounds,
    params::Params,
    particles::{Extras, Particles, Position, PressureState, Record, piece::split_matter},
    substance::STEAM,
};

/// A row of a GPU's outbox has this many words, as in [`Collected::unpack`], and then the custom attributes.
pub const OUTBOX_WORDS: u32 = 14;

/// Those of a list are in order of their cells, and each lies within one. Only regions to unload are of any size.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CellBox {
    pub min: IVec3,
    /// Which pool or region it is part of.
    pub owner: u32,
    pub max: IVec3,
    pub padding: u32,
}

impl CellBox {
    pub fn new(Bounds { min, max }: Bounds, owner: u32) -> Self {
        Self { min, owner, max, padding: 0 }
    }
}

/// The owner of the first box that holds a position.
#[inline]
fn owner_at(boxes: &[CellBox], position: IVec3, bits: u32) -> Option<u32> {
    let key = |position: IVec3| if bits == 0 { [0; 3] } else { cell_of(position, bits) };
    let first = boxes.partition_point(|it| key(it.min) < key(position));
    let mut in_cell = boxes[first..].iter().take_while(|it| key(it.min) == key(position));
    in_cell.find(|it| Bounds { min: it.min, max: it.max }.holds(position)).map(|it| it.owner)
}

/// Copies of particles, each with the owner of its box, in any order.
#[derive(Clone, Debug, Default)]
pub struct Collected {
    pub records: Vec<Record>,
    pub owners: Vec<u32>,
    pub extras: Extras,
}

impl Collected {
    /// From the first rows of a GPU's outbox, of so many words each. `extras` has only its fields yet.
    pub fn from_outbox(outbox: &[u8], (rows, words): (u32, u32), mut extras: Extras) -> Self {
        let rows = outbox[..4 * rows as usize * words as usize]
            .par_chunks_exact(4 * words as usize)
            .with_min_len(1 << 14);
        let (owners, records) = rows.clone().map(Self::unpack).unzip();
        if words > OUTBOX_WORDS {
            extras.rows = rows
                .flat_map_iter(|row| {
                    row[4 * OUTBOX_WORDS as usize..].chunks_exact(4).map(pod_read_unaligned::<f32>)
                })
                .collect();
        }
        Self { records, owners, extras }
    }

    /// Refuses what no backend could have sent, whose particles have fewer `pieces` than this.
    pub fn check(&self, pieces: u32) -> Result<()> {
        check_range("owners", self.owners.len(), self.records.len()..=self.records.len(), "")?;
        self.extras.check(self.records.len())?;
        self.records.iter().try_for_each(|record| record.check(pieces))
    }

    fn unpack(row: &[u8]) -> (u32, Record) {
        let words: [u32; OUTBOX_WORDS as usize] = pod_read_unaligned(&row[..4 * OUTBOX_WORDS as usize]);
        let (liquid, piece) = split_matter(words[12]);
        let record = Record {
            position: cast([words[2], words[3], words[4]]),
            velocity: cast([words[5], words[6], words[7]]),
            id: words[8],
            heat: f32::from_bits(words[9]),
            density: f32::from_bits(words[10]),
            pressure_state: PressureState(words[11]),
            is_tentative: false,
            liquid,
            piece,
            bond: [words[13], words[1]],
        };
        (words[0], record)
    }
}

/// Marks as dozing just those of the older particles that are in a box, and copies them. Returns their slots.
pub fn collect(
    params: &Params,
    boxes: &[CellBox],
    particles: &mut Particles,
    found: &mut Collected,
) -> Vec<usize> {
    let Particles { positions, pressure_states, attributes, .. } = particles;
    let rows = (&positions[..], &mut pressure_states[..]).into_par_iter().with_min_len(4 * CHUNK);
    let picked = rows.enumerate().filter_map(|(slot, (position, state))| {
        let owner = owner_at(boxes, position.value, params.collect_bits)
            .filter(|_| slot < params.first_woken as usize && attributes[slot].heat < STEAM);
        state.0 = state.0 & !PressureState::DOZING | u32::from(owner.is_some());
        Some((slot, owner?))
    });
    let slots: Vec<usize>;
    (slots, found.owners) = picked.unzip();
    let awake = |record: Record| Record { pressure_state: record.pressure_state.awake(), ..record };
    found.records = slots.iter().map(|&slot| awake(particles.record(slot))).collect();
    slots
}

/// Marks the particles in these boxes for the viscosity of calm water.
pub fn mark_calming(params: &Params, boxes: &[CellBox], positions: &mut [Position]) {
    positions.par_iter_mut().with_min_len(4 * CHUNK).for_each(|own| {
        if owner_at(boxes, own.value, params.cell_bits).is_some() {
            own.tag = own.tag.calming();
        }
    });
}
