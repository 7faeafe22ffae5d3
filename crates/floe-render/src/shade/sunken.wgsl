// The host's transparent things that are behind the water's surface.

import package::camera::camera;
import package::samplers::bilinear;

// Their light, and in alpha how much they hide.
var sunken: texture_2d<f32>;

fn sunken_at(pixel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(sunken, bilinear, pixel / vec2<f32>(camera.size), 0.0);
}
