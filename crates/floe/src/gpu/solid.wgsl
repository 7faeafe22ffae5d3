// The twin of `solver/solid.rs`.

struct Solid {
    low: vec3<i32>,
    skip: u32,
    high: vec3<i32>,
    kind: u32,
    rotation: vec4<f32>,
    pivot: vec3<i32>,
    flags: u32,
    offset: vec3<f32>,
    body: u32,
    size: vec3<f32>,
    mesh: u32,
    velocity: vec3<f32>,
    leverage: f32,
    spin: vec3<f32>,
    inverse_mass: f32,
    inverse_inertia: vec3<f32>,
    effect: vec4<f32>,
}

// In the functions below, a face is its direction in xyz and its distance in w.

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
    return unit_or(vec3(point.x, 0.0, point.z), vec3(1.0, 0.0, 0.0));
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
    return vec4(unit_or(away, vec3(0.0, 1.0, 0.0)), length(away) - size.x);
}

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
        return sheet(point, at_most(vec3(point.x, 0.0, point.z), size.x) + side * size.y, -side);
    }
    let is_radial = kind == CYLINDER || (!has_lid && point.y > size.y);
    let away = select(unit_or(point - spine, vec3(1.0, 0.0, 0.0)), outward_of(point), is_radial);
    return sheet(point, spine + away * size.x, -away);
}
