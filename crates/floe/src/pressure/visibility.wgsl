// Keeps apart the water on the two sides of a thin wall.

import package::boundary::sight::sees;
import package::constants::{ABSENT, BEHIND, BLOCK_NODES, BY_ICE, FLOWS, GROUP};
import package::dispatch::slot_of;
import package::geometry::fixed_point::between;
import package::neighbours::sort::anchors;
import package::params::params;
import package::particles::state::{load_coarse_row, load_position, store_coarse_row};
import package::pressure::block_table::{
    IS_BY_WALL, IS_CONTESTED, block_table, blocks_at, first_quad_of, node_at, table_quad,
};
import package::pressure::nodes::{
    corner_of, cube_beside, cube_side, gathering_node, is_within, length_of_row, locate_cube, node_index,
    position_of_node, row_of_cubes, slot_in_row, within_cube,
};
import package::pressure::storage::{ENTRY, VIEWPOINT, blocks, header_of, place_of, word_of};
import package::pressure::surveys::{is_by_wall, wall_of, with_hidden};

// Which of six ways a normal faces: down each axis, then up each.
fn facing(normal: vec3<f32>) -> u32 {
    let size = abs(normal);
    let axis = select(select(0u, 1u, size.y > size.x), 2u, size.z > max(size.x, size.y));
    return axis + 3u * u32(normal[axis] > 0.0);
}

// The cubes around a block's nodes lie in 25 rows, and this many threads share each.
const ROW_THREADS = 5u;

// For each way, how far against it any water lies, and then how far along it any wall that faces it does.
var<workgroup> extremes: array<atomic<i32>, 12>;

const NOWHERE = -0x3fffffff;

// The box around the water that a thread has seen.
var<private> low: vec3<i32>;
var<private> high: vec3<i32>;

fn widen_extremes(survey: vec4<u32>, position: vec3<i32>) {
    // Far water may share the entries.
    if (survey.w & FLOWS) == 0u || any(vec3<u32>(position + 4 * i32(cube_side())) >= vec3(13u * cube_side())) {
        return;
    }
    low = min(low, position);
    high = max(high, position);
    if is_by_wall(survey) {
        let wall = wall_of(survey);
        let way = facing(wall.xyz);
        let along = select(position[way % 3u], -position[way % 3u], way < 3u);
        atomicMax(&extremes[6u + way], along - i32((wall.w + BEHIND) * params.units_per_spacing));
    }
}

// All threads of the block's workgroup must call it, and then `find_viewpoints`.
fn clear_extremes(thread: u32) {
    workgroupBarrier();
    if thread < 12u {
        atomicStore(&extremes[thread], NOWHERE);
    }
    workgroupBarrier();
}

fn find_extremes(block: u32, thread: u32) {
    let first = place_of(block) * 4u - 1u;
    let row = row_of_cubes(first + vec3(0u, thread / ROW_THREADS % 5u, thread / ROW_THREADS / 5u), 5u);
    if table_quad(first_quad_of(header_of(block, ENTRY)))[IS_BY_WALL] == 0u {
        return;
    }
    let origin = position_of_node(first);
    low = vec3(-NOWHERE);
    high = vec3(NOWHERE);
    for (var at = thread % ROW_THREADS; at < length_of_row(row); at += 4u * ROW_THREADS) {
        // Four are fetched at once, so that their latencies overlap.
        var surveys: array<vec4<u32>, 4>;
        var positions: array<vec3<i32>, 4>;
        for (var ahead = 0u; ahead < 4u; ahead++) {
            let slot = slot_in_row(row, min(at + ahead * ROW_THREADS, length_of_row(row) - 1u));
            surveys[ahead] = load_coarse_row(slot);
            positions[ahead] = load_position(slot).value - origin;
        }
        widen_extremes(surveys[0], positions[0]);
        widen_extremes(surveys[1], positions[1]);
        widen_extremes(surveys[2], positions[2]);
        widen_extremes(surveys[3], positions[3]);
    }
    for (var axis = 0u; axis < 3u; axis++) {
        atomicMax(&extremes[axis], high[axis]);
        atomicMax(&extremes[3u + axis], -low[axis]);
    }
}

fn may_be_contested() -> bool {
    var is_past = false;
    for (var way = 0u; way < 6u; way++) {
        is_past |= atomicLoad(&extremes[way]) + atomicLoad(&extremes[6u + way]) > 0;
    }
    return is_past;
}

