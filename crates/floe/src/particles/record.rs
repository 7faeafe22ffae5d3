//! Particles as a host reads them and as backends exchange them.

use glam::{IVec3, Vec3};

use super::{
    Attributes, Kind, Position, PressureState, Tag, Velocity, enthalpy::temperature_of, piece::LIQUID,
};
use crate::geometry::Scale;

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
    /// Whether it is ice.
    pub frozen: bool,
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
    pub piece: u32,
    pub bond: [u32; 2],
}

impl Record {
    pub fn split(&self) -> (Position, Velocity, Attributes) {
        let &Self { position, id, velocity, heat, is_tentative, piece, bond, .. } = self;
        let tag = Tag::new(if is_tentative { Kind::Tentative } else { Kind::Fluid }, 0);
        let attributes = Attributes { previous: position, id, heat, piece, bond };
        (Position { value: position, tag }, Velocity { value: velocity, clearance: 0.0 }, attributes)
    }

    pub fn join(
        position: &Position,
        velocity: &Velocity,
        attributes: &Attributes,
        (density, pressure_state): (f32, PressureState),
    ) -> Self {
        let &Attributes { id, heat, piece, bond, .. } = attributes;
        Self {
            position: position.value,
            id,
            velocity: velocity.value,
            heat,
            density,
            pressure_state,
            is_tentative: false,
            piece,
            bond,
        }
    }

    pub fn to_particle(self, scale: Scale) -> Particle {
        Particle {
            position: scale.to_metres(self.position),
            velocity: self.velocity * scale.spacing(),
            temperature: temperature_of(self.heat),
            id: self.id,
            frozen: self.piece != LIQUID,
        }
    }
}
