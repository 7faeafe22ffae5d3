// Conjugate gradients with a multilevel preconditioner. After `start_solver`, an iteration is `multiply` and `advance`.
//
// A sum over blocks is kept in integer digits. Each block adds how its own term has changed, so that no sum is ever
// cleared, and no kernel needs to know which iteration it is.

import package::constants::{ABSENT, BLOCK_NODES, DOT_COPIES, FULL_EDGE, GROUP_LEVELS, NO_EDGE, TOLERANCE};
import package::params::params;
import package::pressure::block_table::{
    block_count, block_table, dot_quads, dots, first_quad_of, table_quad, uniform_block_count,
};
import package::pressure::nodes::{fall, node_offset};
import package::pressure::storage::{
    ANSWER, DENSITIES, DIRECTION, DOTS, EDGES, GROUPS, HEADER, INVERSE_BLOCK, INVERSE_DIAGONAL, INVERSE_OCTANT, LAST_ERROR,
    LAST_LENGTH, LEAKS, LIFT, NEIGHBOURS, PLACE, PRECONDITIONED, PRESSURE, PRODUCT, RESIDUAL, STEP, TOTAL, header_of,
    set_header, set_value, value_of,
};

// What the last of three digits counts, for a dot product and for the two of a group's sum.
const DOT_UNIT = 1.0 / 256.0;
const GROUP_UNIT = 1.0 / 65536.0;

// The first quad of `dots` has the count of blocks behind its digits, where `advance` reads it without a barrier.
const COUNT_IN_DOTS = 3u;

fn digits_of(value: f32) -> vec3<i32> {
    let high = round(value / 4294967296.0);
    let middle = round(value / 65536.0 - high * 65536.0);
    return vec3<i32>(vec3(high, middle, round(value - high * 4294967296.0 - middle * 65536.0)));
}

fn two_digits_of(value: f32) -> vec2<i32> {
    let high = round(value / 65536.0);
    return vec2<i32>(vec2(high, round(value - high * 65536.0)));
}

fn dot_product(which: u32) -> f32 {
    var digits: vec3<u32>;
    for (var copy = 0u; copy < DOT_COPIES; copy++) {
        digits += dot_quads[2u * copy + which].xyz;
    }
    return dot(vec3<f32>(vec3<i32>(digits)), vec3(4294967296.0, 65536.0, 1.0)) * DOT_UNIT;
}

fn add_digit(word: u32, digit: i32) {
    if digit != 0 {
        atomicAdd(&block_table[word], u32(digit));
    }
}

// `sum` is 0 for the residual and 1 for the diagonal.
fn add_to_group(entry: u32, sum: u32, now: f32, before: f32) {
    let change = two_digits_of(now / GROUP_UNIT) - two_digits_of(before / GROUP_UNIT);
    add_digit(4u * first_quad_of(entry) + 4u + 2u * sum, change.x);
    add_digit(4u * first_quad_of(entry) + 5u + 2u * sum, change.y);
}

var<workgroup> terms: array<vec4<f32>, BLOCK_NODES>;
var<workgroup> octant_terms: array<vec4<f32>, 8>;

struct Totals {
    octant: vec4<f32>,
    block: vec4<f32>,
}

// All threads of the workgroup must call it.
fn add_up(lane: u32, term: vec4<f32>) -> Totals {
    let octant = dot(node_offset(lane) >> vec3(1u), vec3(1u, 2u, 4u));
    terms[dot(node_offset(lane) & vec3(1u), vec3(8u, 16u, 32u)) + octant] = term;
    workgroupBarrier();
    if lane < 8u {
        var sum = terms[lane];
        for (var member = 1u; member < 8u; member++) {
            sum += terms[8u * member + lane];
        }
        octant_terms[lane] = sum;
    }
    workgroupBarrier();
    var all = octant_terms[0];
    for (var other = 1u; other < 8u; other++) {
        all += octant_terms[other];
    }
    return Totals(octant_terms[octant], all);
}

// One of a node's six edges: down each axis, then up each.
struct Edge {
    weight: f32,
    block: u32,
    node: u32,
    leaves: bool,
}

fn edge_of(block: u32, lane: u32, way: u32) -> Edge {
    let axis = way % 3u;
    let stride = 1u << (2u * axis);
    let at = (lane >> (2u * axis)) & 3u;
    let leaves = at == select(3u, 0u, way < 3u);
    let node = lane + (((at + select(1u, 3u, way < 3u)) & 3u) - at) * stride;
    let other = select(block, header_of(block, NEIGHBOURS + way), leaves);
    if way >= 3u {
        return Edge(value_of(block, EDGES + axis, lane), other, node, leaves);
    }
    return Edge(select(value_of(select(other, block, other == ABSENT), EDGES + axis, node), 0.0, other == ABSENT), other, node, leaves);
}

