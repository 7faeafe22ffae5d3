//! A particle's state on a backend.
//!
//! A particle's *slot* is its place in the arrays, and changes at each sort. Its *origin* is the slot that
//! it had when the tick began. Only positions and velocities are sorted. What the pair loops do not need
//! stays at the origin, and is brought to the new slot once, at the end of the tick.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use super::{
    PressureState, Record,
    piece::{LIQUID, matter, split_matter},
};
use crate::{
    dispatch::{bytes_held, fit},
    params::Params,
};

/// What a particle is during this tick.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Liquid, or loose ice.
    Fluid,
    /// New fluid, until the first search has found it room.
    Tentative,
    /// New fluid that found no room, steam, or water that the host has taken over. The next sort drops it.
    Rejected,
    /// A drain or a custom stage has taken it. The next sort drops it.
    Removed,
    /// In a pause, or dozing. It has no velocity and no list of neighbours.
    Paused,
    /// Ice that stands still in the world.
    Held,
    /// Ice of a free piece.
    Carried,
}

/// A particle's [`Kind`] and origin; on a GPU, the length of its list of neighbours too.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Tag(pub u32);

impl Tag {
    /// No particle: a GPU's slots outnumber its particles. The bits of its kind are those of no [`Kind`].
    pub const EMPTY: Self = Self(u32::MAX);
    pub const ORIGIN_MASK: u32 = (1 << 24) - 1;
    pub const LIST_SHIFT: u32 = 24;
    pub const KIND_SHIFT: u32 = 29;
    /// It is in a pool that has the viscosity of [calm](crate::sph::calm) water, though the rest has not.
    pub const CALMING: u32 = 1 << 28;

    #[inline(always)]
    pub fn calming(self) -> Self {
        Self(self.0 | Self::CALMING)
    }

    #[inline(always)]
    pub fn is_calming(self) -> bool {
        self.0 & Self::CALMING != 0
    }

    #[inline(always)]
    pub fn new(kind: Kind, origin: usize) -> Self {
        Self((kind as u32) << Self::KIND_SHIFT | origin as u32)
    }

    #[inline(always)]
    pub fn origin(self) -> usize {
        (self.0 & Self::ORIGIN_MASK) as usize
    }

    #[inline(always)]
    pub fn with(self, kind: Kind) -> Self {
        Self::new(kind, self.origin())
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        self.0 >> Self::KIND_SHIFT == kind as u32
    }

    /// Whether it flows, and is here to stay.
    #[inline(always)]
    pub fn is_fluid(self) -> bool {
        self.0 >> Self::KIND_SHIFT <= Kind::Tentative as u32
    }

    /// Whether the next sort drops it.
    #[inline(always)]
    pub fn is_dead(self) -> bool {
        self.is(Kind::Rejected) || self.is(Kind::Removed)
    }

    /// Whether forces do not move it.
    #[inline(always)]
    pub fn is_rigid(self) -> bool {
        self.0 >> Self::KIND_SHIFT >= Kind::Paused as u32
    }
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Position {
    /// In position units.
    pub value: IVec3,
    pub tag: Tag,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Velocity {
    /// Spacings/s.
    pub value: Vec3,
    /// How far it can go before any collider matters to it; zero if that is not known.
    pub clearance: f32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Attributes {
    /// The position at the start of the tick.
    pub previous: IVec3,
    pub id: u32,
    /// See [`substance`](crate::substance).
    pub heat: f32,
    /// Its liquid and its [`piece`](super::piece), as [`matter`](super::piece::matter) packs them.
    pub matter: u32,
    /// What ties rigid ice to its piece: [`place_in_piece`](Self::place_in_piece) or
    /// [`held_since`](Self::held_since), as `piece` says.
    pub bond: [u32; 2],
}

impl Attributes {
    #[inline(always)]
    pub fn piece(&self) -> u32 {
        split_matter(self.matter).1
    }

    #[inline(always)]
    pub fn set_piece(&mut self, piece: u32) {
        self.matter = matter(self.liquid(), piece);
    }

    #[inline(always)]
    pub fn liquid(&self) -> u8 {
        split_matter(self.matter).0
    }

    #[inline(always)]
    pub fn is_frozen(&self) -> bool {
        self.piece() != LIQUID
    }
}

/// The liquid of a particle during a tick. A world of one liquid is spared the look.
#[inline(always)]
pub fn liquid_of(tag: Tag, attributes: &[Attributes], params: &Params) -> u8 {
    if params.is_mixed == 0 { 0 } else { attributes[tag.origin()].liquid() }
}

/// The third column of a GPU's particles, by origin; see `state.wgsl`. The host sets only the density and the state.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Scalars {
    pub density: f32,
    pub wall_density: f32,
    pub matter: u32,
    pub pressure_state: PressureState,
}

/// What a paused particle had when the tick began.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PausedState {
    pub velocity: Vec3,
    pub density: f32,
}

/// The CPU backend's particles.
#[derive(Default)]
pub struct Particles {
    pub positions: Vec<Position>,
    pub velocities: Vec<Velocity>,
    /// Over rest density, by slot, as the last substep found it.
    pub densities: Vec<f32>,
    /// Both by origin.
    pub attributes: Vec<Attributes>,
    pub pressure_states: Vec<PressureState>,
    /// By origin; empty until there is a pause.
    pub paused: Vec<PausedState>,
}

impl Particles {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Puts particles behind the rest.
    pub fn extend(&mut self, records: impl ExactSizeIterator<Item = Record>) {
        let Self { positions, velocities, densities, attributes, pressure_states, .. } = self;
        let (held, count) = (positions.len(), positions.len() + records.len());
        fit(positions, count);
        fit(velocities, count);
        fit(densities, count);
        fit(attributes, count);
        fit(pressure_states, count);
        for (slot, record) in (held..).zip(records) {
            (positions[slot], velocities[slot], attributes[slot]) = record.split();
            (densities[slot], pressure_states[slot]) = (record.density, record.pressure_state);
        }
    }

    /// During a tick.
    #[inline(always)]
    pub fn liquid_at(&self, slot: usize, params: &Params) -> u8 {
        liquid_of(self.positions[slot].tag, &self.attributes, params)
    }

    /// Between ticks.
    #[inline]
    pub fn record(&self, slot: usize) -> Record {
        let scalars = (self.densities[slot], self.pressure_states[slot]);
        Record::join(&self.positions[slot], &self.velocities[slot], &self.attributes[slot], scalars)
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        (0..self.len()).map(|slot| self.record(slot))
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.positions)
            + bytes_held(&self.velocities)
            + bytes_held(&self.densities)
            + bytes_held(&self.attributes)
            + bytes_held(&self.pressure_states)
            + bytes_held(&self.paused)
    }
}
