// Chooses the bricks: those near particles in sight and, if there is no room for all, the nearest.

import package::cloud::source::{index_of, is_solid_at, particle_at, particle_items, smear_at};
import package::field::bricks::{
    BRICK, Brick, Coverage, DEPOSIT_UNIT, TABLE_SIDE, atomic_field, brick_at, bricks, deposit_slot, entry_of, is_in_table,
    place_of, site, table_slot,
};
import package::sight::{WHOLE_MARGIN, is_seen};

// Bricks are counted in shells around the focus, each as thick as a brick.
const SHELLS = 256u;
// Added to a brick's coordinates, so that zero is less than any.
const BIAS = 0x40000000;
// From the middle of a brick to its corners, in spacings.
const BRICK_RADIUS = 6.1;

struct Tally {
    bricks: atomic<u32>,
    shells: array<atomic<u32>, SHELLS>,
}

// The highest brick along each axis, and the lowest negated.
var<storage, read_write> atomic_ends: array<atomic<i32>, 6>;
var<storage> ends: array<i32, 6>;
var<storage, read_write> tally: Tally;
var<storage, read_write> atomic_deposits: array<atomic<u32>>;
// Longer than `atomic_ends`, whose type has a layout that workgroup memory must not.
var<workgroup> group_ends: array<atomic<i32>, 8>;
var<workgroup> shell_counts: array<u32, SHELLS>;

// How much of a particle goes into the field.
fn weight_of(index: u32) -> f32 {
    if site.takes_all != 0u {
        return f32(!is_solid_at(index));
    }
    return select(smear_at(index).w, 0.0, particle_at(index).frozen);
}

// A particle is spread over this many points of its line.
fn points_on(line: vec3<f32>) -> f32 {
    return clamp(ceil(length(line) / 1.4), 1.0, 13.0);
}

fn point_on(index: u32, point: f32) -> vec3<f32> {
    let line = smear_at(index).xyz;
    return place_of(particle_at(index).position) + line * point / points_on(line);
}

fn needs_bricks(index: u32) -> bool {
    let position = particle_at(index).position;
    return weight_of(index) > 0.0 && is_seen(position, WHOLE_MARGIN)
        && distance(place_of(position), site.focus_place) < site.max_reach + BRICK_RADIUS;
}

@compute @workgroup_size(128)
fn find_ends(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    atomicStore(&group_ends[lane % 6u], 0);
    workgroupBarrier();
    var high = vec3(0);
    var low = vec3(0);
    for (var item = id.x; item < particle_items(); item += 128u * groups.x) {
        if needs_bricks(index_of(item)) {
            let brick = brick_at(place_of(particle_at(index_of(item)).position));
            high = max(high, BIAS + brick + 3);
            low = max(low, BIAS - brick + 3);
        }
    }
    for (var axis = 0; axis < 3; axis++) {
        atomicMax(&group_ends[axis], high[axis]);
        atomicMax(&group_ends[axis + 3], low[axis]);
    }
    workgroupBarrier();
    if lane < 6u {
        atomicMax(&atomic_ends[lane], atomicLoad(&group_ends[lane]));
    }
}

fn ends_from(first: i32) -> vec3<i32> {
    return vec3(ends[first], ends[first + 1], ends[first + 2]) - BIAS;
}

// Around all the bricks or, if they do not fit, as near to the focus as can be. Its reach is where the shells begin.
fn table_box() -> Coverage {
    let high = ends_from(0);
    if high.x == -BIAS {
        return Coverage();
    }
    let lowest = -ends_from(3);
    let size = min(high - lowest + 1, vec3(TABLE_SIDE));
    let low = clamp(vec3(-TABLE_SIDE / 2), lowest, high + 1 - size);
    let nearest = clamp(site.focus_place, vec3<f32>(BRICK * low), vec3<f32>(BRICK * (low + size)));
    return Coverage(low, distance(nearest, site.focus_place), size, site.focus_place);
}

fn shell_of(coverage: Coverage, brick: vec3<i32>) -> u32 {
    let away = distance((vec3<f32>(brick) + 0.5) * f32(BRICK), site.focus_place) - coverage.reach;
    return u32(clamp(away / f32(BRICK), 0.0, f32(SHELLS - 1u)));
}

