//! Summation density, and the compression that follows from it.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use rayon::prelude::*;

use super::{
    cohesion::pull_at,
    kernel::{DENSITY, OWN_DENSITY},
    pairs::{Pairs, polynomial},
    room::felt_compression,
};
use crate::{
    dispatch::CHUNK,
    neighbours::Lists,
    params::Params,
    particles::{Attributes, Kind, Particles, PausedState, Position, PressureState, packing::PackedPressure},
};

/// Adds the neighbours' share to each density, which starts as the walls'.
pub fn density(
    level: Level,
    params: &Params,
    lists: &[Lists],
    particles: &mut Particles,
    pressures: &mut [PackedPressure],
) {
    let Particles { positions, densities, attributes, paused, pressure_states, .. } = particles;
    let water = Water { params, positions, attributes, paused, pressure_states };
    let chunks = (lists, densities.par_chunks_mut(CHUNK), pressures.par_chunks_mut(CHUNK)).into_par_iter();
    chunks.enumerate().for_each(|(chunk, (lists, densities, pressures))| {
        dispatch!(level, simd => water.sum(simd, chunk * CHUNK, lists, densities, pressures));
    });
}

struct Water<'a> {
    params: &'a Params,
    positions: &'a [Position],
    attributes: &'a [Attributes],
    paused: &'a [PausedState],
    pressure_states: &'a [PressureState],
}

impl Water<'_> {
    #[inline(always)]
    fn sum<S: Simd>(
        &self,
        simd: S,
        first: usize,
        lists: &Lists,
        densities: &mut [f32],
        pressures: &mut [PackedPressure],
    ) {
        let Self { params, positions, attributes, paused, pressure_states } = *self;
        let (unit, mut sums) = (params.spacings_per_unit, [f32x8::splat(simd, 0.0); CHUNK]);
        for ((own, out), (list, _)) in positions[first..].iter().zip(&mut sums).zip(lists.iter()) {
            let mut sum = f32x8::splat(simd, 0.0);
            for block in list {
                let u = Pairs::new(simd, positions, block, own.value, unit).nearness;
                sum = (u * u).mul_add(polynomial(DENSITY, u), sum);
            }
            *out = sum;
        }
        // Apart from the pair loop, so that they do not stall that.
        for ((density, sum), (_, padding)) in densities.iter_mut().zip(&sums).zip(lists.iter()) {
            *density += sum.reduce_sum() - padding as f32 * OWN_DENSITY;
        }
        for ((own, density), pressure) in positions[first..].iter().zip(densities).zip(pressures) {
            if own.tag.is(Kind::Paused) {
                *density = OWN_DENSITY + (paused[own.tag.origin()].density - OWN_DENSITY).max(0.0);
            }
            let compression = felt_compression(*density, own.tag, pressure_states[own.tag.origin()], params);
            let pulled = |liquid: u8| compression + pull_at(*density, params.liquid(liquid).pull);
            *pressure = if params.is_mixed == 0 {
                PackedPressure::new(own, pulled(0), params.coarse_bits)
            } else {
                let liquid = attributes[own.tag.origin()].liquid();
                PackedPressure::of_liquid(own, pulled(liquid), params.coarse_bits, liquid)
            };
        }
    }
}
