//! Moving solids, and the proxies of free bodies.
//!
//! A host says where each body goes during a tick. Water's push reaches the host some ticks late,
//! so meanwhile it moves a *proxy*, which drifts from the host's path against a damper. The damper
//! makes up for the delay whether or not the host's body is free to follow; `docs/bodies.md` has
//! the reasoning.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Params, Scale, Solid, film, zones};
use crate::Pose;

/// The share of a body's mass that resists drift. Up to this share, the delay adds no energy.
pub const OWN_HEFT: f32 = 0.4;

/// The mass that a proxy needs for each unit of contact stiffness, to be stable in a substep.
pub const HEFT_PER_STIFFNESS: f32 = 0.3;

/// That stiffness is summed over all the ways in which a body moves, and so overstates each. One that
/// only turns has no such margin, and gets this instead.
const PIVOTED_CAUTION: f32 = 3.0;

/// Lent mass is taken back slowly, by this factor a substep, so that it does not flicker.
pub const HEFT_KEPT: f32 = 0.98;

/// Impulses times the substep, and stiffnesses, are summed as integers with these scales.
pub const IMPULSE_SCALE: f32 = 65536.0;
pub const STIFFNESS_SCALE: f32 = 65536.0;

/// How stiffly a particle of ice resists the liquid that touches it; see [`push`].
pub const ICE_STIFFNESS: f32 = 0.7;

/// How far a change of drift may move a wall within one substep, so that it passes no particle.
pub const MOST_LURCH: f32 = 0.2;

/// What moves some solids during one tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Body {
    /// Of the pivot, on the host's path.
    pub velocity: Vec3,
    /// No part of it is further from the pivot.
    pub reach: f32,
    pub spin: Vec3,
    /// Where its drift was in the last tick, or [`Body::GIVEN`].
    pub previous: u32,
    /// Both in the world's axes, by columns; zero along the ways in which it cannot move.
    pub inverse_mass: [[f32; 4]; 3],
    pub inverse_inertia: [[f32; 4]; 3],
    /// The force and torque that the host is given ahead of the report, and the proxy is spared.
    pub advance_force: Vec3,
    pub padding_a: u32,
    pub advance_torque: Vec3,
    /// The rate at which the damper takes drift away, 1/s; zero if water cannot move it.
    pub tether: f32,
    /// How much the host's velocity and spin changed since the last tick.
    pub jolt: Vec3,
    pub padding_b: u32,
    pub spin_jolt: Vec3,
    pub padding_c: u32,
    /// The drift to start from, unless `previous` names one.
    pub given: Drift,
}

/// How a proxy departs from the host's path, and what it has felt in this tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
pub struct Drift {
    pub turn: Quat,
    pub shift: Vec3,
    /// Mass lent to a body that is lighter than the water it touches, as a share of its own.
    pub heft: f32,
    pub velocity: Vec3,
    /// One if a particle touched it in the last substep, else zero.
    pub touching: f32,
    pub spin: Vec3,
    /// The mean share of its weight that the water carries, or would with the [film](super::film).
    pub support: f32,
    /// From the water; the angular one is about the pivot.
    pub impulse: Vec3,
    #[serde(skip)]
    pub padding_b: u32,
    pub angular_impulse: Vec3,
    #[serde(skip)]
    pub padding_c: u32,
    /// What the lent mass took up, as a change in the body's own velocity and spin.
    pub absorbed: Vec3,
    #[serde(skip)]
    pub padding_d: u32,
    pub absorbed_spin: Vec3,
    #[serde(skip)]
    pub padding_e: u32,
}

impl Drift {
    /// Whether a proxy could have had it.
    pub fn is_sound(&self) -> bool {
        let is_modest = bytemuck::cast_slice::<_, f32>(&[*self]).iter().all(|value| value.abs() < 1e15);
        is_modest && (self.turn.length() - 1.0).abs() < 0.01 && self.heft >= 0.0
    }
}

/// One substep's push on a body, in integers so that the order of adding does not matter: impulse,
/// angular impulse over reach, stiffness, and the upward lift that the film holds back.
pub type Sums = [i32; 8];

/// What one particle adds to the [`Sums`] of a solid's body, by an impulse at `arm` from the pivot.
/// `stiffness` is the direction in which the particle resists, times the root of how much.
#[inline]
pub fn push(solid: &Solid, arm: Vec3, impulse: Vec3, stiffness: Vec3, dt: f32) -> Sums {
    let whole = |impulse: Vec3| (impulse * (dt * IMPULSE_SCALE)).map(f32::round_ties_even).as_ivec3();
    let (linear, angular) = (whole(impulse), whole(arm.cross(impulse) * solid.leverage));
    let turning = solid.rotation.conjugate() * arm.cross(stiffness);
    let felt = solid.inverse_mass * stiffness.length_squared() + solid.inverse_inertia.dot(turning * turning);
    let felt = (felt.min(100.0) * STIFFNESS_SCALE).ceil().max(1.0) as i32;
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, felt, 0]
}

/// What a lift that is only measured adds to the [`Sums`].
pub fn held_back(lift: Vec3, params: &Params) -> Sums {
    let upward = -lift.dot(params.gravity_kick.normalize_or_zero());
    [0, 0, 0, 0, 0, 0, 0, (upward * (params.dt * IMPULSE_SCALE)).round_ties_even() as i32]
}

impl Body {
    pub const GIVEN: u32 = u32::MAX;

    /// A body that goes steadily from one pose of its pivot to another. Lengths here are in m.
    pub fn moving(from: Pose, to: Pose, reach: f32, seconds: f32, spacing: f32) -> Self {
        let turn = (to.rotation * from.rotation.conjugate()).normalize();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        Self {
            velocity: (to.position - from.position) / spacing / seconds,
            reach: (reach / spacing).max(1.0),
            spin: turn.xyz().normalize_or_zero() * angle / seconds,
            previous: Self::GIVEN,
            given: Drift::default(),
            ..Self::zeroed()
        }
    }

