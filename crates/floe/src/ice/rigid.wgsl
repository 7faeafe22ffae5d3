// Particles of rigid ice: they are assigned to pieces, go where those go, and pass the water's push on to them.

import package::boundary::collider_part::{arm_to, frame_of, position_of, velocity_at};
import package::boundary::narrow_phase::is_near_moving;
import package::boundary::non_penetration::follow;
import package::constants::{
    CRUMB, GRIT, GROUP, HELD, ICE_STIFFNESS, IMPULSE_SCALE, INSTANT, KIND_CARRIED, KIND_HELD, KIND_REMOVED, LIQUID, REMOVED,
};
import package::coupling::load::push;
import package::dispatch::slot_of;
import package::geometry::fixed_point::to_units;
import package::geometry::math::normalize_or;
import package::ice::change::assignments;
import package::params::params;
import package::particles::packing::move_to;
import package::particles::piece::{drift_velocity, held_bond, held_since, place_in_piece};
import package::particles::state::{
    Position, attributes, is_rigid, is_used, kind_of, liquid_in, load_position, origin_attributes, origin_of, piece_in,
    set_tag, set_velocity, store_position, with_kind, with_piece,
};
import package::substance::thaws;

@compute @workgroup_size(GROUP)
fn assign_ice(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    let own = attributes[slot];
    // What has melted and frozen again since is not the ice that the labelling looked at.
    if piece_in(own.matter) < HELD || (piece_in(own.matter) == HELD && i32(held_since(own) - params.assigned_tick) > 0) {
        return;
    }
    var first = 0u;
    for (var span = params.assignment_count; span > 1u; span -= span / 2u) {
        first += select(0u, span / 2u, assignments[first + span / 2u].id <= own.id);
    }
    let found = assignments[first];
    if found.id != own.id {
        return;
    }
    let phases = params.liquids[liquid_in(own.matter)].phases;
    let is_crushed = found.piece == LIQUID && !thaws(phases);
    attributes[slot].matter = with_piece(own.matter, select(found.piece, CRUMB, found.piece == REMOVED || is_crushed));
    attributes[slot].bond = select(vec2<u32>(found.place.xy), held_bond(params.assigned_tick, 0u), found.piece == HELD);
    let position = load_position(slot);
    if is_crushed {
        attributes[slot].bond = vec2(params.tick, GRIT);
    } else if found.piece == LIQUID {
        attributes[slot].heat = phases.freezing_point;
    } else if found.piece == HELD {
        store_position(slot, Position(follow(position.value, found.place, INSTANT), position.tag));
    } else if found.piece == REMOVED {
        set_tag(slot, with_kind(position.tag, KIND_REMOVED));
    }
}

@compute @workgroup_size(GROUP)
fn carry_ice(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) || !is_rigid(load_position(slot).tag) {
        return;
    }
    var position = load_position(slot);
    let own = origin_attributes[origin_of(position.tag)];
    let is_carried = kind_of(position.tag) == KIND_CARRIED;
    var velocity = select(vec3(0.0), drift_velocity(own.bond, 0.5) / params.tick_seconds, kind_of(position.tag) == KIND_HELD);
    var goal = position.value + to_units(velocity * params.dt);
    if is_carried {
        goal = position_of(frame_of(piece_in(own.matter)), place_in_piece(own));
    } else if all(velocity == vec3(0.0)) && !(params.body_count > 0u && is_near_moving(position.value)) {
        return;
    }
    position.value = follow(position.value, goal, params.dt);
    if is_carried {
        velocity = velocity_at(frame_of(piece_in(own.matter)), arm_to(frame_of(piece_in(own.matter)), position.value));
    }
    move_to(slot, position);
    set_velocity(slot, velocity);
}

fn push_piece(index: u32, position: vec3<i32>, velocity: vec3<f32>, kick: vec3<f32>) {
    let impulse = kick + (velocity - velocity_at(index, arm_to(index, position)));
    if length(impulse) * params.dt * IMPULSE_SCALE > 0.25 {
        push(index, position, impulse, normalize_or(kick, vec3(0.0)) * ICE_STIFFNESS);
    }
}
