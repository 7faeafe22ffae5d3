// Blends the finished layer into the host's picture. All the work was done in compute.

import package::camera::{NOTHING, camera, clip_from_depth};
import package::steam::puff::is_steaming;
import package::steam::veil::steam_at;
import package::tiles::{OVERLAY, SURFACE, tile_corner};

var layer: texture_2d<f32>;
var front: texture_2d<f32>;

@vertex
fn overlay_tiles(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return tile_corner(index, OVERLAY);
}

@vertex
fn surface_tiles(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return tile_corner(index, SURFACE);
}

// Shadows, spray, steam and soft edges, which leave the host's depth alone.
@fragment
fn overlay(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(position.xy) - camera.corner;
    let color = textureLoad(layer, pixel, 0);
    let is_surface = textureLoad(front, pixel, 0).x < NOTHING;
    // Samples that fail the surface's depth test are behind the steam too.
    if is_surface && is_steaming() {
        return steam_at(pixel);
    }
    if all(color == vec4(0.0, 0.0, 0.0, 1.0)) || is_surface {
        discard;
    }
    return vec4(color.rgb, 1.0 - color.a);
}

struct Fragment {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// Water and ice, which the depth test cuts sample by sample.
@fragment
fn surface(@builtin(position) position: vec4<f32>) -> Fragment {
    let pixel = vec2<u32>(position.xy) - camera.corner;
    let depth = textureLoad(front, pixel, 0).x;
    if depth >= NOTHING {
        discard;
    }
    return Fragment(vec4(textureLoad(layer, pixel, 0).rgb, 1.0), clip_from_depth(camera, depth));
}
