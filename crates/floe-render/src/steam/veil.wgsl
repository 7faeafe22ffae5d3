// The steam in front of a pixel.

import package::camera::{camera, centre_of};

// At half the resolution: the light of steam, and in alpha how much it hides.
var steam: texture_2d<f32>;
var behind_depth: texture_2d<f32>;

// Texels count by how like the pixel's their depth is, which keeps the edges of things in the steam sharp.
fn steam_at(host_pixel: vec2<u32>) -> vec4<f32> {
    let pixel = host_pixel >> vec2(camera.halved);
    let depth = textureLoad(behind_depth, pixel, 0).x;
    let at = 0.5 * centre_of(pixel) - 0.5;
    var sum = vec4(0.0);
    var total = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let tap = floor(at) + vec2(f32(corner & 1), f32(corner >> 1u));
        let texel = clamp(vec2<i32>(tap), vec2(0), vec2<i32>(textureDimensions(steam)) - 1);
        let other = textureLoad(behind_depth, min(2 * texel + 1, vec2<i32>(textureDimensions(behind_depth)) - 1), 0).x;
        let weights = 1.0 - abs(at - tap);
        let weight = weights.x * weights.y / (0.01 + min(abs(other - depth) / max(min(other, depth), 1e-6), 1.0));
        sum += weight * textureLoad(steam, texel, 0);
        total += weight;
    }
    return sum / total;
}