// The plane of a particle's wall, with distances counted from `origin`.
fn plane_of(slot: u32, origin: vec3<i32>) -> vec4<f32> {
    let wall = wall_of(load_coarse_row(slot));
    return vec4(wall.xyz, wall.w - dot(wall.xyz, between(origin, load_position(slot).value)));
}

fn viewpoint_of(node: vec3<u32>) -> u32 {
    let origin = position_of_node(node);
    // The nearest particle by a wall that faces each way, and then the nearest of all.
    var weights: array<f32, 7>;
    var nearest: array<u32, 7>;
    for (var turn = 0u; turn < 8u; turn++) {
        let cube = cube_beside(node, turn);
        for (var at = 0u; at < length_of_row(cube.slots); at++) {
            let slot = slot_in_row(cube.slots, at);
            let survey = load_coarse_row(slot);
            let within = within_cube(cube, anchors[slot].value);
            let weight = select(0.0, corner_of(cube.corner, within).weight, is_within(within) && (survey.w & FLOWS) != 0u);
            let own_way = select(6u, facing(wall_of(survey).xyz), is_by_wall(survey));
            for (var way = 0u; way < 7u; way++) {
                if (way == own_way || way == 6u) && weight > weights[way] {
                    weights[way] = weight;
                    nearest[way] = slot;
                }
            }
        }
    }
    var planes: array<vec4<f32>, 6>;
    var has_walls = false;
    for (var way = 0u; way < 6u; way++) {
        if weights[way] > 0.0 {
            planes[way] = plane_of(nearest[way], origin);
            has_walls = true;
        }
    }
    var lowest = 0.0;
    for (var turn = 0u; turn < 8u && has_walls; turn++) {
        let cube = cube_beside(node, turn);
        for (var at = 0u; at < length_of_row(cube.slots); at++) {
            let slot = slot_in_row(cube.slots, at);
            let point = vec4(between(origin, load_position(slot).value), 1.0);
            let counts = (load_coarse_row(slot).w & FLOWS) != 0u && is_within(within_cube(cube, anchors[slot].value));
            for (var way = 0u; way < 6u; way++) {
                lowest = min(lowest, select(0.0, dot(planes[way], point), counts));
            }
        }
    }
    return select(ABSENT, nearest[6], lowest < -BEHIND);
}

fn find_viewpoints(block: u32, thread: u32) {
    if thread < 25u * ROW_THREADS {
        find_extremes(block, thread);
    }
    workgroupBarrier();
    if thread < BLOCK_NODES {
        store_viewpoint(block, thread);
    }
}

fn store_viewpoint(block: u32, lane: u32) {
    var viewpoint = ABSENT;
    if may_be_contested() {
        viewpoint = viewpoint_of(place_of(block) * 4u + gathering_node(lane));
    }
    blocks[word_of(block, VIEWPOINT, node_index(gathering_node(lane)))] = viewpoint;
    if viewpoint != ABSENT {
        atomicStore(&block_table[IS_CONTESTED], 1u);
    }
}

fn is_behind_ice(slot: u32, other: u32) -> bool {
    return (load_coarse_row(other).w & BY_ICE) != 0u && plane_of(other, load_position(slot).value).w < -BEHIND;
}

@compute @workgroup_size(GROUP)
fn hide_nodes(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots || table_quad(0u)[IS_CONTESTED] == 0u {
        return;
    }
    let survey = load_coarse_row(slot);
    if (survey.w & FLOWS) == 0u {
        return;
    }
    let cube = locate_cube(anchors[slot].value).cube;
    var corners = blocks_at(cube);
    var contested = 0u;
    for (var corner = 0u; corner < 8u; corner++) {
        if corners[corner] != ABSENT {
            corners[corner] = blocks[word_of(corners[corner], VIEWPOINT, node_at(cube, corner))];
        }
        contested |= u32(corners[corner] != ABSENT) << corner;
    }
    var hidden = 0u;
    for (; contested != 0u; contested &= contested - 1u) {
        let corner = firstTrailingBit(contested);
        let other = corners[corner];
        let is_parted = is_behind_ice(slot, other) || is_behind_ice(other, slot)
            || !sees(load_position(slot).value, load_position(other).value);
        hidden |= u32(is_parted) << corner;
    }
    // The words that other threads read stay as they are.
    if hidden != 0u {
        store_coarse_row(slot, with_hidden(survey, hidden));
    }
}
