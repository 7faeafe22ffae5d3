// Moves the particles that the device held when the world was shifted.

import package::constants::GROUP;
import package::dispatch::slot_of;
import package::params::params;
import package::particles::state::{Position, load_position, store_position};

@compute @workgroup_size(GROUP)
fn shift(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.first_woken {
        let own = load_position(slot);
        store_position(slot, Position(own.value + params.shift, own.tag));
    }
}
