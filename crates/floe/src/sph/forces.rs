//! The kick that each particle gets from its neighbours, by pressure, cohesion and explicit viscosity.

use bytemuck::{Pod, Zeroable, cast};
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    cohesion::{REPULSION, overlap},
    interface::{LiquidPair, PairTable},
    kernel::GRADIENT,
    pairs::{Pairs, polynomial},
    viscosity,
};
use crate::{
    dispatch::CHUNK,
    liquid::MAX_LIQUIDS,
    neighbours::{
        Lists,
        lanes::{Block, Vectors, pick},
    },
    params::Params,
    particles::{CoarseKick, Kind, Particles, Position, Velocity, packing::PackedPressure},
};

/// A particle's kick, and what its walls need to know.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Kick {
    value: Vec3,
    word: u32,
}

impl Kick {
    #[inline(always)]
    pub fn value(&self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from(cast::<_, [f32; 4]>(*self)).with_w(0.0))
    }

    /// The particle's own, or that which it touches if it is rigid.
    #[inline(always)]
    pub fn liquid(&self) -> u8 {
        (self.word & PackedPressure::LIQUID_MASK) as u8
    }

    /// The compression by which other liquids press it harder than its own would. Walls press back by as much.
    #[inline(always)]
    pub fn added_compression(&self) -> f32 {
        f32::from_bits(self.word & !PackedPressure::LIQUID_MASK)
    }
}

/// `coarse_kicks` is empty if there is no coarse pressure, and `liquid_pairs` if there is only one liquid.
pub fn forces(
    level: Level,
    (params, liquid_pairs, is_viscous): (&Params, &[LiquidPair], bool),
    lists: &[Lists],
    Particles { positions, velocities, .. }: &Particles,
    (pressures, coarse_kicks): (&[PackedPressure], &[CoarseKick]),
    kicks: &mut [Kick],
) {
    let water = Water { params, positions, pressures, velocities };
    let tables = (params.is_mixed != 0).then(|| PairTable::of_all(liquid_pairs, params));
    let mixture = tables.as_ref().map(|tables| (tables, coarse_kicks));
    (lists, kicks.par_chunks_mut(CHUNK)).into_par_iter().enumerate().for_each(|(chunk, (lists, kicks))| {
        let first = chunk * CHUNK;
        match (is_viscous, mixture) {
            (true, None) => dispatch!(level, simd => water.kicks::<_, true>(simd, first, lists, kicks)),
            (false, None) => dispatch!(level, simd => water.kicks::<_, false>(simd, first, lists, kicks)),
            (true, Some(mixture)) => {
                dispatch!(level, simd => water.mixed_kicks::<_, true>(simd, mixture, (first, lists), kicks))
            }
            (false, Some(mixture)) => {
                dispatch!(level, simd => water.mixed_kicks::<_, false>(simd, mixture, (first, lists), kicks))
            }
        }
    });
}

struct Water<'a> {
    params: &'a Params,
    positions: &'a [Position],
    pressures: &'a [PackedPressure],
    velocities: &'a [Velocity],
}

