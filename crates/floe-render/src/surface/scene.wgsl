// What the host's camera sees, as the water's passes need it.

import package::camera::{camera, clamp_pixel, project};
import package::liquid::liquid;
import package::samplers::bilinear;

var host_color: texture_2d<f32>;
// The nearest and farthest of the host's samples in each pixel, as linear depth.
var scene_depth: texture_2d<f32>;
// How full of water the near plane is, from 0 to 1, at an eighth of the resolution. With BLEND, green is the
// share of that which is an opaque liquid.
var submersion: texture_2d<f32>;

const SUBMERSION_TEXEL = 8.0;

// One of the host's pixels in one of the water's, of which there are `host_pixels()`.
fn host_pixel(pixel: vec2<u32>, which: u32) -> vec2<u32> {
    let last = textureDimensions(host_color) - 1u;
    return min(camera.corner + (pixel << vec2(camera.halved)) + vec2(which & 1u, which >> 1u), last);
}

fn host_pixels() -> u32 {
    return 1u << (2u * camera.halved);
}

fn host_color_at(pixel: vec2<u32>) -> vec4<f32> {
    if camera.halved == 0u {
        return textureLoad(host_color, camera.corner + pixel, 0);
    }
    return textureSampleLevel(host_color, bilinear, vec2<f32>(camera.corner + 2u * pixel + 1u) / vec2<f32>(textureDimensions(host_color)), 0.0);
}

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

// How many spacings a point, relative to the eye, is behind what the host drew.
fn behind_scene(point: vec3<f32>) -> f32 {
    let seen = project(camera, point);
    return (seen.z - scene_depth_at(seen.xy).y) / liquid.spacing;
}

// From 0 to 1: whether a solid is just past a point of the water, and would hide it if it reached on. `step` is a spacing long.
fn meets_solid(centre: vec3<f32>, step: vec3<f32>) -> f32 {
    let behind = behind_scene(centre + 1.3 * step);
    let least = min(behind, behind_scene(centre + 2.6 * step));
    return smoothstep(-0.3, 0.3, least) * (1.0 - smoothstep(8.0, 16.0, behind));
}
