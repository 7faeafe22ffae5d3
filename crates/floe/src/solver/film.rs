//! The lift of the water between a body and the floor or wall that it lies against.
//!
//! No particle fits in there, so the water above would press even a light body down for good. The
//! particles round the rim stand in: each one lifts the triangle between its stretch of the rim and
//! the body's middle, by the pressure with which it leans on the body. That is good to about a
//! tenth of the pressure, which in deep water would lift a heavy body, so only light ones get it.
//! And only once the water can about carry them: until then it would just raise a grounded body's proxy.

use glam::{IVec3, Vec3};

use super::{
    Obstacles, Params, Solid, Sums, body,
    contacts::{Contact, REACH},
};

/// The share of the liquid's density below which a body gets the lift.
pub const LIGHT: f32 = 0.9;

/// The share of its weight that the water must carry, with the film, for the film to act.
pub const CARRIED: f32 = 0.85;

/// The share by which a body's mean support follows that of one substep.
pub const SUPPORT_SMOOTHING: f32 = 0.05;

/// The water that leans into a sharp wedge is this much deeper than the one layer at a square corner.
pub const WEDGE_DEPTH: f32 = 0.7;

/// Two faces with a smaller sine between them are a gap that water passes, not a wedge that it ends in.
pub const OPEN_GAP: f32 = 0.15;

/// Hands `add` what a particle among these faces adds to each body's sums by the film.
pub fn push_bodies(
    (obstacles, params): (&Obstacles, &Params),
    position: IVec3,
    (faces, slopes, compression): (&[Contact], &[f32], f32),
    mut add: impl FnMut(u32, Sums),
) {
    let (gravity, pressure) = (params.gravity_kick, params.pressure_kick * compression);
    let solid = |face: &Contact| &obstacles.tree[face.solid as usize];
    let is_floor = |face: &Contact| face.normal.dot(gravity) < -0.5 * gravity.length();
    let is_side = |(face, _): &(&Contact, _)| solid(face).flags & Solid::BUOYANT != 0 && !is_floor(face);
    let Some((side, slope)) = faces.iter().zip(slopes).find(is_side) else { return };
    // Of two free bodies, only the lower is the other's ground.
    let is_ground = |face: &&Contact| {
        solid(face).body != solid(side).body && (solid(face).flags & Solid::FREE == 0 || is_floor(face))
    };
    for floor in faces.iter().filter(is_ground) {
        let (at, impulse) = lift(obstacles, position, floor, side, -pressure * slope);
        if solid(side).flags & Solid::LIFTING == 0 {
            add(solid(side).body, body::held_back(impulse, params));
            continue;
        }
        for (solid, impulse) in [(solid(side), impulse), (solid(floor), -impulse)] {
            if solid.flags & Solid::FREE != 0 {
                let arm = obstacles.scale.between(solid.pivot, at);
                add(solid.body, body::push(solid, arm, impulse, Vec3::ZERO, params.dt));
            }
        }
    }
}

/// `leaning` is the impulse of the particle's pressure on the body's `side`.
fn lift(
    obstacles: &Obstacles,
    position: IVec3,
    floor: &Contact,
    side: &Contact,
    leaning: f32,
) -> (IVec3, Vec3) {
    let solid = &obstacles.tree[side.solid as usize];
    let middle = solid.rotation * solid.offset;
    let away = (obstacles.scale.between(solid.pivot, position) - middle).reject_from_normalized(floor.normal);
    let cosine = side.normal.dot(floor.normal);
    let outward = side.normal - floor.normal * cosine;
    // The particle itself already presses on all up to where the two faces' planes meet.
    let wedge =
        (side.distance - floor.distance * cosine) * (outward.length_squared() / OPEN_GAP.powi(2)).min(1.0);
    let layer = (2.0 * (REACH - floor.distance)).min(1.0) / (1.0 + WEDGE_DEPTH * (-cosine).max(0.0));
    let impulse = floor.normal * (leaning * layer * (away.dot(outward) - wedge) / 2.0);
    (obstacles.scale.moved(position, away / -3.0), impulse)
}
