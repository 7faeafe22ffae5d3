// Keeps what is drawn on its own side of the colliders.

import package::faces::{FACE_RANGE, Face, MAX_FACES, find_faces, found_face};
import package::liquid::liquid;
import package::math::unit_or;

// Spray and steam come no nearer to a face than this, in spacings.
const STAND_OFF = 0.25;
const MAX_STRIDES = 12;

// How far in front of a face the water is cut off, in spacings. A container's wall is drawn where it is and is
// seen from both sides, so water stops short of it.
fn cut_margin(face: Face) -> f32 {
    return select(0.0, 0.06, face.is_thin);
}

struct Move {
    position: vec3<f32>,
    // That of the last face in the way, or zero.
    normal: vec3<f32>,
}

// Moves a point by `way`, in m, and slides it along the faces that it meets.
fn slid(start: vec3<f32>, way: vec3<f32>) -> Move {
    var moved = Move(start, vec3(0.0));
    var left = way / liquid.spacing;
    for (var stride = 0; stride < MAX_STRIDES && dot(left, left) > 1e-8; stride++) {
        let room = max(find_faces(moved.position), FACE_RANGE) - STAND_OFF;
        var step = unit_or(left, vec3(0.0)) * min(length(left), room);
        left -= step;
        for (var rank = 0u; rank < MAX_FACES; rank++) {
            let face = found_face(rank);
            let overshoot = STAND_OFF - face.distance - dot(step, face.normal);
            if face.distance < FACE_RANGE && overshoot > 0.0 {
                step += face.normal * overshoot;
                left -= face.normal * min(dot(left, face.normal), 0.0);
                moved.normal = face.normal;
            }
        }
        moved.position += step * liquid.spacing;
    }
    return moved;
}
