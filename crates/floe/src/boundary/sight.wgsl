// What the coarse pressure asks of the walls.

import package::boundary::collider_part::{arm_to, colliders};
import package::boundary::contacts::{clearance, contacts};
import package::boundary::narrow_phase::find_contacts;
import package::constants::{CONTACT_RANGE, FREE, GRAZING, MAX_CONTACTS, MAX_STRIDES, MESH, SHAPELESS, THIN};
import package::geometry::bake::octree::mesh_leaf;
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::normalize_or;
import package::geometry::primitive::{bounds_hold, local_point, outer_surface};
import package::params::params;

fn is_near_other(position: vec3<i32>, range: f32, body: u32) -> bool {
    for (var next = 0u; next < params.first_ice;) {
        let index = next;
        let inside = bounds_hold(colliders[index].shape, position);
        next = select(colliders[index].skip, index + 1u, inside);
        if !inside || colliders[index].shape.kind == SHAPELESS || colliders[index].body == body {
            continue;
        }
        let point = local_point(colliders[index].shape, arm_to(index, position));
        var apart: f32;
        if colliders[index].shape.kind == MESH {
            let leaf = mesh_leaf(colliders[index].shape.mesh, point);
            apart = select(0.0, leaf.clearance, leaf.list == 0u);
        } else {
            apart = outer_surface(colliders[index].shape.kind, colliders[index].shape.size, point).w;
            apart = select(apart, abs(apart), (colliders[index].flags & THIN) != 0u);
        }
        if apart < range {
            return true;
        }
    }
    return false;
}

fn sees(start: vec3<i32>, end: vec3<i32>) -> bool {
    let path = between(start, end);
    let direction = normalize_or(path, vec3(0.0, 1.0, 0.0));
    var gone = 0.0;
    for (var strides = 0u; strides < MAX_STRIDES && gone < length(path); strides++) {
        find_contacts(start + to_units(direction * gone), 0.0);
        var stride = max(clearance, CONTACT_RANGE) - GRAZING;
        for (var k = 0u; k < MAX_CONTACTS; k++) {
            let closing = -dot(contacts[k].normal, direction);
            if contacts[k].distance < CONTACT_RANGE && closing > 1e-3 && (colliders[contacts[k].collider].flags & FREE) == 0u {
                if contacts[k].distance < 2.0 * GRAZING {
                    return false;
                }
                stride = min(stride, (contacts[k].distance - GRAZING) / closing);
            }
        }
        gone += stride;
    }
    return gone >= length(path);
}
