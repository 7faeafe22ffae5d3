// Free bodies and free ice on the grid. A workgroup takes a run of a body's samples, or after those a run of slots.

import package::boundary::collider_part::{arm_to, colliders, frame_of, velocity_at};
import package::boundary::sight::{least_distance, may_near};
import package::constants::{
    AGROUND, COVERED, DRY, GROUP, GROUPS_PER_ROW, KIND_CARRIED, LIFT_WORDS, LOAD_COPIES,
    MAX_CONTRAST, NO_BODY, SHAPELESS, SURROUNDED, WET,
};
import package::coupling::proxy::{bodies, proxies};
import package::geometry::culling::{mark_nearby, next_nearby};
import package::geometry::fixed_point::to_units;
import package::geometry::math::{normalize_or, rotate};
import package::geometry::mesh_store::meshes;
import package::geometry::primitive::{Primitive, bounds_hold, depth_within};
import package::params::params;
import package::particles::state::{kind_of, list_length_of, load_position, load_scalars, origin_of, piece_in};
import package::pressure::apply::carried;
import package::pressure::block_table::{block_count, blocks_at, claim_blocks, node_at};
import package::pressure::layers::{density_beside, layers_of, lower_share, relief_at};
import package::pressure::nodes::{InCube, braking, corner_of, fall, gradient_of, locate_cube, pitch};
import package::pressure::storage::answer_of;
import package::pressure::sums::{Sums, add_body_sums, with_edges};

var<storage, read> sample_runs: array<vec2<u32>>;

// For each copy of each body's sums: its lift, the torque of that over its radius, and its volume alone and times its
// depth and that squared, how much of it is aground and under water, and the highest pressure that it implies. They are zero between solves.
var<storage, read_write> lift_sums: array<atomic<i32>>;
var<storage, read_write> lift_quads: array<vec4<i32>>;

// Coarser steps lose a pebble, and finer ones overflow under an iceberg.
const VOLUME_STEPS = 512.0;
const PRESSURE_STEPS = 256.0;

// It has no volume if the thread has nothing to do.
struct Displacer {
    collider: u32,
    arm: vec3<f32>,
    volume: f32,
    is_skin: bool,
}

fn displacer_of(group: vec3<u32>, lane: u32) -> Displacer {
    let run = group.y * GROUPS_PER_ROW + group.x;
    var found: Displacer;
    if run < params.sample_runs {
        let index = sample_runs[run].x;
        let first = colliders[index].samples;
        if sample_runs[run].y + lane < meshes[first - 1u].x {
            let sample = bitcast<vec4<f32>>(meshes[first + sample_runs[run].y + lane]);
            let arm = rotate(colliders[index].shape.rotation, sample.xyz + colliders[index].shape.offset);
            found = Displacer(index, arm, abs(sample.w), sample.w < 0.0);
        }
    } else if (run - params.sample_runs) * GROUP + lane < params.slots {
        let own = load_position((run - params.sample_runs) * GROUP + lane);
        if kind_of(own.tag) == KIND_CARRIED {
            let index = frame_of(piece_in(load_scalars(origin_of(own.tag)).matter));
            found = Displacer(index, arm_to(index, own.value), 1.0, list_length_of(own.tag) <= SURROUNDED / 4u);
        }
    }
    let body = colliders[found.collider].body;
    if body == NO_BODY || proxies[body].touching == 0.0 {
        found.volume = 0.0;
    }
    return found;
}

fn cube_of(own: Displacer) -> InCube {
    return locate_cube(colliders[own.collider].shape.pivot + to_units(own.arm + velocity_at(own.collider, own.arm) * params.sort_lead));
}

fn primitive_at(index: u32) -> Primitive {
    return colliders[index].shape;
}

fn skip_from(index: u32) -> u32 {
    return colliders[index].skip;
}

fn may_reach(index: u32, group_min: vec3<i32>, group_max: vec3<i32>) -> bool {
    return may_near(index, group_min, group_max, AGROUND, 0.0);
}

