//! Particles as a host reads them and as backends exchange them.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use crate::solver::{Scale, heat};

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

/// All that a particle keeps between ticks, in solver units. Snapshots store these bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Record {
    pub position: IVec3,
    pub id: u32,
    pub velocity: Vec3,
    pub heat: f32,
    pub density: f32,
    pub flags: u32,
    pub piece: u32,
    pub place: [u32; 2],
}

impl Record {
    /// A new particle that is dropped if older water already has its place.
    pub const TENTATIVE: u32 = 1;

    pub fn to_particle(self, scale: Scale) -> Particle {
        Particle {
            position: scale.to_metres(self.position),
            velocity: self.velocity * scale.spacing(),
            temperature: heat::temperature_of(self.heat),
            id: self.id,
            frozen: self.piece != heat::LIQUID,
        }
    }
}
