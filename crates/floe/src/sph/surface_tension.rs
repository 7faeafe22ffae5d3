//! Surface tension, for liquids whose capillary length the spacing resolves.
//!
//! It is the divergence of a stress along the surface, as in Lafaurie et al., "Modelling merging and
//! fragmentation in multiphase flows with SURFER" (1994). Pairs exchange equal and opposite kicks, so
//! momentum is kept.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::{
    kernel::SLOPE_SCALE,
    pairs::{Pairs, gather_vectors},
};
use crate::{
    dispatch::CHUNK,
    neighbours::{Lists, lanes::Vectors},
    params::Params,
    particles::{Attributes, Particles, Position, Velocity, liquid_of},
};

/// Disorder alone gives slopes up to this, which are no surface. With less, the bulk feels tension; with
/// more, the surface loses some.
pub const NORMAL_NOISE: f32 = 0.05;

/// Particles sample only the wet side of the surface, and crowd there. With this factor a drop swings at
/// about Rayleigh's period: faster with more, and slower with less.
pub const TENSION_SCALE: f32 = 3.5;

/// The free surface at a particle.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Surface {
    /// Outward.
    normal: Vec3,
    /// For each unit of volume.
    area: f32,
}

pub fn surface_tension(
    level: Level,
    params: &Params,
    lists: &[Lists],
    Particles { positions, velocities, attributes, .. }: &mut Particles,
    surfaces: &mut [Surface],
) {
    (surfaces.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(|(chunk, (out, lists))| {
        dispatch!(level, simd => find_surfaces(simd, params, positions, chunk * CHUNK, lists, out));
    });
    (velocities.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(
        |(chunk, (out, lists))| {
            dispatch!(level, simd => pull(simd, params, (positions, attributes), surfaces, chunk * CHUNK, lists, out));
        },
    );
}

#[inline(always)]
fn find_surfaces<S: Simd>(
    simd: S,
    params: &Params,
    positions: &[Position],
    first: usize,
    lists: &Lists,
    out: &mut [Surface],
) {
    for (k, (list, _)) in lists.iter().enumerate() {
        let mut sum = Vectors::zero(simd);
        for block in list {
            let pairs =
                Pairs::new(simd, positions, block, positions[first + k].value, params.spacings_per_unit);
            sum.add_scaled(pairs.apart, pairs.nearness * pairs.nearness);
        }
        let slope = sum.sum() * (SLOPE_SCALE * params.spacings_per_unit);
        out[k] =
            Surface { normal: slope.normalize_or_zero(), area: (slope.length() - NORMAL_NOISE).max(0.0) };
    }
}

#[inline(always)]
fn pull<S: Simd>(
    simd: S,
    params: &Params,
    (positions, attributes): (&[Position], &[Attributes]),
    surfaces: &[Surface],
    first: usize,
    lists: &Lists,
    out: &mut [Velocity],
) {
    for (k, (list, _)) in lists.iter().enumerate() {
        // Its own stress acts along its own slope, which is normal to it, and so adds nothing.
        let mut stress = Vectors::zero(simd);
        for block in list {
            let pairs =
                Pairs::new(simd, positions, block, positions[first + k].value, params.spacings_per_unit);
            let (normal, area) = gather_vectors(simd, surfaces, block);
            let weight = pairs.nearness * pairs.nearness;
            stress.add_scaled(pairs.apart, weight * area);
            stress.add_scaled(normal, -weight * area * normal.dot(pairs.apart));
        }
        let liquid = params.liquid(liquid_of(positions[first + k].tag, attributes, params));
        out[k].value -= stress.sum() * (SLOPE_SCALE * params.spacings_per_unit * liquid.tension_kick);
    }
}
