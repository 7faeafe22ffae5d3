// Where water has lately touched: a hash table of points a spacing apart. Those on a collider are in its
// own frame, so that they move with it.

import package::faces::{Face, mark_of_part, place_on_part};
import package::liquid::liquid;

// As in mod.rs.
const WET_SLOTS = 1u << 21u;
// An entry is the time at which its point is dry, in these parts of a second, and under that a check of whose it is.
const TICKS_PER_SECOND = 64.0;
const CHECK_BITS = 10u;

// Somewhere on a frame's lattice.
struct Spot {
    place: vec3<f32>,
    // The surface's normal in that frame, or zero.
    normal: vec3<f32>,
    frame: u32,
}

// For a face that was found at `position`. Each side of a thin wall has a spot of its own, a spacing out.
fn spot_on(face: Face, position: vec3<f32>) -> Spot {
    let place = place_on_part(face.part, position + face.normal * (1.0 - face.distance) * liquid.spacing);
    let foot = place_on_part(face.part, position - face.normal * face.distance * liquid.spacing);
    return Spot(place, place - foot, mark_of_part(face.part));
}

fn spot_in_world(position: vec3<f32>) -> Spot {
    return Spot(position / liquid.spacing, vec3(0.0), 0u);
}

fn corner_of(spot: Spot, corner: u32) -> vec3<f32> {
    return floor(spot.place) + vec3<f32>(vec3(corner & 1u, (corner >> 1u) & 1u, corner >> 2u));
}

// A point's slot and its check.
fn address_of(frame: u32, point: vec3<f32>) -> vec2<u32> {
    var bits = dot(vec3<u32>(vec3<i32>(point)), vec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu)) + frame * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits ^= bits >> 13u;
    return vec2(bits % WET_SLOTS, bits >> (32u - CHECK_BITS));
}

// A point that is marked with a strength of 1 fades to 0 in this many ticks.
fn fading_ticks() -> f32 {
    return 1.4 * liquid.drying_seconds * TICKS_PER_SECOND;
}