fn mark_around(coverage: Coverage, place: vec3<f32>) {
    let low = brick_at(place - 1.5);
    let span = brick_at(place + 1.5) - low;
    for (var corner = 0; corner < 8; corner++) {
        let step = vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        if all(step <= span) && is_in_table(coverage, low + step) {
            let slot = table_slot(coverage, low + step);
            if atomicLoad(&atomic_field.table[slot]) == 0u && atomicExchange(&atomic_field.table[slot], 1u) == 0u {
                atomicAdd(&tally.shells[shell_of(coverage, low + step)], 1u);
            }
        }
    }
}

@compute @workgroup_size(128)
fn mark_bricks(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let coverage = table_box();
    for (var item = id.x; item < particle_items(); item += 128u * groups.x) {
        let index = index_of(item);
        let points = select(0.0, points_on(smear_at(index).xyz), needs_bricks(index));
        for (var point = 0.0; point < points; point += 1.0) {
            mark_around(coverage, point_on(index, point));
        }
    }
}

@compute @workgroup_size(256)
fn number_bricks(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    shell_counts[lane] = atomicLoad(&tally.shells[lane]);
    workgroupBarrier();
    var shells = 0u;
    var total = 0u;
    for (var shell = 0u; shell < SHELLS; shell++) {
        total += shell_counts[shell];
        shells += u32(total <= site.max_bricks);
    }
    let coverage = table_box();
    if id.x == 0u {
        let reach = select(coverage.reach + f32(BRICK) * f32(shells) - BRICK_RADIUS, 1e9, shells == SHELLS);
        atomic_field.coverage = Coverage(coverage.low, min(reach, site.max_reach), coverage.size, coverage.focus);
    }
    let size = coverage.size;
    for (var slot = i32(id.x); slot < size.x * size.y * size.z; slot += 256 * i32(groups.x)) {
        if atomicLoad(&atomic_field.table[slot]) != 0u {
            let brick = coverage.low + vec3(slot % size.x, slot / size.x % size.y, slot / (size.x * size.y));
            var entry = 0u;
            if shell_of(coverage, brick) < shells {
                entry = atomicAdd(&tally.bricks, 1u) + 1u;
                bricks[entry - 1u] = Brick(brick, 1u);
            }
            atomicStore(&atomic_field.table[slot], entry);
        }
    }
}

// The threads that share a particle: one for each word of three nodes in a row, so that their atomics meet in one
// line of the cache. It takes half the time on an H200.
const DEPOSIT_LANES = 6u;

fn spline_share(offset: f32, node: i32) -> f32 {
    let away = abs(offset - f32(node));
    return select(0.5 * (1.5 - away) * (1.5 - away), 0.75 - away * away, node == 1);
}

// Adds a particle to the 27 nodes around it, by a quadratic B-spline: its weight, and that times its offset.
fn deposit_at(place: vec3<f32>, weight: f32, lane: u32) {
    let first = floor(place - 0.5);
    let brick = brick_at(first + 0.5);
    let within = vec3<i32>(first) - BRICK * brick;
    let offset = place - first;
    let x = i32(lane / 2u);
    let in_row = DEPOSIT_UNIT * weight * spline_share(offset.x, x);
    for (var z = 0; z < 3; z++) {
        for (var y = 0; y < 3; y++) {
            let node = within + vec3(x, y, z);
            let beyond = vec3<i32>(node >= vec3(BRICK));
            let amount = round(in_row * spline_share(offset.y, y) * spline_share(offset.z, z));
            let entry = entry_of(brick + beyond);
            if entry != 0u && amount > 0.0 {
                let arm = offset - vec3<f32>(vec3(x, y, z));
                // Signed halves: a borrow from the high one is given back when they are read.
                let halves = vec2<i32>(round(amount * select(vec2(1.0, arm.x), arm.yz, lane % 2u == 1u)));
                let slot = 2u * deposit_slot(entry, node - BRICK * beyond) + lane % 2u;
                atomicAdd(&atomic_deposits[slot], bitcast<u32>(halves.x + 65536 * halves.y));
            }
        }
    }
}

@compute @workgroup_size(128)
fn deposit(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = id.x; item < DEPOSIT_LANES * particle_items(); item += 128u * groups.x) {
        let index = index_of(item / DEPOSIT_LANES);
        let weight = weight_of(index);
        if weight > 0.0 && distance(place_of(particle_at(index).position), site.focus_place) < site.max_reach + BRICK_RADIUS {
            let points = points_on(smear_at(index).xyz);
            for (var point = 0.0; point < points; point += 1.0) {
                deposit_at(point_on(index, point), weight / points, item % DEPOSIT_LANES);
            }
        }
    }
}
