//! The host's end of a free body's proxy: the impulses that make the host's body follow it.
//!
//! The proxy is spared whatever the host is given, so the host's lateness never reaches the water. The last report is
//! old, so the ticks in flight are replayed to predict the error, as in a Smith predictor. The next impulse corrects that.

use std::collections::BTreeMap;

use glam::{Mat3, Vec3};

use super::{
    Body, CoupledBody, Proxy,
    lookout::WaterAhead,
    proxy::{BALL_ADDED_MASS, MAX_DISPLACED},
    response::Response,
};
use crate::{
    config::Conditions,
    geometry::{Mass, Pose},
    key::{BodyId, Key},
};

/// What the water has done to a free body, for the host to apply once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impulse {
    /// The body.
    pub body: BodyId,
    /// At its centre of mass, N s.
    pub linear: Vec3,
    /// About its centre of mass, N m s.
    pub angular: Vec3,
}

/// A linear and an angular quantity; the angular one is about the pivot.
pub type Pair = [Vec3; 2];

/// The host closes its error at this many radians a tick, and more slowly by this share for each tick of delay. Much
/// faster, an engine whose velocities are half a tick old shakes; slower, a load tips its raft.
const CLOSING_RATE: f32 = 0.4;
const SLOWING: f32 = 0.1;
const DAMPING_RATIO: f32 = 0.75;

/// One that moves at under this share of a ripple's speed may be held fast, and closes at no more than so many radians in a
/// delay. With more, it is jerked free.
const MOVING: f32 = 0.5;
const RESTING_RATE: f32 = 0.8;

/// Under a load that rate falls by this power of the body's yield. With less, a raft is snatched from under its load.
const LOADED_SLOWING: f32 = 0.25;

/// The guess of a body's inertia in water exceeds what is certain by at most this many ticks over the delay.
const DOUBT_TICKS: f32 = 2.0;

/// The water's steady push is its mean over this many delays. With fewer, a loaded raft bobs for ever.
const STEADY_DELAYS: f32 = 12.0;

/// Most bodies end up afloat, so support of up to their weight is learnt by this share in each tick.
const SUPPORT_LEARNT: f32 = 0.25;

/// Support for a load is learnt by this share in each delay. With less, a raft stays down for seconds; with more, it bobs.
const LOAD_LEARNT: f32 = 0.2;

/// The rate of the spring that holds a body while its water stands still, in radians a tick.
const HOLDING_RATE: f32 = 0.25;

/// A hull floods if it settles by the first share of a ripple's speed, on average over so many `√(s / g)`. Speeds count only
/// up to the second, so that a plunge is soon forgotten.
const FLOODING: [f32; 2] = [0.001, 0.02];
const FLOODING_TIME: f32 = 30.0;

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

/// One for each free body in or near the water.
#[derive(Clone, Debug, Default)]
pub struct Controllers(pub BTreeMap<BodyId, Controller>);

impl Controllers {
    pub fn take_impulses(&mut self) -> Vec<Impulse> {
        let owed = |(&body, controller): (&BodyId, &mut Controller)| {
            controller.take_owed().map(|[linear, angular]| Impulse { body, linear, angular })
        };
        self.0.iter_mut().filter_map(owed).collect()
    }

    /// Hands a body an impulse in N s that is not the water's, so that its proxy takes part in it.
    pub fn refund(&mut self, body: Key, impulse: Vec3) {
        if let Some(controller) = self.0.get_mut(&BodyId::Collider(body)) {
            controller.owed[0] += impulse;
        }
    }

    /// Notes where a new tick has each proxy. It forgets the bodies that it left out, unless it only settles the water.
    pub fn follow(&mut self, coupled: &[CoupledBody], is_settling: bool) {
        self.0.retain(|&id, controller| {
            let found = CoupledBody::find(coupled, id);
            controller.index = found.and_then(|body| body.index);
            found.is_some() || is_settling
        });
    }

