// All that a skipped tick does to a particle: it has not moved.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> traits: array<Traits>;

@compute @workgroup_size(GROUP)
fn doze(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.slots {
        traits[slot].previous = places[slot].position;
    }
}
