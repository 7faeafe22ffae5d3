// Lets water into cavities that are too small for the grid to see.

import package::constants::{CAVITY_DEPTH, CAVITY_SLOPE, FLOWING, OPENING_PER_SLOPE};
import package::params::params;
import package::pressure::nodes::{braking, pitch};

fn opening(slope: vec3<f32>, pressure: f32, velocity: vec3<f32>) -> f32 {
    let flowing = dot(velocity, velocity) / (FLOWING * FLOWING * 2.0 * params.head * max(pressure, CAVITY_DEPTH));
    return OPENING_PER_SLOPE * max(length(slope) - CAVITY_SLOPE, 0.0) * saturate(pressure - CAVITY_DEPTH) * saturate(1.0 - flowing);
}

fn leak_of_opening(pressure: f32) -> f32 {
    return pitch() * braking() * sqrt(2.0 * params.head / max(pressure, 1.0));
}
