// Eases the intruders and their neighbours; see `room.rs`.

import package::constants::{EASED, GROUP, INTRUDING};
import package::dispatch::slot_of;
import package::neighbours::lists::visit_neighbours;
import package::particles::state::{is_fluid, is_used, load_position, load_scalars, origin_of, set_pressure_state};

// Threads that meet here all write the same.
fn visit(other: u32) {
    let origin = origin_of(load_position(other).tag);
    let state = load_scalars(origin).pressure_state;
    if (state & EASED) == 0u {
        set_pressure_state(origin, state | EASED);
    }
}

// `wall_densities` has marked those that a wall makes intruders.
@compute @workgroup_size(GROUP)
fn make_room(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    let tag = load_position(slot).tag;
    if is_fluid(tag) && (load_scalars(origin_of(tag)).pressure_state & INTRUDING) != 0u {
        visit(slot);
        visit_neighbours(slot, tag);
    }
}
