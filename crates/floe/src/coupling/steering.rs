//! What a controller learns from each report, and the push that it gives the host for that.
//!
//! The proxy is spared whatever the host is given, so the host's lateness never reaches the water. The last report is
//! old, so the ticks in flight are replayed to predict the error, as in a Smith predictor. The next impulse corrects that.

use glam::Vec3;

use super::{
    Controller, CoupledBody, Proxy,
    controller::Pair,
    lookout::WaterAhead,
    proxy::{BALL_ADDED_MASS, MAX_DISPLACED},
};
use crate::config::Conditions;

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

impl Controller {
    pub(super) fn observe(&mut self, proxy: &Proxy, tick: &CoupledBody, conditions: Conditions) {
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
        self.note_settling(motion[0], conditions);
        self.learn_support(push[0], conditions);
    }

    /// A hull is a body that is borne by more water than its own volume.
    fn note_settling(&mut self, velocity: Vec3, conditions: Conditions) {
        let (up, seconds, proxy) =
            (-conditions.gravity.normalize_or_zero(), conditions.tick_seconds, self.proxy);
        let (g, spacing) = (conditions.gravity.length(), conditions.spacing);
        let speed = (-velocity.dot(up) / (g * spacing).sqrt().max(1e-9)).clamp(-FLOODING[1], FLOODING[1]);
        let is_hull = self.steady[0].dot(up) * self.kilograms
            > MAX_DISPLACED * proxy.volume * conditions.heaviest(proxy.liquids) * g;
        let share = (seconds * (g / spacing).sqrt() / FLOODING_TIME).min(1.0);
        self.settling = if is_hull { self.settling + (speed - self.settling) * share } else { 0.0 };
    }

    /// Hurries the upward part of the steady push toward the last tick's, where that closes the gap to the proxy.
    fn learn_support(&mut self, push: Vec3, conditions: Conditions) {
        let (up, g) = (-conditions.gravity.normalize_or_zero(), conditions.gravity.length());
        let (seconds, proxy) = (conditions.tick_seconds, self.proxy);
        if proxy.translation.dot(up) > 0.0 {
            let lacking = push.dot(up).min(g) - self.steady[0].dot(up);
            self.steady[0] += up * (lacking.max(0.0) * SUPPORT_LEARNT);
        }
        let loaded = (1.0 - 2.0 * self.response.yielding(0).dot(up * up)).max(0.0);
        let buoyancy = proxy.volume * conditions.heaviest(proxy.liquids) / self.kilograms * g;
        let lacking = push.dot(up).clamp(0.0, buoyancy) - self.steady[0].dot(up);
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
    pub(super) fn steer<'a>(
        &mut self,
        in_flight: impl Iterator<Item = (&'a CoupledBody, f32)>,
        mut ahead: Option<WaterAhead>,
        conditions: Conditions,
    ) {
        let (seconds, Proxy { translation, rotation, velocity, spin, .. }) =
            (conditions.tick_seconds, self.proxy);
        let mut error = [translation * conditions.spacing, rotation.xyz() * 2.0 * rotation.w.signum()];
        let mut slip = [velocity * conditions.spacing, spin];
        // The share of a push on the body that moves it, and not the water about it.
        let own = self.expected_inertia(conditions).map(f32::recip);
        let mut push_at = |velocity: Vec3, tick_seconds: f32| {
            let entering = ahead
                .as_mut()
                .map_or(Vec3::ZERO, |ahead| ahead.push(velocity, Conditions { tick_seconds, ..conditions }));
            [self.steady[0] + self.inverse_mass * entering * self.kilograms, self.steady[1]]
        };
        let mut host = self.proxy_motion.unwrap_or_default()[0] - slip[0];
        for (tick, seconds) in in_flight {
            slip = [0, 1].map(|k| slip[k] - tick.acceleration[k] * ((1.0 - own[k]) * seconds));
            host = tick.motion[0];
            let push = push_at(host + slip[0], seconds);
            for k in 0..2 {
                let gain = (push[k] - tick.push[k]) * (own[k] * seconds);
                error[k] += (slip[k] + gain / 2.0) * seconds;
                slip[k] += gain;
            }
        }
        let (push, rate) = (
            push_at(host + slip[0], seconds),
            CLOSING_RATE / (seconds + SLOWING * (conditions.delay - seconds)),
        );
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
    pub(super) fn hold(&mut self, conditions: Conditions) {
        self.proxy_motion = None;
        let (Some([velocity, spin]), true) = (self.motion, self.is_wet()) else { return };
        let (motion, seconds) = ([velocity * conditions.spacing, spin], conditions.tick_seconds);
        let rate = HOLDING_RATE / seconds;
        self.spring_stretch = [0, 1].map(|k| self.spring_stretch[k] + motion[k] * seconds);
        let spring = |k: usize| (self.spring_stretch[k] * rate + motion[k] * (2.0 * DAMPING_RATIO)) * rate;
        self.give([0, 1].map(|k| self.steady[k] - spring(k)), seconds);
    }

    pub fn is_flooding(&self) -> bool {
        self.settling > FLOODING[0]
    }
}
