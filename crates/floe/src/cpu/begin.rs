//! Takes in new particles and notes where each particle starts the tick.

use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, fit};
use crate::{
    particle::Record,
    solver::{
        heat::HELD,
        state::{self, RIGID, TENTATIVE},
    },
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

pub fn begin(arrays: &mut Arrays) {
    let Arrays { places, motions, traits, .. } = arrays;
    let rows = (places, motions, traits).into_par_iter().with_min_len(8 * CHUNK);
    rows.enumerate().for_each(|(index, (place, motion, traits))| {
        place.extra = place.extra & TENTATIVE | index as u32 | if traits.piece >= HELD { RIGID } else { 0 };
        // Solids may have appeared, so no clearance is known.
        motion.extra = if traits.piece >= HELD { traits.piece as f32 } else { 0.0 };
        traits.previous = place.position;
    });
}
