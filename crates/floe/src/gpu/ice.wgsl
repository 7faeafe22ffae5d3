// Hands frozen particles to the pieces that the world has found, and carries them with those.

@group(0) @binding(1) var<storage, read> solids: array<Solid>;
@group(0) @binding(4) var<storage, read_write> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read_write> traits: array<Traits>;
// Before the tick begins, these hold the assignments in order of id.
@group(0) @binding(7) var<storage, read> other_traits: array<Change>;
@group(0) @binding(8) var<storage, read_write> spots: array<vec2<u32>>;

@compute @workgroup_size(GROUP)
fn ice_assign(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    let own = traits[slot];
    // What has melted and frozen again since is not the ice that the world looked at.
    if own.piece < HELD || (own.piece == HELD && i32(own.place.x - params.assigned_tick) > 0) {
        return;
    }
    var low = 0u;
    for (var span = params.assignment_count; span > 1u; span -= span / 2u) {
        low += select(0u, span / 2u, other_traits[low + span / 2u].id <= own.id);
    }
    let found = other_traits[low];
    if found.id != own.id {
        return;
    }
    traits[slot].piece = found.piece;
    traits[slot].place = select(vec2<u32>(found.place.xy), vec2(params.assigned_tick, 0u), found.piece == HELD);
    if found.piece == HELD {
        places[slot].position = confined(places[slot].position, found.place);
        motions[slot].velocity = vec3(0.0);
    }
}

// While a tick runs, the traits keep the order in which it began.
@compute @workgroup_size(GROUP)
fn ice_carry(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let tag = places[slot].extra;
    if tag == EMPTY || (tag & RIGID) == 0u || motions[slot].extra < f32(FIRST_FREE) {
        return;
    }
    let piece = motions[slot].extra;
    let carrier = params.first_ice + u32(piece) - FIRST_FREE;
    let arm = rotate(solids[carrier].rotation, unpack_place(traits[tag & ORIGIN].place) + solids[carrier].offset);
    let position = solids[carrier].pivot + to_units(arm);
    places[slot] = Place(position, tag);
    spots[slot] = spot_of(position);
    motions[slot] = Motion(solids[carrier].velocity + cross(solids[carrier].spin, arm), piece);
}
