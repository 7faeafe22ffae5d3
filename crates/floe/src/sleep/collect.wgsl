// Picks out particles by the boxes that they are in: to copy them to the host, or to calm them.

import package::constants::{CALMING, DOZING, GROUP, STEAM};
import package::dispatch::slot_of;
import package::params::params;
import package::particles::state::{
    attributes, is_used, load_position, load_scalars, load_velocity, set_pressure_state, set_tag,
};
import package::particles::statistics::statistics;

struct CellBox {
    min: vec3<i32>,
    owner: u32,
    max: vec3<i32>,
}

// Those to collect from, and then those to calm.
var<storage, read> cell_boxes: array<CellBox>;
// The rows, and then the slot that each came from.
var<storage, read_write> outbox: array<u32>;

const NO_OWNER = 0xffffffffu;

fn key_of(position: vec3<i32>, bits: u32) -> vec3<i32> {
    return select(position >> vec3(bits), vec3(0), bits == 0u);
}

fn is_before(a: vec3<i32>, b: vec3<i32>) -> bool {
    return select(a.x < b.x, select(a.y < b.y, (a.z < b.z), a.y == b.y), a.x == b.x);
}

fn owner_at(first: u32, end: u32, position: vec3<i32>, bits: u32) -> u32 {
    let key = key_of(position, bits);
    var low = first;
    for (var high = end; low < high;) {
        let middle = (low + high) / 2u;
        if is_before(key_of(cell_boxes[middle].min, bits), key) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    for (; low < end && all(key_of(cell_boxes[low].min, bits) == key); low++) {
        if all(cell_boxes[low].min <= position) && all(position <= cell_boxes[low].max) {
            return cell_boxes[low].owner;
        }
    }
    return NO_OWNER;
}

@compute @workgroup_size(GROUP)
fn collect(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) || slot >= params.first_woken || attributes[slot].heat >= STEAM {
        return;
    }
    let position = load_position(slot).value;
    let scalars = load_scalars(slot);
    let state = scalars.pressure_state & ~DOZING;
    let owner = owner_at(0u, params.collect_boxes, position, params.collect_bits);
    set_pressure_state(slot, state | select(DOZING, 0u, owner == NO_OWNER));
    if owner == NO_OWNER {
        return;
    }
    let row = atomicAdd(&statistics.collected, 1u);
    if row >= params.outbox_rows {
        return;
    }
    let own = attributes[slot];
    let first = row * params.outbox_words;
    let velocity = bitcast<vec3<u32>>(load_velocity(slot).value);
    outbox[first] = owner;
    outbox[first + 1u] = own.bond.y;
    for (var axis = 0u; axis < 3u; axis++) {
        outbox[first + 2u + axis] = u32(position[axis]);
        outbox[first + 5u + axis] = velocity[axis];
    }
    outbox[first + 8u] = own.id;
    outbox[first + 9u] = bitcast<u32>(own.heat);
    outbox[first + 10u] = bitcast<u32>(scalars.density);
    outbox[first + 11u] = state;
    outbox[first + 12u] = own.matter;
    outbox[first + 13u] = own.bond.x;
    outbox[params.outbox_rows * params.outbox_words + row] = slot;
}

@compute @workgroup_size(GROUP)
fn mark_calming(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    let own = load_position(slot);
    let first = params.collect_boxes;
    if owner_at(first, first + params.calming_boxes, own.value, params.cell_bits) != NO_OWNER {
        set_tag(slot, own.tag | CALMING);
    }
}