// Whether it is skin, with another body's collider within range. All threads must call it, once.
fn is_near(own: Displacer, range: f32, lane: u32) -> bool {
    let position = colliders[own.collider].shape.pivot + to_units(own.arm);
    let asks = own.is_skin && own.volume > 0.0;
    mark_nearby(lane, asks, position, 0, params.first_ice);
    var is_found = false;
    for (var index = next_nearby(); asks && !is_found && index < params.first_ice; index = next_nearby()) {
        let is_other = colliders[index].shape.kind != SHAPELESS && colliders[index].body != colliders[own.collider].body;
        is_found = is_other && bounds_hold(colliders[index].shape, position) && least_distance(index, position) < range;
    }
    return is_found;
}

fn bulk(index: u32) -> f32 {
    let thickness = min(2.0 * depth_within(colliders[index].shape), 1.0);
    return select(thickness * thickness * thickness, 1.0, colliders[index].samples == 0u);
}

fn wet_share(body: u32, depth: f32) -> f32 {
    return saturate(proxies[body].pressure + depth * length(fall()) / pitch());
}

fn depth_of(own: Displacer) -> f32 {
    return dot(own.arm, normalize_or(params.gravity_kick, vec3(0.0)));
}

@compute @workgroup_size(GROUP)
fn claim_for_bodies(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let own = displacer_of(group, lane);
    if own.volume > 0.0 && block_count() > 0u {
        claim_blocks(cube_of(own).cube, false);
    }
}

@compute @workgroup_size(GROUP)
fn splat_bodies(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let own = displacer_of(group, lane);
    let is_covered = is_near(own, COVERED, lane);
    if own.volume == 0.0 || block_count() == 0u {
        return;
    }
    let proxy = proxies[colliders[own.collider].body];
    let velocity = velocity_at(own.collider, own.arm);
    let depth = depth_of(own) - proxy.middle;
    let layers = layers_of(colliders[own.collider].body);
    let wet = wet_share(colliders[own.collider].body, depth_of(own));
    let is_aground = proxy.footprint > 0.0;
    let lower = select(lower_share(layers, depth), wet, is_aground && layers.upper == 0.0);
    let weight = layers.upper * wet + (layers.heaviest - layers.upper) * lower;
    let contrast = colliders[own.collider].inverse_mass * proxy.volume * layers.heaviest;
    let conductance = clamp(contrast, 1.0 / MAX_CONTRAST, MAX_CONTRAST) / layers.heaviest;
    let drive = velocity * braking() + fall() * (weight * conductance);
    let gravity = length(fall()) / pitch();
    let density = density_beside(layers, depth);
    let guess = (proxy.pressure + gravity * depth_of(own)) * layers.lightest - gravity * relief_at(layers, depth);
    let at = cube_of(own);
    var blocks = blocks_at(at.cube);
    for (var index = 0u; index < 8u; index++) {
        var corner = corner_of(index, at.within);
        corner.weight *= own.volume;
        corner.edges *= own.volume;
        var sums = with_edges(Sums(), corner, conductance, drive);
        sums.motion = vec4(velocity, 1.0) * corner.weight;
        sums.state = vec4(max(guess + density * dot(fall(), corner.upper - at.within), 0.0), 1.0, 0.0, 0.0) * corner.weight;
        sums.skin = select(0.0, corner.weight * bulk(own.collider), own.is_skin && !(is_aground && is_covered));
        sums.is_covered = is_covered;
        sums.mass = density * corner.weight * f32(params.is_mixed);
        add_body_sums(blocks[index], node_at(at.cube, index), sums);
    }
}

