//! A particle's state while a tick runs, laid out the same on both backends.
//!
//! The pair loops gather 16-byte rows from two arrays. Whatever they do not need stays in a third,
//! which is put in order once a tick instead of at every sort.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use super::{
    Scale,
    heat::{self, FIRST_FREE, LIQUID},
    kernel::{MOST_COMPRESSION, OWN_DENSITY},
};
use crate::{DrawParticle, particle::Record};

/// The bits of a tag that hold the particle's index at the start of the tick.
pub const ORIGIN: u32 = (1 << 24) - 1;
/// Set beside [`RIGID`] in the tag of a particle in a pause. During the tick it has no velocity and no
/// list of neighbours; see [`pause`].
pub const PAUSED: u32 = 1 << 28;
/// Set in the tag of held ice and of ice in a free piece.
pub const RIGID: u32 = 1 << 29;
/// Set in the tag of a new particle until the first search has found it room.
pub const TENTATIVE: u32 = 1 << 30;
/// Set in the tag of a particle that the next sort drops.
pub const DEAD: u32 = 1 << 31;

/// How far up a dead particle is put, in position units, so that it touches no water meanwhile.
pub const EXILE: i32 = 1 << 30;
/// It also goes this many spacings along each axis, since a GPU's pair loops see only low bits.
pub const EXILE_ASIDE: f32 = 4.0;

/// Pairs push each other by their compression in these steps, and from positions of this many steps to a
/// spacing. A GPU then gathers a neighbour in 8 bytes. Density, which is far more sensitive, is exact.
pub const COMPRESSION_STEP: f32 = MOST_COMPRESSION / 32767.0;
pub const COARSE_STEPS: u32 = 8192;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Place {
    pub position: IVec3,
    /// The tag; but see [`pressing`].
    pub extra: u32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Motion {
    pub velocity: Vec3,
    /// How far the nearest solid is at least, or rigid ice's `piece`. Between ticks, and in the copy that the density stage
    /// writes, the density.
    pub extra: f32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Traits {
    /// The position at the start of the tick.
    pub previous: IVec3,
    pub id: u32,
    /// See [`heat`](super::heat).
    pub heat: f32,
    pub piece: u32,
    /// In a free piece, its [packed](heat::pack) place; in held ice, the tick since which it is held.
    pub place: [u32; 2],
}

impl Traits {
    pub fn is_frozen(&self) -> bool {
        self.piece != LIQUID
    }
}

/// What the force stage knows of a particle: its coarse position, and as `extra` the bits of its
/// compression, with the sign set for rigid ice.
#[inline(always)]
pub fn pressing(place: &Place, density: f32, coarse_bits: u32) -> Place {
    let level = ((density - 1.0).clamp(0.0, MOST_COMPRESSION) * COMPRESSION_STEP.recip() + 0.5) as i32;
    let sign = u32::from(place.extra & RIGID != 0) << 31;
    let position = place.position >> coarse_bits << coarse_bits;
    Place { position, extra: (level as f32 * COMPRESSION_STEP).to_bits() | sign }
}

/// Holds a particle still for a tick. Its velocity waits in `previous`, which it does not need, and its
/// motion keeps what its neighbours last added to its density.
pub fn pause(place: &mut Place, motion: &mut Motion, traits: &mut Traits) {
    place.extra |= PAUSED | RIGID;
    traits.previous = bytemuck::cast(motion.velocity);
    *motion = Motion { velocity: Vec3::ZERO, extra: (OWN_DENSITY - motion.extra).min(0.0) };
}

pub fn split(record: &Record) -> (Place, Motion, Traits) {
    let &Record { position, id, velocity, heat, density, flags, piece, place } = record;
    let tag = if flags & Record::TENTATIVE != 0 { TENTATIVE } else { 0 };
    let traits = Traits { previous: position, id, heat, piece, place };
    (Place { position, extra: tag }, Motion { velocity, extra: density }, traits)
}

pub fn join(place: &Place, motion: &Motion, traits: &Traits) -> Record {
    Record {
        position: place.position,
        id: traits.id,
        velocity: motion.velocity,
        heat: traits.heat,
        piece: traits.piece,
        place: traits.place,
        density: motion.extra,
        flags: 0,
    }
}

/// A particle as it was `blend` of the way through the last tick.
pub fn drawn(place: &Place, motion: &Motion, traits: &Traits, blend: f32, scale: Scale) -> DrawParticle {
    let back = scale.between(place.position, traits.previous) * (1.0 - blend);
    let position = scale.to_metres(place.position) + back * scale.spacing();
    let liquid = DrawParticle::new(position, motion.velocity * scale.spacing());
    let in_piece = match traits.piece {
        LIQUID => Vec3::ZERO,
        FIRST_FREE.. => heat::unpack(traits.place) * scale.spacing(),
        _ => position,
    };
    let temperature = heat::temperature_of(traits.heat);
    let mut drawn = liquid.with_density(motion.extra).with_temperature(temperature);
    (drawn.in_piece, drawn.piece) = (in_piece, traits.piece);
    drawn
}
