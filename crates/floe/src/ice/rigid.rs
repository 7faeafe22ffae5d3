//! Particles of rigid ice: they are assigned to pieces, go where those go, and pass the water's push on to them.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::PhaseChange;
use crate::{
    boundary::{ColliderPart, Walls},
    coupling::load::{self, IMPULSE_SCALE, Load},
    dispatch::CHUNK,
    geometry::Scale,
    params::Params,
    particles::{
        Kind, Particles,
        piece::{CRUMB, Drift, GRIT, HELD, LIQUID, REMOVED},
    },
};

/// How stiffly a particle of ice resists the liquid that touches it; see [`load::push`]. With less, a light
/// piece gets too little added mass and rattles; with more, it is sluggish.
pub const ICE_STIFFNESS: f32 = 0.7;

/// Too short a time for any wall to move in, s.
pub const INSTANT: f32 = 1e-7;

/// Hands frozen particles to the pieces that a labelling has found. `assignments` are in order of id.
pub fn assign(
    (params, walls): (&Params, Walls),
    assignments: &[PhaseChange],
    Particles { positions, attributes, .. }: &mut Particles,
) {
    (positions, attributes).into_par_iter().with_min_len(4 * CHUNK).for_each(|(position, own)| {
        // What has melted and frozen again since is not the ice that the labelling looked at.
        let is_newer =
            own.piece() == HELD && (own.held_since().wrapping_sub(params.assigned_tick) as i32) > 0;
        if own.piece() < HELD || is_newer {
            return;
        }
        let Ok(found) = assignments.binary_search_by_key(&own.id, |change| change.id) else { return };
        let phases = params.liquid(own.liquid()).phases;
        own.set_piece(assignments[found].piece);
        own.bond = assignments[found].bond();
        match assignments[found].piece {
            LIQUID if phases.thaws() => own.heat = phases.freezing_point,
            LIQUID => {
                own.set_piece(CRUMB);
                own.bond = [params.tick, GRIT];
            }
            HELD => {
                position.value = walls.follow(params, position.value, assignments[found].place, INSTANT);
                own.hold(params.assigned_tick, Drift::NONE);
            }
            REMOVED => {
                own.set_piece(CRUMB);
                position.tag = position.tag.with(Kind::Removed);
            }
            _ => {}
        }
    });
}

/// Ends a substep for rigid particles. Each goes with its piece or its drift, as far as the walls allow.
pub fn carry(
    (params, walls): (&Params, Walls),
    Particles { positions, velocities, attributes, .. }: &mut Particles,
) {
    let rigid =
        (positions, velocities).into_par_iter().with_min_len(4 * CHUNK).filter(|(own, _)| own.tag.is_rigid());
    rigid.for_each(|(position, velocity)| {
        let own = &attributes[position.tag.origin()];
        if position.tag.is(Kind::Carried) {
            let frame = walls.frame_of(own.piece(), params);
            let goal = frame.position_of(own.place_in_piece(), walls.scale);
            position.value = walls.follow(params, position.value, goal, params.dt);
            velocity.value = frame.velocity_at(walls.scale.between(frame.shape.pivot, position.value));
            return;
        }
        if position.tag.is(Kind::Held) {
            velocity.value = own.drift_velocity(0.5, params) / params.tick_seconds;
        }
        if velocity.value != Vec3::ZERO || params.body_count > 0 && walls.is_near_moving(position.value) {
            let goal = walls.scale.moved(position.value, velocity.value * params.dt);
            position.value = walls.follow(params, position.value, goal, params.dt);
        }
    });
}

/// What a particle passes on to its free piece: the kick from its neighbours, and what earlier stages added
/// to its velocity. `liquid` is that which it touches.
#[inline(always)]
pub fn push_piece(
    frame: &ColliderPart,
    position: IVec3,
    velocity: Vec3,
    (kick, liquid): (Vec3, u8),
    params: &Params,
    scale: Scale,
) -> Option<(u32, Load)> {
    let (arm, dt) = (scale.between(frame.shape.pivot, position), params.dt);
    let impulse = kick + (velocity - frame.velocity_at(arm));
    let stiffness = kick.normalize_or_zero() * ICE_STIFFNESS;
    (impulse.length() * dt * IMPULSE_SCALE > 0.25)
        .then(|| (frame.body, load::push(frame, arm, [impulse, stiffness], liquid, params)))
}
