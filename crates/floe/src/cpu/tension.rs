//! Surface tension as a stress along the surface (Lafaurie et al. 1994), for liquids whose capillary
//! length the spacing resolves. Pairs exchange equal and opposite kicks, so momentum is kept.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    arrays::{Arrays, CHUNK, Chunk, lists},
    lanes::{Pairs, Vectors, velocities},
};
use crate::solver::{
    Params,
    kernel::{NORMAL_NOISE, SLOPE_SCALE},
    state::{Motion, Place},
};

pub fn tension(arrays: &mut Arrays, params: &Params) {
    let Arrays { level, places, motions, other_motions: normals, chunks, .. } = arrays;
    (normals.par_chunks_mut(CHUNK), &*chunks).into_par_iter().enumerate().for_each(|(run, (out, chunk))| {
        dispatch!(*level, simd => find_normals(simd, params, places, run * CHUNK, chunk, out));
    });
    (motions.par_chunks_mut(CHUNK), &*chunks).into_par_iter().enumerate().for_each(|(run, (out, chunk))| {
        dispatch!(*level, simd => pull(simd, params, places, normals, run * CHUNK, chunk, out));
    });
}

/// Writes each particle's outward direction and, as `extra`, its surface area per volume.
#[inline(always)]
fn find_normals<S: Simd>(
    simd: S,
    params: &Params,
    places: &[Place],
    first: usize,
    chunk: &Chunk,
    out: &mut [Motion],
) {
    for (k, (list, _)) in lists(&chunk.neighbours, &chunk.counts).enumerate() {
        let mut sum = Vectors::zero(simd);
        for block in list {
            let pairs = Pairs::new(simd, places, block, places[first + k].position, params.spacings_per_unit);
            sum.add_scaled(pairs.apart, pairs.nearness * pairs.nearness);
        }
        let slope = sum.sum() * (SLOPE_SCALE * params.spacings_per_unit);
        out[k] =
            Motion { velocity: slope.normalize_or_zero(), extra: (slope.length() - NORMAL_NOISE).max(0.0) };
    }
}

#[inline(always)]
fn pull<S: Simd>(
    simd: S,
    params: &Params,
    places: &[Place],
    normals: &[Motion],
    first: usize,
    chunk: &Chunk,
    out: &mut [Motion],
) {
    for (k, (list, _)) in lists(&chunk.neighbours, &chunk.counts).enumerate() {
        // Its own stress acts along its own slope, which is normal to it, and so adds nothing.
        let mut stress = Vectors::zero(simd);
        for block in list {
            let pairs = Pairs::new(simd, places, block, places[first + k].position, params.spacings_per_unit);
            let (normal, area) = velocities(simd, normals, block);
            let weight = pairs.nearness * pairs.nearness;
            stress.add_scaled(pairs.apart, weight * area);
            stress.add_scaled(normal, -weight * area * normal.dot(pairs.apart));
        }
        out[k].velocity -= stress.sum() * (SLOPE_SCALE * params.spacings_per_unit * params.tension_kick);
    }
}
