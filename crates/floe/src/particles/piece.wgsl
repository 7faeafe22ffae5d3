// The bond of a particle of rigid ice to its piece.

import package::constants::{CRUMB, DRIFT_STEPS, FALLS, GRIT, GRIT_TICKS, PLACE_STEPS};
import package::geometry::math::clamp_length;
import package::params::params;
import package::particles::state::{Attributes, piece_in};

fn pack_place(place: vec3<f32>) -> vec2<u32> {
    let steps = vec3<u32>(vec3<i32>(round(clamp(place, vec3(-1023.0), vec3(1023.0)) * PLACE_STEPS)) + (1 << 20));
    return vec2(steps.x | (steps.z << 21u), steps.y | ((steps.z >> 11u) << 21u));
}

fn place_in_piece(own: Attributes) -> vec3<f32> {
    let steps = vec3(own.bond & vec2(0x1fffffu), (own.bond.x >> 21u) | ((own.bond.y >> 21u) << 11u));
    return vec3<f32>(vec3<i32>(steps) - (1 << 20)) / PLACE_STEPS;
}

fn new_drift(velocity: vec3<f32>, falls: bool) -> u32 {
    let steps = vec3<u32>(vec3<i32>(round(clamp_length(velocity * DRIFT_STEPS, 511.0)))) & vec3(0x3ffu);
    return steps.x | (steps.y << 10u) | (steps.z << 20u) | select(0u, FALLS, falls);
}

fn drift_velocity(bond: vec2<u32>, before: f32) -> vec3<f32> {
    let steps = vec3<i32>(vec3(bond.y) << vec3(22u, 12u, 2u)) >> vec3(22u);
    let fallen = select(0.0, f32(params.tick - bond.x) - before, (bond.y & FALLS) != 0u);
    return vec3<f32>(steps) / DRIFT_STEPS + params.gravity_kick * (params.tick_seconds * params.tick_seconds / params.dt * fallen);
}

fn drift_after(bond: vec2<u32>) -> u32 {
    return new_drift(drift_velocity(bond, 0.0), (bond.y & FALLS) != 0u);
}

fn held_bond(tick: u32, drift: u32) -> vec2<u32> {
    return vec2(tick, drift);
}

fn held_since(own: Attributes) -> u32 {
    return own.bond.x;
}

fn is_grit(own: Attributes) -> bool {
    return piece_in(own.matter) == CRUMB && own.bond.y == GRIT && params.tick - own.bond.x < GRIT_TICKS;
}
