var<uniform> to_sun: vec4<f32>;
var faces: texture_storage_2d_array<rgba16float, write>;

const ZENITH = vec3(0.2, 0.48, 1.25);
const HORIZON = vec3(1.0, 1.2, 1.45);
const GROUND = vec3(0.46, 0.42, 0.36);
const HAZE = vec3(0.52, 0.56, 0.58);
const HILLS = vec3(0.04, 0.09, 0.11);

fn lattice_noise(cell: vec2<i32>) -> f32 {
    var bits = u32(cell.x) * 0x8da6b343u + u32(cell.y) * 0xd8163841u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32((bits ^ (bits >> 13u)) >> 8u) / 16777216.0;
}

fn noise(at: vec2<f32>) -> f32 {
    let cell = vec2<i32>(floor(at));
    let blend = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let low = mix(lattice_noise(cell), lattice_noise(cell + vec2(1, 0)), blend.x);
    let high = mix(lattice_noise(cell + vec2(0, 1)), lattice_noise(cell + vec2(1, 1)), blend.x);
    return mix(low, high, blend.y);
}

// Bright clouds give the water's reflections their contrast.
fn cloud_cover(direction: vec3<f32>) -> f32 {
    var at = 1.7 * direction.xz / (direction.y + 0.35) + vec2(3.0, 7.0);
    var cover = 0.0;
    var weight = 0.5;
    for (var octave = 0; octave < 5; octave++) {
        cover += weight * noise(at);
        at = mat2x2(1.6, 1.2, -1.2, 1.6) * at + 5.3;
        weight *= 0.5;
    }
    return smoothstep(0.48, 0.6, cover) * smoothstep(0.02, 0.25, direction.y);
}

// Glass shows its shape by what is dark around it, as well as by what is bright.
fn with_hills(open: vec3<f32>, direction: vec3<f32>) -> vec3<f32> {
    var color = open;
    let around = normalize(direction.xz + 1e-6);
    for (var range = 0; range < 3; range++) {
        let at = around * (2.0 + f32(range)) + 11.0 * f32(range);
        let height = (0.15 - 0.04 * f32(range)) * (0.1 + 0.75 * noise(at) + 0.15 * noise(3.1 * at));
        let hazy = mix(HILLS, HAZE, max(0.5 - 0.22 * f32(range), exp(-40.0 * direction.y)));
        color = mix(hazy, color, smoothstep(-0.003, 0.003, direction.y - height));
    }
    return color;
}

fn sky(direction: vec3<f32>) -> vec3<f32> {
    if direction.y < 0.0 {
        return mix(GROUND, HAZE, exp(14.0 * direction.y));
    }
    let near_sun = exp(6.0 * (dot(direction, to_sun.xyz) - 1.0));
    let clear = mix(ZENITH, HORIZON, exp(-4.0 * direction.y)) + near_sun * vec3(1.6, 1.45, 1.2);
    let clouded = mix(clear, vec3(2.9, 3.1, 3.4) * (1.0 + 1.2 * near_sun), cloud_cover(direction));
    return with_hills(clouded, direction);
}

@compute @workgroup_size(16, 8)
fn paint_sky(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = textureDimensions(faces).x;
    let texel = vec2(id.x, id.y % side);
    let face = id.y / side;
    let at = 2.0 * (vec2<f32>(texel) + 0.5) / f32(side) - 1.0;
    var directions = array(
        vec3(1.0, -at.y, -at.x),
        vec3(-1.0, -at.y, at.x),
        vec3(at.x, 1.0, at.y),
        vec3(at.x, -1.0, -at.y),
        vec3(at.x, -at.y, 1.0),
        vec3(-at.x, -at.y, -1.0),
    );
    textureStore(faces, texel, face, vec4(sky(normalize(directions[face])), 1.0));
}
