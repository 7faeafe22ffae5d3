//! Puts the particles in grid order, and drops those that leave the world.

use std::mem;

use glam::IVec3;
use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, fit};
use crate::{
    solver::{
        Scale, Tally,
        state::{DEAD, Motion, ORIGIN, Place, RIGID},
    },
    world::Plan,
};

/// Searches read this far past the last particle.
pub const SLACK: usize = 16;

const CROWDED_OUT: u32 = u32::MAX;
const DRAINED: u32 = u32::MAX - 1;

pub fn sort(arrays: &mut Arrays, plan: &Plan, tally: &mut Tally) {
    let Arrays { places, motions, other_places, other_motions, keys, order, cells, anchors, .. } = arrays;
    let (params, scale) = (&plan.params, plan.obstacles.scale);
    let anchor = |place: &Place, motion: &Motion| scale.moved(place.position, motion.velocity * params.lead);

    fit(keys, places.len());
    (&mut *keys, &*places, &*motions).into_par_iter().with_min_len(4 * CHUNK).for_each(
        |(key, place, motion)| {
            *key = if place.extra & DEAD != 0 {
                CROWDED_OUT
            } else if place.extra & RIGID == 0 && leaves(place.position, plan) {
                DRAINED
            } else {
                params.grid.locate(anchor(place, motion)).0 & params.grid.mask
            };
        },
    );

    // Counting two entries ahead leaves each cell's start in place once the slots are dealt.
    cells.clear();
    fit(cells, params.grid.mask as usize + 3);
    let first_emitted = arrays.traits.len() as u32 - params.emitted;
    for (&key, place) in keys.iter().zip(&*places) {
        match key {
            CROWDED_OUT => tally.unemitted += u32::from(place.extra & ORIGIN >= first_emitted),
            DRAINED => tally.drained += 1,
            _ => cells[key as usize + 2] += 1,
        }
    }
    let mut count = 0;
    for cell in cells.iter_mut() {
        count += *cell;
        *cell = count;
    }
    let count = count as usize;
    fit(order, count);
    for (index, &key) in (0..).zip(&*keys).filter(|(_, key)| **key < DRAINED) {
        let slot = &mut cells[key as usize + 1];
        order[*slot as usize] = index;
        *slot += 1;
    }

    fit(other_places, count);
    fit(other_motions, count);
    anchors.iter_mut().for_each(|axis| fit(axis, count + SLACK));
    let [xs, ys, zs] = anchors;
    let rows = (&*order, &mut *other_places, &mut *other_motions, xs, ys, zs).into_par_iter();
    rows.with_min_len(4 * CHUNK).for_each(|(&from, place, motion, x, y, z)| {
        (*place, *motion) = (places[from as usize], motions[from as usize]);
        [*x, *y, *z] = anchor(place, motion).to_array();
    });
    mem::swap(places, other_places);
    mem::swap(motions, other_motions);
    fit(other_places, count);
    fit(other_motions, count);
}

fn leaves(position: IVec3, plan: &Plan) -> bool {
    position.y < plan.params.kill_below
        || position.max_element() > Scale::EDGE
        || position.min_element() < -Scale::EDGE
        || plan.zones.drains.iter().any(|drain| plan.obstacles.holds(drain, position))
}
