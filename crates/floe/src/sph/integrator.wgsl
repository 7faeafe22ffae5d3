// Symplectic Euler, with a term that damps sound.

import package::geometry::math::clamp_length;
import package::params::params;

fn anticipated(velocity: vec3<f32>, before: vec3<f32>, liquid: u32) -> vec3<f32> {
    return velocity + (velocity - before) * params.liquids[liquid].anticipation;
}

fn limit_speed(velocity: vec3<f32>) -> vec3<f32> {
    return clamp_length(velocity * params.speed_kept, params.max_speed);
}
