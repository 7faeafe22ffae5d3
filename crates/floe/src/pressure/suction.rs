//! Tells the open air from a void, so that water can be under suction.
//!
//! Where a siphon's water is pulled apart, the gap looks like any surface. Taken for air, it would have zero pressure
//! and grow. So a surface is *vented* only if air can have come to it: from one exposed particle to the next, starting
//! at water that is new, flies free or lies open beside a body. An unvented surface under suction is a *void*, which the grid closes.

use glam::Vec3A;

use super::{
    nodes::Scene,
    survey::{EXPOSED_SLOPE, FULL_NEARNESS, Survey},
};
use crate::{
    neighbours::lanes::Block,
    particles::{Particles, PressureState},
};

/// The slope of a flat surface.
pub const FLAT_SLOPE: f32 = 0.53;

/// New water is vented where its slope is this steep, and no wall is within [`OPEN_AIR`] spacings along that. With
/// less, the seams between placed shapes let air in.
pub const OPEN_SLOPE: f32 = 0.45;
pub const OPEN_AIR: f32 = 2.0;

/// Water that touches no wall, and has under this share of a full neighbourhood, flies free. With more, the rim of a void would.
pub const FREE_BELOW: f32 = 0.25;

/// A surface beside a free body is vented if no wall is within this many spacings above it. The body cuts it off from other air,
/// and what wells up through a hole in a hull would be sucked into the sky.
pub const OPEN_SKY: f32 = 7.0;

/// Suction begins this many heads under zero; nearer to zero, a surface's own noise would count.
pub const SUCTION: f32 = 0.25;

/// A void closes at this many times a ripple's speed. With less, one stays open behind a siphon's lip, and lets air in
/// early; with more, the siphon draws its pool below the inlet.
pub const CLOSING_SPEED: f32 = 2.5;

/// That speed fades by this share of the lowest pressure. With more, braking the water in a long duct makes it cavitate.
pub const CLOSING_LIMIT: f32 = 0.5;

/// Water cavitates at this share of the lowest pressure.
pub const CAVITATION: f32 = 0.9;

/// A particle's lowest pressure, in heads.
pub fn vacuum(scene: Scene, particles: &Particles, slot: usize) -> f32 {
    scene.params.liquid(particles.liquid_at(slot, scene.params)).min_coarse_pressure
}

/// Whether air has come to an exposed particle, whose sum of `u²` is `nearness`.
pub fn is_vented(
    scene: Scene,
    particles @ Particles { positions, pressure_states, .. }: &Particles,
    (slot, list): (usize, &[Block]),
    (survey, nearness, is_by_body): (&Survey, f32, bool),
) -> bool {
    let (own, scale) = (positions[slot], scene.walls.scale);
    let (state, slope) = (pressure_states[own.tag.origin()], survey.slope());
    if state.has(PressureState::VENTED) || state.coarse() < CAVITATION * vacuum(scene, particles, slot) {
        return true;
    }
    let is_new = state.has(PressureState::INTRUDING) || state.coarse() == 0.0;
    let is_free =
        nearness < FREE_BELOW * FULL_NEARNESS && state.coarse().abs() < 2.0 * SUCTION && !survey.is_by_wall();
    let up = -scene.fall().normalize_or_zero();
    let air = if is_free || is_new && slope.length() > OPEN_SLOPE {
        Some(scale.moved(own.value, slope.normalize_or_zero() * OPEN_AIR))
    } else if is_by_body && slope.dot(up) > EXPOSED_SLOPE {
        Some(scale.moved(own.value, up * OPEN_SKY))
    } else if is_new && survey.thinness() >= 1.0 {
        // A film or a drop has no slope, and its air is away from its wall.
        Some(scale.moved(own.value, survey.wall().0 * OPEN_AIR))
    } else {
        let others = list.as_flattened().iter().map(|&other| positions[other as usize]);
        let vented = others.filter(|other| pressure_states[other.tag.origin()].has(PressureState::VENTED));
        vented
            .map(|other| other.value)
            .min_by_key(|&other| scale.between(own.value, other).length_squared().to_bits())
    };
    air.is_some_and(|air| scene.walls.sees(own.value, air))
}

/// The excess of density that has a void's wall advance at [`CLOSING_SPEED`]. A fixed one would be a pump.
pub fn closing(scene: Scene, survey: &Survey, velocity: Vec3A, vacuum: f32) -> f32 {
    let spare = (1.0 - survey.last_pressure() / (CLOSING_LIMIT * vacuum)).max(0.0);
    let lag = survey.slope().dot(velocity)
        - survey.slope().length() * CLOSING_SPEED * spare * scene.params.head.sqrt();
    lag.min(0.0) / (FLAT_SLOPE * scene.params.easing_rate)
}
