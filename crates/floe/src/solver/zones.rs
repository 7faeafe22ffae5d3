//! Zones: solids that act on the water inside them, or measure it.
//!
//! A zone is a [`Solid`] whose fields of motion are free to say what it does. The functions that
//! make each kind are the record of which field holds what.

use glam::{IVec3, UVec2, UVec3, Vec3, Vec3Swizzles};

use super::{Bounds, Params, Scale, Solid, state::Motion};
use crate::{Pose, Shape};

/// A probe's kind, in its `flags`.
pub const VOLUME: u32 = 1 << 16;
pub const HEIGHTS: u32 = 2 << 16;
pub const RAY: u32 = 3 << 16;
pub const SPLASHES: u32 = 4 << 16;

/// Lengths are answered in whole steps of this many to a spacing.
pub const LENGTH_SCALE: f32 = 256.0;

/// A volume's sums are spread over copies, since one address takes atomics slowly. Runs of slots
/// take turns.
pub const COPIES: u32 = 16;
pub const RUN: u32 = 128;
/// Each copy: water, ice, and the water's velocity.
pub const VOLUME_WORDS: u32 = 5;

/// Each bin of splashes: weight, and weight times the place in the bin in these steps.
pub const SPLASH_STEPS: f32 = 16.0;
pub const SPLASH_WORDS: u32 = 4;
pub const MOST_SPLASH_WEIGHT: f32 = 1024.0;

/// Water of a lower density is spray. A film one particle thick is above it.
pub const SPRAY: f32 = 0.62;

/// Rays hit particles of this radius, which leaves no gap in a lattice.
pub const RAY_RADIUS: f32 = 0.72;

/// Moves a solid's pivot without moving its shape.
pub fn about(solid: Solid, pivot: IVec3, scale: Scale) -> Solid {
    let offset = solid.offset + solid.rotation.conjugate() * scale.between(pivot, solid.pivot);
    Solid { pivot, offset, ..solid }
}

/// A zone that accelerates water along `push`, away from its pivot, and round the axis `swirl`, all
/// fading to nothing at one over `fade` from the pivot.
pub fn force(solid: Solid, push: Vec3, outward: f32, swirl: Vec3, fade: f32) -> Solid {
    Solid { velocity: push, spin: swirl, effect: [outward, fade, 0.0, 0.0], ..solid }
}

/// The acceleration at `arm` from a force's pivot.
#[inline]
pub fn acceleration(force: &Solid, arm: Vec3) -> Vec3 {
    let [outward, fade, ..] = force.effect;
    // Both directions soften within a spacing of where they are undefined.
    let round = force.spin.normalize_or_zero().cross(arm);
    let swirl = round * (force.spin.length() / round.length().max(1.0));
    (force.velocity + arm * (outward / arm.length().max(1.0)) + swirl) * (1.0 - arm.length() * fade).max(0.0)
}

/// A zone that answers in the words from `first` on. `numbers` are a grid's columns along x and z; or
/// the splash bins along each axis, with `velocity` holding gravity's gain in a tick.
pub fn probe(solid: Solid, kind: u32, first: u32, numbers: [f32; 4]) -> Solid {
    Solid { flags: kind, body: first, effect: numbers, ..solid }
}

/// What makes whole numbers of velocities that no copy's sum can overflow.
pub fn velocity_scale(slots: u32, max_speed: f32) -> f32 {
    (1 << 30) as f32 / (slots / COPIES + RUN) as f32 / max_speed
}

/// A particle at the end of a tick, as probes see it.
pub struct Probed {
    pub slot: u32,
    /// Its `extra` is the density.
    pub motion: Motion,
    /// How far it went in the tick.
    pub travel: Vec3,
    pub is_ice: bool,
}

/// How a particle changes a word of the answers.
pub enum Answered {
    Add(i32),
    Max(i32),
}

/// Calls `answer` with each word that a particle at `point` inside a probe changes.
#[inline]
pub fn measure(
    probe: &Solid,
    point: Vec3,
    particle: &Probed,
    params: &Params,
    answer: impl Fn(u32, Answered),
) {
    let (first, ice, velocity) = (probe.body, u32::from(particle.is_ice), particle.motion.velocity);
    let add_vector = |first: u32, whole: IVec3| {
        (0..3).for_each(|axis| answer(first + axis, Answered::Add(whole[axis as usize])))
    };
    let share = (point / probe.size + 1.0) / 2.0;
    let is_spray = particle.motion.extra < SPRAY && !particle.is_ice;
    match probe.flags {
        VOLUME => {
            let copy = first + particle.slot / RUN % COPIES * VOLUME_WORDS;
            answer(copy + ice, Answered::Add(1));
            if !particle.is_ice {
                let scaled = velocity.clamp_length_max(params.max_speed) * params.velocity_scale;
                add_vector(copy + 2, scaled.round().as_ivec3());
            }
        }
        HEIGHTS if !is_spray => {
            let columns = Vec3::from_slice(&probe.effect).xy();
            let UVec2 { x, y: z } = (share.xz() * columns).min(columns - 1.0).as_uvec2();
            let height = (point.y + probe.size.y + 0.5) * LENGTH_SCALE;
            answer(first + 2 * (z * columns.x as u32 + x) + ice, Answered::Max(height as i32));
        }
        RAY if !is_spray => {
            let entry = point.y - (RAY_RADIUS * RAY_RADIUS - point.xz().length_squared()).max(0.0).sqrt();
            answer(first + ice, Answered::Max(((probe.size.y - entry) * LENGTH_SCALE) as i32));
        }
        SPLASHES if !particle.is_ice && particle.travel != Vec3::ZERO => {
            // Twice the gap between its last and its mean velocity is about what it was struck by.
            let blow = 2.0 * (velocity - particle.travel / params.tick_seconds) - probe.velocity;
            let weight = (blow.length_squared() * probe.effect[3]).min(MOST_SPLASH_WEIGHT) as i32;
            if weight > 0 {
                let bins = Vec3::from_slice(&probe.effect);
                let at = (share * bins).clamp(Vec3::ZERO, bins - 1e-3);
                let (UVec3 { x, y, z }, bins) = (at.as_uvec3(), bins.as_uvec3());
                let bin = first + ((z * bins.y + y) * bins.x + x) * SPLASH_WORDS;
                answer(bin, Answered::Add(weight));
                add_vector(bin + 1, (at.fract() * SPLASH_STEPS).as_ivec3() * weight);
            }
        }
        _ => {}
    }
}

impl super::Obstacles {
    /// Hands `found` those solids of a zone's shape that reach into `region`.
    pub fn zone_parts(&mut self, shape: &Shape, pose: Pose, region: Bounds, mut found: impl FnMut(Solid)) {
        let (low, high) = shape.bounds(pose);
        if self.scale.bounds(low, high).meets(region) {
            self.meshes.parts(shape, pose, self.scale, |part| {
                if part.bounds().meets(region) {
                    found(part);
                }
            });
        }
    }
}
