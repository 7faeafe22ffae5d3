// Makes quads of the field by surface nets (Gibson 1998), on a lattice of half the field's step. Quads share no
// vertices, but each finds the same corner as its neighbours do.

import package::field::bricks::{BRICK, bricks, position_at};
import package::field::march::{distance_at, normal_at};

var<storage, read_write> quad_count: atomic<u32>;
// A position and a normal for each vertex.
var<storage, read_write> vertices: array<f32>;

const STEPS = 2 * BRICK;
const FLOATS_PER_QUAD = 24u;

// The mean of the points at which the surface crosses the edges of a cell.
fn vertex_in(cell: vec3<i32>) -> vec3<f32> {
    var distances: array<f32, 8>;
    for (var corner = 0; corner < 8; corner++) {
        distances[corner] = distance_at(0.5 * vec3<f32>(cell + vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u)));
    }
    var sum = vec4(vec3(5e-4), 1e-3);
    for (var edge = 0; edge < 24; edge++) {
        let corner = edge & 7;
        let axis = u32(edge >> 3u);
        let ends = vec2(distances[corner], distances[corner | (1 << axis)]);
        if (ends.x < 0.0) != (ends.y < 0.0) {
            let along = vec3<f32>(vec3(axis) == vec3(0u, 1u, 2u)) * ends.x / (ends.x - ends.y);
            sum += vec4(vec3<f32>(vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u)) + along, 1.0);
        }
    }
    return 0.5 * (vec3<f32>(cell) + sum.xyz / sum.w);
}

// Around the edge from `point` along `axis`, counter-clockwise as seen from outside.
fn add_quad(point: vec3<i32>, axis: vec3<i32>, leaves: bool) {
    let quad = atomicAdd(&quad_count, 1u);
    if quad >= arrayLength(&vertices) / FLOATS_PER_QUAD {
        return;
    }
    let first = select(axis.yzx, axis.zxy, leaves);
    let second = select(axis.zxy, axis.yzx, leaves);
    for (var corner = 0u; corner < 4u; corner++) {
        let place = vertex_in(point - first * i32(corner == 0u || corner == 3u) - second * i32(corner < 2u));
        let position = position_at(place);
        let normal = normal_at(place, vec3<f32>(select(-axis, axis, leaves))).outward;
        for (var k = 0u; k < 3u; k++) {
            vertices[FLOATS_PER_QUAD * quad + 6u * corner + k] = position[k];
            vertices[FLOATS_PER_QUAD * quad + 6u * corner + k + 3u] = normal[k];
        }
    }
}

@compute @workgroup_size(128)
fn make_quads(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let brick = bricks[group.x];
    if brick.extent == 0u {
        return;
    }
    for (var item = i32(lane); item < STEPS * STEPS * STEPS; item += 128) {
        let point = STEPS * brick.coordinates + vec3(item % STEPS, item / STEPS % STEPS, item / (STEPS * STEPS));
        let own = distance_at(0.5 * vec3<f32>(point));
        for (var which = 0; which < 3; which++) {
            let axis = vec3<i32>(vec3(which) == vec3(0, 1, 2));
            if (own < 0.0) != (distance_at(0.5 * vec3<f32>(point + axis)) < 0.0) {
                add_quad(point, axis, own < 0.0);
            }
        }
    }
}
