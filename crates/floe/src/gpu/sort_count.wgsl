// Counts the particles of each cell, and drops those that leave the world.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> keys: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> tally: Tally;

fn leaves(place: vec3<i32>) -> bool {
    var gone = place.y < params.kill_below || any(place > vec3(EDGE)) || any(place < vec3(-EDGE));
    for (var drain = params.tree_end; drain < params.drains_end && !gone; drain++) {
        gone = holds(drain, place);
    }
    return gone;
}

@compute @workgroup_size(GROUP)
fn sort_count(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let place = places[slot];
    var key = vec2(NO_KEY, 0u);
    if (place.extra & DEAD) != 0u {
        if place.extra != EMPTY && (place.extra & ORIGIN) >= params.slots - params.emitted {
            atomicAdd(&tally.unemitted, 1u);
        }
    } else if (place.extra & RIGID) == 0u && leaves(place.position) {
        atomicAdd(&tally.drained, 1u);
    } else {
        key.x = locate(place.position + lead_of(motions[slot].velocity)).key & params.grid.mask;
        key.y = atomicAdd(&counts[key.x], 1u);
    }
    keys[slot] = key;
}
