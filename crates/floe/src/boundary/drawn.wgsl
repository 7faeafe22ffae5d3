// What a renderer asks of the colliders. Positions are in m, and distances in spacings.

import package::boundary::collider_part::{arm_to, colliders};
import package::boundary::contacts::{clearance, contacts};
import package::boundary::narrow_phase::find_contacts_before;
import package::constants::{CONTACT_RANGE, MAX_CONTACTS, SHAPELESS, THIN};
import package::geometry::primitive::local_point;
import package::params::params;

// No face is found from further than this.
const FACE_RANGE = CONTACT_RANGE;
const MAX_FACES = MAX_CONTACTS;

struct Face {
    normal: vec3<f32>,
    // Negative inside a solid, and FACE_RANGE if there is no face.
    distance: f32,
    part: u32,
    // Whether it is the wall of a container, which has no thickness.
    is_thin: bool,
}

// The last node holds the scale.
fn in_units(position: vec3<f32>) -> vec3<i32> {
    let scale = colliders[arrayLength(&colliders) - 1u].shape.size;
    params.units_per_spacing = scale.x;
    params.spacings_per_unit = 1.0 / scale.x;
    return vec3<i32>(clamp(position * scale.y, vec3(-1e9), vec3(1e9)));
}

fn has_colliders() -> bool {
    return colliders[0].shape.kind != SHAPELESS || colliders[0].skip > 1u;
}

// Looks for the faces near a position. Gives a distance within which there is none.
fn find_faces(position: vec3<f32>) -> f32 {
    params.collider_count = arrayLength(&colliders) - 1u;
    find_contacts_before(params.collider_count, in_units(position), 0.0);
    return clearance;
}

// One of those that were last found, nearest first.
fn found_face(rank: u32) -> Face {
    let contact = contacts[rank];
    return Face(contact.normal, contact.distance, contact.collider, (contact.flags & THIN) != 0u);
}

// A position in the frame of a collider's part, in spacings.
fn place_on_part(part: u32, position: vec3<f32>) -> vec3<f32> {
    return local_point(colliders[part].shape, arm_to(part, in_units(position)));
}

// A number that the part has in every frame.
fn mark_of_part(part: u32) -> u32 {
    return colliders[part].shape.group;
}
