//! A particle's share of the coarse pressure, as the CPU keeps it.

use bytemuck::{Pod, Zeroable, cast};
use glam::{Vec3, Vec3A};

use super::PressureState;

/// What the grid gives a particle in each substep until the next solve.
#[repr(C, align(16))]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct CoarseKick {
    value: Vec3,
    /// A whole number. As raw bits it would be subnormal, and slow every product that it rides along in.
    state: f32,
}

impl CoarseKick {
    /// The bits below these are not the grid's.
    const STATE_SHIFT: u32 = PressureState::VENTED.ilog2();

    #[inline(always)]
    pub fn new(value: Vec3A, state: PressureState) -> Self {
        cast(value.extend((state.0.cast_signed() >> Self::STATE_SHIFT) as f32))
    }

    #[inline(always)]
    pub fn value(&self) -> Vec3A {
        cast(*self)
    }

    #[inline(always)]
    pub fn state(&self) -> PressureState {
        PressureState((self.state as i32).cast_unsigned() << Self::STATE_SHIFT)
    }
}
