// Fills a depth texture with the water's surface, so that the host can draw only what is in front of it.

import package::camera::{camera, clip_from_depth};
import package::surface::layers::{WATER, surface_depth};
import package::surface::scene::scene_depth;

@vertex
fn whole_picture(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(4.0 * f32(index & 1u) - 1.0, 2.0 * f32(index & 2u) - 1.0, 0.0, 1.0);
}

@fragment
fn water_depth(@builtin(position) position: vec4<f32>) -> @builtin(frag_depth) f32 {
    let pixel = (vec2<u32>(position.xy) - camera.corner) >> vec2(camera.halved);
    return clip_from_depth(camera, min(textureLoad(surface_depth, pixel, 0)[WATER], textureLoad(scene_depth, pixel, 0).y));
}
