// A particle's survey as it is stored: the quad of a `Survey` in `survey.rs`.

import package::constants::{CONTACT_RANGE, MAX_EXCESS, THINNESS_SHIFT, THINNESS_STEPS};
import package::params::params;

fn is_by_wall(survey: vec4<u32>) -> bool {
    return (survey.x >> 24u) != 0u;
}

// The nearest wall's normal and distance.
fn wall_of(survey: vec4<u32>) -> vec4<f32> {
    let wall = unpack4x8snorm(survey.x);
    return vec4(wall.xyz, CONTACT_RANGE * (1.0 - wall.w));
}

fn slope_of(survey: vec4<u32>) -> vec3<f32> {
    return unpack4x8snorm(survey.y).xyz;
}

fn hidden_of(survey: vec4<u32>) -> u32 {
    return survey.y >> 24u;
}

fn with_hidden(survey: vec4<u32>, hidden: u32) -> vec4<u32> {
    return survey | vec4(0u, hidden << 24u, 0u, 0u);
}

fn wall_speed_of(survey: vec4<u32>) -> f32 {
    return unpack2x16snorm(survey.z).x * params.collider_speed;
}

fn excess_of(survey: vec4<u32>) -> f32 {
    return unpack2x16snorm(survey.z).y * MAX_EXCESS;
}

fn thinness_of(survey: vec4<u32>) -> f32 {
    return f32((survey.w >> THINNESS_SHIFT) & 63u) / THINNESS_STEPS;
}
