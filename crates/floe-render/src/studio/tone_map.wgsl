var picture: texture_2d<f32>;
var<storage, read_write> pixels: array<u32>;

// Linear in the shadows, with a shoulder on each channel so that highlights bleach to white.
fn shoulder(light: vec3<f32>) -> vec3<f32> {
    let toed = 1.1 * light * (light + 0.03) / (light + 0.08);
    return toed * inverseSqrt(toed * toed + 0.7);
}

fn light_at(pixel: vec2<u32>) -> vec3<f32> {
    return shoulder(max(textureLoad(picture, pixel, 0).rgb, vec3(0.0)));
}

fn to_srgb(color: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3(0.0031308));
}

fn store(pixel: vec2<u32>, color: vec3<f32>) {
    let size = textureDimensions(picture);
    if all(pixel < size) {
        pixels[pixel.y * size.x + pixel.x] = pack4x8unorm(vec4(color, 1.0));
    }
}

@compute @workgroup_size(16, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3<u32>) {
    store(id.xy, to_srgb(light_at(id.xy)));
}

@compute @workgroup_size(16, 8)
fn quantise(@builtin(global_invocation_id) id: vec3<u32>) {
    store(id.xy, textureLoad(picture, id.xy, 0).rgb);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(4.0 * vec2(f32(index & 1u), f32(index >> 1u)) - 1.0, 0.0, 1.0);
}

// For a target that encodes sRGB itself.
@fragment
fn show_light(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return vec4(light_at(vec2<u32>(position.xy)), 1.0);
}

@fragment
fn show_encoded(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return vec4(to_srgb(light_at(vec2<u32>(position.xy))), 1.0);
}
