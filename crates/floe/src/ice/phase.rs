//! Freezes and melts particles, makes loose ice rigid as its [cluster](super::clusters) says, and lists the changes.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    PhaseChange,
    clusters::{BY_COLLIDER, BY_HELD, BY_ITSELF, BY_PIECE, Cluster},
};
use crate::{
    boundary::Walls,
    dispatch::CHUNK,
    params::Params,
    particles::{
        Attributes, Kind, Particles, Tag,
        piece::{Drift, HELD, pack_place},
    },
    thermal::heat::{ANCHORED, GRITTY, PhaseTarget},
};

/// Without `clusters` the readback has no room, and no particle joins or leaves rigid ice. Returns how many are frozen.
pub fn phase(
    (params, walls): (&Params, Walls),
    (targets, clusters): (&[PhaseTarget], Option<&[Cluster]>),
    Particles { positions, velocities, attributes, .. }: &mut Particles,
    (spare, changes): (&mut Vec<Attributes>, &mut [Vec<PhaseChange>]),
) -> u32 {
    let before = &*attributes;
    let chunks = (spare.par_chunks_mut(CHUNK), velocities.par_chunks_mut(CHUNK), changes).into_par_iter();
    let frozen = chunks.enumerate().map(|(chunk, (attributes, velocities, changes))| {
        changes.clear();
        for ((slot, own), velocity) in (chunk * CHUNK..).zip(&mut *attributes).zip(velocities) {
            let (position, target) = (positions[slot].value, targets[slot]);
            *own = Attributes { heat: target.heat, ..before[slot] };
            if own.piece() >= HELD {
                if target.piece() < HELD && clusters.is_some() {
                    own.set_piece(target.piece());
                    changes.push(PhaseChange { id: own.id, ..PhaseChange::default() });
                }
                continue;
            }
            if target.has(GRITTY) {
                continue;
            }
            own.set_piece(target.piece());
            let Some(clusters) =
                clusters.filter(|_| own.is_frozen() && !positions[slot].tag.is(Kind::Paused))
            else {
                continue;
            };
            let cluster = &clusters[clusters[slot].root as usize];
            let (touched, mut place) = (Tag(cluster.sets_by).origin(), position);
            match cluster.sets_by {
                _ if cluster.is_crowded() => continue,
                BY_COLLIDER.. => own.hold(params.tick, Drift::NONE),
                BY_HELD.. => own.hold(params.tick, before[touched].drift_after(params)),
                BY_PIECE.. => {
                    own.set_piece(before[touched].piece());
                    own.bond =
                        pack_place(walls.frame_of(own.piece(), params).shape.point_at(position, walls.scale));
                    place = PhaseChange::place_of_bond(own.bond);
                }
                BY_ITSELF.. => {
                    own.hold(params.tick, Drift::new(cluster.mean_velocity(), cluster.is_falling()))
                }
                _ => continue,
            }
            let piece = own.piece() | target.piece & ANCHORED;
            changes.push(PhaseChange {
                place,
                id: own.id,
                velocity: velocity.value,
                piece,
                hold: own.bond,
                liquid: own.liquid().into(),
                padding: 0,
            });
            if own.piece() == HELD {
                velocity.value = Vec3::ZERO;
            }
        }
        attributes.iter().filter(|own| own.is_frozen()).count() as u32
    });
    let frozen = frozen.sum();
    std::mem::swap(attributes, spare);
    frozen
}
