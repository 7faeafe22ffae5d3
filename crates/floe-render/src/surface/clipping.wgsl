// Cuts an ellipsoid off at the colliders around its centre.

import package::camera::{NOTHING, camera, centre_of, ray_through};
import package::colliders::cut_margin;
import package::faces::{FACE_RANGE, find_faces, found_face};
import package::liquid::liquid;
import package::surface::scene::scene_depth_at;

// A plane is four signed bytes: its normal, and how far it is behind the centre, in FACE_RANGE. Zero is none.
const NO_PLANES = vec3(0u);

fn planes_at(centre: vec3<f32>) -> vec3<u32> {
    var planes = NO_PLANES;
    find_faces(centre);
    for (var rank = 0u; rank < 3u; rank++) {
        let face = found_face(rank);
        planes[rank] = select(0u, pack4x8snorm(vec4(face.normal, (face.distance - cut_margin(face)) / FACE_RANGE)), face.distance < FACE_RANGE);
    }
    return planes;
}

// From 0 to 1: whether a plane stands across a unit direction.
fn is_walled(planes: vec3<u32>, direction: vec3<f32>) -> f32 {
    var most = 0.0;
    for (var rank = 0; rank < 3; rank++) {
        most = max(most, -dot(unpack4x8snorm(planes[rank]).xyz, direction));
    }
    return smoothstep(0.3, 0.6, most);
}

// The depth at which a pixel's ray enters what is left of an ellipsoid, which it crosses between two `depths`.
// `centre` is relative to the eye.
fn clipped(planes: vec3<u32>, centre: vec3<f32>, pixel: vec2<u32>, depths: vec2<f32>) -> f32 {
    let ray = ray_through(camera, centre_of(pixel));
    var left = depths;
    for (var rank = 0; rank < 3 && planes[rank] != 0u; rank++) {
        let plane = unpack4x8snorm(planes[rank]);
        let rate = dot(plane.xyz, ray.step);
        let behind = dot(plane.xyz, centre - ray.origin) - plane.w * FACE_RANGE * liquid.spacing;
        if rate > 1e-6 {
            left.x = max(left.x, behind / rate);
        } else {
            left.y = min(left.y, behind / min(rate, -1e-6));
        }
    }
    // Smoothing might lift it through the wall that hides it.
    let is_hidden = left.x > scene_depth_at(centre_of(pixel)).y;
    return select(left.x, NOTHING, left.x >= left.y || is_hidden);
}