// Zero in an absent block.
fn value_across(edge: Edge, column: u32) -> f32 {
    return select(value_of(select(edge.block, 0u, edge.block == ABSENT), column, edge.node), 0.0, edge.block == ABSENT);
}

// The inverses are of the node's diagonal, its octant's and its block's. `entry` is that of the lane's group.
fn precondition(block: u32, lane: u32, residual: f32, sums: vec2<f32>, inverses: vec3<f32>, entry: u32, last_total: f32) {
    set_value(block, RESIDUAL, lane, residual);
    set_value(block, PRECONDITIONED, lane, dot(vec3(residual, sums), inverses));
    if lane < GROUP_LEVELS {
        add_to_group(entry, 0u, sums.y, last_total);
    }
    if lane == 0u {
        set_value(block, HEADER, TOTAL, sums.y);
    }
}

@compute @workgroup_size(BLOCK_NODES)
fn start_solver(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    const_assert GROUP_LEVELS == 4u;
    let count = uniform_block_count(lane);
    if group.x == 0u && lane == 0u {
        atomicStore(&dots[COUNT_IN_DOTS], count);
    }
    for (var block = group.x; block < count; block += groups.x) {
        let entry = header_of(block, GROUPS + lane % GROUP_LEVELS);
        let own = value_of(block, PRESSURE, lane);
        let leak = value_of(block, LEAKS, lane);
        var residual = value_of(block, RESIDUAL, lane) - leak * own;
        // Of the node, its octant and its block; and of its groups.
        var diagonals = vec3(leak);
        var of_groups = vec4(leak);
        for (var way = 0u; way < 6u; way++) {
            let edge = edge_of(block, lane, way);
            residual -= edge.weight * (own - value_across(edge, PRESSURE));
            diagonals += edge.weight * vec3(1.0, f32((node_offset(lane)[way % 3u] & 1u) == way / 3u), f32(edge.leaves));
            let face = select(header_of(block, PLACE + way % 3u) + way / 3u, 0u, edge.block == ABSENT);
            let is_outside = vec4(face) % vec4(2u, 4u, 8u, 16u) == vec4(0u);
            of_groups += select(vec4(0.0), vec4(edge.weight * f32(edge.leaves)), is_outside);
        }
        let upper = add_up(lane, of_groups).block;
        let totals = add_up(lane, vec4(residual, diagonals));
        let inverses = 1.0 / vec3(diagonals.x, totals.octant.z, totals.block.w);
        precondition(block, lane, residual, vec2(totals.octant.x, totals.block.x), inverses, entry, 0.0);
        set_value(block, INVERSE_DIAGONAL, lane, inverses.x);
        set_value(block, INVERSE_OCTANT, lane, inverses.y);
        set_value(block, DIRECTION, lane, 0.0);
        set_value(block, STEP, lane, 0.0);
        if lane < GROUP_LEVELS {
            add_to_group(entry, 1u, upper[lane], 0.0);
        } else if lane < 7u * GROUP_LEVELS {
            let other = header_of(block, NEIGHBOURS + lane / GROUP_LEVELS - 1u);
            set_header(block, GROUPS + lane, header_of(select(other, block, other == ABSENT), GROUPS + lane % GROUP_LEVELS));
        } else if lane == 32u {
            set_value(block, HEADER, INVERSE_BLOCK, inverses.z);
            set_value(block, HEADER, DOTS, 0.0);
            set_value(block, HEADER, DOTS + 1u, 0.0);
            set_value(block, HEADER, LAST_ERROR, 1e38);
            set_value(block, HEADER, LAST_LENGTH, 1.0);
        }
    }
}

// What each level of groups adds to the preconditioned residual, for the block and then for each neighbour.
var<workgroup> lifts: array<array<f32, GROUP_LEVELS>, 7>;

fn lift_of(index: u32) -> f32 {
    return lifts[index][0] + lifts[index][1] + lifts[index][2] + lifts[index][3];
}

