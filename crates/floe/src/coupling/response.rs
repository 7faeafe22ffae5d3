//! How the host's body answers the pushes that it is given.
//!
//! A load, a rope or the ground can make it yield far less than its mass says. Floe is told of none of them, so it measures
//! the yield along each axis, and changes the push by as much as that calls for: incremental dynamic inversion.

use glam::Vec3;

use super::controller::Pair;

/// The share by which the means follow one tick. With more, an engine whose velocities are half a tick old rattles.
const SMOOTHING: f32 = 0.25;

/// Old evidence fades by this factor a tick, and weighs at most so many times the newest. With more, one knock hides a load for a second.
const EVIDENCE_KEPT: f32 = 0.9;
const MEMORY: f32 = 4.0;

/// A body's being loaded changes a push by at most this share of itself. With more, a raft drops away from its load.
const MAX_BOOST: f32 = 0.5;

/// Changes of acceleration under about the root of this, in SI units, are no evidence: the body then counts as free.
const NOISE: f32 = 1e-6;

/// All are accelerations in SI units. A push is that which it would give the body alone.
#[derive(Clone, Debug, Default)]
pub struct Response {
    pub mean_push: Pair,
    pub mean_acceleration: Pair,
    /// The newer first.
    pub last_pushes: [Pair; 2],
    pub last_acceleration: Pair,
    /// Sums of squares: of the changes in the push, and of those in the acceleration.
    pub asked: Pair,
    pub yielded: Pair,
}

impl Response {
    pub fn note(&mut self, push: Pair, acceleration: Pair) {
        for k in 0..2 {
            // Over two ticks, since some of a push shows in the path a tick late.
            let (asked, yielded) =
                ((push[k] - self.last_pushes[1][k]) / 2.0, acceleration[k] - self.last_acceleration[k]);
            let (asked, yielded) =
                (asked * asked, (yielded * yielded).min(4.0 * (asked * asked + self.asked[k]) + NOISE));
            let kept = (MEMORY * (asked + yielded + NOISE) / (self.asked[k] + self.yielded[k] + NOISE))
                .min(Vec3::splat(EVIDENCE_KEPT));
            (self.asked[k], self.yielded[k]) =
                (self.asked[k] * kept + asked, self.yielded[k] * kept + yielded);
            self.mean_push[k] += (push[k] - self.mean_push[k]) * SMOOTHING;
            self.mean_acceleration[k] += (acceleration[k] - self.mean_acceleration[k]) * SMOOTHING;
        }
        (self.last_pushes, self.last_acceleration) = ([push, self.last_pushes[0]], acceleration);
    }

    /// The share of a push by which it yields, along or about each axis as `k` is 0 or 1. Whatever else shakes the
    /// body makes this too high, which is the safe side.
    pub fn yielding(&self, k: usize) -> Vec3 {
        ((self.yielded[k] + NOISE) / (self.asked[k] + NOISE)).min(Vec3::ONE).map(f32::sqrt)
    }

    /// The push at which `own · push + (1 - own) · acceleration` is as wanted.
    pub fn push_for(&self, k: usize, wanted: Vec3, own: f32) -> Vec3 {
        let lacking = wanted - self.mean_push[k] * own - self.mean_acceleration[k] * (1.0 - own);
        let (if_free, boost) =
            (self.mean_push[k] + lacking, lacking / (own + (1.0 - own) * self.yielding(k)) - lacking);
        if_free + boost.clamp_length_max(MAX_BOOST * if_free.length())
    }

    /// Whether it has lately been given next to nothing.
    pub fn is_unpushed(&self) -> bool {
        self.mean_push.iter().all(|push| push.length() < 0.01)
    }

    pub fn is_sound(&self) -> bool {
        let [newer, older] = self.last_pushes;
        let pairs = [
            self.mean_push,
            self.mean_acceleration,
            newer,
            older,
            self.last_acceleration,
            self.asked,
            self.yielded,
        ];
        pairs.as_flattened().iter().all(|part| part.is_finite())
            && [self.asked, self.yielded].as_flattened().iter().all(|sum| sum.min_element() >= 0.0)
    }
}
