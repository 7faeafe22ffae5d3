//! What backends and the host tell each other of rigid ice.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

/// A particle joins or leaves rigid ice. Backends report these, and the host answers with *assignments*.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PhaseChange {
    /// In the frame of its `piece`: a position for held ice, and a [bond](Self::bond) for a free piece.
    pub place: IVec3,
    pub id: u32,
    /// What it had as it froze.
    pub velocity: Vec3,
    /// With [`ANCHORED`](crate::thermal::heat::ANCHORED).
    pub piece: u32,
    /// The bond that held ice froze with: the tick, and its drift.
    pub hold: [u32; 2],
    pub liquid: u32,
    pub padding: u32,
}

impl PhaseChange {
    pub fn place_of_bond([first, second]: [u32; 2]) -> IVec3 {
        IVec3::new(first as i32, second as i32, 0)
    }

    /// Its packed place in a free piece.
    pub fn bond(&self) -> [u32; 2] {
        [self.place.x as u32, self.place.y as u32]
    }
}
