// Finds how the walls hold each particle during a substep's passes of viscosity.

import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::contacts::{contacts, wall_nearness};
import package::boundary::narrow_phase::find_contacts;
import package::constants::{CONTACT_RANGE, FREE, GROUP, MAX_CONTACTS, WALL_GRIP};
import package::dispatch::slot_of;
import package::particles::state::{is_fluid, is_used, load_position, load_velocity};
import package::sph::viscosity::{pack_grip, wall_grips};

@compute @workgroup_size(GROUP)
fn grip_walls(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    let own = load_position(slot);
    var sum: vec4<f32>;
    if is_fluid(own.tag) && load_velocity(slot).clearance < CONTACT_RANGE {
        find_contacts(own.value, 0.0);
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            let index = contacts[k].collider;
            if contacts[k].distance < CONTACT_RANGE && (colliders[index].flags & FREE) == 0u {
                sum += vec4(velocity_at(index, arm_to(index, own.value)), 1.0) * (wall_nearness(contacts[k]) * WALL_GRIP);
            }
        }
    }
    wall_grips[slot] = pack_grip(sum.xyz / max(sum.w, 1e-9), sum.w);
}
