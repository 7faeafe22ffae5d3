// How much of each material lies along each ray, and at the surface.

import package::camera::camera;
import package::liquid::{liquid, lively_speed, material_at};
import package::palette::SOLID_ICE;
import package::samplers::bilinear;

// One layer for each material: its spacings along the ray if it is clear, those times their depth under the
// surface, and its weights at the surface as a liquid and as a solid. The last layer is of the bodies, which
// are all that is in the layer of ice: their velocity and temperature, times their weight at the surface.
var shares: texture_2d_array<f32>;

// The units of those: depth in spacings, speed in lively speeds, and temperature in °C.
const DEPTH_UNIT = 64.0;
const SPEED_UNIT = 4.0;
const HEAT_UNIT = 1000.0;

fn share_at(pixel: vec2<f32>, layer: u32) -> vec4<f32> {
    let size = vec2<f32>(textureDimensions(shares));
    let texel = max(exp2(round(log2(f32(max(camera.size.x, camera.size.y)) / max(size.x, size.y)))), 2.0);
    return textureSampleLevel(shares, bilinear, pixel / (texel * size), layer, 0.0);
}

struct Body {
    // The materials of which there is most at the surface, as an opaque liquid and as a solid.
    liquid: u32,
    solid: u32,
    // °C.
    temperature: f32,
    velocity: vec3<f32>,
}

fn body_at(pixel: vec2<f32>) -> Body {
    var body = Body();
    var most = vec2(-1.0);
    var total = 0.0;
    for (var index = 0u; index < liquid.palette.count; index++) {
        let weights = share_at(pixel, index).zw;
        if material_at(index).opaque != 0u {
            total += weights.x;
            body.liquid = select(body.liquid, index, weights.x > most.x);
            most.x = max(most.x, weights.x);
        }
        total += weights.y;
        body.solid = select(body.solid, index, weights.y > most.y);
        most.y = max(most.y, weights.y);
    }
    let mean = share_at(pixel, liquid.palette.count) / max(total, 1e-6);
    body.velocity = mean.xyz * SPEED_UNIT * lively_speed();
    body.temperature = mean.w * HEAT_UNIT;
    return body;
}

// From 0 on ice to 1 on an opaque liquid or solid.
fn opaque_share_at(pixel: vec2<f32>) -> f32 {
    var opaque = 0.0;
    var ice = 0.0;
    for (var index = 0u; index < liquid.palette.count; index++) {
        let weights = share_at(pixel, index).zw;
        let is_ice = material_at(index).solid == SOLID_ICE;
        opaque += select(0.0, weights.x, material_at(index).opaque != 0u) + select(weights.y, 0.0, is_ice);
        ice += select(0.0, weights.y, is_ice);
    }
    return opaque / max(opaque + ice, 1e-6);
}
