// Lists each particle's neighbours in blocks of four, and rejects new particles whose place
// older ones have. A particle with too many neighbours gets the ranges of its nine rows instead.

import package::constants::{
    DEAD_OFFSET, EMPTY_TAG, GROUP, KIND_FLUID, KIND_PAUSED, KIND_REJECTED, KIND_TENTATIVE,
    MIN_SPAWN_DISTANCE, SEARCH_RADIUS, SLICES,
};
import package::dispatch::slot_of;
import package::geometry::fixed_point::to_units;
import package::neighbours::grid::{GridCell, lead_of, locate, neighbour_grid, row_offset};
import package::neighbours::lists::{SPILLED, lists};
import package::neighbours::sort::{anchors, cell_starts, sorted_velocities};
import package::params::params;
import package::particles::near_wall::clear_near_wall;
import package::particles::packing::move_to;
import package::particles::pressure_state::is_full;
import package::particles::state::{
    Position, kind_of, load_scalars, origin_of, set_tag, store_velocity, with_kind, with_list_length,
};

var<private> slot: u32;
var<private> anchor: vec3<i32>;
var<private> found: u32;

// Each is a slot, and a bit for each neighbour from there on. Writing the list out afterwards, in
// step with the other threads, is much faster than as they are found.
const MAX_RUNS = 18u;
var<private> runs: array<vec2<u32>, MAX_RUNS>;
var<private> runs_held: u32;
var<private> runs_taken: u32;
var<private> taking: vec2<u32>;

// The particle itself, once there are no more.
fn take_neighbour() -> u32 {
    if taking.y == 0u && runs_taken < runs_held {
        taking = runs[runs_taken];
        runs_taken++;
    }
    let other = select(taking.x + firstTrailingBit(taking.y), slot, taking.y == 0u);
    taking.y &= taking.y - 1u;
    return other;
}

// The particles of a row that may be in reach: one range, and another if the row wraps the table.
fn ranges_of(cell: GridCell, row: u32) -> vec4<u32> {
    let side = vec2(i32(row / 3u), i32(row % 3u)) - 1;
    let gap = max(max(vec2<f32>(side) - cell.within.yz, cell.within.yz - 1.0 - vec2<f32>(side)), vec2(0.0));
    let half = sqrt(max(1.0 - dot(gap, gap), 0.0)) * f32(SLICES);
    let middle = cell.within.x + f32(SLICES);
    let start = cell.key - SLICES + row_offset(side.x, side.y);
    let first = (start + u32(middle - half)) & neighbour_grid.mask;
    let last = (start + min(u32(middle + half), 2u * SLICES)) & neighbour_grid.mask;
    if last < first {
        return vec4(cell_starts[first], cell_starts[neighbour_grid.mask + 1u], 0u, cell_starts[last + 1u]);
    }
    return vec4(cell_starts[first], cell_starts[last + 1u], 0u, 0u);
}

// One if another particle is within the radius, else zero: a sign bit, which is the cheapest to collect.
fn within(other: u32, radius: f32) -> u32 {
    let apart = vec3<f32>(anchors[other].value - anchor);
    let reach = radius * params.units_per_spacing;
    return bitcast<u32>(fma(apart.x, apart.x, fma(apart.y, apart.y, fma(apart.z, apart.z, -reach * reach)))) >> 31u;
}

fn scan(range: vec2<u32>) {
    for (var first = range.x; first < range.y; first += 32u) {
        // Testing a run first keeps its loads independent of each other. The array has room for the last four.
        let run = min(range.y - first, 32u);
        var near = 0u;
        var at = 0u;
        for (; at < run; at += 4u) {
            near = (near << 1u) | within(first + at, SEARCH_RADIUS);
            near = (near << 1u) | within(first + at + 1u, SEARCH_RADIUS);
            near = (near << 1u) | within(first + at + 2u, SEARCH_RADIUS);
            near = (near << 1u) | within(first + at + 3u, SEARCH_RADIUS);
        }
        near = reverseBits(near << (32u - at)) & (0xffffffffu >> (32u - run));
        near &= ~select(0u, 1u << (slot - first), slot - first < 32u);
        if near != 0u {
            runs[min(runs_held, MAX_RUNS - 1u)] = vec2(first, near);
            runs_held++;
            found += countOneBits(near);
        }
    }
}

fn is_crowded(cell: GridCell, origin: u32) -> bool {
    for (var half = 0u; half < 18u; half++) {
        let ranges = ranges_of(cell, half / 2u);
        let range = select(ranges.xy, ranges.zw, half % 2u == 1u);
        for (var other = range.x; other < range.y; other++) {
            let theirs = origin_of(anchors[other].tag);
            let has_no_room = within(other, SEARCH_RADIUS) == 1u && is_full(load_scalars(theirs).pressure_state);
            let is_taken = kind_of(anchors[other].tag) != KIND_TENTATIVE && within(other, MIN_SPAWN_DISTANCE) == 1u;
            if select(is_taken, has_no_room, origin >= params.slots - params.emitted) {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(GROUP)
fn search(@builtin(global_invocation_id) thread: vec3<u32>) {
    slot = slot_of(thread);
    if slot == 0u {
        clear_near_wall();
    }
    if slot >= params.slots {
        return;
    }
    if slot >= cell_starts[neighbour_grid.mask + 1u] {
        set_tag(slot, EMPTY_TAG);
        return;
    }
    let tag = anchors[slot].tag;
    let velocity = sorted_velocities[slot];
    anchor = anchors[slot].value;
    let cell = locate(anchor);
    var next = ranges_of(cell, 0u);
    for (var row = 1u; row <= 9u && kind_of(tag) != KIND_PAUSED; row++) {
        let ranges = next;
        next = ranges_of(cell, min(row, 8u));
        scan(ranges.xy);
        if ranges.w != 0u {
            scan(ranges.zw);
        }
    }

    var blocks = (found + 3u) / 4u;
    if blocks > params.list_blocks || runs_held > MAX_RUNS {
        blocks = SPILLED;
        for (var row = 0u; row < 9u; row++) {
            lists[row * params.slots + slot] = ranges_of(cell, row);
        }
    } else {
        for (var at = 0u; at < blocks; at++) {
            lists[at * params.slots + slot] = vec4(take_neighbour(), take_neighbour(), take_neighbour(), take_neighbour());
        }
    }

    var position = Position(anchor - lead_of(velocity.value), tag);
    if kind_of(tag) == KIND_TENTATIVE {
        position.tag = with_kind(tag, KIND_FLUID);
        if is_crowded(cell, origin_of(tag)) {
            // It goes a few spacings along each axis too, since packed positions have only low bits.
            position = Position(position.value + vec3(0, DEAD_OFFSET, 0) + to_units(vec3(4.0)), with_kind(tag, KIND_REJECTED));
        }
    }
    move_to(slot, Position(position.value, with_list_length(position.tag, blocks)));
    store_velocity(slot, velocity);
}
