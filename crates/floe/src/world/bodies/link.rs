//! The host's end of a free body's proxy: what the host is owed, and what keeps the two together.
//!
//! The host gets every impulse once, but late. So that it need not sink meanwhile, it also gets an
//! *advance*, which the proxy is spared and which is taken off the impulse when that arrives. The
//! advance follows the gap between proxy and host, and so settles on the steady force.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::Mass;
use crate::{
    Pose,
    solver::{Body, Drift},
};

/// A linear and an angular quantity; the angular one is about the pivot.
pub(crate) type Pair = [Vec3; 2];

/// The damper's time constant, in delays. Above one it takes more energy out than the delay puts in.
const SLACK: f32 = 1.3;

/// How the advance follows the gap and its integral, in units of the damper's time constant. A linear
/// model of light, heavy, stacked and grounded bodies is stable up to about 0.95 and 0.04.
const FOLLOWING: f32 = 0.8;
const LEARNING: f32 = 0.035;

/// Support of up to this many times a body's weight is learnt over this many of those time constants.
const MOST_LOADED: f32 = 1.5;
const LOADING: f32 = 6.0;

/// How far ahead a hinged body's tipping is made up for, in the same units.
const TIPPING_LEAD: f32 = 1.25;

/// The time in which a body gets back the momentum that lent mass took up, s. With much of
/// that and a long delay it is more, as the proxy could not hold back a host that got it so soon.
const REPAYMENT: f32 = 0.5;
const REPAYMENT_PER_HEFT: f32 = 4.0;

/// The shortest time constant of a mooring, s. An engine's velocities can be half a tick old.
const MOORING_SECONDS: f32 = 0.06;

/// The world's numbers that a link needs.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// m.
    pub spacing: f32,
    pub tick_seconds: f32,
    /// From a push to the host's feeling it, s.
    pub delay: f32,
    /// kg.
    pub particle_mass: f32,
    /// m/s².
    pub gravity: Vec3,
}

/// In SI units, except the drift.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Link {
    kilograms: f32,
    inertia: Mat3,
    inverse_mass: Mat3,
    inverse_inertia: Mat3,
    /// From the pivot to the centre of mass.
    arm: Vec3,
    /// The host's in the last tick, in solver units.
    motion: Option<Pair>,
    /// Its index among the last tick's bodies, if the backend still has that tick's drifts.
    #[serde(skip)]
    pub index: Option<u32>,
    /// As last reported.
    pub drift: Drift,
    /// In the last tick.
    gravity: Vec3,
    /// The steady acceleration that the water gives it.
    steady: Pair,
    /// The impulse that the next tick advances.
    advance: Pair,
    borrowed: Pair,
    owed: Pair,
    /// How far the host has moved and turned while it is moored.
    strayed: Pair,
}

impl Link {
    /// Makes a body that follows the host into a proxy. Returns the advance that the tick carries.
    pub fn free(&mut self, body: &mut Body, mass: &Mass, pose: Pose, terms: Terms) -> Pair {
        let mobility = mass.mobility(pose.rotation);
        (self.kilograms, self.inertia) = (mass.kilograms(), mobility.inertia);
        (self.inverse_mass, self.inverse_inertia) = (mobility.inverse_mass, mobility.inverse_inertia);
        self.gravity = terms.gravity;
        self.arm = pose.rotation * (mass.centre() - mass.pivot());
        let [velocity, spin] =
            self.motion.replace([body.velocity, body.spin]).unwrap_or([body.velocity, body.spin]);
        let (advance, [linear, angular]) = (std::mem::take(&mut self.advance), terms.impulse_units());
        let columns = |matrix: Mat3| matrix.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
        *body = Body {
            previous: self.index.unwrap_or(Body::GIVEN),
            tether: (SLACK * terms.delay).recip(),
            inverse_mass: columns(mobility.inverse_mass * terms.particle_mass),
            inverse_inertia: columns(mobility.inverse_inertia * angular),
            advance_force: advance[0] / linear / terms.tick_seconds,
            advance_torque: advance[1] / angular / terms.tick_seconds,
            // Only along the ways in which it can move.
            jolt: mobility.inverse_mass * ((body.velocity - velocity) * self.kilograms),
            spin_jolt: mobility.inverse_inertia * (self.inertia * (body.spin - spin)),
            given: self.drift,
            ..*body
        };
        advance
    }

    /// Takes in the report of a tick that carried this advance.
    pub fn land(&mut self, drift: &Drift, advanced: Pair, terms: Terms) {
        (self.drift, self.strayed) = (*drift, Pair::default());
        let (seconds, [linear, angular]) = (terms.tick_seconds, terms.impulse_units());
        let felt = [drift.impulse * linear, drift.angular_impulse * angular];
        let absorbed = self.momentum([drift.absorbed * terms.spacing, drift.absorbed_spin]);

        let lag = SLACK * terms.delay;
        let gap = self.gap(terms);
        // Most bodies end up afloat, so support of up to their weight is learnt as fast as it is felt.
        let up = -self.gravity.normalize_or_zero();
        let (weight, held, gap_up) = (self.gravity.length(), self.steady[0].dot(up), gap[0].dot(up));
        let support = (self.inverse_mass * felt[0] / seconds).dot(up);
        if gap_up > 0.0 {
            self.steady[0] += up * (support.min(weight) - held).max(0.0) * (seconds / lag);
        }
        // More may be a load or only a plunge, so it is learnt slowly, and unlearnt as soon as it lifts the host.
        let for_load = support.clamp(weight, MOST_LOADED * weight) - held.max(weight);
        if for_load * gap_up > 0.0 {
            self.steady[0] += up * for_load * (seconds / (LOADING * lag));
        }
        for (steady, gap) in self.steady.iter_mut().zip(gap) {
            *steady += gap * (LEARNING / (1.0 + drift.heft) * seconds / lag.powi(3));
        }
        let mut acceleration = self.advanced_acceleration(terms);
        // Above a hinge, gravity tips the host away from its proxy harder than a long lag lets the gap
        // pull it back. The host's own spin stands in for how the gap has changed since the report.
        if let Some([_, spin]) = self.motion.filter(|_| self.arm.dot(up) > 0.0) {
            let ahead = gap[1] - spin * (TIPPING_LEAD * lag);
            acceleration[1] +=
                self.inverse_inertia * ahead.cross(self.arm).cross(self.gravity * self.kilograms);
        }
        let next = self.momentum(acceleration.map(|part| part * seconds));
        for k in 0..2 {
            let repaid = self.borrowed[k] * (seconds / REPAYMENT.max(REPAYMENT_PER_HEFT * drift.heft * lag));
            self.borrowed[k] += absorbed[k] - repaid;
            self.advance[k] += next[k];
            self.owed[k] += felt[k] - advanced[k] - absorbed[k] + repaid + next[k];
        }
    }

