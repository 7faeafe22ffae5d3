// Moves the particles into grid order. Atomics dealt the slots of a cell in any order, so each
// particle then ranks itself by its old slot, which makes the result repeat.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> keys: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read> cells: array<u32>;
@group(0) @binding(8) var<storage, read_write> order: array<u32>;
@group(0) @binding(9) var<storage, read_write> other_places: array<Place>;
@group(0) @binding(10) var<storage, read_write> other_motions: array<Motion>;

@compute @workgroup_size(GROUP)
fn sort_deal(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.slots && keys[slot].x != NO_KEY {
        order[cells[keys[slot].x] + keys[slot].y] = slot;
    }
}

@compute @workgroup_size(GROUP)
fn sort_move(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || keys[slot].x == NO_KEY {
        return;
    }
    let place = places[slot];
    let motion = motions[slot];
    let key = keys[slot].x;
    let end = cells[key + 1u];
    var sorted = cells[key];
    for (var mate = sorted; mate < end; mate++) {
        sorted += u32(order[mate] < slot);
    }
    // The search takes the lead off again.
    other_places[sorted] = Place(place.position + lead_of(motion.velocity), place.extra);
    other_motions[sorted] = motion;
}
