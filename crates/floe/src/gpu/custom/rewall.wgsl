// After a stage that may have moved particles, notes their new places and finds the walls' density there.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> spots: array<vec2<u32>>;

@compute @workgroup_size(GROUP)
fn rewall(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.slots && (places[slot].extra & PAUSED) == 0u && motions[slot].extra == 0.0 {
        spots[slot] = spot_of(places[slot].position);
        find_contacts(places[slot].position, 0.0);
        motions[slot].extra = -contacts_density().density;
    }
}
