//! The particle record that renderers read.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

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
    /// From the top: 15 bits of temperature, one for boiling, 4 of its liquid and 12 of density.
    state: u32,
    /// Velocity, m/s.
    pub velocity: Vec3,
    /// The square root of each number of the tint, a byte each.
    tint: u32,
    /// Where it is in the frame of its piece of ice, m.
    pub in_piece: Vec3,
    /// 0 for liquid; otherwise a number that the particles of one piece of ice share.
    pub piece: u32,
}

impl DrawParticle {
    /// Where the particles start in a draw buffer, in bytes.
    pub const HEADER_BYTES: u64 = 16;

    /// WGSL declarations of `DrawParticle` and `DrawBuffer`, to put in front of a shader, with the
    /// functions `drawn_density`, `drawn_temperature`, `drawn_liquid`, `drawn_boiling` and `drawn_tint` of a particle.
    pub const WGSL: &'static str = include_str!("draw.wgsl");

    /// A particle of water at 10 °C and rest density; position in m, velocity in m/s.
    pub fn new(position: Vec3, velocity: Vec3) -> Self {
        Self { position, velocity, ..Self::default() }.with_density(1.0).with_temperature(10.0)
    }

    /// Density over rest density: about 1 in the bulk, 0.3 for a lone drop. It is kept in steps of
    /// 1/2048, up to 2.
    pub fn density(&self) -> f32 {
        (self.state & 0xfff) as f32 / 2048.0
    }

    /// Sets the [density](Self::density).
    pub fn with_density(self, density: f32) -> Self {
        Self { state: self.state & !0xfff | ((density * 2048.0 + 0.5) as u32).min(0xfff), ..self }
    }

    /// Temperature, °C. It is kept in steps of 1/8, up to 3,807.
    pub fn temperature(&self) -> f32 {
        (self.state >> 17) as f32 / 8.0 - 288.0
    }

    /// Sets the [temperature](Self::temperature), °C.
    pub fn with_temperature(self, celsius: f32) -> Self {
        let steps = (((celsius + 288.0) * 8.0 + 0.5) as u32).min(0x7fff);
        Self { state: self.state & 0x1_ffff | steps << 17, ..self }
    }

    /// The number of its liquid, or of the liquid that it froze from: 0 to 15.
    pub fn liquid(&self) -> u8 {
        (self.state >> 12 & 15) as u8
    }

    /// Sets the [liquid](Self::liquid).
    pub fn with_liquid(self, liquid: u8) -> Self {
        Self { state: self.state & !0xf000 | u32::from(liquid & 15) << 12, ..self }
    }

    /// Whether it is turning into steam. Each particle that boils away is so for its last tick at least.
    pub fn is_boiling(&self) -> bool {
        self.state & 1 << 16 != 0
    }

    /// Sets whether it [is boiling](Self::is_boiling).
    pub fn with_boiling(self, is_boiling: bool) -> Self {
        Self { state: self.state & !(1 << 16) | u32::from(is_boiling) << 16, ..self }
    }

    /// The linear red, green and blue of a dye in it, and how strong that is; each from 0 to 1. It is
    /// zero unless a [program](crate::custom::Program::set_tint) sets it.
    pub fn tint(&self) -> Vec4 {
        Vec4::from(self.tint.to_le_bytes().map(|byte| (f32::from(byte) / 255.0).powi(2)))
    }

    /// Sets the [tint](Self::tint).
    pub fn with_tint(self, tint: Vec4) -> Self {
        Self { tint: u32::from_le_bytes(tint.to_array().map(|it| (it.sqrt() * 255.0 + 0.5) as u8)), ..self }
    }

    /// Makes it ice at -1 °C: part of a `piece` other than 0, at a place in that piece's frame, m.
    pub fn frozen(self, piece: u32, in_piece: Vec3) -> Self {
        Self { piece, in_piece, ..self }.with_temperature(-1.0)
    }
}
