//! Brings each particle's traits to its new slot, and takes the tick's tally.

use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, fit};
use crate::solver::{Params, Tally, heat::HELD, kernel::MOST_COMPRESSION, state::ORIGIN};

pub fn finish(arrays: &mut Arrays, params: &Params) -> Tally {
    let Arrays { places, motions, traits, other_motions, other_traits, .. } = arrays;
    fit(other_traits, places.len());
    let rows = (&*places, &mut *motions, &*other_motions, &mut *other_traits).into_par_iter();
    let tallies = rows.with_min_len(4 * CHUNK).map(|(place, motion, measured, out)| {
        (*out, motion.extra) = (traits[(place.extra & ORIGIN) as usize], measured.extra);
        let compression =
            if out.piece >= HELD { 0.0 } else { (measured.extra - 1.0).clamp(0.0, MOST_COMPRESSION) };
        // Dither, so that compressions finer than the scale still add up.
        let dither = (out.id.wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32;
        Tally {
            low: place.position,
            high: place.position,
            particles: 1,
            compression: (compression * Tally::COMPRESSION_SCALE + dither) as u32,
            compression_squared: (compression * compression * Tally::SQUARE_SCALE + dither) as u32,
            fastest: if place.position.y >= params.floor { motion.velocity.length() } else { 0.0 },
            ..Tally::EMPTY
        }
    });
    let tally = tallies.reduce(|| Tally::EMPTY, Tally::join);
    std::mem::swap(traits, other_traits);
    tally
}