    /// No point of it moves faster on the host's path.
    pub fn fastest(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.reach
    }

    /// Makes a solid at rest part of this body, which has this index and pivot.
    pub fn carrying(&self, solid: Solid, index: u32, pivot: IVec3, scale: Scale) -> Solid {
        let about =
            |axis: Vec3| (solid.rotation * axis).dot(matrix(self.inverse_inertia) * (solid.rotation * axis));
        let inverse_mass =
            self.inverse_mass.iter().map(|column| Vec3::from_slice(column).length()).fold(0.0, f32::max);
        let caution = if inverse_mass > 0.0 { 1.0 } else { PIVOTED_CAUTION };
        Solid {
            flags: solid.flags & !Solid::FIXED | if self.tether > 0.0 { Solid::FREE } else { 0 },
            body: index,
            leverage: self.reach.recip(),
            inverse_mass,
            inverse_inertia: Vec3::from(Vec3::AXES.map(about)) * caution,
            ..zones::about(solid, pivot, scale)
        }
    }

    /// The drift with which a tick starts, given those that the last one left.
    pub fn begin(&self, last: &[Drift]) -> Drift {
        let &Drift { turn, shift, heft, velocity, spin, support, .. } =
            last.get(self.previous as usize).unwrap_or(&self.given);
        // Lent mass is real: it does not follow a jolt of the host's for free.
        let lent = heft / (OWN_HEFT + heft);
        Drift {
            turn,
            shift,
            heft,
            support,
            velocity: velocity - self.jolt * lent,
            spin: spin - self.spin_jolt * lent,
            absorbed: self.jolt * (lent * OWN_HEFT),
            absorbed_spin: self.spin_jolt * (lent * OWN_HEFT),
            ..Drift::default()
        }
    }

    /// Moves a proxy on by one substep under the water's push.
    pub fn advance(&self, drift: &mut Drift, sums: Sums, params: &Params) {
        let dt = params.dt;
        let impulse = IVec3::from_slice(&sums).as_vec3() / (dt * IMPULSE_SCALE);
        let angular = IVec3::from_slice(&sums[3..]).as_vec3() * self.reach / (dt * IMPULSE_SCALE);
        let needed = sums[6] as u32 as f32 / STIFFNESS_SCALE * HEFT_PER_STIFFNESS - OWN_HEFT;
        drift.heft = needed.max(drift.heft * HEFT_KEPT);

        let inertia = OWN_HEFT + drift.heft + self.tether * dt;
        let pushed = matrix(self.inverse_mass) * (impulse - self.advance_force * dt);
        let turned = matrix(self.inverse_inertia) * (angular - self.advance_torque * dt);
        let kick = ((pushed - drift.velocity * self.tether * dt) / inertia).clamp_length_max(MOST_LURCH / dt);
        let twist = ((turned - drift.spin * self.tether * dt) / inertia)
            .clamp_length_max(MOST_LURCH / dt / self.reach);
        drift.velocity += kick;
        drift.spin += twist;
        drift.shift += drift.velocity * dt;
        drift.turn =
            (turn_by((self.spin + drift.spin) * dt) * drift.turn * turn_by(-self.spin * dt)).normalize();
        drift.impulse += impulse;
        drift.angular_impulse += angular;
        drift.absorbed += kick * drift.heft;
        drift.absorbed_spin += twist * drift.heft;
        drift.touching = f32::from(sums[6] != 0);

        let up = -params.gravity_kick.normalize_or_zero();
        let yielding = up.dot(matrix(self.inverse_mass) * up);
        let carried = (impulse.dot(up) + sums[7] as f32 / (dt * IMPULSE_SCALE)) * yielding;
        // A body that cannot rise, as on a hinge, has no weight to wait for.
        let share = if yielding > 0.0 { carried / params.gravity_kick.length() } else { 1.0 };
        drift.support += (share.clamp(-1e3, 1e3) - drift.support) * film::SUPPORT_SMOOTHING;
    }

    fn take_motion(&self, solid: &mut Solid, drift: &Drift) {
        (solid.velocity, solid.spin) = (self.velocity + drift.velocity, self.spin + drift.spin);
        solid.flags =
            solid.flags & !Solid::LIFTING | if drift.support > film::CARRIED { Solid::LIFTING } else { 0 };
    }

    /// Moves one of its solids from the host's pose at the start of the tick to the proxy's.
    pub fn place(&self, solid: &mut Solid, drift: &Drift, scale: Scale) {
        self.take_motion(solid, drift);
        solid.pivot = scale.moved(solid.pivot, drift.shift);
        solid.rotation = drift.turn * solid.rotation;
    }

    /// Moves one of its solids on by a substep.
    pub fn carry(&self, solid: &mut Solid, drift: &Drift, scale: Scale, dt: f32) {
        self.take_motion(solid, drift);
        solid.pivot = scale.moved(solid.pivot, solid.velocity * dt);
        solid.rotation = (turn_by(solid.spin * dt) * solid.rotation).normalize();
    }
}

/// The rotation by a small vector of radians. A series, because GPUs' sines are coarse near zero.
fn turn_by(angle: Vec3) -> Quat {
    let square = angle.length_squared().min(4.0);
    Quat::from_vec4((angle * (0.5 + square / 24.0 + square * square / 240.0)).extend(1.0)).normalize()
}

fn matrix(columns: [[f32; 4]; 3]) -> Mat3 {
    Mat3::from_cols_array_2d(&columns.map(|[x, y, z, _]| [x, y, z]))
}
