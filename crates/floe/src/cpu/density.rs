//! Sums each particle's density, and turns it into compression.

use fearless_simd::{dispatch, f32x8, prelude::*};
use rayon::prelude::*;

use super::{
    arrays::{Arrays, Chunk, lists, runs},
    lanes::{Pairs, polynomial},
};
use crate::{
    solver::{
        contacts::REACH,
        kernel::{DENSITY, MOST_COMPRESSION, OWN_DENSITY},
        state::{Motion, Place, RIGID},
    },
    world::Plan,
};

pub fn density(arrays: &mut Arrays, plan: &Plan) {
    let Arrays { level, places, motions, other_places, other_motions, chunks, .. } = arrays;
    runs(other_places, other_motions, chunks).for_each(|(first, out_places, out_motions, chunk)| {
        let motions = &motions[first..];
        dispatch!(*level, simd => run(simd, plan, places, first, motions, chunk, out_places, out_motions));
    });
}

#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "separate slices tell the compiler that they do not overlap")]
fn run<S: Simd>(
    simd: S,
    plan: &Plan,
    places: &[Place],
    first: usize,
    motions: &[Motion],
    chunk: &Chunk,
    out_places: &mut [Place],
    out_motions: &mut [Motion],
) {
    for (k, (list, padding)) in lists(&chunk.neighbours, &chunk.counts).enumerate() {
        let (position, motion) = (places[first + k].position, motions[k]);
        let mut sum = f32x8::splat(simd, 0.0);
        for block in list {
            let u = Pairs::new(simd, places, block, position, plan.params.spacings_per_unit).nearness;
            sum = (u * u).mul_add(polynomial(DENSITY, u), sum);
        }
        let mut density = sum.reduce_sum() - padding as f32 * OWN_DENSITY;
        if motion.extra < REACH {
            density += plan.obstacles.contacts(position, 0.0).density().0;
        }
        let sign = u32::from(places[first + k].extra & RIGID != 0) << 31;
        out_places[k] =
            Place { position, extra: (density - 1.0).clamp(0.0, MOST_COMPRESSION).to_bits() | sign };
        out_motions[k] = Motion { velocity: motion.velocity, extra: density };
    }
}
