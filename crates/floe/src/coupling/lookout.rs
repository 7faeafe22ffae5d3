//! The water that a fast body is about to enter.
//!
//! News of an impact would reach the host after the body had gone through the pool. So a probe counts the water along its path
//! beforehand, and the controller expects the drag and the buoyancy of that.

use glam::{Mat3, Quat, Vec3};

use super::BodyPath;
use crate::{
    config::Conditions,
    geometry::{Pose, Shape},
};

/// A lookout's words: the mass in each bin along the path, in the main liquid's particles, and then the sum of their speeds along it, in these steps
/// of a spacing a tick.
pub const LOOKOUT_BINS: u32 = 15;
pub const LOOKOUT_WORDS: u32 = LOOKOUT_BINS + 1;
pub const LOOKOUT_STEPS: f32 = 16.0;

/// The share of the water in its way that a body brings up to its own speed: drag, and the slam of entering.
const SWEPT_SHARE: f32 = 0.6;

/// A probe is at least this many spacings wide, or it would slip between the particles.
const MIN_WIDTH: f32 = 2.0;

/// Lengths are in m.
#[derive(Clone, Copy, Debug)]
pub struct Lookout {
    pub first_word: u32,
    pub direction: Vec3,
    /// Of the probe and of the body, along the path.
    pub length: f32,
    pub body_length: f32,
    /// The mass that the body sweeps for each particle in the probe, over its own.
    pub share_per_particle: f32,
}

impl Lookout {
    /// A lookout and its probe's box, for a body of this mass in kg that outruns its reports.
    pub fn cast(path: &BodyPath, kilograms: f32, conditions: Conditions) -> Option<(Self, Shape, Pose)> {
        let (Conditions { spacing, delay, tick_seconds, .. }, (centre, half)) = (conditions, path.local_box);
        let middle = path.to.transform(centre);
        let velocity = (middle - path.from.transform(centre)) / tick_seconds;
        if delay <= tick_seconds || velocity.length() * delay < spacing {
            return None;
        }
        let way = (velocity + conditions.gravity * (delay / 2.0)) * (delay + tick_seconds);
        let direction = way.try_normalize()?;
        let rotation = Quat::from_rotation_arc(Vec3::Y, direction);
        // Of the upright box with the same spread, which a turned or a round body does not overfill.
        let turn = Mat3::from_quat(rotation.conjugate() * path.to.rotation.normalize());
        let spread = (turn * Mat3::from_diagonal(half)).transpose().to_cols_array_2d();
        let size = Vec3::from(spread.map(|row| 2.0 * Vec3::from(row).length()));
        let size = size * (path.volume / size.element_product().max(1e-18)).cbrt();
        let probe = size.max(Vec3::splat(MIN_WIDTH * spacing)).with_y(way.length());
        let share_per_particle =
            conditions.particle_mass / kilograms * (size.x * size.z) / (probe.x * probe.z);
        let lookout =
            Self { first_word: 0, direction, length: probe.y, body_length: size.y, share_per_particle };
        let pose = Pose::new(middle + direction * (size.y + probe.y) / 2.0, rotation);
        Some((lookout, Shape::Cuboid { size: probe }, pose))
    }

    pub fn read(self, answers: &[i32]) -> WaterAhead<'_> {
        WaterAhead {
            lookout: self,
            words: &answers[self.first_word as usize..][..LOOKOUT_WORDS as usize],
            gone: 0.0,
        }
    }

    pub fn is_sound(&self, words: usize) -> bool {
        (self.direction * self.length * self.body_length * self.share_per_particle).is_finite()
            && self.length > 0.0
            && self.first_word as usize + LOOKOUT_WORDS as usize <= words
    }
}

/// What a lookout saw, and how far the body has gone into that.
pub struct WaterAhead<'a> {
    lookout: Lookout,
    words: &'a [i32],
    gone: f32,
}

impl WaterAhead<'_> {
    /// Moves the body on by a tick at this velocity, and returns the water's push as an acceleration. Both are in SI units.
    pub fn push(&mut self, velocity: Vec3, conditions: Conditions) -> Vec3 {
        let (Lookout { direction, body_length, .. }, seconds) = (self.lookout, conditions.tick_seconds);
        let (counts, flow) = self.words.split_at(LOOKOUT_BINS as usize);
        let count: f32 = counts.iter().map(|&count| count as f32).sum();
        let flow = flow[0] as f32 / LOOKOUT_STEPS / count.max(1.0) * conditions.spacing / seconds;
        let (speed, from) = (velocity.dot(direction), self.gone);
        let slowing = |swept: f32| (speed - flow).max(0.0) * (1.0 - (1.0 + SWEPT_SHARE * swept).recip());
        let lost = slowing(self.swept(from, from + speed * seconds));
        self.gone += (speed - lost / 2.0) * seconds;
        // What it displaces must be sped up too.
        let displaced = self.swept(self.gone - body_length, self.gone);
        let lift = -conditions.gravity * ((1.0 + SWEPT_SHARE) * displaced / (1.0 + SWEPT_SHARE * displaced));
        lift - direction * (lost / seconds)
    }

    /// The water's mass between two distances along the path, over the body's.
    fn swept(&self, from: f32, to: f32) -> f32 {
        let [from, to] = [from, to].map(|gone| gone / self.lookout.length * LOOKOUT_BINS as f32);
        let part = |bin: u32| {
            (to.min(bin as f32 + 1.0) - from.max(bin as f32)).max(0.0) * self.words[bin as usize] as f32
        };
        (0..LOOKOUT_BINS).map(part).sum::<f32>() * self.lookout.share_per_particle
    }
}
