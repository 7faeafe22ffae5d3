// Only the tiles of the picture that change are drawn into. Each has two flags, 0 or 1, one for each kind of change.

import package::camera::camera;

const TILE = 32u;
const OVERLAY = 0u;
const SURFACE = 1u;

fn tiles_across() -> u32 {
    return (camera.size.x + TILE - 1u) / TILE;
}

var<storage> tiles_in_use: array<u32>;

// Two triangles for each tile, which shrink to nothing where there is nothing to draw.
fn tile_corner(index: u32, kind: u32) -> vec4<f32> {
    let tile = index / 6u;
    let corner = (vec2(0x32u, 0x2cu) >> vec2(index % 6u)) & vec2(tiles_in_use[2u * tile + kind]);
    let pixel = (vec2(tile % tiles_across(), tile / tiles_across()) + corner) * TILE;
    return vec4((vec2<f32>(min(pixel, camera.size)) / vec2<f32>(camera.size) - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
}
