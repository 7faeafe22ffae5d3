//! The kick that each particle gets from its neighbours, by pressure, cohesion and explicit viscosity.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{
    cohesion::{REPULSION, overlap},
    kernel::GRADIENT,
    pairs::{Pairs, polynomial},
    viscosity,
};
use crate::{
    dispatch::CHUNK,
    neighbours::{
        Lists,
        lanes::{Block, Vectors},
    },
    params::Params,
    particles::{Kind, Particles, Velocity, packing::PackedPressure},
};

pub fn forces(
    level: Level,
    (params, is_viscous): (&Params, bool),
    lists: &[Lists],
    particles: &Particles,
    pressures: &[PackedPressure],
    kicks: &mut [Vec3A],
) {
    let water = Water { params, is_viscous, pressures, velocities: &particles.velocities };
    (lists, kicks.par_chunks_mut(CHUNK)).into_par_iter().enumerate().for_each(|(chunk, (lists, kicks))| {
        dispatch!(level, simd => water.kicks(simd, chunk * CHUNK, particles, lists, kicks));
    });
}

struct Water<'a> {
    params: &'a Params,
    is_viscous: bool,
    pressures: &'a [PackedPressure],
    velocities: &'a [Velocity],
}

impl Water<'_> {
    #[inline(always)]
    fn kicks<S: Simd>(
        &self,
        simd: S,
        first: usize,
        particles: &Particles,
        lists: &Lists,
        kicks: &mut [Vec3A],
    ) {
        let own =
            particles.positions[first..].iter().zip(&self.velocities[first..]).zip(&self.pressures[first..]);
        for ((((position, velocity), pressure), kick), (list, _)) in own.zip(kicks).zip(lists.iter()) {
            *kick = Vec3A::from(if !position.tag.is_rigid() {
                self.kick::<S, false>(simd, list, pressure, velocity.value)
            } else if position.tag.is(Kind::Carried) {
                self.kick::<S, true>(simd, list, pressure, velocity.value)
            } else {
                Vec3::ZERO
            });
        }
    }

    /// `Σ ((pᵢ + pⱼ) GRADIENT(u) + repulsion + viscosity) u r`. Ice feels only the liquid.
    #[inline(always)]
    fn kick<S: Simd, const IS_ICE: bool>(
        &self,
        simd: S,
        list: &[Block],
        own: &PackedPressure,
        velocity: Vec3,
    ) -> Vec3 {
        let (params, compression) = (self.params, own.compression());
        // The sum is scaled for pressure at the end.
        let unit = params.spacings_per_unit / params.pressure_kick;
        let per_sparse = params.sparse_viscosity_kick * unit;
        let strength = params.viscosity_kick * unit - compression.min(0.0) * per_sparse;
        let mut kick = Vectors::zero(simd);
        for block in list {
            let pairs = Pairs::new(simd, self.pressures, block, own.position, params.spacings_per_unit);
            let (u, (theirs, is_rigid)) = (pairs.nearness, PackedPressure::unpack(pairs.last_words));
            let mut repulsion = (theirs + compression)
                .mul_add(polynomial(GRADIENT, u), overlap(u) * (REPULSION * params.pull));
            if self.is_viscous {
                let closing = viscosity::closing(simd, &pairs, self.velocities, block, velocity);
                let strength = theirs.min(0.0).mul_add(-per_sparse, strength);
                repulsion = closing.mul_add(u * u * strength, repulsion);
            }
            if IS_ICE {
                repulsion = is_rigid.select(f32x8::splat(simd, 0.0), repulsion);
            }
            kick.add_scaled(pairs.apart, u * repulsion);
        }
        kick.sum() * (params.pressure_kick * params.spacings_per_unit)
    }
}
