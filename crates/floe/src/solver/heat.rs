//! Heat and phase.
//!
//! A particle's *heat* is its enthalpy in degrees of liquid water: its temperature above zero, then
//! a plateau of latent heat, then ice, which takes half as much for each degree. It freezes at the
//! bottom of the plateau and melts at the top, so its phase cannot flicker.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Params, Scale, Solid,
    contacts::{Contact, Contacts, REACH},
    kernel::{SLOPE_SCALE, volume_integral},
};

pub const LATENT: f32 = 80.0;

/// The default rate of heat zones, and that of colliders with a temperature, 1/s.
pub const DEFAULT_RATE: f32 = 24.0;

/// What a particle's `piece` can be. Loose ice and crumbs move as the liquid does; only loose ice can
/// start a piece. Held ice stands still in the world. From `FIRST_FREE` on, it is a free piece's slot.
pub const LIQUID: u32 = 0;
pub const LOOSE: u32 = 1;
pub const CRUMB: u32 = 2;
pub const HELD: u32 = 3;
pub const FIRST_FREE: u32 = 4;

/// Set beside a piece when the particle touches a collider that anchors ice.
pub const ANCHORED: u32 = 1 << 31;

/// Frozen particles nearer than this belong together.
pub const LINK: f32 = 1.6;

/// Loose ice with this many frozen neighbours starts a piece.
pub const SEED: u32 = 6;

/// Ice nearer than this to a collider has frozen to it.
pub const ANCHOR_REACH: f32 = 0.9;

/// Ice of a lower density, and crumbs, freeze only to what they lie on, so that spray does not stud
/// walls and roofs.
pub const CLINGING: f32 = 0.8;

/// A pair exchanges `CONDUCTION_SCALE α u² ΔT`, which is `α ∇²T` in the continuum.
pub const CONDUCTION_SCALE: f32 = 6.0 / volume_integral(2, 2);

/// Flags of a collider's solids. One that heats has its temperature as `effect`; a heat zone has
/// that, and its rate times the tick.
pub const HEATS: u32 = 1 << 8;
pub const SHEDS_ICE: u32 = 1 << 9;

/// Flags of a heat zone that sets the phase at once.
pub const FREEZES: u32 = 1 << 10;
pub const MELTS: u32 = 1 << 11;

/// The temperatures that those leave, °C.
pub const SPELL_COLD: f32 = -10.0;
pub const SPELL_WARM: f32 = 4.0;

/// A free piece's particles keep their places in steps of this many to a spacing, in 21 bits an axis.
pub const PLACE_STEPS: f32 = 1024.0;
pub const FARTHEST_PLACE: f32 = 1000.0;

pub fn heat_at(celsius: f32) -> f32 {
    if celsius >= 0.0 { celsius } else { celsius / 2.0 - LATENT }
}

#[inline(always)]
pub fn temperature_of(heat: f32) -> f32 {
    heat.max(0.0) + 2.0 * (heat + LATENT).min(0.0)
}

/// The heat after a source at `celsius` has acted for a tick. It never overshoots.
#[inline]
pub fn pulled(heat: f32, celsius: f32, strength: f32) -> f32 {
    let goal = heat_at(celsius);
    (heat + (celsius - temperature_of(heat)) * strength).clamp(heat.min(goal), heat.max(goal))
}

/// The heat of a particle inside a heat zone.
#[inline]
pub fn in_zone(heat: f32, zone: &Solid) -> f32 {
    match zone.flags {
        FREEZES => heat.min(heat_at(SPELL_COLD)),
        MELTS => heat.max(SPELL_WARM),
        _ => pulled(heat, zone.effect[0], zone.effect[1]),
    }
}

/// The heat of a particle among these faces, and whether one of them anchors ice.
#[inline]
pub fn at_walls(
    mut heat: f32,
    contacts: &Contacts,
    solids: &[Solid],
    can_cling: bool,
    params: &Params,
) -> (f32, bool) {
    let mut is_anchored = false;
    for face in contacts.faces() {
        let solid = &solids[face.solid as usize];
        if solid.flags & HEATS != 0 {
            heat = pulled(
                heat,
                solid.effect[0],
                DEFAULT_RATE * params.heat_seconds * (2.0 * (REACH - face.distance)).min(1.0),
            );
        }
        let clings = can_cling || face.normal.dot(params.gravity_kick) < -0.5 * params.gravity_kick.length();
        is_anchored |= clings
            && solid.flags & (Solid::FIXED | SHEDS_ICE) == Solid::FIXED
            && face.distance < ANCHOR_REACH;
    }
    (heat, is_anchored)
}

/// How much of a particle is open to the air, from 0 to 1. Spray has a low density. The top of a pool has
/// not, but its neighbours lie to one side: `lopsided` is the sum of `u²` times the way from each.
#[inline]
pub fn exposure(density: f32, heat: f32, lopsided: Vec3, contacts: &Contacts) -> f32 {
    let off_wall = |outward: Vec3, face: &Contact| outward - face.normal * outward.dot(face.normal).min(0.0);
    let outward = contacts.faces().iter().fold(lopsided * SLOPE_SCALE, off_wall);
    // Rigid ice has no wall density, so there a wall would pass for air.
    let thinness = if heat < 0.0 && !contacts.faces().is_empty() { 0.0 } else { (0.98 - density) * 8.0 };
    thinness.max((outward.length() - 0.2) * 4.0).clamp(0.0, 1.0)
}

/// The `piece` that a particle would have with this heat.
#[inline]
pub fn phase_at(heat: f32, piece: u32) -> u32 {
    match piece {
        LIQUID if heat <= -LATENT => LOOSE,
        _ if heat >= 0.0 => LIQUID,
        _ => piece,
    }
}

pub fn pack(place: Vec3) -> [u32; 2] {
    let steps = (place.clamp(Vec3::splat(-1023.0), Vec3::splat(1023.0)) * PLACE_STEPS).round().as_ivec3();
    let [x, y, z] = (steps + (1 << 20)).as_uvec3().to_array();
    [x | z << 21, y | z >> 11 << 21]
}

#[inline]
pub fn unpack([low, high]: [u32; 2]) -> Vec3 {
    let steps = [low & 0x1f_ffff, high & 0x1f_ffff, low >> 21 | high >> 21 << 11];
    (IVec3::from(steps.map(|steps| steps as i32)) - (1 << 20)).as_vec3() / PLACE_STEPS
}

/// Where a particle of a free piece is, and how fast it goes.
#[inline]
pub fn carried(piece: &Solid, place: [u32; 2], scale: Scale) -> (IVec3, Vec3) {
    let arm = piece.rotation * (unpack(place) + piece.offset);
    (scale.moved(piece.pivot, arm), piece.velocity_at(arm))
}

/// A particle joins or leaves rigid ice. Backends report these, and the world answers with more.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
pub struct Change {
    /// For a free piece, the packed place in x and y; for held ice, the position.
    pub place: IVec3,
    pub id: u32,
    /// What it had as it froze.
    pub velocity: Vec3,
    /// With [`ANCHORED`].
    pub piece: u32,
}

impl Change {
    pub fn packed(place: [u32; 2]) -> IVec3 {
        IVec3::new(place[0] as i32, place[1] as i32, 0)
    }

    pub fn own_place(&self) -> [u32; 2] {
        [self.place.x as u32, self.place.y as u32]
    }
}
