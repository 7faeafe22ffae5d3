//! The lift of the water between a body and the floor or wall that it lies against.
//!
//! No particle fits in there, so the water above would press even a light body down for good. The
//! particles round the rim stand in: each one lifts the triangle between its stretch of the rim and
//! the body's middle, by the pressure with which it leans on the body. That is good to about a
//! tenth of the pressure, which in deep water would lift a heavy body, so only light ones get it.
//! And only once the water can about carry them: until then it would just raise a grounded body's proxy.

use glam::{IVec3, Vec3, Vec3A};

use super::load::{self, Load};
use crate::{
    boundary::{ColliderPart, Walls, contacts::Contact},
    params::Params,
};

/// The share of the liquid's density below which a body gets the lift.
pub const LIGHT: f32 = 0.9;

/// The share of its weight that the water must carry, with the lift, for the lift to act.
pub const CARRIED: f32 = 0.85;

/// The share by which a body's mean support follows that of one substep.
pub const SUPPORT_SMOOTHING: f32 = 0.05;

/// The water that leans into a sharp wedge is this much deeper than the one layer at a square corner.
pub const WEDGE_DEPTH: f32 = 0.7;

/// Two faces with a smaller sine between them are a gap that water passes, not a wedge that it ends in.
pub const OPEN_GAP: f32 = 0.15;

/// Hands `add` what a particle among these contacts adds to each body's load by the lift.
pub fn lift_bodies(
    (walls, params): (Walls, &Params),
    position: IVec3,
    (contacts, slopes, compression): (&[Contact], &[f32], f32),
    mut add: impl FnMut(u32, Load),
) {
    let (gravity, pressure) = (params.gravity_kick, params.pressure_kick * compression);
    let part = |contact: &Contact| walls.part_of(contact);
    let is_floor = |contact: &Contact| contact.is_floor(gravity);
    let is_side =
        |(contact, _): &(&Contact, _)| part(contact).flags & ColliderPart::BUOYANT != 0 && !is_floor(contact);
    let Some((side, slope)) = contacts.iter().zip(slopes).find(is_side) else { return };
    // Of two free bodies, only the lower is the other's ground.
    let is_ground = |contact: &&Contact| {
        part(contact).body != part(side).body
            && (part(contact).flags & ColliderPart::FREE == 0 || is_floor(contact))
    };
    for floor in contacts.iter().filter(is_ground) {
        let (at, impulse) = lift(walls, position, floor, side, -pressure * slope);
        if part(side).flags & ColliderPart::LIFTING == 0 {
            add(part(side).body, load::held_back(impulse, params));
            continue;
        }
        for (part, impulse) in [(part(side), impulse), (part(floor), -impulse)] {
            if part.flags & ColliderPart::FREE != 0 {
                let arm = walls.scale.between(part.shape.pivot, at);
                add(part.body, load::push(part, arm, impulse, Vec3::ZERO, params.dt));
            }
        }
    }
}

/// `leaning` is the impulse of the particle's pressure on the body's `side`.
fn lift(walls: Walls, position: IVec3, floor: &Contact, side: &Contact, leaning: f32) -> (IVec3, Vec3) {
    let part = &walls.part_of(side).shape;
    let middle = part.rotation * part.offset;
    let away =
        Vec3A::from(walls.scale.between(part.pivot, position) - middle).reject_from_normalized(floor.normal);
    let cosine = side.normal.dot(floor.normal);
    let outward = side.normal - floor.normal * cosine;
    // The particle itself already presses on all up to where the two faces' planes meet.
    let wedge =
        (side.distance - floor.distance * cosine) * (outward.length_squared() / OPEN_GAP.powi(2)).min(1.0);
    let layer = floor.nearness() / (1.0 + WEDGE_DEPTH * (-cosine).max(0.0));
    let impulse = floor.normal * (leaning * layer * (away.dot(outward) - wedge) / 2.0);
    (walls.scale.moved(position, away / -3.0), impulse.into())
}
