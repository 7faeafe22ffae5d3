//! From the grid's pressure to each particle's kick.
//!
//! The grid may carry too little, since SPH takes the rest, but never too much, since SPH cannot pull. So it leaves
//! a little to the particles. What it carries is a function of `Π` alone, which keeps the force free of curl.

use bytemuck::{cast, cast_slice};
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{UVec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    blocks::Blocks,
    nodes::{Corners, Scene},
    solver::Nodes,
    survey::Survey,
};
use crate::{
    dispatch::{CHUNK, own_lines},
    neighbours::lanes::Vectors,
    particles::{Attributes, CoarseKick, Kind, Particles, Position, PressureState, liquid_of},
};

/// The grid carries nothing of pressures within this many heads of zero, where the surface is too fine for it.
pub const DEAD_BAND: f32 = 0.25;

/// Water is *falling* if the gradient bears under this share of its weight. With less, a thin slab stays borne by its own leak.
pub const BORNE: f32 = 0.5;

/// Where nodes are hidden, the gradient departs from still water's by at most this much gravity, over their share of the
/// weight. With more, the nodes that change hands in a pocket between walls drive jets for ever.
pub const HIDDEN_LOAD: f32 = 0.2;

/// Its share grows to all over the next head. So SPH keeps three quarters of a head of deep water: with less, the
/// particles lose touch; with more, they lock into a gel.
#[inline(always)]
fn carried_share(pressure: f32) -> f32 {
    (pressure.abs() - DEAD_BAND).clamp(0.0, 1.0)
}

/// How much of a pressure the grid carries, in heads: the integral of its share.
pub fn carried(pressure: f32) -> f32 {
    (carried_share(pressure).powi(2) / 2.0 + (pressure.abs() - DEAD_BAND - 1.0).max(0.0)).copysign(pressure)
}

/// What a particle is to remember, and its origin.
pub type Memo = (u32, PressureState);

/// Replaces each survey with its particle's kick, and has the particle remember the pressure.
pub fn apply(
    level: Level,
    scene: Scene,
    grid: (&Blocks, Nodes),
    Particles { positions, attributes, pressure_states, .. }: &mut Particles,
    (surveys, memos): (&mut [Survey], &mut [Vec<Memo>]),
) {
    let chunks = (positions.par_chunks(CHUNK), surveys.par_chunks_mut(CHUNK), &mut *memos).into_par_iter();
    chunks.enumerate().for_each(|(chunk, (positions, surveys, memos))| {
        own_lines(surveys);
        dispatch!(level, simd => read(simd, scene, grid, (chunk * CHUNK, positions, attributes), surveys));
        let found = positions
            .iter()
            .zip(cast_slice::<_, CoarseKick>(surveys))
            .filter(|(own, _)| !own.tag.is(Kind::Paused));
        memos.clear();
        memos.extend(found.map(|(own, found)| (own.tag.origin() as u32, found.state())));
    });
    // One thread scatters. If it read the particles, it would take them from the caches of the others.
    for &(origin, found) in memos.iter().flatten() {
        let state = &mut pressure_states[origin as usize];
        state.0 = state.0 & (PressureState::VENTED - 1) | found.0;
    }
}

#[inline(always)]
fn read<S: Simd>(
    simd: S,
    scene: Scene,
    (blocks, nodes): (&Blocks, Nodes),
    (first, positions, attributes): (usize, &[Position], &[Attributes]),
    surveys: &mut [Survey],
) {
    let (params, fall) = (scene.params, scene.fall());
    let (mut last, mut corners) = (UVec3::MAX, [Vec4::ZERO; 8]);
    for ((slot, survey), own) in (first..).zip(surveys).zip(positions) {
        let liquid = params.liquid(liquid_of(own.tag, attributes, params));
        let (cube, within) = scene.locate(scene.sorted.anchor(slot));
        if std::mem::replace(&mut last, cube) != cube {
            for (corner, node) in corners.iter_mut().zip(blocks.corners(cube)) {
                *corner = nodes[node];
            }
        }
        let Corners { weights, offsets, .. } = Corners::new(simd, within, survey.hidden);
        let (mut sum, mut seen) = (Vec4::ZERO, 1.0);
        for (node, weight) in corners.iter().zip(weights.to_array()) {
            sum += node * weight;
        }
        sum.w /= liquid.density;
        let mut pressure = sum.w;
        if survey.hidden != 0 {
            // The nodes that are not hidden lie to one side, and still water's gradient makes up for that.
            let lean = weights * offsets.dot(Vectors::splat(simd, fall.into()));
            seen = weights.reduce_sum() + 1e-9;
            pressure = (sum.w + lean.reduce_sum()) / seen;
            let (still, most) = (fall * seen, HIDDEN_LOAD * scene.pitch() * seen / (1.001 - seen));
            sum = (still + (Vec3A::from_vec4(sum) - still).clamp_length_max(most)).extend(sum.w);
        }
        let pressure = pressure.clamp(liquid.min_coarse_pressure, params.max_coarse_pressure);
        // A share that followed each solve would make the surface flutter from one to the next.
        let steady =
            if survey.last_pressure() == 0.0 { pressure } else { (pressure + survey.last_pressure()) / 2.0 };
        let scale = -carried_share(steady) * params.head * params.dt / (scene.pitch() * seen);
        let is_falling = Vec3A::from_vec4(sum).dot(fall) < BORNE * fall.length_squared() * seen;
        let flags = (u32::from(survey.has(Survey::VENTED)) * Survey::VENTED)
            | (u32::from(is_falling) * Survey::FALLING);
        let state = PressureState(flags).with_coarse(pressure);
        *survey = cast(CoarseKick::new(Vec3A::from_vec4(sum) * scale, state));
    }
}
