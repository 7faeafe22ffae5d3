//! The kick that each particle gets from its neighbours, by pressure, cohesion and explicit viscosity.

use bytemuck::{cast, cast_slice};
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    cohesion::{REPULSION, overlap},
    interface::{LEFT_TO_SPH, LiquidPair, pair_index},
    kernel::GRADIENT,
    pairs::{Pairs, polynomial},
    viscosity,
};
use crate::{
    dispatch::CHUNK,
    neighbours::{
        Lists,
        lanes::{Block, Vectors, gather},
    },
    params::Params,
    particles::{Kind, Particles, Position, PressureState, Velocity, packing::PackedPressure},
};

/// After each kick comes the number of the particle's liquid, or of that which it touches if it is rigid. `coarse_kicks` is
/// empty if there is no coarse pressure, and `liquid_pairs` if there is only one liquid.
pub fn forces(
    level: Level,
    (params, liquid_pairs, is_viscous): (&Params, &[LiquidPair], bool),
    lists: &[Lists],
    Particles { positions, velocities, .. }: &Particles,
    (pressures, coarse_kicks): (&[PackedPressure], &[Vec3A]),
    kicks: &mut [Vec4],
) {
    let water = Water { params, liquid_pairs, positions, pressures, velocities, coarse_kicks };
    (lists, kicks.par_chunks_mut(CHUNK)).into_par_iter().enumerate().for_each(|(chunk, (lists, kicks))| {
        let first = chunk * CHUNK;
        match (is_viscous, params.is_mixed != 0) {
            (true, false) => {
                dispatch!(level, simd => water.kicks::<_, true, false>(simd, first, lists, kicks))
            }
            (false, false) => {
                dispatch!(level, simd => water.kicks::<_, false, false>(simd, first, lists, kicks))
            }
            (true, true) => dispatch!(level, simd => water.kicks::<_, true, true>(simd, first, lists, kicks)),
            (false, true) => {
                dispatch!(level, simd => water.kicks::<_, false, true>(simd, first, lists, kicks))
            }
        }
    });
}

struct Water<'a> {
    params: &'a Params,
    liquid_pairs: &'a [LiquidPair],
    positions: &'a [Position],
    pressures: &'a [PackedPressure],
    velocities: &'a [Velocity],
    coarse_kicks: &'a [Vec3A],
}

