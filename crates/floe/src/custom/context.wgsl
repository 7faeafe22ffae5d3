// What every stage can reach.

import package::boundary::collider_part::{arm_to, velocity_at};
import package::boundary::contacts::{clearance, contacts};
import package::boundary::narrow_phase::find_contacts;
import package::constants::{CONTACT_RANGE, EDGE, MAX_CLEARANCE};
import package::custom::constants::FIRST_FAULT;
import package::custom::gpu::frame::frame;
import package::custom::term::to_term;
import package::geometry::fixed_point::to_units;
import package::geometry::math::normalize_or;
import package::params::params;
import package::root::ColliderSample;

// Sums of 64 bits, low word first.
var<storage, read_write> custom_sums: array<atomic<u32>>;

var<private> random_bits: u32;
var<private> is_faulty: bool;
// The stage's index, and the id of its particle or the number of its cell.
var<private> running_stage: u32;
var<private> running_id: u32;
// That of the particle's liquid, over the main one's.
var<private> relative_density: f32 = 1.0;

fn scramble(bits: u32) -> u32 {
    let state = bits * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn seed_random(stage: u32, id: u32) {
    running_stage = stage;
    running_id = id;
    random_bits = scramble(frame.seed + stage) ^ id;
}

fn next_random() -> f32 {
    random_bits = scramble(random_bits);
    return f32(random_bits >> 8u) / 16777216.0;
}

// Whether these numbers are finite; it is a fault if they are not.
fn check_finite(numbers: vec4<f32>) -> bool {
    return check_sound(all((bitcast<vec4<u32>>(numbers) & vec4(0x7f800000u)) != vec4(0x7f800000u)));
}

fn check_sound(is_sound: bool) -> bool {
    is_faulty |= !is_sound;
    return is_sound;
}

fn report_fault(stage: u32) {
    if is_faulty {
        atomicAdd(&custom_sums[2u * (FIRST_FAULT + stage)], 1u);
    }
}

// One address takes atomics slowly, so most threads only look.
fn raise_sum(sum: u32, bits: u32) {
    if bits > atomicLoad(&custom_sums[2u * sum]) {
        atomicMax(&custom_sums[2u * sum], bits);
    }
}

fn add_term(sum: u32, number: f32) {
    var term = to_term(number);
    if term.x != 0u {
        term.y += u32(atomicAdd(&custom_sums[2u * sum], term.x) > ~term.x);
    }
    if term.y != 0u {
        atomicAdd(&custom_sums[2u * sum + 1u], term.y);
    }
}

fn add_value(first_sum: u32, width: u32, value: vec4<f32>) {
    if check_finite(value) {
        for (var k = 0u; k < width; k++) {
            add_term(first_sum + k, value[k]);
        }
    }
}

fn metres_of(position: vec3<i32>) -> vec3<f32> {
    return vec3<f32>(position) * (params.spacings_per_unit * frame.spacing);
}

fn is_within_edge(point: vec3<f32>) -> bool {
    let edge = metres_of(vec3(EDGE));
    return all((bitcast<vec3<u32>>(point) & vec3(0x7fffffffu)) <= bitcast<vec3<u32>>(edge));
}

fn sample_colliders(point: vec3<f32>) -> ColliderSample {
    var found = ColliderSample(MAX_CLEARANCE * frame.spacing, vec3(0.0), vec3(0.0));
    if !is_within_edge(point) {
        return found;
    }
    let position = to_units(point / frame.spacing);
    // The point itself, and then one beside it along each axis; a loop keeps the code short.
    var clearances: vec4<f32>;
    for (var turn = 0u; turn < 4u; turn++) {
        find_contacts(position + to_units(vec3<f32>(vec3(turn) == vec3(1u, 2u, 3u)) / 16.0), 0.0);
        clearances[turn] = clearance;
        let contact = contacts[0];
        if turn == 0u && contact.distance < CONTACT_RANGE {
            let motion = velocity_at(contact.collider, arm_to(contact.collider, position));
            return ColliderSample(contact.distance * frame.spacing, contact.normal, motion * frame.spacing);
        }
        if clearances.x >= MAX_CLEARANCE {
            return found;
        }
    }
    found.distance = clearances.x * frame.spacing;
    found.normal = normalize_or(clearances.yzw - clearances.x, vec3(0.0));
    return found;
}
