//! Takes in new particles and notes where each particle starts the tick.

use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, fit};
use crate::{
    particle::Record,
    solver::{
        heat::{FIRST_FREE, HELD},
        state::{self, RIGID, TENTATIVE},
    },
    world::Plan,
};

/// Puts particles behind the rest.
pub fn take_in(arrays: &mut Arrays, records: &[Record]) {
    let Arrays { places, motions, traits, .. } = arrays;
    let held = places.len();
    fit(places, held + records.len());
    fit(motions, places.len());
    fit(traits, places.len());
    for (slot, record) in (held..).zip(records) {
        (places[slot], motions[slot], traits[slot]) = state::split(record);
    }
}

pub fn begin(arrays: &mut Arrays, plan: &Plan) {
    let Arrays { places, motions, traits, .. } = arrays;
    let held = places.len() - plan.arrivals.len();
    let rows = (places, motions, traits).into_par_iter().with_min_len(8 * CHUNK);
    rows.enumerate().for_each(|(index, (place, motion, traits))| {
        place.extra = place.extra & TENTATIVE | index as u32 | if traits.piece >= HELD { RIGID } else { 0 };
        // New water needs one tick to find its room, and free ice goes where its body does.
        if index < held && traits.piece < FIRST_FREE && plan.pauses(place.position) {
            return state::pause(place, motion, traits);
        }
        // Solids may have appeared, so no clearance is known.
        motion.extra = if traits.piece >= HELD { traits.piece as f32 } else { 0.0 };
        traits.previous = place.position;
    });
}

/// All that a skipped tick does to a particle: it has not moved.
pub fn doze(arrays: &mut Arrays) {
    for (traits, place) in arrays.traits.iter_mut().zip(&arrays.places) {
        traits.previous = place.position;
    }
}
