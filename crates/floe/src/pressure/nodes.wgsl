// Where the nodes are.

import package::constants::SLICES;
import package::neighbours::grid::{neighbour_grid, row_offset};
import package::neighbours::sort::cell_starts;
import package::params::params;

fn cube_side() -> u32 {
    return neighbour_grid.slice * SLICES;
}

fn pitch() -> f32 {
    return f32(cube_side()) * params.spacings_per_unit;
}

fn fall() -> vec3<f32> {
    return params.gravity_kick * (pitch() / (params.dt * params.head));
}

fn braking() -> f32 {
    return pitch() / (params.projection_seconds * params.head);
}

struct InCube {
    cube: vec3<u32>,
    within: vec3<f32>,
}

fn locate_cube(position: vec3<i32>) -> InCube {
    let from_end = vec3<u32>(position) ^ vec3(1u << 31u);
    let cube = from_end / cube_side();
    return InCube(cube, vec3<f32>(from_end - cube * cube_side()) / f32(cube_side()));
}

fn position_of_node(node: vec3<u32>) -> vec3<i32> {
    return vec3<i32>((node * cube_side()) ^ vec3(1u << 31u));
}

// The slots of a row of cubes, and of any that share their entries: one range, and another if it wraps the table.
fn row_of_cubes(first: vec3<u32>, cubes: u32) -> vec4<u32> {
    let key = first.x * SLICES + row_offset(i32(first.y), i32(first.z)) + neighbour_grid.bias;
    let start = key & neighbour_grid.mask;
    let last = (key + cubes * SLICES - 1u) & neighbour_grid.mask;
    if last < start {
        return vec4(cell_starts[start], cell_starts[neighbour_grid.mask + 1u], 0u, cell_starts[last + 1u]);
    }
    return vec4(cell_starts[start], cell_starts[last + 1u], 0u, 0u);
}

fn length_of_row(row: vec4<u32>) -> u32 {
    return row.y - row.x + row.w;
}

fn slot_in_row(row: vec4<u32>, at: u32) -> u32 {
    return row.x + at - select(0u, row.y, row.x + at >= row.y);
}

struct Corner {
    upper: vec3<f32>,
    weight: f32,
    edges: vec3<f32>,
}

fn corner_offset(index: u32) -> vec3<u32> {
    return vec3(index, index >> 1u, index >> 2u) & vec3(1u);
}

fn corner_at(upper: vec3<f32>, within: vec3<f32>) -> Corner {
    let factors = abs(within + (upper - 1.0));
    let edges = factors.yzx * factors.zxy;
    return Corner(upper, edges.x * factors.x, edges);
}

fn corner_of(index: u32, within: vec3<f32>) -> Corner {
    return corner_at(vec3<f32>(corner_offset(index)), within);
}

fn gradient_of(corner: Corner) -> vec3<f32> {
    return corner.edges * (2.0 * corner.upper - 1.0);
}

// One of the eight cubes around a node.
struct Beside {
    slots: vec4<u32>,
    origin: vec3<i32>,
    // The node as a corner of it.
    corner: u32,
}

// In each turn, nodes that share a cube take it together, so that their threads' loads are one.
fn cube_beside(node: vec3<u32>, turn: u32) -> Beside {
    let upper = (node ^ corner_offset(turn)) & vec3(1u);
    return Beside(row_of_cubes(node - upper, 1u), position_of_node(node - upper), dot(upper, vec3(1u, 2u, 4u)));
}

// Where in a cube an anchor is. It may only share the cube's entries: see `is_within`.
fn within_cube(cube: Beside, anchor: vec3<i32>) -> vec3<f32> {
    let offset = vec3<u32>(anchor - cube.origin);
    return select(vec3(2.0), vec3<f32>(offset) * (1.0 / f32(cube_side())), offset < vec3(cube_side()));
}

fn is_within(within: vec3<f32>) -> bool {
    return all(within < vec3(1.5));
}

// The node for a thread that gathers particles: eight threads in a row have an octant.
fn gathering_node(lane: u32) -> vec3<u32> {
    return corner_offset(lane) + 2u * corner_offset(lane >> 3u);
}

fn node_index(node: vec3<u32>) -> u32 {
    return dot(node & vec3(3u), vec3(1u, 4u, 16u));
}

fn node_offset(index: u32) -> vec3<u32> {
    return vec3(index, index >> 2u, index >> 4u) & vec3(3u);
}
