//! Brings each particle's traits to its new slot, and takes the tick's tally.

use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, fit};
use crate::solver::{
    Params, Tally,
    kernel::MOST_COMPRESSION,
    state::{ORIGIN, PAUSED, RIGID},
};

pub fn finish(arrays: &mut Arrays, params: &Params) -> Tally {
    let Arrays { places, motions, traits, other_motions, other_traits, .. } = arrays;
    fit(other_traits, places.len());
    let rows = (&*places, &mut *motions, &*other_motions, &mut *other_traits).into_par_iter();
    let tallies = rows.with_min_len(4 * CHUNK).map(|(place, motion, measured, out)| {
        (*out, motion.extra) = (traits[(place.extra & ORIGIN) as usize], measured.extra);
        let is_paused = place.extra & PAUSED != 0;
        let speed = if place.position.y >= params.floor { motion.velocity.length() } else { 0.0 };
        if is_paused {
            (motion.velocity, out.previous) = (bytemuck::cast(out.previous), place.position);
        }
        let travel = place.position.wrapping_sub(out.previous).as_vec3() * params.spacings_per_unit;
        let stir = (travel.length_squared() * params.stir_scale * Tally::STIR_SCALE).min(Tally::MOST_STIR);
        let churn =
            (speed * speed * params.dt / params.pressure_kick * Tally::SQUARE_SCALE).min(Tally::MOST_STIR);
        let compression =
            if place.extra & RIGID != 0 { 0.0 } else { (measured.extra - 1.0).clamp(0.0, MOST_COMPRESSION) };
        // Dither, so that compressions finer than the scale still add up.
        let dither = (out.id.wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32;
        Tally {
            low: place.position,
            high: place.position,
            particles: 1,
            compression: (compression * Tally::COMPRESSION_SCALE + dither) as u32,
            compression_squared: (compression * compression * Tally::SQUARE_SCALE + dither) as u32,
            fastest: speed,
            paused: u32::from(is_paused && !out.is_frozen()),
            churn: (churn + dither) as u32,
            stir: (stir + dither) as u32,
            ..Tally::EMPTY
        }
    });
    let tally = tallies.reduce(|| Tally::EMPTY, Tally::join);
    std::mem::swap(traits, other_traits);
    tally
}
