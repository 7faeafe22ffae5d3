//! What a particle remembers of its pressure from tick to tick, in one word.

use bytemuck::{Pod, Zeroable};

use crate::params::Params;

/// From the top: 20 bits of coarse pressure, two flags, 7 bits of a limit on compression, and three flags.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PressureState(pub u32);

impl PressureState {
    /// The host has been sent a copy of it, so it is held still: see [`dozing`](crate::sleep::dozing).
    pub const DOZING: u32 = 1;
    /// It has too little [room](crate::sph::room), and its compression counts only up to its limit.
    pub const EASED: u32 = 2;
    /// It has come without moving there, and its neighbours are yet to be eased.
    pub const INTRUDING: u32 = 4;

    /// It was exposed to the open air at the last solve.
    pub const VENTED: u32 = 1 << 10;
    /// The grid bore little of its weight at the last solve.
    pub const FALLING: u32 = 1 << 11;

    pub const LIMIT_SHIFT: u32 = 3;
    pub const LIMIT_MASK: u32 = 127;
    pub const LIMIT_STEP: f32 = 0.002;
    /// In steps: about the compression of calm water. With less, eased water gives way under its own weight;
    /// with more, it springs apart.
    pub const LOWEST_LIMIT: u32 = 5;

    pub const COARSE_SHIFT: u32 = 12;
    /// Coarse pressure is in [heads](crate::params::Params::head), and this is the most that the bits hold.
    pub const COARSE_STEP: f32 = 1.0 / 256.0;
    pub const MAX_COARSE: f32 = 2047.0;

    /// Water is full at this share of the highest compression or coarse pressure. With less, a drowned nozzle stutters;
    /// with more, a sealed tank is overfilled.
    pub const FULL: f32 = 0.49;

    pub const NEW: Self = Self(Self::EASED | Self::INTRUDING | Self::LOWEST_LIMIT << Self::LIMIT_SHIFT);

    #[inline(always)]
    pub fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    pub fn awake(self) -> Self {
        Self(self.0 & !Self::DOZING)
    }

    /// Whether an emitter beside it holds back.
    #[inline(always)]
    pub fn is_full(self, params: &Params) -> bool {
        self.limit() > Self::FULL * params.max_compression
            || params.max_blocks > 0 && self.coarse() > Self::FULL * params.max_coarse_pressure
    }

    /// Unless it is eased, its compression at the end of the last tick, rounded up.
    #[inline(always)]
    pub fn limit(self) -> f32 {
        self.limit_steps() as f32 * Self::LIMIT_STEP
    }

    #[inline(always)]
    pub fn limit_steps(self) -> u32 {
        self.0 >> Self::LIMIT_SHIFT & Self::LIMIT_MASK
    }

    #[inline(always)]
    pub fn with_limit(self, steps: u32, flags: u32) -> Self {
        let steps = steps.clamp(Self::LOWEST_LIMIT, Self::LIMIT_MASK);
        Self(self.0 & !(Self::VENTED - 1) | steps << Self::LIMIT_SHIFT | flags)
    }

    /// What the coarse grid last found at the particle, in heads; zero if nothing.
    #[inline(always)]
    pub fn coarse(self) -> f32 {
        (self.0 as i32 >> Self::COARSE_SHIFT) as f32 * Self::COARSE_STEP
    }

    /// Only zero rounds to zero.
    #[inline(always)]
    pub fn with_coarse(self, heads: f32) -> Self {
        let steps =
            ((heads * Self::COARSE_STEP.recip()).round_ties_even() as i32).abs().max(i32::from(heads != 0.0))
                * heads.signum() as i32;
        Self((steps << Self::COARSE_SHIFT) as u32 | self.0 & ((1 << Self::COARSE_SHIFT) - 1))
    }
}
