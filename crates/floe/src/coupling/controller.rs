//! The host's end of a free body's proxy: the impulses that make the host's body follow it.

use glam::{Mat3, Vec3};

use super::{Body, CoupledBody, Proxy, response::Response};
use crate::{
    config::Conditions,
    geometry::{Mass, Pose},
    key::BodyId,
};

/// A linear and an angular quantity; the angular one is about the pivot.
pub type Pair = [Vec3; 2];

/// In SI units, except the proxy. Pushes are the accelerations that they would give the body alone.
#[derive(Clone, Debug, Default)]
pub struct Controller {
    pub kilograms: f32,
    pub inertia: Mat3,
    pub inverse_mass: Mat3,
    pub inverse_inertia: Mat3,
    /// From the pivot to the centre of mass.
    pub arm: Vec3,
    /// The host's in the last tick, in solver units.
    pub motion: Option<Pair>,
    /// Its index among the last tick's bodies, if the backend still has that tick's proxies.
    pub index: Option<u32>,
    /// As last reported, and how it then moved through the world.
    pub proxy: Proxy,
    pub proxy_motion: Option<Pair>,
    /// The water's push, less what only drags water along.
    pub steady: Pair,
    pub response: Response,
    /// The impulse that the host is given for the next tick.
    pub given: Pair,
    pub owed: Pair,
    /// How far the host has moved and turned while it is held.
    pub spring_stretch: Pair,
    /// The mean speed at which it settles, in ripples, if it is a hull; else zero.
    pub settling: f32,
}

impl Controller {
    /// Makes a body that follows the host into a proxy. Returns what the host did in this tick.
    pub fn make_proxy(
        &mut self,
        body: &mut Body,
        (id, mass): (BodyId, &Mass),
        pose: Pose,
        conditions: Conditions,
    ) -> CoupledBody {
        let mobility = mass.mobility(pose.rotation);
        (self.kilograms, self.inertia) = (mass.kilograms(), mobility.inertia);
        (self.inverse_mass, self.inverse_inertia) = (mobility.inverse_mass, mobility.inverse_inertia);
        self.arm = pose.rotation * (mass.centre() - mass.pivot());
        let (seconds, [linear, angular]) = (conditions.tick_seconds, conditions.impulse_units());
        let (now, given) = ([body.velocity, body.spin], std::mem::take(&mut self.given));
        let before = self.motion.replace(now).unwrap_or(now);
        // Only along the ways in which it can move.
        let [velocity_change, spin_change] =
            self.yielding(self.momentum([now[0] - before[0], now[1] - before[1]]));
        let columns = |matrix: Mat3| matrix.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
        *body = Body {
            last_index: self.index.unwrap_or(Body::NO_INDEX),
            is_free: 1,
            extra_gravity: mass.extra_gravity,
            inverse_mass: columns(mobility.inverse_mass * conditions.particle_mass),
            inverse_inertia: columns(mobility.inverse_inertia * angular),
            given_force: given[0] / linear / seconds,
            given_torque: given[1] / angular / seconds,
            velocity_change,
            spin_change,
            initial: self.proxy,
            ..*body
        };
        let push = self.yielding(given).map(|change| change / seconds);
        let acceleration = [velocity_change * conditions.spacing / seconds, spin_change / seconds];
        self.response.note(push, acceleration);
        let motion = [now[0] * conditions.spacing, now[1]];
        CoupledBody { id, index: None, push, motion, acceleration, lookout: None }
    }

    /// Fits an impulse that the host has yet to take to a tick of another length, s. Only the steady push goes on
    /// for longer: a correction that did would overshoot.
    pub(super) fn stretch(&mut self, from: f32, to: f32) {
        if self.owed == Pair::default() {
            return;
        }
        for (k, steady) in self.momentum(self.steady).into_iter().enumerate() {
            let more = (to - from) * if to > from { steady } else { self.given[k] / from };
            self.owed[k] += more;
            self.given[k] += more;
        }
    }

    pub(super) fn give(&mut self, push: Pair, seconds: f32) {
        let impulse = self.momentum(push.map(|part| part * seconds));
        self.given = [0, 1].map(|k| self.given[k] + impulse[k]);
        self.owed = [0, 1].map(|k| self.owed[k] + impulse[k]);
    }

    pub fn is_wet(&self) -> bool {
        self.proxy.touching > 0.0
    }

    fn momentum(&self, [velocity, spin]: Pair) -> Pair {
        [velocity * self.kilograms, self.inertia * spin]
    }

    pub(super) fn yielding(&self, [linear, angular]: Pair) -> Pair {
        [self.inverse_mass * linear, self.inverse_inertia * angular]
    }

    /// What the host has not yet had, with the angular part about the centre of mass.
    ///
    /// What a hinge or a lock would only take up again is left out: a solver lets some of it through as wobble.
    pub(super) fn take_owed(&mut self) -> Option<Pair> {
        let owed = std::mem::take(&mut self.owed);
        let [linear, angular] = self.momentum(self.yielding(owed));
        let swing = self.yielding(owed)[1].cross(self.arm) * self.kilograms;
        let owed = [linear + swing, angular - self.arm.cross(swing)];
        (owed != Pair::default()).then_some(owed)
    }

    /// How fast any point of the proxy moves away from the host's, and how far it may get by the end
    /// of the next tick, in solver units.
    pub fn max_error(&self, body: &Body, conditions: Conditions) -> (f32, f32) {
        // A push that no report has told of yet, m/s.
        const SURPRISE: f32 = 1.0;
        let speed = self.proxy.velocity.length()
            + self.proxy.spin.length() * body.radius
            + SURPRISE / conditions.spacing;
        let error = self.proxy.translation.length() + 2.0 * self.proxy.rotation.xyz().length() * body.radius;
        (speed, error + (speed + body.fastest()) * conditions.delay)
    }

    /// Whether it is dry and has all but caught up with the host, so that it can be forgotten.
    pub fn is_idle(&self) -> bool {
        let Proxy { translation, rotation, velocity, .. } = self.proxy;
        !self.is_wet()
            && translation.length().max(velocity.length()) < 1e-2
            && rotation.xyz().length() < 1e-3
            && self.response.is_unpushed()
    }

    pub fn is_finite(&self) -> bool {
        let motions = [self.motion, self.proxy_motion].map(Option::unwrap_or_default);
        let pairs = [self.steady, self.given, self.owed, self.spring_stretch, motions[0], motions[1]];
        pairs.as_flattened().iter().all(|part| part.is_finite())
            && (self.inertia * self.arm * self.kilograms + self.settling).is_finite()
            && (self.inverse_mass + self.inverse_inertia).is_finite()
            && self.response.is_sound()
            && self.proxy.is_sound()
    }
}

impl Conditions {
    /// The solver's units of impulse and of angular impulse, in SI.
    pub(super) fn impulse_units(&self) -> [f32; 2] {
        [self.particle_mass * self.spacing, self.particle_mass * self.spacing * self.spacing]
    }
}
