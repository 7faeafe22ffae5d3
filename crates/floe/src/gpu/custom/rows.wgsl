// Looks after the attributes. While a tick runs, their rows keep the order in which it began.

@group(0) @binding(4) var<storage, read_write> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> other_traits: array<Traits>;
@group(0) @binding(7) var<storage, read_write> tally: Tally;

// Gives new particles their attributes, and marks those that were removed for the sort to drop.
@compute @workgroup_size(GROUP)
fn admit(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    if slot >= params.first_arrival {
        for (var column = 0u; column < frame.row_width; column++) {
            store[word_at(frame.rows, column, slot)] = store[column];
        }
    } else if number_at(frame.rows + slot) != 0.0 {
        store[frame.rows + slot] = 0u;
        if (places[slot].extra & RIGID) == 0u {
            places[slot].extra |= DEAD;
            atomicAdd(&tally.drained, 1u);
        }
    }
}

fn copy_row(slot: u32) {
    let origin = places[slot].extra & ORIGIN;
    for (var column = 0u; column < frame.row_width; column++) {
        store[word_at(frame.spare_rows, column, slot)] = store[word_at(frame.rows, column, origin)];
    }
}

// Brings each particle's attributes to its new slot, in the spare rows.
@compute @workgroup_size(GROUP)
fn gather(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot < params.slots && places[slot].extra != EMPTY {
        copy_row(slot);
    }
}

// Copies what neighbours will see of each particle, so that a stage can change the particle itself.
@compute @workgroup_size(GROUP)
fn view(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || places[slot].extra == EMPTY {
        return;
    }
    copy_row(slot);
    let place = places[slot];
    let velocity = motions[slot].velocity;
    let own = other_traits[place.extra & ORIGIN];
    for (var axis = 0u; axis < 3u; axis++) {
        store[word_at(frame.view, VIEW_POSITION + axis, slot)] = u32(place.position[axis]);
        set_number(word_at(frame.view, VIEW_VELOCITY + axis, slot), velocity[axis]);
    }
    set_number(word_at(frame.view, VIEW_TEMPERATURE, slot), temperature_of(own.heat));
    store[word_at(frame.view, VIEW_ID, slot)] = own.id;
    let flags = select(0u, SEEN_FROZEN, own.piece != LIQUID) | select(0u, SEEN_DEAD, (place.extra & DEAD) != 0u);
    store[word_at(frame.view, VIEW_FLAGS, slot)] = flags;
}
