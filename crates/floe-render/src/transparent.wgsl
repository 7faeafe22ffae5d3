// Fills a depth texture, for the host to draw its transparent things against. Where there is no water it stays at the
// near plane, so that nothing is drawn.

import package::camera::{camera, clip_from_depth};
import package::surface::layers::{WATER, column_at, surface_depth};
import package::surface::scene::scene_depth;
import package::tiles::{TILE, corner_of_tile, tile_origin};

// All the transparent things, and those in front of the water, each blended over nothing.
var all_transparent: texture_2d<f32>;
var front_transparent: texture_2d<f32>;
var new_sunken: texture_storage_2d<rgba16float, write>;

@vertex
fn wet_tiles(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    var water = 0.0;
    for (var tap = 0u; tap < 9u; tap++) {
        let pixel = tile_origin(index) + vec2(tap % 3u, tap / 3u) * (TILE / 2u);
        water += column_at(vec2<f32>(pixel >> vec2(camera.halved))).water;
    }
    return corner_of_tile(index, u32(water > 0.0));
}

// The depths of the scene and of the water.
fn depths_at(position: vec2<f32>) -> vec2<f32> {
    let pixel = (vec2<u32>(position) - camera.corner) >> vec2(camera.halved);
    return vec2(textureLoad(scene_depth, pixel, 0).y, textureLoad(surface_depth, pixel, 0)[WATER]);
}

@fragment
fn up_to_scene(@builtin(position) position: vec4<f32>) -> @builtin(frag_depth) f32 {
    return clip_from_depth(camera, depths_at(position.xy).x);
}

@fragment
fn up_to_water(@builtin(position) position: vec4<f32>) -> @builtin(frag_depth) f32 {
    return clip_from_depth(camera, min(depths_at(position.xy).x, depths_at(position.xy).y));
}

@compute @workgroup_size(16, 8)
fn find_sunken(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < camera.size) {
        let pixel = camera.corner + (id.xy << vec2(camera.halved));
        let front = textureLoad(front_transparent, pixel, 0);
        let sunken = max(textureLoad(all_transparent, pixel, 0) - front, vec4(0.0)) / max(1.0 - front.a, 0.02);
        textureStore(new_sunken, id.xy, min(sunken, vec4(3e4, 3e4, 3e4, 1.0)));
    }
}
