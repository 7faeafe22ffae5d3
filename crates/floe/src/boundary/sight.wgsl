// How far colliders are, and whether one stands between two places.

import package::boundary::candidates::candidates;
import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::contacts::{clearance, contacts};
import package::boundary::narrow_phase::find_contacts_before;
import package::constants::{CAPSULE, CONTACT_RANGE, FIXED, GRAZING, MAX_CONTACTS, MAX_LONG_STRIDES, MAX_STRIDES, MESH, THIN};
import package::geometry::bake::octree::mesh_leaf;
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::{normalize_or, rotate};
import package::geometry::primitive::{local_point, outer_surface};
import package::params::params;

// A collider is at least this far off.
fn least_distance(index: u32, position: vec3<i32>) -> f32 {
    let point = local_point(colliders[index].shape, arm_to(index, position));
    if colliders[index].shape.kind == MESH {
        let leaf = mesh_leaf(colliders[index].shape.mesh, point);
        return select(0.0, leaf.clearance, leaf.list == 0u && !leaf.is_solid);
    }
    let apart = outer_surface(colliders[index].shape.kind, colliders[index].shape.size, point).w;
    return select(apart, abs(apart), (colliders[index].flags & THIN) != 0u);
}

// A moving collider's box holds wherever it may be in the whole tick. This is whether it can come within `range` of
// another box in some seconds from now.
fn may_near(index: u32, low: vec3<i32>, high: vec3<i32>, range: f32, seconds: f32) -> bool {
    if (colliders[index].flags & FIXED) != 0u {
        return true;
    }
    let size = colliders[index].shape.size;
    let arm = rotate(colliders[index].shape.rotation, colliders[index].shape.offset);
    let radius = select(length(size), size.x + size.y, colliders[index].shape.kind == CAPSULE);
    let speed = length(velocity_at(index, arm)) + length(colliders[index].spin) * radius;
    let middle = colliders[index].shape.pivot + to_units(arm);
    return length(between(middle, clamp(middle, low, high))) < radius + speed * seconds + range;
}

fn sees(start: vec3<i32>, end: vec3<i32>) -> bool {
    return march(start, end, min(colliders[0].skip, params.collider_count), MAX_STRIDES, 0u);
}

fn reaches(start: vec3<i32>, end: vec3<i32>, mark: u32) -> bool {
    return march(start, end, params.collider_count, MAX_LONG_STRIDES, mark);
}

// Among the first nodes only. The collider marked `goal`, if that is not zero, ends the way as its end does.
fn march(start: vec3<i32>, end: vec3<i32>, nodes: u32, max_strides: u32, goal: u32) -> bool {
    let path = between(start, end);
    let direction = normalize_or(path, vec3(0.0, 1.0, 0.0));
    var gone = 0.0;
    candidates.slack = 0.0;
    for (var strides = 0u; strides < max_strides && gone < length(path); strides++) {
        find_contacts_before(nodes, start + to_units(direction * gone), 0.0);
        var stride = max(clearance, CONTACT_RANGE) - GRAZING;
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            let closing = -dot(contacts[k].normal, direction);
            if contacts[k].distance < CONTACT_RANGE && closing > 1e-3 {
                if contacts[k].distance < 2.0 * GRAZING {
                    return goal != 0u && colliders[contacts[k].collider].shape.group == goal;
                }
                stride = min(stride, (contacts[k].distance - GRAZING) / closing);
            }
        }
        gone += stride;
    }
    return gone >= length(path);
}
