// Finds the contacts at a position.

import package::boundary::candidates::{candidates, next_candidate, spare_at};
import package::boundary::collider_part::{arm_to, colliders, container_wall, velocity_at};
import package::boundary::contacts::{CONCAVE, NO_CONTACT, Contact, add_contact, clearance, contacts};
import package::boundary::mesh_contacts::{is_deep_inside, may_be_behind, next_mesh_contact};
import package::constants::{BOX, CONTACT_RANGE, CYLINDER, MAX_CLEARANCE, MESH, NO_BODY, OPEN_TOP, SHAPELESS, THIN};
import package::geometry::bake::octree::{Leaf, mesh_leaf};
import package::geometry::math::{normalize_or, rotate};
import package::geometry::primitive::{bounds_hold, local_point, outer_surface};
import package::params::params;

// PLAIN leaves out the code for all but still boxes.
@if(PLAIN) const IS_PLAIN = true;
@else const IS_PLAIN = false;

// Which walls of a container may be in reach, as bits. The others only lower the clearance.
fn walls_in_reach(kind: u32, size: vec3<f32>, has_lid: bool, point: vec3<f32>) -> u32 {
    if kind != BOX {
        return select(1u, select(3u, 7u, has_lid), kind == CYLINDER);
    }
    let below = abs(point + size);
    let above = select(abs(point - size), vec3(MAX_CLEARANCE), vec3(false, !has_lid, false));
    let far = min(select(below, vec3(MAX_CLEARANCE), below < vec3(CONTACT_RANGE)), select(above, vec3(MAX_CLEARANCE), above < vec3(CONTACT_RANGE)));
    clearance = min(min(clearance, far.x), min(far.y, far.z));
    let bits = vec3<u32>(below < vec3(CONTACT_RANGE)) + 8u * vec3<u32>(above < vec3(CONTACT_RANGE));
    return bits.x + 2u * bits.y + 4u * bits.z;
}

// The first contacts, for a point inside a hollow box: the nearer wall along each axis. None hides another.
fn take_walls_around(index: u32, point: vec3<f32>, has_lid: bool) {
    let side = select(vec3(-1.0), vec3(1.0), point < vec3(0.0));
    var apart = colliders[index].shape.size - abs(point);
    let far = colliders[index].shape.size + abs(point);
    apart.y = select(apart.y, MAX_CLEARANCE, !has_lid && point.y >= 0.0);
    clearance = min(min(clearance, far.y), min(apart.x, min(apart.y, apart.z)));
    let axes = select(vec3(0u, 1u, 2u), vec3(1u, 0u, 2u), apart.y < apart.x);
    var order = select(axes, axes.xzy, apart.z < max(apart.x, apart.y));
    order = select(order, order.yxz, apart.z < min(apart.x, apart.y));
    for (var k = 0u; k < 3u; k++) {
        let along = vec3<f32>(vec3(order[k]) == vec3(0u, 1u, 2u));
        let distance = dot(apart, along);
        if distance < CONTACT_RANGE {
            contacts[k] = Contact(rotate(colliders[index].shape.rotation, side * along), distance, index, colliders[index].flags);
        }
    }
}

fn is_near_moving(position: vec3<i32>) -> bool {
    for (var index = 0u; index < params.first_ice;) {
        let inside = bounds_hold(colliders[index].shape, position);
        if inside && colliders[index].body != NO_BODY {
            return true;
        }
        index = select(colliders[index].skip, index + 1u, inside);
    }
    return false;
}

// Fills in `contacts` and `clearance` for a position, `later` seconds into the substep.
fn find_contacts(position: vec3<i32>, later: f32) {
    find_contacts_before(params.collider_count, position, later);
}

// The same among the first nodes only.
fn find_contacts_before(end: u32, position: vec3<i32>, later: f32) {
    contacts = array(NO_CONTACT, NO_CONTACT, NO_CONTACT, NO_CONTACT);
    clearance = MAX_CLEARANCE;
    let spare = spare_at(position);
    var listed = candidates.indices;
    var next = 0u;
    if spare > 0.0 {
        clearance = min(MAX_CLEARANCE, CONTACT_RANGE + spare);
        next = next_candidate(params.collider_count, &listed);
    }
    while next < end {
        let index = next;
        let inside = bounds_hold(colliders[index].shape, position);
        let is_branch = colliders[index].shape.kind == SHAPELESS;
        let kind = select(colliders[index].shape.kind, BOX, IS_PLAIN);
        next = select(colliders[index].skip, index + 1u, inside);
        if spare > 0.0 {
            next = next_candidate(index, &listed);
        }
        if !inside || is_branch {
            continue;
        }
        let flags = colliders[index].flags;
        let size = colliders[index].shape.size;
        var arm = arm_to(index, position);
        if later != 0.0 {
            arm -= velocity_at(index, arm) * later;
        }
        let point = local_point(colliders[index].shape, arm);
        let is_thin = (flags & THIN) != 0u;
        let has_lid = (flags & OPEN_TOP) == 0u;
        if is_thin && kind == BOX && contacts[0].distance >= CONTACT_RANGE && all(abs(point) < size) && all(size >= vec3(CONTACT_RANGE)) {
            take_walls_around(index, point, has_lid);
            continue;
        }
        var walls = 1u;
        var leaf: Leaf;
        if kind == MESH {
            leaf = mesh_leaf(colliders[index].shape.mesh, point);
            may_be_behind = false;
            clearance = min(clearance, leaf.clearance);
            walls = select(u32(leaf.is_solid), 0xffffffffu, leaf.list != 0u);
        } else if is_thin {
            walls = walls_in_reach(kind, size, has_lid, point);
        }
        for (var turn = 0u; walls != 0u; turn++) {
            var contact: Contact;
            if kind == MESH {
                contact = next_mesh_contact(index, leaf.list, point, turn, &walls);
                if turn == 0u && contact.distance >= CONTACT_RANGE && !is_thin && is_deep_inside(colliders[index].shape.mesh, leaf, point) {
                    contact = Contact(normalize_or(point, vec3(0.0, 1.0, 0.0)), -CONTACT_RANGE, index, flags | CONCAVE);
                }
            } else {
                var face: vec4<f32>;
                if is_thin {
                    face = container_wall(kind, size, has_lid, point, firstTrailingBit(walls));
                } else {
                    face = outer_surface(kind, size, point);
                }
                contact = Contact(face.xyz, face.w, index, flags | select(0u, CONCAVE, is_thin && kind != BOX));
                clearance = min(clearance, face.w);
                walls &= walls - 1u;
            }
            if contact.distance < CONTACT_RANGE {
                clearance = min(clearance, contact.distance);
                contact.normal = rotate(colliders[index].shape.rotation, contact.normal);
                add_contact(contact);
            }
        }
    }
}
