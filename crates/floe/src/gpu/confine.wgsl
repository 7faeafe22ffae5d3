// Puts rigid particles that passed the wall of a sealed container during the tick back on their side.

@group(0) @binding(1) var<storage, read> solids: array<Solid>;
@group(0) @binding(4) var<storage, read_write> places: array<Place>;
@group(0) @binding(5) var<storage, read> other_traits: array<Traits>;

@compute @workgroup_size(GROUP)
fn confine(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let place = places[slot];
    if (place.extra & (RIGID | DEAD)) == RIGID {
        let start = select(other_traits[place.extra & ORIGIN].previous, place.position, (place.extra & PAUSED) != 0u);
        places[slot].position = confined(start, place.position);
    }
}
