// Only the tiles of the picture that change are drawn into. Each has two flags, 0 or 1, one for each kind of change.

import package::camera::camera;

const TILE = 32u;
const OVERLAY = 0u;
const SURFACE = 1u;

fn tiles_across() -> u32 {
    return (camera.size.x + TILE - 1u) / TILE;
}

var<storage> tiles_in_use: array<u32>;

// Each tile has six vertices.
fn tile_origin(vertex: u32) -> vec2<u32> {
    return vec2(vertex / 6u % tiles_across(), vertex / 6u / tiles_across()) * TILE;
}

// Two triangles, which shrink to nothing if `is_drawn` is 0.
fn corner_of_tile(vertex: u32, is_drawn: u32) -> vec4<f32> {
    let pixel = tile_origin(vertex) + ((vec2(0x32u, 0x2cu) >> vec2(vertex % 6u)) & vec2(is_drawn)) * TILE;
    return vec4((vec2<f32>(min(pixel, camera.size)) / vec2<f32>(camera.size) - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
}

fn tile_corner(vertex: u32, kind: u32) -> vec4<f32> {
    return corner_of_tile(vertex, tiles_in_use[2u * (vertex / 6u) + kind]);
}
