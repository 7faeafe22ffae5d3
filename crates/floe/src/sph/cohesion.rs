//! What holds water together in the air.
//!
//! Real water's tension acts over millimetres, far under a game's spacing. In its place, water that is *sparse*,
//! with a density under rest, gets three terms: a negative pressure, the *pull*, so that drops merge and sheets
//! get a rim; a viscosity, so that the noise of pressure does not scatter a splash; and a repulsion within one
//! spacing, without which the pull would clump particles in pairs.

use fearless_simd::{f32x8, prelude::*};

/// The pull at a cohesion of one, in heads. With less, splashes are grit; with more, a crown draws back too soon.
pub const PULL: f32 = 0.7;

/// Water that lacks this much density is wholly sparse. With less, the bulk pulls; with more, thin sheets do not.
pub const SPARSE_LACK: f32 = 0.1;

/// Sparse water's viscosity, in units of the speed of sound times the spacing. With less, splashes are grit;
/// with more, they are syrup.
pub const SPARSE_VISCOSITY: f32 = 0.024;

/// The most of that, times its duration, that one explicit step can carry, in square spacings.
pub const MAX_SPARSE_DIFFUSION: f32 = 0.18;

/// The repulsion, in units of the pull. With less, particles pair up; with more, jets burst.
pub const REPULSION: f32 = 4.0;

/// The surface tension that a pull makes, over that pull times the spacing.
pub const TENSION_PER_PULL: f32 = 0.3;

/// A wall slows the sparse water on it by this share of gravity, as a contact line is pinned. So films stop, and
/// drops stay on slopes of a few degrees. With more, a flood's front lags.
pub const PINNING: f32 = 0.08;

/// Sparse water on a wall stands for a film that is thinner than a particle, and so has this much more friction.
/// With less, a spill slides far; with more, a wave does not climb a wall.
pub const FILM_FRICTION: f32 = 0.012;

/// The negative compression of water of this density.
#[inline(always)]
pub fn pull_at(density: f32, pull: f32) -> f32 {
    ((density - 1.0) * SPARSE_LACK.recip()).clamp(-1.0, 0.0) * pull
}

/// `(1 - r²)³` within one spacing, from the kernel's `u`.
#[inline(always)]
pub(super) fn overlap<S: Simd>(u: f32x8<S>) -> f32x8<S> {
    let within = u.mul_add(4.0, -3.0).max(0.0);
    within * within * within
}
