//! The particle record that renderers read.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// One particle as a renderer sees it, interpolated between two ticks.
///
/// A *draw buffer* is a storage buffer that holds a `u32` count, padding up to
/// [`HEADER_BYTES`](Self::HEADER_BYTES), and then that many of these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[non_exhaustive]
pub struct DrawParticle {
    /// World position, m.
    pub position: Vec3,
    /// Density over rest density: about 1 in the bulk, 0.3 for a lone drop.
    pub density: f32,
    /// Velocity, m/s.
    pub velocity: Vec3,
    /// Temperature, °C.
    pub temperature: f32,
    /// Where it is in the frame of its piece of ice, m.
    pub in_piece: Vec3,
    /// 0 for liquid; otherwise a number that the particles of one piece of ice share.
    pub piece: u32,
}

impl DrawParticle {
    /// Where the particles start in a draw buffer, in bytes.
    pub const HEADER_BYTES: u64 = 16;

    /// WGSL declarations of `DrawParticle` and `DrawBuffer`, to put in front of a shader.
    pub const WGSL: &'static str = include_str!("draw.wgsl");

    /// A particle of water at 10 °C and rest density; position in m, velocity in m/s.
    pub fn new(position: Vec3, velocity: Vec3) -> Self {
        Self { position, density: 1.0, velocity, temperature: 10.0, ..Self::default() }
    }

    /// Makes it ice at -1 °C: part of a `piece` other than 0, at a place in that piece's frame, m.
    pub fn frozen(self, piece: u32, in_piece: Vec3) -> Self {
        Self { piece, in_piece, temperature: -1.0, ..self }
    }
}
