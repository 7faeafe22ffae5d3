//! What the force stage gathers of each neighbour.
//!
//! Gathers bound a GPU's pair loops, so there a neighbour takes 8 bytes. The CPU rounds in the same way,
//! so that the backends agree.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::IVec3;

use super::Position;

/// The most that [`Params::max_compression`](crate::params::Params::max_compression) can be.
pub const MAX_COMPRESSION: f32 = 0.25;

/// Compression is kept in 15 bits, from that of the strongest pull up.
pub const COMPRESSION_STEP: f32 = MAX_COMPRESSION / 28000.0;
pub const MAX_PULL: f32 = 4767.0 * COMPRESSION_STEP;

/// Pairs push each other from positions of this many steps to a spacing. 16 bits then span 8 spacings: finer
/// steps would wrap between neighbours, and coarser ones add noise. Density, which is far more sensitive, is exact.
pub const COARSE_STEPS: u32 = 8192;

/// A particle's coarse position, its compression, and whether it is rigid.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PackedPressure {
    pub position: IVec3,
    /// Plus [`MAX_PULL`]; then negative, or minus zero, if it is rigid. Among several liquids, the low bits tell its own.
    signed_compression: f32,
}

impl PackedPressure {
    #[inline(always)]
    pub fn new(position: &Position, compression: f32, coarse_bits: u32) -> Self {
        let steps = ((compression + MAX_PULL) * COMPRESSION_STEP.recip()).round_ties_even();
        let sign = u32::from(position.tag.is_rigid()) << 31;
        Self {
            position: position.value >> coarse_bits << coarse_bits,
            signed_compression: f32::from_bits((steps.abs() * COMPRESSION_STEP).to_bits() | sign),
        }
    }

    pub const LIQUID_MASK: u32 = 15;

    /// A GPU gives up the last bit of each number for the liquid, so this rounds as coarsely.
    #[inline(always)]
    pub fn of_liquid(position: &Position, compression: f32, coarse_bits: u32, liquid: u8) -> Self {
        let steps = ((compression + MAX_PULL) * (0.5 / COMPRESSION_STEP)).round_ties_even();
        let own = Self::new(position, steps * (2.0 * COMPRESSION_STEP) - MAX_PULL, coarse_bits + 1);
        let word = own.signed_compression.to_bits() & !Self::LIQUID_MASK | u32::from(liquid);
        Self { signed_compression: f32::from_bits(word), ..own }
    }

    /// Only of one that is [`of_liquid`](Self::of_liquid).
    #[inline(always)]
    pub fn liquid(&self) -> u8 {
        (self.signed_compression.to_bits() & Self::LIQUID_MASK) as u8
    }

    #[inline(always)]
    pub fn compression(&self) -> f32 {
        self.signed_compression.abs() - MAX_PULL
    }

    #[inline(always)]
    pub fn is_rigid(&self) -> bool {
        self.signed_compression.is_sign_negative()
    }

    /// The compressions of eight, and which are rigid, from their last words.
    #[inline(always)]
    pub fn unpack<S: Simd>(last_words: f32x8<S>) -> (f32x8<S>, mask32x8<S>) {
        (last_words.abs() - MAX_PULL, last_words.is_sign_negative())
    }
}
