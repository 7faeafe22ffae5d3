// Adds attributes to the volumes that sum them, once the rows are in their new slots: `Probe::add_to_sum`.

import package::constants::{EMPTY_TAG, GROUP, VOLUME_COPIES, VOLUME_RUN};
import package::custom::gpu::frame::{frame, number_at, word_at};
import package::custom::term::to_term;
import package::dispatch::slot_of;
import package::geometry::culling::{mark_nearby, next_nearby};
import package::geometry::primitive::Primitive;
import package::geometry::zone::zone_counts;
import package::params::params;
import package::particles::state::{attributes, liquid_in, load_position};
import package::queries::probe::{answers, probes};

fn add_to_sum(index: u32, slot: u32) {
    if ((probes[index].spared >> liquid_in(attributes[slot].matter)) & 1u) != 0u {
        return;
    }
    let width = probes[index].sum_width;
    let first = probes[index].first_word + probes[index].sum_word + slot / VOLUME_RUN % VOLUME_COPIES * 2u * width;
    for (var k = 0u; k < width; k++) {
        var term = to_term(number_at(word_at(frame.spare_rows, probes[index].sum_column + k, slot)));
        if term.x != 0u {
            term.y += u32(bitcast<u32>(atomicAdd(&answers[first + 2u * k], bitcast<i32>(term.x))) > ~term.x);
        }
        if term.y != 0u {
            atomicAdd(&answers[first + 2u * k + 1u], bitcast<i32>(term.y));
        }
    }
}

fn primitive_at(index: u32) -> Primitive {
    return probes[index].zone;
}

// Probes are in no tree.
fn skip_from(index: u32) -> u32 {
    return 0u;
}

fn may_reach(index: u32, group_min: vec3<i32>, group_max: vec3<i32>) -> bool {
    return probes[index].sum_width > 0u;
}

@compute @workgroup_size(GROUP)
fn sum_attributes(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(thread);
    let own = load_position(min(slot, params.slots - 1u));
    let is_present = slot < params.slots && own.tag != EMPTY_TAG;
    mark_nearby(lane, is_present, own.value, 0, params.probe_count);
    for (var index = next_nearby(); is_present && index < params.probe_count; index = next_nearby()) {
        if probes[index].sum_width > 0u && zone_counts(probes[index].zone, own.value) {
            add_to_sum(index, slot);
        }
    }
}