@compute @workgroup_size(BLOCK_NODES)
fn multiply(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var block = group.x; block < block_count(); block += groups.x) {
        let entry = header_of(block, GROUPS + min(lane, 7u * GROUP_LEVELS - 1u));
        let before = value_of(block, HEADER, DOTS + lane % 2u);
        var own = value_of(block, PRECONDITIONED, lane);
        let leak = value_of(block, LEAKS, lane);
        let residual = value_of(block, RESIDUAL, lane);
        var edges: array<Edge, 6>;
        var others: array<f32, 6>;
        for (var way = 0u; way < 6u; way++) {
            edges[way] = edge_of(block, lane, way);
            others[way] = value_across(edges[way], PRECONDITIONED);
        }
        if lane < 7u * GROUP_LEVELS {
            let sums = vec4<f32>(vec4<i32>(table_quad(first_quad_of(entry) + 1u)));
            lifts[lane / GROUP_LEVELS][lane % GROUP_LEVELS] = (sums.x * 65536.0 + sums.y) / (sums.z * 65536.0 + sums.w);
        }
        workgroupBarrier();
        let lift = lift_of(0u);
        own += lift;
        var product = leak * own;
        for (var way = 0u; way < 6u; way++) {
            let theirs = select(lift, select(lift_of(way + 1u), 0.0, edges[way].block == ABSENT), edges[way].leaves);
            product += edges[way].weight * (own - (others[way] + theirs));
        }
        set_value(block, PRODUCT, lane, product);
        let products = add_up(lane, vec4(own * residual, own * product, 0.0, 0.0)).block;
        if lane < 2u {
            let change = digits_of(products[lane] / DOT_UNIT) - digits_of(before / DOT_UNIT);
            for (var digit = 0u; digit < 3u; digit++) {
                if change[digit] != 0 {
                    atomicAdd(&dots[8u * (block % DOT_COPIES) + 4u * lane + digit], u32(change[digit]));
                }
            }
            set_value(block, HEADER, DOTS + lane, products[lane]);
        } else if lane == 2u {
            set_value(block, HEADER, LIFT, lift);
        }
    }
}

// The block's last error, length and total. Only the thread that writes these reads them, which spares a storage barrier.
var<workgroup> last: vec3<f32>;

@compute @workgroup_size(BLOCK_NODES)
fn advance(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    let count = dot_quads[0][COUNT_IN_DOTS];
    let error = dot_product(0u);
    let product = dot_product(1u);
    for (var block = group.x; block < count; block += groups.x) {
        let entry = header_of(block, GROUPS + lane % GROUP_LEVELS);
        let inverses = vec3(value_of(block, INVERSE_DIAGONAL, lane), value_of(block, INVERSE_OCTANT, lane), value_of(block, HEADER, INVERSE_BLOCK));
        var direction = value_of(block, DIRECTION, lane);
        var step = value_of(block, STEP, lane);
        var pressure = value_of(block, PRESSURE, lane);
        var residual = value_of(block, RESIDUAL, lane);
        let preconditioned = value_of(block, PRECONDITIONED, lane) + value_of(block, HEADER, LIFT);
        let multiplied = value_of(block, PRODUCT, lane);
        if lane == 0u {
            last = vec3(value_of(block, HEADER, LAST_ERROR), value_of(block, HEADER, LAST_LENGTH), value_of(block, HEADER, TOTAL));
        }
        workgroupBarrier();
        let last_total = last.z;
        let turn = error / last.x;
        let curvature = product - turn * error / last.y;
        let goes_on = error > TOLERANCE * f32(count) && curvature > 0.0;
        let stride = error / curvature;
        direction = preconditioned + direction * turn;
        step = multiplied + step * turn;
        pressure += direction * stride;
        residual -= step * stride;
        let totals = add_up(lane, vec4(residual, 0.0, 0.0, 0.0));
        if goes_on {
            set_value(block, DIRECTION, lane, direction);
            set_value(block, STEP, lane, step);
            set_value(block, PRESSURE, lane, pressure);
            precondition(block, lane, residual, vec2(totals.octant.x, totals.block.x), inverses, entry, last_total);
            if lane == 0u {
                set_value(block, HEADER, LAST_ERROR, error);
                set_value(block, HEADER, LAST_LENGTH, stride);
            }
        }
    }
}

fn bounded(pressure: f32) -> f32 {
    return clamp(pressure, params.min_node_pressure, params.max_node_pressure);
}

@compute @workgroup_size(BLOCK_NODES)
fn find_gradients(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    for (var block = group.x; block < block_count(); block += groups.x) {
        let own = bounded(value_of(block, PRESSURE, lane));
        for (var axis = 0u; axis < 3u; axis++) {
            let down = edge_of(block, lane, axis);
            let up = edge_of(block, lane, axis + 3u);
            var along = vec2(1.0);
            if params.is_mixed != 0u {
                along = vec2(value_across(down, DENSITIES + axis), value_of(block, DENSITIES + axis, lane));
                along.x = select(along.y, along.x, down.weight > 0.0);
            }
            let weights = vec3(min(vec2(down.weight, up.weight) * along, vec2(FULL_EDGE)), NO_EDGE);
            let rises = vec3(vec2(own - bounded(value_across(down, PRESSURE)), bounded(value_across(up, PRESSURE)) - own) / along, fall()[axis]);
            set_value(block, ANSWER, 4u * lane + axis, dot(weights, rises) / dot(weights, vec3(1.0)));
        }
        set_value(block, ANSWER, 4u * lane + 3u, own);
    }
}
