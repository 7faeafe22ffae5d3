//! Hands frozen particles to the pieces that the world has found, and carries them with those.

use glam::Vec3;
use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK};
use crate::{
    solver::{
        heat::{self, FIRST_FREE, HELD},
        state::{ORIGIN, RIGID},
    },
    world::Plan,
};

pub fn ice_assign(arrays: &mut Arrays, plan: &Plan) {
    let Arrays { places, motions, traits, .. } = arrays;
    let assignments = &plan.assignments[..];
    (places, motions, traits).into_par_iter().with_min_len(4 * CHUNK).for_each(|(place, motion, own)| {
        // What has melted and frozen again since is not the ice that the world looked at.
        let is_newer = own.piece == HELD && (own.place[0].wrapping_sub(plan.params.assigned_tick) as i32) > 0;
        if own.piece < HELD || is_newer {
            return;
        }
        if let Ok(found) = assignments.binary_search_by_key(&own.id, |change| change.id) {
            (own.piece, own.place) = (assignments[found].piece, assignments[found].own_place());
            if own.piece == HELD {
                place.position = plan.confined(place.position, assignments[found].place);
                motion.velocity = Vec3::ZERO;
                own.place = [plan.params.assigned_tick, 0];
            }
        }
    });
}

pub fn ice_carry(arrays: &mut Arrays, plan: &Plan) {
    let Arrays { places, motions, traits, .. } = arrays;
    (places, motions).into_par_iter().with_min_len(8 * CHUNK).for_each(|(place, motion)| {
        if place.extra & RIGID != 0 && motion.extra >= FIRST_FREE as f32 {
            let carrier =
                &plan.obstacles.tree[(plan.params.first_ice + motion.extra as u32 - FIRST_FREE) as usize];
            let own = traits[(place.extra & ORIGIN) as usize].place;
            (place.position, motion.velocity) = heat::carried(carrier, own, plan.obstacles.scale);
        }
    });
}
