//! Freezes and melts particles, joins loose ice to the ice that it touches, and lists the changes.

use glam::Vec3;
use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, lists, runs};
use crate::{
    solver::{
        Tally,
        heat::{self, ANCHORED, Change, FIRST_FREE, HELD, LINK, LIQUID, LOOSE, SEED},
    },
    world::Plan,
};

pub fn phase(arrays: &mut Arrays, plan: &mut Plan, tally: &mut Tally) {
    let Arrays { places, motions, traits, chunks, due, .. } = arrays;
    let (params, obstacles) = (&plan.params, &plan.obstacles);
    let has_room = tally.changing <= params.most_changes;
    let frozen = runs(traits, motions, chunks).map(|(first, traits, motions, chunk)| {
        chunk.changes.clear();
        for (k, (list, _)) in lists(&chunk.neighbours, &chunk.counts).enumerate() {
            let (own, position, wanted) = (&mut traits[k], places[first + k].position, due[first + k]);
            let (piece, anchored) = (wanted.piece & !ANCHORED, wanted.piece & ANCHORED);
            own.heat = wanted.heat;
            if own.piece >= HELD {
                if piece == LIQUID && has_room {
                    own.piece = LIQUID;
                    chunk.changes.push(Change { id: own.id, ..Change::default() });
                }
                continue;
            }
            own.piece = piece;
            if piece == LIQUID || !has_room {
                continue;
            }
            let (mut joined, mut frozen) = (if anchored != 0 { HELD } else { LIQUID }, 0);
            for other in
                list.as_flattened().iter().map(|&other| other as usize).filter(|&other| other != first + k)
            {
                let theirs = due[other].piece & !ANCHORED;
                if theirs != LIQUID
                    && obstacles.scale.between(position, places[other].position).length() < LINK
                {
                    (joined, frozen) = (joined.max(theirs), frozen + 1);
                }
            }
            if joined < HELD && !(piece == LOOSE && frozen >= SEED) {
                continue;
            }
            own.piece = joined.max(HELD);
            let mut change = Change {
                place: position,
                id: own.id,
                velocity: motions[k].velocity,
                piece: own.piece | anchored,
            };
            if own.piece == HELD {
                (own.place, motions[k].velocity) = ([params.tick, 0], Vec3::ZERO);
            } else {
                let carrier = &obstacles.tree[(params.first_ice + own.piece - FIRST_FREE) as usize];
                own.place = heat::pack(carrier.own_point(obstacles.scale.between(carrier.pivot, position)));
                change.place = Change::packed(own.place);
            }
            chunk.changes.push(change);
        }
        traits.iter().filter(|own| own.is_frozen()).count() as u32
    });
    tally.frozen = frozen.sum();
    plan.outcome
        .changes
        .extend(chunks[..places.len().div_ceil(CHUNK)].iter().flat_map(|chunk| &chunk.changes));
    tally.changed = plan.outcome.changes.len() as u32;
}
