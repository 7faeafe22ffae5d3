// What every water shader knows.

struct Liquid {
    up: vec3<f32>,
    gravity: f32,
    absorption: vec3<f32>,
    refractive_index: f32,
    scattering: vec3<f32>,
    roughness: f32,
    grid_size: vec3<u32>,
    at_most: u32,
    spacing: f32,
    seconds: f32,
    // From 0 to 1, once in each loop of the ripples.
    clock: f32,
    ripples: f32,
    foam: f32,
    step: u32,
    color_low: f32,
    color_high: f32,
    color_by: u32,
    refraction_steps: u32,
    reflection_steps: u32,
    specks: u32,
    dye: f32,
}

@group(0) @binding(20) var<uniform> liquid: Liquid;
@group(0) @binding(21) var<uniform> camera: Camera;
@group(0) @binding(22) var bilinear: sampler;

const PI = 3.14159265;

// The speed of a wave that is a few particles long, m/s. It sets what counts as lively.
fn lively_speed() -> f32 {
    return sqrt(9.81 * liquid.spacing);
}

// The PCG hash in three dimensions (Jarzynski and Olano 2020), from 0 to 1.
fn random3(key: vec3<u32>) -> vec3<f32> {
    var bits = key * 1664525u + 1013904223u;
    for (var round = 0; round < 2; round++) {
        bits.x += bits.y * bits.z;
        bits.y += bits.z * bits.x;
        bits.z += bits.x * bits.y;
        bits ^= bits >> vec3(16u);
    }
    return vec3<f32>(bits >> vec3(8u)) / 16777216.0;
}

fn is_finite(vector: vec3<f32>) -> bool {
    return all((bitcast<vec3<u32>>(vector) & vec3(0x7f800000u)) != vec3(0x7f800000u));
}

fn luminance(color: vec3<f32>) -> f32 {
    return dot(color, vec3(0.25, 0.65, 0.1));
}
