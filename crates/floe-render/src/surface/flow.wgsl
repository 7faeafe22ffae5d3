// How the surface moves.

import package::samplers::bilinear;

// The velocity of the nearest liquid or ice in each block of pixels, m/s.
var flow: texture_2d<f32>;

const FLOW_TEXEL = 4u;

fn flow_at(pixel: vec2<f32>) -> vec3<f32> {
    let sum = textureSampleLevel(flow, bilinear, pixel / vec2<f32>(FLOW_TEXEL * textureDimensions(flow)), 0.0);
    return sum.xyz / max(sum.w, 1e-3);
}
