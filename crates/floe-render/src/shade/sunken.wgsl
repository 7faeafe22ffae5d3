// The host's transparent things that are behind the water's surface.

import package::camera::camera;
import package::samplers::bilinear;

// All of them, and those in front of the surface, each blended over nothing. They are as large as the host's textures.
var all_transparent: texture_2d<f32>;
var front_transparent: texture_2d<f32>;

// Their light, and in alpha how much they hide.
fn sunken_at(pixel: vec2<f32>) -> vec4<f32> {
    let size = vec2<f32>(textureDimensions(all_transparent));
    let uv = (vec2<f32>(camera.corner) + clamp(pixel, vec2(0.5), vec2<f32>(camera.size) - 0.5) * f32(1u << camera.halved)) / size;
    let both = textureSampleLevel(all_transparent, bilinear, uv, 0.0);
    let front = textureSampleLevel(front_transparent, bilinear, uv, 0.0);
    let sunken = max(both - front, vec4(0.0)) / max(1.0 - front.a, 0.02);
    return vec4(sunken.rgb, min(sunken.a, 1.0));
}