    /// Stands in for the report of a tick in which the water was asleep or paused. A body that it touched
    /// keeps its last push, and a spring and a damper hold it where that push is true.
    pub fn moor(&mut self, terms: Terms) {
        let (Some([velocity, spin]), true) = (self.motion, self.drift.touching > 0.0) else { return };
        let (seconds, lag) = (terms.tick_seconds, SLACK * terms.delay);
        let (motion, slack) = ([velocity * terms.spacing, spin], lag.max(MOORING_SECONDS));
        let (push, mut hold) =
            (self.advanced_acceleration(terms).map(|part| part * seconds), Pair::default());
        for k in 0..2 {
            self.strayed[k] += motion[k] * seconds;
            hold[k] = -(self.strayed[k] * (FOLLOWING / slack) + motion[k]) * (seconds / slack);
        }
        let (push, hold) = (self.momentum(push), self.momentum(hold));
        for k in 0..2 {
            self.advance[k] += push[k];
            self.owed[k] += push[k] + hold[k];
        }
    }

    /// Whether the water could stop without leaving it half paid.
    pub fn can_moor(&self) -> bool {
        self.drift.touching > 0.0 || self.is_idle()
    }

    /// What the next advance gives the host.
    fn advanced_acceleration(&self, terms: Terms) -> Pair {
        let (gap, lag) = (self.gap(terms), SLACK * terms.delay);
        [0, 1].map(|k| self.steady[k] + gap[k] * (FOLLOWING / (lag * lag)))
    }

    /// From the host to the proxy, as last reported.
    fn gap(&self, terms: Terms) -> Pair {
        let Drift { shift, turn, .. } = self.drift;
        [shift * terms.spacing, turn.xyz() * 2.0 * turn.w.signum()]
    }

    fn momentum(&self, [velocity, spin]: Pair) -> Pair {
        [velocity * self.kilograms, self.inertia * spin]
    }

    /// What the host has not yet had, with the angular part about the centre of mass.
    ///
    /// What a hinge or a lock would only take up again is left out: a solver lets some of it through
    /// as wobble, which a light body's water would answer too late.
    pub fn take_owed(&mut self) -> Option<Pair> {
        let [linear, angular] = std::mem::take(&mut self.owed);
        let spin = self.inverse_inertia * angular;
        let swing = spin.cross(self.arm) * self.kilograms;
        let owed = [
            self.inverse_mass * linear * self.kilograms + swing,
            self.inertia * spin - self.arm.cross(swing),
        ];
        (owed != Pair::default()).then_some(owed)
    }

    /// How fast any point of the proxy moves away from the host's, and how far it may get by the end
    /// of the next tick, in solver units.
    pub fn straying(&self, body: &Body, terms: Terms) -> (f32, f32) {
        // A push that no report has told of yet, m/s.
        const SURPRISE: f32 = 1.0;
        let speed =
            self.drift.velocity.length() + self.drift.spin.length() * body.reach + SURPRISE / terms.spacing;
        let gap = self.drift.shift.length() + 2.0 * self.drift.turn.xyz().length() * body.reach;
        (speed, gap + (speed + body.fastest()) * terms.delay)
    }

    /// Whether it is dry and has all but caught up with the host, so that it can be forgotten.
    pub fn is_idle(&self) -> bool {
        let Drift { shift, turn, velocity, touching, .. } = self.drift;
        let is_paid =
            self.owed.iter().chain(&self.borrowed).all(|left| left.length() <= 1e-4 * self.kilograms);
        is_paid
            && touching == 0.0
            && shift.length().max(velocity.length()) < 1e-2
            && turn.xyz().length() < 1e-3
    }

    pub fn is_finite(&self) -> bool {
        let pairs = [
            self.steady,
            self.advance,
            self.borrowed,
            self.owed,
            self.strayed,
            self.motion.unwrap_or_default(),
        ];
        pairs.as_flattened().iter().all(|part| part.is_finite())
            && (self.inertia * self.arm * self.kilograms + self.gravity).is_finite()
            && (self.inverse_mass + self.inverse_inertia).is_finite()
            && self.drift.is_sound()
    }
}

impl Terms {
    /// The solver's units of impulse and of angular impulse, in SI.
    fn impulse_units(&self) -> [f32; 2] {
        [self.particle_mass * self.spacing, self.particle_mass * self.spacing * self.spacing]
    }
}
