// After each search, finds how far each particle can go before a collider or a force field matters to it,
// and lists the colliders that it can meet unless it strays too far. The CPU has no such
// stage: it walks the BVH as it goes.

import package::boundary::candidates::{NO_TALLY, candidates_of, has_candidates, store_candidates, tally_with};
import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::sight::{least_distance, may_near};
import package::constants::{CONTACT_RANGE, EMPTY_TAG, FIXED, FREE, GROUP, MAX_CLEARANCE, SHAPELESS};
import package::dispatch::slot_of;
import package::geometry::culling::{mark_nearby, next_nearby};
import package::geometry::fixed_point::between;
import package::geometry::primitive::Primitive;
import package::params::{interval_seconds, params};
import package::particles::near_wall::add_near_wall;
import package::particles::state::{
    Velocity, is_fluid, is_rigid, load_position, load_velocity, origin_of, set_wall_density, store_velocity,
};
import package::sources::force::force_fields;

// Room for a particle, and for a free body, to stray beyond where its speed takes it. One particle
// that outruns its list and walks the tree holds up a whole substep, so the first is generous. Too much
// of either fills the list with colliders that are never met.
const LEEWAY = 2.5;
const BODY_LEEWAY = 0.75;

// No face of a collider comes nearer to a position before the next search.
fn min_distance(index: u32, position: vec3<i32>) -> f32 {
    let arm = arm_to(index, position);
    let flags = colliders[index].flags;
    let apart = least_distance(index, position);
    if (flags & FIXED) != 0u {
        return apart;
    }
    let approach = length(velocity_at(index, arm)) + length(colliders[index].spin) * MAX_CLEARANCE;
    return apart - approach * interval_seconds() - select(0.0, BODY_LEEWAY, (flags & FREE) != 0u);
}

fn may_reach(index: u32, group_min: vec3<i32>, group_max: vec3<i32>) -> bool {
    return may_near(index, group_min, group_max, BODY_LEEWAY + MAX_CLEARANCE, interval_seconds());
}

fn primitive_at(index: u32) -> Primitive {
    return colliders[index].shape;
}

fn skip_from(index: u32) -> u32 {
    return colliders[index].skip;
}

fn distance_to_box(shape: Primitive, position: vec3<i32>) -> f32 {
    let outside = abs(between(position, clamp(position, shape.min, shape.max)));
    return max(outside.x, max(outside.y, outside.z));
}

@compute @workgroup_size(GROUP)
fn broad_phase(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let is_slot = slot_of(thread) < params.slots;
    let slot = select(0u, slot_of(thread), is_slot);
    let position = load_position(slot).value;
    let tag = select(EMPTY_TAG, load_position(slot).tag, is_slot);
    let velocity = load_velocity(slot);
    let horizon = CONTACT_RANGE + min(length(velocity.value) * interval_seconds(), 100.0) + LEEWAY;
    // The tree's boxes already allow for the colliders' own motion, and for MAX_CLEARANCE.
    let margin = max(horizon - MAX_CLEARANCE, 0.0);
    mark_nearby(lane, is_fluid(tag), position, i32(margin * params.units_per_spacing), params.collider_count);
    if is_rigid(tag) {
        return;
    }

    // In the tree's order, on which the hiding of faces depends.
    var tally = NO_TALLY;
    var nearest_distance = horizon;
    for (var index = next_nearby(); index < params.collider_count; index = next_nearby()) {
        if colliders[index].shape.kind == SHAPELESS || distance_to_box(colliders[index].shape, position) > margin {
            continue;
        }
        let apart = min_distance(index, position);
        nearest_distance = min(nearest_distance, apart);
        if apart < horizon {
            tally = tally_with(tally, index);
        }
    }
    if has_candidates() {
        store_candidates(slot, candidates_of(tally, position, horizon - CONTACT_RANGE));
    }
    for (var field = 0u; field < params.force_count; field++) {
        nearest_distance = min(nearest_distance, CONTACT_RANGE - 0.01 + distance_to_box(force_fields[field].zone, position));
    }

    // A particle that stays near a wall keeps its wall density, which still holds where no collider moves.
    store_velocity(slot, Velocity(velocity.value, select(0.0, nearest_distance, nearest_distance >= CONTACT_RANGE)));
    if nearest_distance < CONTACT_RANGE {
        add_near_wall(slot);
    } else if velocity.clearance < CONTACT_RANGE {
        set_wall_density(origin_of(tag), 0.0);
    }
}
