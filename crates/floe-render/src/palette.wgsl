// The look's distinct materials. Only shaders with the flag BLEND read them.

// In the order of `SolidLook`.
const SOLID_ICE = 0u;
const SOLID_STONE = 1u;
const SOLID_WAX = 2u;
const SOLID_METAL = 3u;

struct Material {
    absorption: vec3<f32>,
    refractive_index: f32,
    scattering: vec3<f32>,
    roughness: f32,
    color: vec3<f32>,
    metallic: f32,
    crust: vec2<f32>,
    glow: f32,
    ripples: f32,
    foam: f32,
    dye: f32,
    opaque: u32,
    solid: u32,
}

struct Palette {
    materials: array<Material, 16>,
    // Four bits for each liquid: which material it has.
    indices: vec2<u32>,
    count: u32,
    // One bit for each liquid.
    opaque_liquids: u32,
}
