//! Lets water into cavities that are too small for the grid to see.
//!
//! Around a small drain or hole the slopes toward the air cancel, so the grid would take the gap for a wall, and hold the
//! water back. But water that is beside air and under pressure does not stand still. It gets a leak of its own, which
//! fades as it gains the speed that Torricelli's law gives it.

use glam::Vec3A;

use super::{nodes::Scene, survey::Survey};

/// The slope from which a particle is beside a cavity. With less, disorder along walls counts, and damps waves.
pub const CAVITY_SLOPE: f32 = 0.25;

/// The leak begins this many heads down, under any open surface. With less, water on a ledge keeps stirring.
pub const CAVITY_DEPTH: f32 = 2.0;

/// The opening, in square spacings, for each unit of slope. With less, a drain two spacings wide clogs.
pub const OPENING_PER_SLOPE: f32 = 32.0;

/// The leak is gone at this share of Torricelli's speed. With more, the grid leaves impacts to SPH; with less, drains are slow.
pub const FLOWING: f32 = 0.5;

/// The area through which a particle asks to flow, in square spacings.
#[inline(always)]
pub fn opening(scene: Scene, survey: &Survey, velocity: Vec3A) -> f32 {
    let (steepness, pressure) = (survey.slope().length() - CAVITY_SLOPE, survey.last_pressure());
    if steepness <= 0.0 || pressure <= CAVITY_DEPTH {
        return 0.0;
    }
    let flowing = velocity.length_squared() / (FLOWING * FLOWING * 2.0 * scene.params.head * pressure);
    OPENING_PER_SLOPE * steepness * (pressure - CAVITY_DEPTH).min(1.0) * (1.0 - flowing).max(0.0)
}

/// The leak of a unit of opening at about this pressure. Unlike a given flux, a leak cannot overshoot.
pub fn leak_of_opening(scene: Scene, pressure: f32) -> f32 {
    scene.pitch() * scene.braking() * (2.0 * scene.params.head / pressure.max(1.0)).sqrt()
}
