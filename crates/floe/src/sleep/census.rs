//! Sums over the particles in each cell, from which the host tells the pools apart and sees which are calm.

use glam::{IVec3, UVec3};
use rayon::prelude::*;

use super::footprint::{CellKey, cell_of};
use crate::{
    dispatch::CHUNK,
    geometry::Bounds,
    params::Params,
    particles::{Kind, Particles, PressureState, Statistics},
    thermal::heat::PhaseTarget,
};

/// A GPU's hash table has this many words to an entry: the slot that claimed it plus one, then as in [`Cell::from_words`].
pub const CENSUS_WORDS: u32 = 13;

/// The entries of a table for this many cells. A fuller one is slow to probe.
pub fn census_entries(max_cells: u32) -> u32 {
    max_cells + max_cells / 3
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub bounds: Bounds,
    pub particles: u32,
    /// Those that are frozen or paused, and the liquid among them.
    pub still: u32,
    pub paused: u32,
    /// The sum of [`Statistics::displacement_term`].
    pub square_displacement: u32,
    /// Spacings/s.
    pub max_speed: f32,
    /// The most that any particle's heat changed in the tick, K.
    pub warming: f32,
}

impl Cell {
    /// Corners are kept so that a table of zeros can take maxima.
    pub fn from_words(words: [u32; CENSUS_WORDS as usize]) -> Self {
        let [_, particles, still, paused, square_displacement, max_speed, warming, corners @ ..] = words;
        let corner = |words: &[u32]| (UVec3::from_slice(words) ^ (1 << 31)).as_ivec3();
        let bounds = Bounds { min: !corner(&corners[..3]), max: corner(&corners[3..]) };
        let [max_speed, warming] = [max_speed, warming].map(f32::from_bits);
        Self { bounds, particles, still, paused, square_displacement, max_speed, warming }
    }

    pub fn key(&self, bits: u32) -> CellKey {
        cell_of(self.bounds.min, bits)
    }

    pub fn is_sound(&self, bits: u32) -> bool {
        self.max_speed.is_finite() && !self.bounds.is_empty() && self.bounds.size().max_element() >> bits == 0
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.bounds = self.bounds.join(other.bounds);
        self.particles = self.particles.saturating_add(other.particles);
        self.still = self.still.saturating_add(other.still);
        self.paused = self.paused.saturating_add(other.paused);
        self.square_displacement = self.square_displacement.saturating_add(other.square_displacement);
        self.max_speed = self.max_speed.max(other.max_speed);
        self.warming = self.warming.max(other.warming);
    }
}

/// Leaves the `cells` in order. `targets` is empty in a tick without heat.
pub fn census(
    params: &Params,
    Particles { positions, velocities, attributes, pressure_states, .. }: &Particles,
    targets: &[PhaseTarget],
    (parts, cells): (&mut [Vec<Cell>], &mut Vec<Cell>),
) {
    let key = |position: IVec3| position >> params.cell_bits;
    (&mut *parts, positions.par_chunks(CHUNK)).into_par_iter().enumerate().for_each(
        |(chunk, (part, positions))| {
            part.clear();
            for (slot, position) in (chunk * CHUNK..).zip(positions) {
                if pressure_states[slot].has(PressureState::DOZING) {
                    continue;
                }
                let (own, is_paused) = (&attributes[slot], position.tag.is(Kind::Paused));
                let one = Cell {
                    bounds: Bounds::at(position.value),
                    particles: 1,
                    still: u32::from(is_paused || own.is_frozen()),
                    paused: u32::from(is_paused && !own.is_frozen()),
                    square_displacement: Statistics::displacement_term(position.value, own, params),
                    max_speed: if is_paused { 0.0 } else { velocities[slot].value.length() },
                    warming: targets.get(slot).map_or(0.0, |target| target.warming(own.heat)),
                };
                match part.iter_mut().rev().take(8).find(|cell| key(cell.bounds.min) == key(position.value)) {
                    Some(cell) => cell.add(&one),
                    None => part.push(one),
                }
            }
        },
    );
    cells.extend(parts.iter().flatten());
    cells.sort_unstable_by_key(|cell| cell.key(params.cell_bits));
    cells.dedup_by(|next, cell| {
        (key(next.bounds.min) == key(cell.bounds.min)).then(|| cell.add(next)).is_some()
    });
}
