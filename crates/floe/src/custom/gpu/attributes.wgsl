// Looks after the attributes. While a tick runs, their rows keep the order in which it began.

import package::constants::{GROUP, KIND_REMOVED, LIQUID, OUTBOX_WORDS};
import package::custom::gpu::frame::{
    SEEN_DEAD, SEEN_FROZEN, VIEW_FLAGS, VIEW_ID, VIEW_POSITION, VIEW_TEMPERATURE, VIEW_VELOCITY, frame,
    number_at, set_number, store, word_at,
};
import package::dispatch::slot_of;
import package::params::params;
import package::particles::state::{
    liquid_in, piece_in, is_dead, is_rigid, is_used, load_position, load_velocity, origin_attributes, origin_of, set_tag,
    with_kind,
};
import package::substance::temperature_of;
import package::particles::statistics::statistics;
import package::sleep::collect::outbox;

// Gives new particles their attributes, and marks those that were removed for the sort to drop.
@compute @workgroup_size(GROUP)
fn begin_attributes(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    if slot >= params.first_new {
        for (var column = 0u; column < frame.row_width; column++) {
            store[word_at(frame.rows, column, slot)] = store[column];
        }
    } else if number_at(frame.rows + slot) != 0.0 {
        store[frame.rows + slot] = 0u;
        let tag = load_position(slot).tag;
        if !is_rigid(tag) && !is_dead(tag) {
            set_tag(slot, with_kind(tag, KIND_REMOVED));
        }
    }
}

// Completes the rows of the outbox, with a thread for each.
@compute @workgroup_size(GROUP)
fn collect_attributes(@builtin(global_invocation_id) thread: vec3<u32>) {
    let row = slot_of(thread);
    if row >= min(atomicLoad(&statistics.collected), params.outbox_rows) {
        return;
    }
    let slot = outbox[params.outbox_rows * params.outbox_words + row];
    for (var column = 0u; column < frame.row_width; column++) {
        outbox[row * params.outbox_words + OUTBOX_WORDS + column] = store[word_at(frame.rows, column, slot)];
    }
}

fn copy_row(slot: u32) {
    let origin = origin_of(load_position(slot).tag);
    for (var column = 0u; column < frame.row_width; column++) {
        store[word_at(frame.spare_rows, column, slot)] = store[word_at(frame.rows, column, origin)];
    }
}

// Brings each particle's attributes to its new slot, in the spare rows.
@compute @workgroup_size(GROUP)
fn gather_attributes(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if is_used(slot) {
        copy_row(slot);
    }
}

// Copies what neighbours will see of each particle, so that a stage can change the particle itself.
@compute @workgroup_size(GROUP)
fn copy_view(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    copy_row(slot);
    let position = load_position(slot);
    let velocity = load_velocity(slot).value;
    let own = origin_attributes[origin_of(position.tag)];
    for (var axis = 0u; axis < 3u; axis++) {
        store[word_at(frame.view, VIEW_POSITION + axis, slot)] = u32(position.value[axis]);
        set_number(word_at(frame.view, VIEW_VELOCITY + axis, slot), velocity[axis]);
    }
    set_number(word_at(frame.view, VIEW_TEMPERATURE, slot), temperature_of(params.liquids[liquid_in(own.matter)].phases, own.heat));
    store[word_at(frame.view, VIEW_ID, slot)] = own.id;
    let flags = select(0u, SEEN_FROZEN, piece_in(own.matter) != LIQUID) | select(0u, SEEN_DEAD, is_dead(position.tag));
    store[word_at(frame.view, VIEW_FLAGS, slot)] = flags;
}
