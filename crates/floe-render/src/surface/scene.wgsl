// What the host's camera sees, as the water's passes need it.

import package::camera::{camera, clamp_pixel};
import package::samplers::bilinear;

var host_color: texture_2d<f32>;
// The nearest and farthest of each pixel's samples, as linear depth.
var scene_depth: texture_2d<f32>;
// How full of water the near plane is, from 0 to 1, at an eighth of the resolution. With BLEND, green is the
// share of that which is an opaque liquid.
var submersion: texture_2d<f32>;

const SUBMERSION_TEXEL = 8.0;

fn submersion_at(pixel: vec2<f32>) -> vec2<f32> {
    let uv = pixel / (SUBMERSION_TEXEL * vec2<f32>(textureDimensions(submersion)));
    return textureSampleLevel(submersion, bilinear, uv, 0.0).rg;
}

fn is_submerged(pixel: vec2<f32>) -> bool {
    return submersion_at(pixel).r > 0.5;
}

fn is_in_opaque_liquid(pixel: vec2<f32>) -> bool {
    return all(submersion_at(pixel) > vec2(0.5));
}

fn scene_depth_at(pixel: vec2<f32>) -> vec2<f32> {
    return textureLoad(scene_depth, clamp_pixel(camera, vec2<i32>(floor(pixel))), 0).xy;
}
