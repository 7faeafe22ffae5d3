//! The kick that each particle gets from its neighbours, by pressure, cohesion and explicit viscosity.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec3A;
use rayon::prelude::*;

use super::{
    cohesion::{REPULSION, overlap},
    kernel::GRADIENT,
    pairs::{Pairs, polynomial},
    viscosity,
};
use crate::{
    dispatch::CHUNK,
    neighbours::{Lists, lanes::Vectors},
    params::Params,
    particles::{Kind, Particles, Position, Velocity, packing::PackedPressure},
};

pub fn forces(
    level: Level,
    (params, is_viscous): (&Params, bool),
    lists: &[Lists],
    particles: &Particles,
    pressures: &[PackedPressure],
    kicks: &mut [Vec3A],
) {
    let water =
        Water { params, positions: &particles.positions, pressures, velocities: &particles.velocities };
    (lists, kicks.par_chunks_mut(CHUNK)).into_par_iter().enumerate().for_each(|(chunk, (lists, kicks))| {
        match is_viscous {
            true => dispatch!(level, simd => water.kicks::<_, true>(simd, chunk * CHUNK, lists, kicks)),
            false => dispatch!(level, simd => water.kicks::<_, false>(simd, chunk * CHUNK, lists, kicks)),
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
        kicks: &mut [Vec3A],
    ) {
        let Self { params, positions, pressures, velocities } = *self;
        let (Params { spacings_per_unit, pressure_kick, .. }, velocities) =
            (*params, &velocities[..pressures.len()]);
        // The sum is scaled for pressure at the end.
        let (unit, repelling) = (spacings_per_unit / pressure_kick, REPULSION * params.pull);
        let strengths = [params.viscosity_kick * unit, params.calming_viscosity_kick * unit];
        let per_sparse = params.sparse_viscosity_kick * unit;
        let mut sums = [Vectors::zero(simd); CHUNK];
        let own = pressures[first..].iter().zip(&velocities[first..]).zip(&positions[first..]);
        for ((((own, velocity), position), out), (list, _)) in own.zip(&mut sums).zip(lists.iter()) {
            if position.tag.is(Kind::Held) {
                continue;
            }
            let (compression, mut sum) = (own.compression(), Vectors::zero(simd));
            let strength =
                strengths[usize::from(position.tag.is_calming())] - compression.min(0.0) * per_sparse;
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
            *kick = Vec3A::from(sum.sum()) * (pressure_kick * spacings_per_unit);
        }
    }
}
