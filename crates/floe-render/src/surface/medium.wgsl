// The clear liquid that a pixel shows: the look's only one or, with BLEND, one that stands for all along the ray.

import package::camera::{camera, clamp_pixel};
import package::liquid::liquid;

// Three layers, which hold a `Medium` in the order of its members.
var media: texture_2d_array<f32>;

// Absorption and scattering are of the whole ray, and the rest is of the surface.
struct Medium {
    absorption: vec3<f32>,
    refractive_index: f32,
    scattering: vec3<f32>,
    roughness: f32,
    ripples: f32,
    foam: f32,
    dye: f32,
}

fn medium_at(pixel: vec2<f32>) -> Medium {
    @if(BLEND) {
        let texel = clamp_pixel(camera, vec2<i32>(pixel));
        let first = textureLoad(media, texel, 0, 0);
        let second = textureLoad(media, texel, 1, 0);
        let third = textureLoad(media, texel, 2, 0);
        return Medium(first.rgb, first.a, second.rgb, second.a, third.x, third.y, third.z);
    }
    @else return Medium(
        liquid.absorption, liquid.refractive_index, liquid.scattering, liquid.roughness, liquid.ripples, liquid.foam,
        liquid.dye);
}
