// After a stage that may have moved particles, finds the walls' density at their new places.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;

@compute @workgroup_size(GROUP)
fn rewall(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.slots && places[slot].extra != EMPTY && motions[slot].extra == 0.0 {
        find_contacts(places[slot].position, 0.0);
        motions[slot].extra = -contacts_density().density;
    }
}
