//! Notes where each particle starts the tick, and what it is.

use rayon::prelude::*;

use crate::{
    boundary::Walls,
    dispatch::CHUNK,
    geometry::{bake::MAX_CLEARANCE, sequence::scattered},
    params::Params,
    particles::{
        Kind, Particles, Tag,
        piece::{FIRST_FREE, HELD},
    },
    sph::room::{NUDGE, STACKED},
    substance::STEAM,
};

/// Returns how many leave as steam.
pub fn begin(
    (params, walls): (&Params, Walls),
    Particles { positions, velocities, densities, attributes, .. }: &mut Particles,
) -> u32 {
    let rows = (positions, velocities, &*densities, attributes).into_par_iter().with_min_len(8 * CHUNK);
    rows.enumerate()
        .map(|(slot, (position, velocity, &density, own))| {
            let kind = match own.piece() {
                FIRST_FREE.. => Kind::Carried,
                HELD => Kind::Held,
                _ if own.heat >= STEAM => Kind::Rejected,
                _ if position.tag.is(Kind::Removed) => Kind::Removed,
                _ if position.tag.is(Kind::Tentative) => Kind::Tentative,
                _ => Kind::Fluid,
            };
            position.tag = Tag::new(kind, slot);
            // Rigid ice has no wall density. For the rest, colliders may have appeared.
            velocity.clearance = if position.tag.is_rigid() { MAX_CLEARANCE } else { 0.0 };
            own.previous = position.value;
            if own.piece() >= FIRST_FREE {
                let frame = walls.frame_of(own.piece(), params);
                velocity.value = frame.velocity_at(walls.scale.between(frame.shape.pivot, position.value));
            } else if own.piece() == HELD {
                velocity.value = own.drift_velocity(0.5, params) / params.tick_seconds;
            }
            if density > STACKED && !position.tag.is_rigid() {
                velocity.value += scattered(own.id ^ params.tick) * (NUDGE * params.head.sqrt());
            }
            u32::from(position.tag.is(Kind::Rejected))
        })
        .sum()
}
