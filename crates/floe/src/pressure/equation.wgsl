// The Poisson equation. Each node gathers the particles of the eight cubes around it.

import package::constants::{
    ABSENT, BARE_BELOW, BLOCK_NODES, CONTACT_RANGE, DEEP, DEEP_SLOPE_NOISE, EXPOSED, FALLING, FLOWS, GIVE, LEAK,
    BODY_LEAK, FILM_NOISE, HELD_BELOW, COVERED_DEPTH, SLOPE_NOISE, THIN_EDGE,
};
import package::geometry::math::normalize_or;
import package::neighbours::sort::anchors;
import package::params::params;
import package::particles::pressure_state::coarse_of;
import package::particles::state::{liquid_of, load_coarse_row, load_velocity};
import package::pressure::block_table::block_count;
import package::pressure::cavity::{leak_of_opening, opening};
import package::pressure::nodes::{
    Beside, braking, corner_of, cube_beside, fall, gathering_node, is_within, length_of_row, node_index, pitch,
    slot_in_row, within_cube,
};
import package::pressure::storage::{DENSITIES, EDGES, LEAKS, NEIGHBOURS, PRESSURE, RESIDUAL, header_of, place_of, set_value};
import package::pressure::sums::{Sums, joined, take_body_sums, with_edges};
import package::pressure::surveys::{excess_of, hidden_of, slope_of, thinness_of, wall_of, wall_speed_of};

var<private> sums: Sums;
var<private> into_cavities: f32;
// With MIXED: the weights of the edges up each axis times density, and the hold on suction.
var<private> mixture: vec4<f32>;

fn add_particle(slot: u32, cube: Beside) {
    let survey = load_coarse_row(slot);
    let velocity = load_velocity(slot).value;
    let within = within_cube(cube, anchors[slot].value);
    let hidden = hidden_of(survey);
    if !is_within(within) || (survey.w & FLOWS) == 0u || ((hidden >> cube.corner) & 1u) != 0u {
        return;
    }
    var corner = corner_of(cube.corner, within);
    if hidden != 0u {
        corner.edges *= vec3<f32>(~(vec3(hidden) >> (vec3(cube.corner) ^ vec3(1u, 2u, 4u))) & vec3(1u));
    }
    let last = coarse_of(survey.w);
    let lean = select(dot(fall(), corner.upper - within), 0.0, last == 0.0 || (survey.w & EXPOSED) != 0u);
    sums.motion += vec4(velocity, 1.0) * corner.weight;
    let excess = select(excess_of(survey), max(excess_of(survey), 0.0), hidden != 0u);
    var density = 1.0;
    @if(MIXED) {
        let liquid = liquid_of(anchors[slot].tag);
        density = params.liquids[liquid].density;
        sums.mass += density * corner.weight;
        mixture += vec4(corner.edges * (1.0 - corner.upper) * density, params.liquids[liquid].suction_hold * corner.weight);
    }
    sums.state += vec4((last + lean) * density, f32(last != 0.0), excess, f32((survey.w & FALLING) != 0u)) * corner.weight;
    sums = with_edges(sums, corner, 1.0, velocity * braking() + fall());
    // Most particles have neither.
    if (survey.x | (survey.y << 8u) | u32(thinness_of(survey) > 0.0)) != 0u {
        let wall = wall_of(survey);
        sums.air += vec4(slope_of(survey), thinness_of(survey)) * corner.weight;
        into_cavities += opening(slope_of(survey), last, velocity) * corner.weight;
        sums.wall += vec4(wall.xyz, wall_speed_of(survey)) * (min(2.0 * (CONTACT_RANGE - wall.w), 1.0) * corner.weight);
    }
}