@compute @workgroup_size(GROUP)
fn lift_bodies(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let own = displacer_of(group, lane);
    let is_by_other = is_near(own, AGROUND, lane);
    if own.volume == 0.0 || block_count() == 0u {
        return;
    }
    let at = cube_of(own);
    let blocks = blocks_at(at.cube);
    let body = colliders[own.collider].body;
    let layers = layers_of(body);
    let down = normalize_or(params.gravity_kick, vec3(0.0)) * pitch();
    var pressure = 0.0;
    var gradient: vec3<f32>;
    for (var index = 0u; index < 8u; index++) {
        let corner = corner_of(index, at.within);
        let theirs = answer_of(blocks[index], node_at(at.cube, index)).w;
        let density = density_beside(layers, depth_of(own) - proxies[body].middle + dot(down, corner.upper - at.within));
        pressure += theirs / layers.lightest * corner.weight;
        gradient += gradient_of(corner) * (density * carried(theirs / density));
    }
    // In heads, which are about the lift of a particle.
    let force = gradient * (-VOLUME_STEPS / pitch());
    let torque = cross(own.arm, force) * colliders[own.collider].inverse_radius;
    let depth = depth_of(own) * colliders[own.collider].inverse_radius;
    let is_under = wet_share(body, proxies[body].middle - proxies[body].half_height) > 0.5;
    let is_base = depth_of(own) > proxies[body].middle + proxies[body].half_height - 1.0;
    let is_aground = (is_under || is_base) && is_by_other;
    var terms = array<f32, (LIFT_WORDS - 1u)>(
        force.x, force.y, force.z, torque.x, torque.y, torque.z,
        VOLUME_STEPS, depth * VOLUME_STEPS, depth * depth * VOLUME_STEPS, f32(is_aground) * VOLUME_STEPS,
        wet_share(body, depth_of(own)) * VOLUME_STEPS,
    );
    let first = (body * LOAD_COPIES + lane % LOAD_COPIES) * LIFT_WORDS;
    for (var word = 0u; word + 1u < LIFT_WORDS; word++) {
        atomicAdd(&lift_sums[first + word], i32(round(terms[word] * own.volume)));
    }
    let at_pivot = pressure - depth_of(own) * length(fall()) / pitch();
    if pressure > WET {
        atomicMax(&lift_sums[first + LIFT_WORDS - 1u], i32((at_pivot - DRY) * PRESSURE_STEPS));
    }
}

// Gives each proxy its lift until the next solve, and notes what that solve needs to know of it.
@compute @workgroup_size(GROUP)
fn sum_lifts(@builtin(global_invocation_id) thread: vec3<u32>) {
    let body = thread.x;
    if body >= params.body_count {
        return;
    }
    var force: vec4<f32>;
    var shape: vec4<f32>;
    var state: vec4<f32>;
    let first = body * LOAD_COPIES * LIFT_WORDS / 4u;
    for (var copy = 0u; copy < LOAD_COPIES; copy++) {
        force += vec4<f32>(lift_quads[first + 3u * copy]);
        shape += vec4<f32>(lift_quads[first + 3u * copy + 1u]);
        let last = vec4<f32>(lift_quads[first + 3u * copy + 2u]);
        state = vec4(state.xyz + last.xyz, max(state.w, last.w));
    }
    for (var quad = 0u; quad < LOAD_COPIES * LIFT_WORDS / 4u; quad++) {
        lift_quads[first + quad] = vec4(0);
    }
    let sums = array(force.x, force.y, force.z, force.w, shape.x, shape.y, shape.z, shape.w, state.x, state.y, state.z, state.w);
    let radius = bodies[body].radius;
    proxies[body].lift = vec3(sums[0], sums[1], sums[2]) * (params.head / VOLUME_STEPS);
    proxies[body].lift_torque = vec3(sums[3], sums[4], sums[5]) * (radius * params.head / VOLUME_STEPS);
    if sums[6] > 0.0 {
        let middle = sums[7] / sums[6] * radius;
        proxies[body].volume = sums[6] / VOLUME_STEPS;
        proxies[body].pressure = sums[11] / PRESSURE_STEPS + DRY;
        proxies[body].middle = middle;
        proxies[body].half_height = sqrt(3.0 * max(sums[8] / sums[6] * radius * radius - middle * middle, 0.0) + 0.25);
    }
    let footprint = sums[6] / VOLUME_STEPS / max(2.0 * proxies[body].half_height, 1.0);
    proxies[body].footprint = select(0.0, footprint, sums[9] / VOLUME_STEPS > select(0.0, footprint / 2.0, sums[10] < sums[6]));
    proxies[body].immersed = sums[10] / VOLUME_STEPS;
}