    /// Takes in what a tick reports of its bodies. The `later` ticks are still in flight.
    pub fn observe<'a>(
        &mut self,
        coupled: &[CoupledBody],
        (proxies, answers): (&[Proxy], &[i32]),
        later: impl Iterator<Item = &'a [CoupledBody]> + Clone,
        conditions: Conditions,
    ) {
        for body in coupled {
            let Some(controller) = self.0.get_mut(&body.id) else { continue };
            let Some(index) = body.index else {
                controller.hold(conditions);
                continue;
            };
            let later = later.clone().filter_map(|coupled| CoupledBody::find(coupled, body.id));
            let ahead = body.lookout.map(|lookout| lookout.read(answers));
            controller.observe(&proxies[index as usize], body, conditions);
            controller.steer(later, ahead, conditions);
        }
    }

    /// Whether the water could stop without leaving any of these bodies astray.
    pub fn can_hold(&self, coupled: &[CoupledBody]) -> bool {
        let can_hold = |controller: &Controller| controller.is_wet() || controller.is_idle();
        coupled.iter().all(|body| self.0.get(&body.id).is_none_or(can_hold))
    }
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

    fn observe(&mut self, proxy: &Proxy, tick: &CoupledBody, conditions: Conditions) {
        (self.proxy, self.spring_stretch) = (*proxy, Pair::default());
        let (seconds, [linear, angular]) = (conditions.tick_seconds, conditions.impulse_units());
        let motion = [tick.motion[0] + proxy.velocity * conditions.spacing, tick.motion[1] + proxy.spin];
        let before = self.proxy_motion.replace(motion).unwrap_or(motion);
        if !self.is_wet() {
            (self.steady, self.settling) = Default::default();
            return;
        }
        let felt = self.yielding([proxy.impulse * linear, proxy.angular_impulse * angular]);
        let added = self.expected_inertia(conditions).map(|all| all - proxy.inertia());
        let push = [0, 1].map(|k| (felt[k] + (motion[k] - before[k]) * added[k]) / seconds);
        for (steady, push) in self.steady.iter_mut().zip(push) {
            *steady += (push - *steady) * (seconds / (STEADY_DELAYS * conditions.delay));
        }
        let up = -conditions.gravity.normalize_or_zero();
        let (g, spacing) = (conditions.gravity.length(), conditions.spacing);
        let speed = (-motion[0].dot(up) / (g * spacing).sqrt().max(1e-9)).clamp(-FLOODING[1], FLOODING[1]);
        let is_hull = self.steady[0].dot(up) * self.kilograms
            > MAX_DISPLACED * proxy.volume * conditions.particle_mass * g;
        let share = (seconds * (g / spacing).sqrt() / FLOODING_TIME).min(1.0);
        self.settling = if is_hull { self.settling + (speed - self.settling) * share } else { 0.0 };
        if proxy.translation.dot(up) > 0.0 {
            let lacking = push[0].dot(up).min(conditions.gravity.length()) - self.steady[0].dot(up);
            self.steady[0] += up * (lacking.max(0.0) * SUPPORT_LEARNT);
        }
        let loaded = (1.0 - 2.0 * self.response.yielding(0).dot(up * up)).max(0.0);
        let buoyancy = proxy.volume * conditions.particle_mass / self.kilograms * g;
        let lacking = push[0].dot(up).clamp(0.0, buoyancy) - self.steady[0].dot(up);
        if lacking * proxy.translation.dot(up) > 0.0 {
            self.steady[0] += up * (lacking * loaded * LOAD_LEARNT * seconds / conditions.delay);
        }
    }

    /// That of the proxy and the water which it drags along, over its own, to move and to turn. Too high a guess would shake
    /// a body that is held fast, the more so the later the reports. So it stays near what is certain.
    fn expected_inertia(&self, conditions: Conditions) -> [f32; 2] {
        let (inertia, gravity) = (self.proxy.inertia(), conditions.gravity);
        let borne = (-self.steady[0].dot(gravity) / gravity.length_squared().max(1e-9)).max(0.0);
        let doubt = 1.0 + DOUBT_TICKS * conditions.tick_seconds / conditions.delay;
        [inertia + BALL_ADDED_MASS * borne, inertia]
            .map(|certain| (doubt * certain).min(inertia + self.proxy.added_mass))
    }

    /// Gives the host the impulse for its next tick.
    fn steer<'a>(
        &mut self,
        in_flight: impl Iterator<Item = &'a CoupledBody>,
        mut ahead: Option<WaterAhead>,
        conditions: Conditions,
    ) {
        let (seconds, Proxy { translation, rotation, velocity, spin, .. }) =
            (conditions.tick_seconds, self.proxy);
        let mut error = [translation * conditions.spacing, rotation.xyz() * 2.0 * rotation.w.signum()];
        let mut slip = [velocity * conditions.spacing, spin];
        // The share of a push on the body that moves it, and not the water about it.
        let own = self.expected_inertia(conditions).map(f32::recip);
        let mut push_at = |velocity: Vec3| {
            let entering = ahead.as_mut().map_or(Vec3::ZERO, |ahead| ahead.push(velocity, conditions));
            [self.steady[0] + self.inverse_mass * entering * self.kilograms, self.steady[1]]
        };
        let mut host = self.proxy_motion.unwrap_or_default()[0] - slip[0];
        for tick in in_flight {
            slip = [0, 1].map(|k| slip[k] - tick.acceleration[k] * ((1.0 - own[k]) * seconds));
            host = tick.motion[0];
            let push = push_at(host + slip[0]);
            for k in 0..2 {
                let gain = (push[k] - tick.push[k]) * (own[k] * seconds);
                error[k] += (slip[k] + gain / 2.0) * seconds;
                slip[k] += gain;
            }
        }
        let (push, rate) =
            (push_at(host + slip[0]), CLOSING_RATE / (seconds + SLOWING * (conditions.delay - seconds)));
        let moving = (host.length()
            / (MOVING * (conditions.gravity.length() * conditions.spacing).sqrt()).max(1e-9))
        .min(1.0);
        let rates = [rate.min(RESTING_RATE / conditions.delay) * (1.0 - moving) + rate * moving, rate];
        let wanted = [0, 1].map(|k| {
            let rate = rates[k] * (own[k] + (1.0 - own[k]) * self.response.yielding(k)).powf(LOADED_SLOWING);
            let closing = error[k] * rate * rate + slip[k] * (2.0 * DAMPING_RATIO * rate);
            self.response.push_for(k, push[k] * own[k] + closing, own[k])
        });
        if !self.is_idle() || ahead.is_some() {
            self.give(wanted, seconds);
        }
    }

    /// Stands in for the report of a tick in which the water was asleep or paused. A body that it touched
    /// keeps its steady push, and a spring and a damper hold it where that push is true.
    fn hold(&mut self, conditions: Conditions) {
        self.proxy_motion = None;
        let (Some([velocity, spin]), true) = (self.motion, self.is_wet()) else { return };
        let (motion, seconds) = ([velocity * conditions.spacing, spin], conditions.tick_seconds);
        let rate = HOLDING_RATE / seconds;
        self.spring_stretch = [0, 1].map(|k| self.spring_stretch[k] + motion[k] * seconds);
        let spring = |k: usize| (self.spring_stretch[k] * rate + motion[k] * (2.0 * DAMPING_RATIO)) * rate;
        self.give([0, 1].map(|k| self.steady[k] - spring(k)), seconds);
    }

    fn give(&mut self, push: Pair, seconds: f32) {
        let impulse = self.momentum(push.map(|part| part * seconds));
        self.given = [0, 1].map(|k| self.given[k] + impulse[k]);
        self.owed = [0, 1].map(|k| self.owed[k] + impulse[k]);
    }

    pub fn is_wet(&self) -> bool {
        self.proxy.touching > 0.0
    }

    pub fn is_flooding(&self) -> bool {
        self.settling > FLOODING[0]
    }

    fn momentum(&self, [velocity, spin]: Pair) -> Pair {
        [velocity * self.kilograms, self.inertia * spin]
    }

    fn yielding(&self, [linear, angular]: Pair) -> Pair {
        [self.inverse_mass * linear, self.inverse_inertia * angular]
    }

    /// What the host has not yet had, with the angular part about the centre of mass.
    ///
    /// What a hinge or a lock would only take up again is left out: a solver lets some of it through as wobble.
    fn take_owed(&mut self) -> Option<Pair> {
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
    fn impulse_units(&self) -> [f32; 2] {
        [self.particle_mass * self.spacing, self.particle_mass * self.spacing * self.spacing]
    }
}
