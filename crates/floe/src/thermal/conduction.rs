//! The heat that passes between two particles.

use crate::{params::LiquidParams, sph::kernel::volume_integral};

/// A pair exchanges `CONDUCTION_SCALE α u² ΔT`, which is `α ∇²T` in the continuum.
pub const CONDUCTION_SCALE: f32 = 6.0 / volume_integral(2, 2);

/// The most conduction times the tick, in square spacings. With more, heat overshoots in crushed ice.
pub const MAX_CONDUCTION: f32 = 0.05;

/// Above this temperature, in K, conduction grows with its cube, as radiation within a hot body does (Rosseland). Without
/// that, lava stays molten under its crust for minutes.
pub const RADIANT_FROM: f32 = 373.15;

/// A liquid *quenches* another that is over its boiling point, at this diffusivity in square spacings a second or more.
/// With less, coarse lava sinks through water before it has a crust.
pub const QUENCH_RATE: f32 = 3.0;

/// The degrees that a particle gains from another in a tick, for each unit of `CONDUCTION_SCALE u²`. Each is its liquid and its
/// temperature in °C. What one gains in heat, the other loses.
#[inline]
pub fn conducted(
    (own, ours): (&LiquidParams, f32),
    (other, theirs): (&LiquidParams, f32),
    tick_seconds: f32,
) -> f32 {
    let radiance = ((ours.max(theirs) + 273.15) / RADIANT_FROM).max(1.0).powi(3);
    let is_quench = theirs > own.phases.boiling_point || ours > other.phases.boiling_point;
    let least = if is_quench { QUENCH_RATE * tick_seconds } else { 0.0 };
    let conduction = (own.conduction.min(other.conduction) * radiance).max(least).min(MAX_CONDUCTION);
    (theirs - ours) * conduction * (2.0 * other.heat_capacity / (own.heat_capacity + other.heat_capacity))
}
