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
        kernel::{DENSITY, OWN_DENSITY},
        state::{self, Motion, PAUSED, Place},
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
    chunk: &mut Chunk,
    out_places: &mut [Place],
    out_motions: &mut [Motion],
) {
    // The pair loop runs by itself, so that the walls' branches do not stall it.
    let own = places[first..].iter().zip(motions).zip(&mut *out_motions);
    for (((place, motion), out), (list, padding)) in own.zip(lists(&chunk.neighbours, &chunk.counts)) {
        let mut sum = f32x8::splat(simd, 0.0);
        for block in list {
            let u = Pairs::new(simd, places, block, place.position, plan.params.spacings_per_unit).nearness;
            sum = (u * u).mul_add(polynomial(DENSITY, u), sum);
        }
        *out = Motion { velocity: motion.velocity, extra: sum.reduce_sum() - padding as f32 * OWN_DENSITY };
    }
    chunk.walls.clear();
    chunk.faces.clear();
    chunk.slopes.clear();
    for (((place, motion), measured), out) in
        places[first..].iter().zip(motions).zip(out_motions).zip(out_places)
    {
        if place.extra & PAUSED != 0 {
            measured.extra = OWN_DENSITY - motion.extra;
        } else if motion.extra < REACH {
            let contacts = plan.obstacles.contacts(place.position, 0.0);
            let (density, slopes) = contacts.density();
            measured.extra += density;
            chunk.walls.push((contacts.clearance, contacts.faces().len() as u32));
            for (&face, slope) in contacts.faces().iter().zip(slopes) {
                chunk.faces.push(face);
                chunk.slopes.push(slope);
            }
        }
        *out = state::pressing(place, measured.extra, plan.params.coarse_bits);
    }
}
