// Notes where each particle starts the tick, and what it is. New ones have been copied in behind the rest.

import package::boundary::collider_part::{arm_to, frame_of, velocity_at};
import package::constants::{
    FIRST_FREE, GROUP, HELD, KIND_CARRIED, KIND_FLUID, KIND_HELD, KIND_REJECTED, KIND_REMOVED, KIND_TENTATIVE, MAX_CLEARANCE, NUDGE,
    STACKED, STEAM,
};
import package::dispatch::slot_of;
import package::geometry::sequence::scattered;
import package::params::params;
import package::particles::piece::drift_velocity;
import package::particles::state::{
    Scalars, attributes, is_used, kind_of, load_position, load_scalars, load_velocity, new_tag, origin_attributes,
    piece_in, set_clearance, set_tag, set_velocity, store_scalars,
};
import package::particles::statistics::statistics;

@compute @workgroup_size(GROUP)
fn begin(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    var own = attributes[slot];
    let position = load_position(slot);
    let was = kind_of(position.tag);
    let piece = piece_in(own.matter);
    var fluid = select(KIND_FLUID, was, was == KIND_TENTATIVE || was == KIND_REMOVED);
    if own.heat >= STEAM && piece < HELD {
        fluid = KIND_REJECTED;
        atomicAdd(&statistics.evaporated, 1u);
    }
    let rigid = select(KIND_HELD, KIND_CARRIED, piece >= FIRST_FREE);
    set_tag(slot, new_tag(select(fluid, rigid, piece >= HELD), slot));
    // Rigid ice has no wall density. For the rest, colliders may have appeared.
    set_clearance(slot, select(0.0, MAX_CLEARANCE, piece >= HELD));
    let scalars = load_scalars(slot);
    store_scalars(slot, Scalars(scalars.density, 0.0, own.matter, scalars.pressure_state));
    if piece >= FIRST_FREE {
        set_velocity(slot, velocity_at(frame_of(piece), arm_to(frame_of(piece), position.value)));
    } else if piece == HELD {
        set_velocity(slot, drift_velocity(own.bond, 0.5) / params.tick_seconds);
    } else if scalars.density > STACKED {
        set_velocity(slot, load_velocity(slot).value + scattered(own.id ^ params.tick) * (NUDGE * sqrt(params.head)));
    }
    own.previous = position.value;
    origin_attributes[slot] = own;
}
