// Writes the motion vectors of the water and the ice.

import package::camera::{NOTHING, camera, centre_of, point_at};
import package::surface::flow::{FLOW_TEXEL, flow};
import package::tiles::{SURFACE, tile_corner};

// The matrices take points that are relative to the eye, and have no jitter.
struct Views {
    now: mat4x4<f32>,
    before: mat4x4<f32>,
    seconds: f32,
}

var<uniform> views: Views;
var front: texture_2d<f32>;

@vertex
fn motion_tiles(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return tile_corner(index, SURFACE);
}

@fragment
fn motion(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(position.xy) - camera.corner;
    let depth = textureLoad(front, pixel, 0).x;
    if depth >= NOTHING {
        discard;
    }
    let point = point_at(camera, centre_of(pixel), depth);
    let now = views.now * vec4(point, 1.0);
    let before = views.before * vec4(point - textureLoad(flow, pixel / (FLOW_TEXEL << camera.halved), 0).xyz * views.seconds, 1.0);
    // What was behind the eye comes from far off the picture.
    let moved = now.xy / now.w - before.xy / max(before.w, 1e-3 * now.w);
    return vec4(moved * vec2(0.5, -0.5), 0.0, 0.0);
}
