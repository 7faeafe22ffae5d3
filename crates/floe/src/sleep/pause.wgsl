// Holds the particles that doze or are in any pause still for a tick, and gives them their velocities back at its end.

import package::constants::{DOZING, EMPTY_TAG, GROUP, KIND_CARRIED, KIND_PAUSED, KIND_REJECTED};
import package::dispatch::slot_of;
import package::geometry::primitive::Primitive;
import package::geometry::zone::zone_holds;
import package::params::params;
import package::particles::state::{
    Velocity, is_dead, kind_of, load_position, load_scalars, load_velocity, origin_of, set_tag, set_velocity,
    store_velocity, with_kind,
};

var<storage, read> pauses: array<Primitive>;

// By origin.
var<storage, read_write> paused_velocities: array<vec3<f32>>;

// New water needs one tick to find its room, and free ice goes where its body does.
@compute @workgroup_size(GROUP)
fn pause(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.first_new {
        return;
    }
    let own = load_position(slot);
    if own.tag == EMPTY_TAG || is_dead(own.tag) {
        return;
    }
    var is_held = (load_scalars(slot).pressure_state & DOZING) != 0u;
    if is_held && params.drops_dozing != 0u {
        set_tag(slot, with_kind(own.tag, KIND_REJECTED));
        return;
    }
    for (var index = 0u; index < params.pause_count && !is_held && kind_of(own.tag) != KIND_CARRIED; index++) {
        is_held = zone_holds(pauses[index], own.value);
    }
    if is_held {
        set_tag(slot, with_kind(own.tag, KIND_PAUSED));
        if params.pause_count > 0u {
            paused_velocities[slot] = load_velocity(slot).value;
        }
        store_velocity(slot, Velocity(vec3(0.0), 0.0));
    }
}

@compute @workgroup_size(GROUP)
fn resume(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.slots && kind_of(load_position(slot).tag) == KIND_PAUSED {
        set_velocity(slot, paused_velocities[origin_of(load_position(slot).tag)]);
    }
}