impl Water<'_> {
    /// `Σ ((pᵢ + pⱼ) GRADIENT(u) + repulsion + viscosity) u r`. Ice feels only the liquid.
    #[inline(always)]
    fn kicks<S: Simd, const IS_VISCOUS: bool, const IS_MIXED: bool>(
        &self,
        simd: S,
        first: usize,
        lists: &Lists,
        kicks: &mut [Vec4],
    ) {
        let Self { params, positions, pressures, velocities, .. } = *self;
        let (Params { spacings_per_unit, pressure_kick, .. }, velocities) =
            (*params, &velocities[..pressures.len()]);
        // The sum is scaled for pressure at the end.
        let unit = spacings_per_unit / pressure_kick;
        let (mut sums, mut others) = ([Vectors::zero(simd); CHUNK], [u32x8::splat(simd, 0); CHUNK]);
        let own = pressures[first..].iter().zip(&velocities[first..]).zip(&positions[first..]);
        let outs = sums.iter_mut().zip(&mut others);
        for ((((own, velocity), position), (out, others)), (list, _)) in own.zip(outs).zip(lists.iter()) {
            if position.tag.is(Kind::Held) {
                continue;
            }
            let number = if IS_MIXED { own.liquid() } else { 0 };
            let liquid = params.liquid(number);
            let (repelling, per_sparse) = (REPULSION * liquid.pull, liquid.sparse_viscosity_kick * unit);
            let (compression, mut sum, mut differing) = (own.compression(), Vectors::zero(simd), *others);
            let strength = liquid.viscosity_kick[usize::from(position.tag.is_calming())] * unit
                - compression.min(0.0) * per_sparse;
            for block in list {
                let pairs = Pairs::new(simd, pressures, block, own.position, spacings_per_unit);
                let (u, (theirs, is_rigid)) = (pairs.nearness, PackedPressure::unpack(pairs.last_words));
                let mut repulsion =
                    (theirs + compression).mul_add(polynomial(GRADIENT, u), overlap(u) * repelling);
                if IS_VISCOUS {
                    let closing = viscosity::closing(simd, &pairs, velocities, block, velocity.value);
                    let strength = theirs.min(0.0).mul_add(-per_sparse, strength);
                    repulsion = closing.mul_add(u * u * strength, repulsion);
                }
                if own.is_rigid() {
                    repulsion = is_rigid.select(f32x8::splat(simd, 0.0), repulsion);
                }
                if IS_MIXED {
                    differing |= pairs.last_words.bitcast::<u32x8<S>>() ^ u32::from(number);
                }
                sum.add_scaled(pairs.apart, u * repulsion);
            }
            *out = sum;
            if IS_MIXED {
                *others = differing;
            }
        }
        // Apart from the pair loop, so that it does not stall that.
        for (kick, sum) in kicks.iter_mut().zip(&sums) {
            *kick = (Vec3A::from(sum.sum()) * (pressure_kick * spacings_per_unit)).extend(0.0);
        }
        if IS_MIXED {
            for (((slot, kick), &others), (list, _)) in (first..).zip(kicks).zip(&others).zip(lists.iter()) {
                kick.w = pressures[slot].liquid().into();
                if (others & PackedPressure::LIQUID_MASK).simd_gt(0).any_true() {
                    *kick = self.among_others::<S, IS_VISCOUS>(simd, slot, list);
                }
            }
        }
    }

    /// The same for a particle at an [interface](super::interface). A rigid one counts as of the liquid that it touches.
    #[inline(always)]
    fn among_others<S: Simd, const IS_VISCOUS: bool>(&self, simd: S, slot: usize, list: &[Block]) -> Vec4 {
        let Self { params, pressures, velocities, .. } = *self;
        let (own, zero) = (&pressures[slot], f32x8::splat(simd, 0.0));
        let number = if own.is_rigid() { self.nearest_liquid(own, list) } else { own.liquid() };
        let rows: &[[i32; 4]] = cast_slice(&self.liquid_pairs[pair_index(number, 0)..]);
        let coarse: Vec4 = cast(self.coarse_kicks.get(slot).copied().unwrap_or_default());
        let (depth, head) = (
            PressureState(coarse.w.to_bits()).coarse().max(0.0),
            params.head * params.dt / params.pressure_kick,
        );
        let (unit, is_calming) =
            (params.spacings_per_unit / params.pressure_kick, self.positions[slot].tag.is_calming());
        let (mut sum, mut drifts) = (Vectors::zero(simd), zero);
        for block in list {
            let pairs = Pairs::new(simd, pressures, block, own.position, params.spacings_per_unit);
            let (u, (theirs, is_rigid)) = (pairs.nearness, PackedPressure::unpack(pairs.last_words));
            let (like, liquids) = (
                u32x8::splat(simd, number.into()),
                pairs.last_words.bitcast::<u32x8<S>>() & PackedPressure::LIQUID_MASK,
            );
            let row = if own.is_rigid() { like } else { is_rigid.select(like, liquids) } << 1;
            let [weight, tension, drift, repelling] = gather(simd, rows, &row.to_array());
            let weight: f32x8<S> = weight.bitcast();
            let heavier_depth = ((-weight + 2.0) / weight).min(1.0) * depth;
            let background = heavier_depth.min(LEFT_TO_SPH) * (2.0 * head);
            let pressure = weight
                .mul_add(theirs + own.compression() - background + tension.bitcast::<f32x8<S>>(), background);
            let mut repulsion =
                pressure.mul_add(polynomial(GRADIENT, u), overlap(u) * repelling.bitcast::<f32x8<S>>());
            if IS_VISCOUS {
                let [usual, calming, per_sparse, _] = gather(simd, rows, &(row + 1).to_array());
                let sparse = theirs.min(0.0) + own.compression().min(0.0);
                let strength = if is_calming { calming } else { usual }.bitcast::<f32x8<S>>()
                    - sparse * per_sparse.bitcast::<f32x8<S>>();
                let closing = viscosity::closing(simd, &pairs, velocities, block, velocities[slot].value);
                repulsion = closing.mul_add(u * u * strength * unit, repulsion);
            }
            if own.is_rigid() {
                repulsion = is_rigid.select(zero, repulsion);
            }
            sum.add_scaled(pairs.apart, u * repulsion);
            drifts = (u * u).mul_add(drift.bitcast::<f32x8<S>>(), drifts);
        }
        let kick = sum.sum() * (params.pressure_kick * params.spacings_per_unit)
            + coarse.truncate() * drifts.reduce_sum();
        kick.extend(number.into())
    }

    fn nearest_liquid(&self, own: &PackedPressure, list: &[Block]) -> u8 {
        let fluid = list
            .as_flattened()
            .iter()
            .map(|&other| &self.pressures[other as usize])
            .filter(|it| !it.is_rigid());
        let distance = |other: &&PackedPressure| {
            other.position.wrapping_sub(own.position).as_vec3().length_squared().to_bits()
        };
        fluid.min_by_key(distance).unwrap_or(own).liquid()
    }
}
