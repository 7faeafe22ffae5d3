// The twin of `solver/heat.rs`.

struct Change {
    place: vec3<i32>,
    id: u32,
    velocity: vec3<f32>,
    piece: u32,
}

struct Due {
    heat: f32,
    piece: u32,
}

fn heat_at(celsius: f32) -> f32 {
    return select(celsius / 2.0 - LATENT, celsius, celsius >= 0.0);
}

fn temperature_of(heat: f32) -> f32 {
    return max(heat, 0.0) + 2.0 * min(heat + LATENT, 0.0);
}

fn pulled(heat: f32, celsius: f32, strength: f32) -> f32 {
    let goal = heat_at(celsius);
    return clamp(heat + (celsius - temperature_of(heat)) * strength, min(heat, goal), max(heat, goal));
}

fn pack_place(place: vec3<f32>) -> vec2<u32> {
    let steps = vec3<u32>(vec3<i32>(round(clamp(place, vec3(-1023.0), vec3(1023.0)) * PLACE_STEPS)) + (1 << 20));
    return vec2(steps.x | (steps.z << 21u), steps.y | ((steps.z >> 11u) << 21u));
}

fn unpack_place(packed: vec2<u32>) -> vec3<f32> {
    let steps = vec3(packed & vec2(0x1fffffu), (packed.x >> 21u) | ((packed.y >> 21u) << 11u));
    return vec3<f32>(vec3<i32>(steps) - (1 << 20)) / PLACE_STEPS;
}
