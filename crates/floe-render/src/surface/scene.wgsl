// What the host's camera sees, as the surface passes need it.

// The nearest and farthest of each pixel's samples, as linear depth.
@group(0) @binding(30) var scene_depth: texture_2d<f32>;
// How full of water the near plane is, from 0 to 1, at an eighth of the resolution.
@group(0) @binding(31) var lens: texture_2d<f32>;

const LENS_TEXEL = 8.0;

fn is_submerged(pixel: vec2<f32>) -> bool {
    return textureSampleLevel(lens, bilinear, pixel / (LENS_TEXEL * vec2<f32>(textureDimensions(lens))), 0.0).r > 0.5;
}

fn scene_depth_at(pixel: vec2<f32>) -> vec2<f32> {
    return textureLoad(scene_depth, clamp_pixel(camera, vec2<i32>(floor(pixel))), 0).xy;
}