// The node's leak, source and guess.
fn row_of_sums(density: f32, suction_hold: f32) -> vec3<f32> {
    let fill = sums.motion.w;
    let full = fill / (pitch() * pitch() * pitch());
    let guess = sums.state.x / (max(sums.state.y, 1e-9) * density);

    let mean = sums.motion.xyz / max(fill, 1e-9);
    let wall = sums.wall.xyz;
    let into_wall = (dot(wall, mean) - sums.wall.w) / (dot(wall, wall) + 1e-3 * fill * fill + 1e-12);
    let falling = select(0.0, sums.state.w / max(fill, 1e-9), all(wall == vec3(0.0)) && sums.skin == 0.0);
    let flux = sums.flux - dot(sums.outward, (mean - wall * into_wall) * braking() + fall() * falling);

    let slope = length(sums.air.xyz) / (fill + 0.1);
    let noise = SLOPE_NOISE + DEEP_SLOPE_NOISE * saturate(guess / DEEP);
    let by_slope = 6.0 * max(slope - noise, 0.0) * slope * fill * saturate((1.05 - full) * 5.0);
    let on_floor = -2.0 * dot(normalize_or(wall, vec3(0.0)), normalize_or(fall(), vec3(0.0)));
    let shore = saturate(on_floor) * max(1.0 - dot(mean, mean) / params.head, 0.0);
    let by_film = max(sums.air.w - FILM_NOISE * (1.0 - shore) * fill - 0.1, 0.0);
    let by_body = select(1.0, saturate(1.0 - guess / COVERED_DEPTH), sums.is_covered || any(wall != vec3(0.0))) * sums.skin * saturate((BARE_BELOW - full) * 5.0);

    let upward = -dot(normalize_or(sums.air.xyz, vec3(0.0)), normalize_or(fall(), vec3(0.0)));
    let held = saturate(-guess - HELD_BELOW) * saturate(1.0 - 2.0 * upward);
    let by_air = (by_slope + by_film) / (1.0 + suction_hold * held);
    let give = GIVE * (fill + 1.0);
    let source = flux + sums.state.z * (params.easing_rate * pitch() * braking()) + give * guess;
    return vec3((LEAK * by_air + BODY_LEAK * by_body + into_cavities * leak_of_opening(guess) + give) / density, source, guess * density);
}

// What a node's second thread has gathered.
struct Half {
    sums: Sums,
    mixture: vec4<f32>,
    into_cavities: f32,
}

var<workgroup> halves: array<Half, BLOCK_NODES>;

fn gather(node: vec3<u32>, first_turn: u32) {
    var next = cube_beside(node, first_turn);
    for (var turn = first_turn + 1u; turn <= first_turn + 4u; turn++) {
        let cube = next;
        next = cube_beside(node, turn);
        for (var at = 0u; at < length_of_row(cube.slots); at++) {
            add_particle(slot_in_row(cube.slots, at), cube);
        }
    }
}

fn store_row(block: u32, node: vec3<u32>, of_bodies: Sums) {
    let index = node_index(node);
    var density = 1.0;
    var suction_hold = params.liquids[0].suction_hold;
    @if(MIXED) {
        density = (sums.mass + of_bodies.mass + 1e-6) / (sums.motion.w + of_bodies.motion.w + 1e-6);
        suction_hold = mixture.w / max(sums.motion.w + of_bodies.motion.w, 1e-9);
        let along = (mixture.xyz + THIN_EDGE * density) / (sums.up + THIN_EDGE);
        sums.down /= density;
        sums.up /= along;
        for (var axis = 0u; axis < 3u; axis++) {
            set_value(block, DENSITIES + axis, index, along[axis]);
        }
    }
    sums = joined(sums, of_bodies);
    var found = row_of_sums(density, suction_hold);
    for (var axis = 0u; axis < 3u; axis++) {
        set_value(block, EDGES + axis, index, sums.up[axis]);
        if (node[axis] & 3u) == 0u && header_of(block, NEIGHBOURS + axis) == ABSENT {
            found.x += sums.down[axis];
        }
    }
    set_value(block, LEAKS, index, found.x);
    set_value(block, RESIDUAL, index, found.y);
    set_value(block, PRESSURE, index, found.z);
}

// Two threads share a node, since most water has too few nodes to fill a GPU.
@compute @workgroup_size(2u * BLOCK_NODES)
fn assemble(
    @builtin(local_invocation_index) thread: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    let lane = thread % BLOCK_NODES;
    for (var block = group.x; block < block_count(); block += groups.x) {
        let node = place_of(block) * 4u + gathering_node(lane);
        sums = Sums();
        mixture = vec4(0.0);
        into_cavities = 0.0;
        gather(node, 4u * (thread / BLOCK_NODES));
        if thread != lane {
            halves[lane] = Half(sums, mixture, into_cavities);
        }
        workgroupBarrier();
        if thread == lane {
            sums = joined(sums, halves[lane].sums);
            @if(MIXED) mixture += halves[lane].mixture;
            into_cavities += halves[lane].into_cavities;
            var of_bodies = Sums();
            if params.has_displacers != 0u {
                of_bodies = take_body_sums(block, node_index(node));
            }
            store_row(block, node, of_bodies);
        }
        workgroupBarrier();
    }
}
