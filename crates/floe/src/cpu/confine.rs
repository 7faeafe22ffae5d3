//! Puts rigid particles that passed the wall of a sealed container during the tick back on their side.

use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK};
use crate::{
    solver::state::{DEAD, ORIGIN, PAUSED, RIGID},
    world::Plan,
};

pub fn confine(arrays: &mut Arrays, plan: &Plan) {
    let Arrays { places, traits, .. } = arrays;
    places.par_iter_mut().with_min_len(8 * CHUNK).for_each(|place| {
        if place.extra & (RIGID | DEAD) == RIGID {
            let previous = traits[(place.extra & ORIGIN) as usize].previous;
            let from = if place.extra & PAUSED != 0 { place.position } else { previous };
            place.position = plan.confined(from, place.position);
        }
    });
}
