//! Particles as a host reads them and as backends exchange them.

use glam::{IVec3, UVec3, Vec3};

use super::{
    Attributes, Kind, Position, PressureState, Tag, Velocity,
    piece::{LIQUID, matter},
};
use crate::error::{Result, check_range, check_vector};
use crate::geometry::{
    Scale,
    sequence::{SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z},
};
use crate::{liquid::LiquidSet, substance::PhaseTable};

/// One particle, read back.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// World position, m.
    pub position: Vec3,
    /// Velocity, m/s.
    pub velocity: Vec3,
    /// Temperature, °C.
    pub temperature: f32,
    /// Stays with the particle. Ids count up from 0 and wrap at 2³².
    pub id: u32,
    /// Whether it is ice, or the solid of another liquid.
    pub frozen: bool,
    /// The [number](crate::Settings::liquid_number) of its liquid.
    pub liquid: u8,
}

impl Particle {
    /// Still water of 10 °C at a position in m, to change and [insert](crate::World::insert_particles).
    pub fn new(position: Vec3) -> Self {
        Self { position, velocity: Vec3::ZERO, temperature: 10.0, id: 0, frozen: false, liquid: 0 }
    }
}

/// All that a particle keeps between ticks, in solver units; see [`Attributes`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record {
    pub position: IVec3,
    pub id: u32,
    pub velocity: Vec3,
    pub heat: f32,
    pub density: f32,
    pub pressure_state: PressureState,
    /// Whether it is new, and is dropped if older water already has its place.
    pub is_tentative: bool,
    pub liquid: u8,
    pub piece: u32,
    pub bond: [u32; 2],
}

impl Record {
    pub fn split(&self) -> (Position, Velocity, Attributes) {
        let &Self { position, id, velocity, heat, is_tentative, liquid, piece, bond, .. } = self;
        let tag = Tag::new(if is_tentative { Kind::Tentative } else { Kind::Fluid }, 0);
        let attributes = Attributes { previous: position, id, heat, matter: matter(liquid, piece), bond };
        (Position { value: position, tag }, Velocity { value: velocity, clearance: 0.0 }, attributes)
    }

    #[inline(always)]
    pub fn join(
        position: &Position,
        velocity: &Velocity,
        attributes: &Attributes,
        (density, pressure_state): (f32, PressureState),
    ) -> Self {
        let &Attributes { id, heat, bond, .. } = attributes;
        Self {
            position: position.value,
            id,
            velocity: velocity.value,
            heat,
            density,
            pressure_state,
            is_tentative: false,
            liquid: attributes.liquid(),
            piece: attributes.piece(),
            bond,
        }
    }

    #[inline]
    pub fn moved(self, offset: IVec3) -> Self {
        Self { position: self.position.wrapping_add(offset), ..self }
    }

    /// Its liquid, unless it is rigid.
    #[inline(always)]
    pub fn flowing(&self) -> LiquidSet {
        LiquidSet(u32::from(self.piece < super::piece::HELD) << self.liquid)
    }

    /// Summed over all particles, this tells two states apart in any order. `statistics.wgsl` has its twin.
    #[inline(always)]
    pub fn hash(&self) -> u32 {
        let weighed = |words: UVec3| words.wrapping_mul(UVec3::new(SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z));
        let rest = UVec3::new(self.id, self.heat.to_bits(), matter(self.liquid, self.piece));
        let words = [self.position.as_uvec3(), bytemuck::cast(self.velocity)]
            .into_iter()
            .fold(weighed(rest), |hash, words| weighed((hash ^ hash >> 15_u32).wrapping_add(words)));
        let hash = words.x ^ words.y.rotate_left(11) ^ words.z.rotate_left(22);
        (hash ^ hash >> 15).wrapping_mul(SEQUENCE_X)
    }

    /// Refuses values that no particle could have had, in a world with fewer `pieces` than this.
    pub fn check(&self, pieces: u32) -> Result<()> {
        check_vector("velocity", self.velocity, 1e12, "spacings/s")?;
        check_range("density", self.density, 0.0..=1e9, "")?;
        check_range("heat", self.heat, -1e6..=1e6, "")?;
        check_range("piece", self.piece, 0..=pieces - 1, "")
    }

    pub fn to_particle(self, scale: Scale, phases: &PhaseTable) -> Particle {
        Particle {
            position: scale.to_metres(self.position),
            velocity: self.velocity * scale.spacing(),
            temperature: phases[usize::from(self.liquid)].temperature_of(self.heat),
            liquid: self.liquid,
            id: self.id,
            frozen: self.piece != LIQUID,
        }
    }
}
