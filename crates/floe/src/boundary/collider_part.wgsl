// A collider as kernels see it.

import package::constants::{BOX, CYLINDER, FIRST_FREE};
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::{clamp_length, normalize_or, rotate};
import package::geometry::primitive::{Primitive, outward_of};
import package::params::params;

struct ColliderPart {
    skip: u32,
    flags: u32,
    body: u32,
    samples: u32,
    shape: Primitive,
    velocity: vec3<f32>,
    inverse_radius: f32,
    spin: vec3<f32>,
    inverse_mass: f32,
    inverse_inertia: vec3<f32>,
    temperature: f32,
}

// The BVH, and then the frames of ice.
var<storage, read_write> colliders: array<ColliderPart>;

// The index of a free piece's frame.
fn frame_of(piece: u32) -> u32 {
    return params.first_ice + piece - FIRST_FREE;
}

// From a collider's pivot to a position.
fn arm_to(index: u32, position: vec3<i32>) -> vec3<f32> {
    return between(colliders[index].shape.pivot, position);
}

fn velocity_at(index: u32, arm: vec3<f32>) -> vec3<f32> {
    return colliders[index].velocity + cross(colliders[index].spin, arm);
}

fn position_of(index: u32, point: vec3<f32>) -> vec3<i32> {
    return colliders[index].shape.pivot + to_units(rotate(colliders[index].shape.rotation, point + colliders[index].shape.offset));
}

// In the functions below, the result is the normal in xyz and the distance in w.

fn sheet(point: vec3<f32>, nearest: vec3<f32>, inward: vec3<f32>) -> vec4<f32> {
    let apart = distance(point, nearest);
    return vec4(select(inward, (point - nearest) / apart, apart > 1e-5), apart);
}

// One wall of a container. A box has -x, -y, -z, +x, +y, +z; a cylinder has side, bottom, lid.
fn container_wall(kind: u32, size: vec3<f32>, has_lid: bool, point: vec3<f32>, wall: u32) -> vec4<f32> {
    if kind == BOX {
        let along = vec3(wall) == vec3(0u, 1u, 2u) + select(0u, 3u, wall >= 3u);
        let side = select(-1.0, 1.0, wall >= 3u);
        return sheet(point, select(clamp(point, -size, size), size * side, along), vec3<f32>(along) * -side);
    }
    let spine = vec3(0.0, clamp(point.y, -size.y, size.y), 0.0);
    if kind == CYLINDER && wall > 0u {
        let side = vec3(0.0, select(-1.0, 1.0, wall == 2u), 0.0);
        return sheet(point, clamp_length(vec3(point.x, 0.0, point.z), size.x) + side * size.y, -side);
    }
    let is_radial = kind == CYLINDER || (!has_lid && point.y > size.y);
    let away = select(normalize_or(point - spine, vec3(1.0, 0.0, 0.0)), outward_of(point), is_radial);
    return sheet(point, spine + away * size.x, -away);
}
