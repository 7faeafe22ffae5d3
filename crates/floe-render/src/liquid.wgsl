// The uniform that every water shader reads.

import package::palette::{Material, Palette};

struct Liquid {
    up: vec3<f32>,
    gravity: f32,
    absorption: vec3<f32>,
    refractive_index: f32,
    scattering: vec3<f32>,
    roughness: f32,
    grid_size: vec3<u32>,
    max_particles: u32,
    spacing: f32,
    seconds: f32,
    // From 0 to 1, once in each loop of the ripples.
    clock: f32,
    ripples: f32,
    foam: f32,
    step: u32,
    color_min: f32,
    color_max: f32,
    color_by: u32,
    refraction_steps: u32,
    reflection_steps: u32,
    specks: u32,
    dye: f32,
    spheres: u32,
    crossings: u32,
    shaft_steps: u32,
    drying_seconds: f32,
    wet_clock: f32,
    meshed: u32,
    turns: u32,
    palette: Palette,
}

var<uniform> liquid: Liquid;

// The place in the palette of the liquid with this number.
fn material_index(number: u32) -> u32 {
    return (liquid.palette.indices[number >> 3u] >> (4u * (number & 7u))) & 15u;
}

fn material_at(index: u32) -> Material {
    return liquid.palette.materials[index];
}

fn is_opaque(number: u32) -> bool {
    return ((liquid.palette.opaque_liquids >> number) & 1u) != 0u;
}

// The speed of a wave that is a few particles long, m/s. It sets what counts as lively.
fn lively_speed() -> f32 {
    return sqrt(9.81 * liquid.spacing);
}
