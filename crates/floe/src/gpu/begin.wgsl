// Notes where each particle starts the tick. New ones have been copied in behind the rest.

@group(0) @binding(4) var<storage, read_write> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> traits: array<Traits>;
@group(0) @binding(7) var<storage, read_write> other_traits: array<Traits>;

fn is_paused(place: vec3<i32>) -> bool {
    for (var pause = params.heats_end; pause < params.pauses_end; pause++) {
        if holds(pause, place) {
            return true;
        }
    }
    return false;
}

@compute @workgroup_size(GROUP)
fn begin(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    var own = traits[slot];
    let place = places[slot];
    let tag = (place.extra & TENTATIVE) | slot;
    // New water needs one tick to find its room, and free ice goes where its body does.
    if slot < params.first_arrival && own.piece < FIRST_FREE && is_paused(place.position) {
        // The twin of `pause` in `solver/state.rs`.
        own.previous = bitcast<vec3<i32>>(motions[slot].velocity);
        places[slot].extra = tag | PAUSED | RIGID;
        motions[slot] = Motion(vec3(0.0), min(OWN_DENSITY - motions[slot].extra, 0.0));
    } else {
        own.previous = place.position;
        places[slot].extra = tag | select(0u, RIGID, own.piece >= HELD);
        // Solids may have appeared, so no clearance is known.
        motions[slot].extra = select(0.0, f32(own.piece), own.piece >= HELD);
    }
    other_traits[slot] = own;
}
