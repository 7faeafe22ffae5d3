//! Symplectic Euler, with a term that damps sound.

use glam::Vec3A;

use crate::params::{LiquidParams, Params};

/// A particle moves by its new velocity plus this share of its last kick. That damps sound and leaves
/// waves alone. With less a pool keeps bouncing; with more the stable substep is shorter.
pub const ANTICIPATION: f32 = 0.21;

/// The anticipation for a substep whose viscosity times length is `diffusion`. Thick liquid would creep by the kick that
/// viscosity has not yet answered, so it moves ever more by the velocity that it had before.
pub fn anticipation(diffusion: f32) -> f32 {
    ANTICIPATION - (1.0 + ANTICIPATION) * ((diffusion - 0.5) / 2.0).clamp(0.0, 1.0)
}

/// The velocity by which a particle moves in a substep that took it from `before` to `velocity`.
#[inline(always)]
pub fn anticipated(velocity: Vec3A, before: Vec3A, liquid: &LiquidParams) -> Vec3A {
    velocity + (velocity - before) * liquid.anticipation
}

#[inline(always)]
pub fn limit_speed(velocity: Vec3A, params: &Params) -> Vec3A {
    (velocity * params.speed_kept).clamp_length_max(params.max_speed)
}
