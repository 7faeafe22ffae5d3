// Freezes and melts particles, makes loose ice rigid as its cluster says, and lists the changes.

import package::boundary::collider_part::{colliders, frame_of};
import package::constants::{ANCHORED, BY_COLLIDER, BY_HELD, BY_ITSELF, BY_PIECE, CLUSTER_STEPS, GRITTY, GROUP, HELD, LIQUID};
import package::dispatch::slot_of;
import package::geometry::primitive::point_at;
import package::ice::change::{PhaseChange, report_change};
import package::ice::clusters::{clusters, is_loose};
import package::params::params;
import package::particles::piece::{drift_after, held_bond, new_drift, pack_place};
import package::particles::state::{attributes, is_used, liquid_in, load_position, load_velocity, origin_of, piece_in, set_velocity, with_piece};
import package::particles::statistics::statistics;
import package::thermal::heat::{phase_targets, piece_due};

fn drift_of(root: u32) -> u32 {
    let sum = vec3(atomicLoad(&clusters[root].velocity[0]), atomicLoad(&clusters[root].velocity[1]), atomicLoad(&clusters[root].velocity[2]));
    return new_drift(vec3<f32>(sum) / (f32(atomicLoad(&clusters[root].count)) * CLUSTER_STEPS), atomicLoad(&clusters[root].falling) > 0);
}

// Returns the piece that loose ice ends up with.
fn set_loose(slot: u32) -> u32 {
    let root = atomicLoad(&clusters[slot].root);
    let sets_by = atomicLoad(&clusters[root].sets_by);
    if sets_by < BY_ITSELF || atomicLoad(&clusters[root].crowding) > 0 {
        return piece_due(slot);
    }
    let touched = origin_of(sets_by);
    var change = PhaseChange(load_position(slot).value, attributes[slot].id, load_velocity(slot).value, HELD, held_bond(params.tick, 0u), liquid_in(attributes[slot].matter));
    if sets_by < BY_PIECE {
        change.hold = held_bond(params.tick, drift_of(root));
    } else if sets_by < BY_HELD {
        change.piece = piece_due(touched);
        change.hold = pack_place(point_at(colliders[frame_of(change.piece)].shape, change.place));
        change.place = vec3(vec2<i32>(change.hold), 0);
    } else if sets_by < BY_COLLIDER {
        change.hold = held_bond(params.tick, drift_after(attributes[touched].bond));
    }
    let piece = change.piece;
    if piece == HELD {
        set_velocity(slot, vec3(0.0));
    }
    attributes[slot].bond = change.hold;
    change.piece |= phase_targets[slot].piece & ANCHORED;
    report_change(change);
    return piece;
}

@compute @workgroup_size(GROUP)
fn change_phase(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    let had = piece_in(attributes[slot].matter);
    var piece = select(piece_due(slot), had, (phase_targets[slot].piece & GRITTY) != 0u);
    if (had >= HELD && piece < HELD) || is_loose(slot) {
        if atomicLoad(&statistics.changes_due) > params.max_changes {
            piece = select(piece, had, had >= HELD);
        } else if had >= HELD {
            report_change(PhaseChange(vec3(0), attributes[slot].id, vec3(0.0), LIQUID, vec2(0u), 0u));
        } else {
            piece = set_loose(slot);
        }
    }
    attributes[slot].heat = phase_targets[slot].heat;
    attributes[slot].matter = with_piece(attributes[slot].matter, piece);
    if piece != LIQUID {
        atomicAdd(&statistics.frozen, 1u);
    }
}
