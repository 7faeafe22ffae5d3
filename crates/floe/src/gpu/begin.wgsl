// Notes where each particle starts the tick. New ones have been copied in behind the rest.

@group(0) @binding(4) var<storage, read_write> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> traits: array<Traits>;
@group(0) @binding(7) var<storage, read_write> other_traits: array<Traits>;

@compute @workgroup_size(GROUP)
fn begin(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    var own = traits[slot];
    own.previous = places[slot].position;
    other_traits[slot] = own;
    places[slot].extra = (places[slot].extra & TENTATIVE) | slot | select(0u, RIGID, own.piece >= HELD);
    // Solids may have appeared, so no clearance is known.
    motions[slot].extra = select(0.0, f32(own.piece), own.piece >= HELD);
}
