//! What a particle's `piece` can be, and the `bond` that goes with it.

use glam::{IVec3, Vec3};

use super::Attributes;
use crate::params::Params;

pub const LIQUID: u32 = 0;
/// Ice that moves as the liquid does, and can start a piece.
pub const LOOSE: u32 = 1;
/// Ice that moves as the liquid does, and can only join a piece.
pub const CRUMB: u32 = 2;
/// Ice that stands still in the world, or that [drifts](Drift) until it is a free piece.
pub const HELD: u32 = 3;
/// From here on, it is this plus the slot of a free piece.
pub const FIRST_FREE: u32 = 4;
/// Only in an assignment: the particle leaves the world.
pub const REMOVED: u32 = 1 << 24;

pub const LIQUID_SHIFT: u32 = 28;

/// A particle's liquid and its piece, in one word.
#[inline(always)]
pub fn matter(liquid: u8, piece: u32) -> u32 {
    u32::from(liquid) << LIQUID_SHIFT | piece
}

#[inline(always)]
pub fn split_matter(matter: u32) -> (u8, u32) {
    ((matter >> LIQUID_SHIFT) as u8, matter & ((1 << LIQUID_SHIFT) - 1))
}

/// What a crack crushes of a solid that does not thaw is *grit*: crumbs that set to nothing for so many ticks. With fewer,
/// they weld the crack shut; with more, they run far. Its bond is the tick when it broke, and [`GRIT`].
pub const GRIT_TICKS: u32 = 45;
pub const GRIT: u32 = u32::MAX;

/// A free piece's particles keep their places in steps of this many to a spacing, in 21 bits an axis.
pub const PLACE_STEPS: f32 = 1024.0;
pub const MAX_PLACE: f32 = 1000.0;

/// How held ice moves while it waits to become a free piece: its velocity in steps of [`DRIFT_STEPS`] to a spacing a tick, in
/// ten bits an axis, and whether it falls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift(pub u32);

pub const DRIFT_STEPS: f32 = 32.0;

impl Drift {
    pub const NONE: Self = Self(0);
    pub const FALLS: u32 = 1 << 30;

    /// Velocities and gravity here are in spacings and ticks.
    pub fn new(velocity: Vec3, falls: bool) -> Self {
        let steps = (velocity * DRIFT_STEPS).clamp_length_max(511.0).round().as_ivec3().as_uvec3() & 0x3ff;
        Self(steps.x | steps.y << 10 | steps.z << 20 | if falls { Self::FALLS } else { 0 })
    }

    pub fn falls(self) -> bool {
        self.0 & Self::FALLS != 0
    }

    pub fn velocity(self, gravity: Vec3, ticks: f32) -> Vec3 {
        let steps = IVec3::from([22, 12, 2].map(|shift| (self.0 << shift) as i32 >> 22));
        steps.as_vec3() / DRIFT_STEPS + if self.falls() { gravity * ticks } else { Vec3::ZERO }
    }
}

impl Attributes {
    /// Where a particle of a free piece is in that piece's frame.
    #[inline]
    pub fn place_in_piece(&self) -> Vec3 {
        unpack_place(self.bond)
    }

    /// The low bits of the tick since which held ice is held.
    pub fn held_since(&self) -> u32 {
        self.bond[0]
    }

    pub fn hold(&mut self, tick: u32, drift: Drift) {
        self.set_piece(HELD);
        self.bond = [tick, drift.0];
    }

    pub fn is_grit(&self, params: &Params) -> bool {
        self.piece() == CRUMB && self.bond[1] == GRIT && params.tick.wrapping_sub(self.bond[0]) < GRIT_TICKS
    }

    /// That of held ice, in spacings a tick, this share of a tick before the tick's end.
    #[inline]
    pub fn drift_velocity(&self, before: f32, params: &Params) -> Vec3 {
        let gravity = params.gravity_kick * (params.tick_seconds.powi(2) / params.dt);
        Drift(self.bond[1]).velocity(gravity, params.tick.wrapping_sub(self.held_since()) as f32 - before)
    }

    /// The drift of ice that freezes onto this held ice at the end of the tick.
    pub fn drift_after(&self, params: &Params) -> Drift {
        Drift::new(self.drift_velocity(0.0, params), Drift(self.bond[1]).falls())
    }
}

pub fn pack_place(place: Vec3) -> [u32; 2] {
    let steps = (place.clamp(Vec3::splat(-1023.0), Vec3::splat(1023.0)) * PLACE_STEPS).round().as_ivec3();
    let [x, y, z] = (steps + (1 << 20)).as_uvec3().to_array();
    [x | z << 21, y | z >> 11 << 21]
}

#[inline]
pub fn unpack_place([first, second]: [u32; 2]) -> Vec3 {
    let steps = [first & 0x1f_ffff, second & 0x1f_ffff, first >> 21 | second >> 21 << 11];
    (IVec3::from(steps.map(|steps| steps as i32)) - (1 << 20)).as_vec3() / PLACE_STEPS
}
