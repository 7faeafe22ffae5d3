// Ends the substep of each particle that the force stage left on the near-wall list: it takes its kick,
// gravity, force fields and walls, and moves.

import package::boundary::candidates::{load_candidates, spare_at};
import package::boundary::collider_part::{colliders, frame_of};
import package::boundary::contact_cache::{drop_cached_contacts, load_cached_contacts};
import package::boundary::contacts::{clearance, contacts};
import package::boundary::narrow_phase::{IS_PLAIN, find_contacts};
import package::boundary::non_penetration::{Mover, bounce_at, move_once, mover};
import package::boundary::wall_density::{WallDensity, contacts_density};
import package::boundary::wall_forces::apply_wall_forces;
import package::constants::{CALMING, CONTACT_RANGE, FREE, GROUP, LEAST_HALT, LOAD_COPIES};
import package::coupling::load::{load_copy, load_liquid, push};
import package::geometry::math::{clamp_length, normalize_or};
import package::geometry::zone::{start_counting, zone_counts};
import package::ice::rigid::push_piece;
import package::params::{interval_seconds, params};
import package::particles::near_wall::{near_wall_count, near_wall_entry};
import package::particles::packing::move_to;
import package::particles::state::{
    Position, Velocity, is_rigid, load_position, load_scalars, load_velocity, origin_of, piece_in, set_velocity,
    set_wall_density, store_velocity,
};
import package::sources::force::{acceleration_at, force_fields};
import package::sph::integrator::{anticipated, limit_speed};

fn on_push(collider: u32, at: vec3<i32>, impulse: vec3<f32>, stiffness: vec3<f32>) {
    push(collider, at, impulse, stiffness);
}

// Takes the walls' pressure and friction, and moves without passing any. Returns the wall density that was
// last found. One loop serves the moves and the look after them, to keep the code short.
fn meet_walls(slot: u32, compression: f32, is_calming: bool, before: vec3<f32>) -> f32 {
    let has_bodies = !IS_PLAIN && params.body_count > 0u;
    let is_cached = has_bodies && load_cached_contacts(slot, mover.position);
    if is_cached {
        drop_cached_contacts(slot);
    }
    var left = params.dt;
    var own: vec3<f32>;
    var swept: vec3<f32>;
    var walls: WallDensity;
    for (var moves = 1u; left > 0.0 || (!has_bodies && clearance < CONTACT_RANGE); moves++) {
        if moves > 1u || !is_cached {
            if spare_at(mover.position) <= 0.0 {
                load_candidates(slot);
            }
            find_contacts(mover.position, params.dt - left);
        }
        if moves == 1u || left <= 0.0 {
            walls = contacts_density();
        }
        if left <= 0.0 {
            break;
        }
        if moves == 1u {
            apply_wall_forces(compression, walls.slopes, is_calming, load_liquid);
            own = limit_speed(mover.velocity);
            swept = anticipated(own, before, load_liquid);
            mover.velocity = swept;
        }
        left = move_once(moves, left);
    }
    // The anticipation is taken off again, except where a wall has already stopped it.
    let halted = mover.velocity - swept;
    let away = normalize_or(halted, vec3(0.0)) * f32(length(halted) > LEAST_HALT);
    let taken = away * dot(swept - own, away);
    mover.velocity = own + halted + taken;
    if !IS_PLAIN && mover.stopped_by != 0u {
        push(mover.stopped_by - 1u, mover.position, -taken, vec3(0.0));
    }
    return walls.density;
}

fn integrate_one(slot: u32, kick: vec3<f32>) {
    let position = load_position(slot);
    let handed = load_velocity(slot);
    let before = handed.value;
    if !IS_PLAIN && is_rigid(position.tag) {
        let frame = frame_of(piece_in(load_scalars(origin_of(position.tag)).matter));
        if (colliders[frame].flags & FREE) != 0u {
            push_piece(frame, position.value, before, kick);
        } else {
            set_velocity(slot, vec3(0.0));
        }
        return;
    }
    // The force stage left the compression in place of the clearance.
    mover = Mover(position.value, before, bounce_at(handed.clearance, load_liquid), 0u);
    mover.velocity += clamp_length(kick, params.max_kick) + params.gravity_kick;
    start_counting();
    for (var field = 0u; !IS_PLAIN && field < params.force_count; field++) {
        if zone_counts(force_fields[field].zone, mover.position) {
            mover.velocity += acceleration_at(force_fields[field], mover.position) * params.dt;
        }
    }
    let from_walls = meet_walls(slot, handed.clearance, (position.tag & CALMING) != 0u, before);
    let lasting = clearance - params.collider_speed * interval_seconds();
    let is_clear = lasting >= CONTACT_RANGE;
    move_to(slot, Position(mover.position, position.tag));
    // Only the broad phase knows how far the force fields are.
    store_velocity(slot, Velocity(mover.velocity, select(0.0, lasting, is_clear && params.force_count == 0u)));
    set_wall_density(origin_of(position.tag), select(from_walls, 0.0, is_clear));
}

@compute @workgroup_size(GROUP)
fn integrate(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    load_copy = thread.x % LOAD_COPIES;
    let count = near_wall_count();
    for (var at = thread.x; at < count; at += groups.x * GROUP) {
        let entry = near_wall_entry(at);
        load_liquid = entry.liquid;
        integrate_one(entry.slot, entry.kick);
    }
}
