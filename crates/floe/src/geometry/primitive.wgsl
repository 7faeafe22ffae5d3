// One placed shape, and its signed distance.

import package::constants::{BOX, CAPSULE, CYLINDER};
import package::geometry::fixed_point::between;
import package::geometry::math::{normalize_or, unrotate};

struct Primitive {
    min: vec3<i32>,
    kind: u32,
    max: vec3<i32>,
    mesh: u32,
    rotation: vec4<f32>,
    pivot: vec3<i32>,
    group: u32,
    offset: vec3<f32>,
    size: vec3<f32>,
}

fn bounds_hold(shape: Primitive, position: vec3<i32>) -> bool {
    return all(position >= shape.min) && all(position <= shape.max);
}

fn depth_within(shape: Primitive) -> f32 {
    return select(min(shape.size.x, min(shape.size.y, shape.size.z)), shape.size.x, shape.kind == CAPSULE);
}

// The point that lies `arm` from the pivot, in the shape's own frame.
fn local_point(shape: Primitive, arm: vec3<f32>) -> vec3<f32> {
    return unrotate(shape.rotation, arm) - shape.offset;
}

fn point_at(shape: Primitive, position: vec3<i32>) -> vec3<f32> {
    return local_point(shape, between(shape.pivot, position));
}

// In the functions below, the result is the normal in xyz and the distance in w.

fn corner(point: vec3<f32>) -> vec4<f32> {
    let outside = max(point, vec3(0.0));
    let square = dot(outside, outside);
    if square > 1e-12 {
        return vec4(outside, square) * inverseSqrt(square);
    }
    let deepest = max(point.x, max(point.y, point.z));
    let sideways = select(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), point.x == deepest);
    return vec4(select(sideways, vec3(0.0, 1.0, 0.0), point.y == deepest), deepest);
}

fn outward_of(point: vec3<f32>) -> vec3<f32> {
    return normalize_or(vec3(point.x, 0.0, point.z), vec3(1.0, 0.0, 0.0));
}

fn outer_surface(kind: u32, size: vec3<f32>, point: vec3<f32>) -> vec4<f32> {
    if kind == BOX {
        let face = corner(abs(point) - size);
        return vec4(select(face.xyz, -face.xyz, point < vec3(0.0)), face.w);
    }
    if kind == CYLINDER {
        let face = corner(vec3(length(point.xz) - size.x, abs(point.y) - size.y, -1e30));
        let radial = outward_of(point) * face.x;
        return vec4(radial.x, select(face.y, -face.y, point.y < 0.0), radial.z, face.w);
    }
    let away = vec3(point.x, point.y - clamp(point.y, -size.y, size.y), point.z);
    return vec4(normalize_or(away, vec3(0.0, 1.0, 0.0)), length(away) - size.x);
}