impl Water<'_> {
    /// `Σ ((pᵢ + pⱼ) GRADIENT(u) + repulsion + viscosity) u r`. Ice feels only the liquid.
    #[inline(always)]
    fn kicks<S: Simd, const IS_VISCOUS: bool>(
        &self,
        simd: S,
        first: usize,
        lists: &Lists,
        kicks: &mut [Kick],
    ) {
        let Self { params, positions, pressures, velocities } = *self;
        let (Params { spacings_per_unit, pressure_kick, .. }, velocities) =
            (*params, &velocities[..pressures.len()]);
        // The sum is scaled for pressure at the end.
        let (unit, liquid) = (spacings_per_unit / pressure_kick, params.liquid(0));
        let (repelling, per_sparse) = (REPULSION * liquid.pull, liquid.sparse_viscosity_kick * unit);
        let mut sums = [Vectors::zero(simd); CHUNK];
        let own = pressures[first..].iter().zip(&velocities[first..]).zip(&positions[first..]);
        for ((((own, velocity), position), out), (list, _)) in own.zip(&mut sums).zip(lists.iter()) {
            if position.tag.is(Kind::Held) {
                continue;
            }
            let (compression, mut sum) = (own.compression(), Vectors::zero(simd));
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
                sum.add_scaled(pairs.apart, u * repulsion);
            }
            *out = sum;
        }
        // Apart from the pair loop, so that it does not stall that.
        for (kick, sum) in kicks.iter_mut().zip(&sums) {
            *kick = cast((Vec3A::from(sum.sum()) * (pressure_kick * spacings_per_unit)).extend(0.0));
        }
    }

    /// The same among several liquids, with the terms of their [interfaces](super::interface).
    #[inline(always)]
    fn mixed_kicks<S: Simd, const IS_VISCOUS: bool>(
        &self,
        simd: S,
        (tables, coarse_kicks): (&[PairTable; MAX_LIQUIDS], &[CoarseKick]),
        (first, lists): (usize, &Lists),
        kicks: &mut [Kick],
    ) {
        let Self { params, positions, pressures, velocities } = *self;
        let (Params { spacings_per_unit, pressure_kick, .. }, velocities) =
            (*params, &velocities[..pressures.len()]);
        let (unit, zero) = (spacings_per_unit / pressure_kick, f32x8::splat(simd, 0.0));
        let coarse_kick = |slot: usize| coarse_kicks.get(slot).copied().unwrap_or_default();
        let mut sums = [[Vectors::zero(simd); 2]; CHUNK];
        for (((slot, kick), out), (list, _)) in (first..).zip(&mut *kicks).zip(&mut sums).zip(lists.iter()) {
            let (own, tag, coarse) = (&pressures[slot], positions[slot].tag, coarse_kick(slot));
            kick.word = own.liquid().into();
            if tag.is(Kind::Held) {
                continue;
            } else if own.is_rigid() {
                kick.word = self.nearest_liquid(own, list).into();
            }
            let (table, like) = (&tables[usize::from(kick.liquid())], u32x8::splat(simd, kick.word));
            let offsets = table.offsets(coarse.state().coarse());
            let (compression, up) = (own.compression(), Vectors::splat(simd, coarse.value().into()));
            let (mut sum, mut drifts, mut added, mut weights) = (Vectors::zero(simd), zero, zero, zero);
            for block in list {
                let pairs = Pairs::new(simd, pressures, block, own.position, spacings_per_unit);
                let (u, (theirs, is_rigid)) = (pairs.nearness, PackedPressure::unpack(pairs.last_words));
                // A rigid particle counts as of the liquid that it touches.
                let liquids =
                    if own.is_rigid() { like } else { is_rigid.select(like, pairs.last_words.bitcast()) };
                let both = theirs + compression;
                let pressure =
                    pick(simd, &table.weight, liquids).mul_add(both, pick(simd, &offsets, liquids));
                let mut repulsion = pressure
                    .mul_add(polynomial(GRADIENT, u), overlap(u) * pick(simd, &table.repulsion, liquids));
                if IS_VISCOUS {
                    let sparse = theirs.min(0.0) + compression.min(0.0);
                    let strength = pick(simd, &table.viscosity_kick[usize::from(tag.is_calming())], liquids)
                        - sparse * pick(simd, &table.sparse_viscosity_kick, liquids);
                    let closing = viscosity::closing(simd, &pairs, velocities, block, velocities[slot].value);
                    repulsion = closing.mul_add(u * u * strength * unit, repulsion);
                }
                if own.is_rigid() {
                    repulsion = is_rigid.select(zero, repulsion);
                }
                sum.add_scaled(pairs.apart, u * repulsion);
                let nearness = pairs.apart.dot(pairs.apart).simd_gt(0.0).select(u * u, zero);
                (added, weights) = (nearness.mul_add(pressure - both, added), weights + nearness);
                let (drift, height) = (pick(simd, &table.drift, liquids), pairs.apart.dot(up));
                drifts = nearness.mul_add(drift.mul_sub(height.abs(), drift.abs() * height), drifts);
            }
            *out = [sum, Vectors([drifts, added, weights])];
        }
        for ((slot, kick), [sum, rest]) in (first..).zip(kicks).zip(&sums) {
            let ([drifts, added, weights], up) = (rest.sum().to_array(), coarse_kick(slot).value());
            // The heights were measured along the whole coarse kick, which gives the drift its size.
            let drift = up * (drifts / (2.0 * up.length() + 1e-12));
            let value = (Vec3A::from(sum.sum()) * pressure_kick + drift) * spacings_per_unit;
            let added = (added / (2.0 * weights + 1e-6)).to_bits() & !PackedPressure::LIQUID_MASK;
            *kick = Kick { value: value.into(), word: added | kick.word };
        }
    }

    fn nearest_liquid(&self, own: &PackedPressure, list: &[Block]) -> u8 {
        let others = list.as_flattened().iter().map(|&other| &self.pressures[other as usize]);
        if others.clone().all(|it| it.liquid() == own.liquid()) {
            return own.liquid();
        }
        let distance = |other: &&PackedPressure| {
            other.position.wrapping_sub(own.position).as_vec3().length_squared().to_bits()
        };
        others.filter(|it| !it.is_rigid()).min_by_key(distance).unwrap_or(own).liquid()
    }
}
