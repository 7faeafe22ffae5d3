//! Moving colliders, and the proxies of free bodies.
//!
//! A host says where each body goes during a tick. Water's push reaches the host some ticks late,
//! so meanwhile it moves a *proxy*, which departs from the host's path against a damper. The damper
//! makes up for the delay whether or not the host's body is free to follow.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Mat3, Quat, Vec3};

use super::{
    grounded_lift,
    load::{IMPULSE_SCALE, Load, STIFFNESS_SCALE},
};
use crate::{
    boundary::{ColliderPart, non_penetration::MASS_PER_STIFFNESS},
    geometry::{Pose, Primitive, Scale},
    params::Params,
};

/// The share of a body's mass that resists its proxy's error. Up to this share, the delay adds no energy;
/// with less, a proxy needs more added mass.
pub const OWN_MASS_SHARE: f32 = 0.4;

/// Contact stiffness is summed over all the ways in which a body moves, and so overstates each. One that
/// only turns has no such margin, and gets this instead.
const PIVOTED_CAUTION: f32 = 3.0;

/// Added mass is taken back by this factor a substep. Faster, it flickers; slower, a body that has left the
/// water stays sluggish.
pub const ADDED_MASS_KEPT: f32 = 0.98;

/// How far a change of the proxy's velocity may move a wall within one substep. With more, it passes particles;
/// with less, an impact is not felt in time.
pub const MAX_LURCH: f32 = 0.2;

/// The share by which what a body displaces follows one substep's push, and the most of its volume that this counts
/// for: a little over all, so that noise does not bias the mean. With a smaller share the lift lags, and pumps the bobbing.
pub const DISPLACED_SMOOTHING: f32 = 0.3;
pub const MAX_DISPLACED: f32 = 1.2;

/// What moves some colliders during one tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Body {
    /// Of the pivot, on the host's path.
    pub velocity: Vec3,
    /// No part of it is further from the pivot.
    pub radius: f32,
    pub spin: Vec3,
    /// Where its proxy was in the last tick, or [`Body::NO_INDEX`].
    pub last_index: u32,
    /// Both in the world's axes, by columns; zero along the ways in which it cannot move.
    pub inverse_mass: [[f32; 4]; 3],
    pub inverse_inertia: [[f32; 4]; 3],
    /// The force and torque that the host is given ahead of the report, and the proxy is spared.
    pub feed_forward_force: Vec3,
    pub padding_a: u32,
    pub feed_forward_torque: Vec3,
    /// The rate at which the damper takes error away, 1/s; zero if water cannot move it.
    pub damping: f32,
    /// How much the host's velocity and spin changed since the last tick.
    pub velocity_change: Vec3,
    pub padding_b: u32,
    pub spin_change: Vec3,
    pub padding_c: u32,
    /// The proxy to start from, unless `last_index` names one.
    pub initial: Proxy,
}

/// How a free body departs from the host's path, and what it has felt in this tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Proxy {
    pub rotation: Quat,
    pub translation: Vec3,
    /// Mass added to a body that is lighter than the water it touches, as a share of its own.
    pub added_mass: f32,
    pub velocity: Vec3,
    /// One if a particle touched it in the last substep, else zero.
    pub touching: f32,
    pub spin: Vec3,
    /// The mean share of its weight that the water carries, or would with the [grounded lift](grounded_lift).
    pub support: f32,
    /// From the water; the angular one is about the pivot.
    pub impulse: Vec3,
    /// Its volume, as the [coarse pressure](crate::pressure::displacers) last found it; zero before that.
    pub volume: f32,
    pub angular_impulse: Vec3,
    /// The volume of water whose weight has lately borne it.
    pub displaced: f32,
    /// What the added mass took up, as a change in the body's own velocity and spin.
    pub absorbed: Vec3,
    /// The mean coarse pressure in it, in heads.
    pub pressure: f32,
    pub absorbed_spin: Vec3,
    /// How far the middle of its volume is under its pivot, and how far that volume reaches up and down.
    pub middle: f32,
    /// The force of the coarse pressure, and its torque.
    pub lift: Vec3,
    pub half_height: f32,
    pub lift_torque: Vec3,
    pub padding: u32,
}

impl Proxy {
    /// Moves a shape from the host's pose to this one's.
    pub fn displace(&self, shape: &mut Primitive, scale: Scale) {
        shape.pivot = scale.moved(shape.pivot, self.translation);
        shape.rotation = self.rotation * shape.rotation;
    }

    /// Whether a proxy could have had it.
    pub fn is_sound(&self) -> bool {
        let is_modest = bytemuck::cast_slice::<_, f32>(&[*self]).iter().all(|value| value.abs() < 1e15);
        is_modest
            && (self.rotation.length() - 1.0).abs() < 0.01
            && self.added_mass >= 0.0
            && self.volume >= 0.0
    }
}

impl Body {
    pub const NO_INDEX: u32 = u32::MAX;

    /// A body that goes steadily from one pose of its pivot to another. Lengths here are in m.
    pub fn moving(from: Pose, to: Pose, radius: f32, seconds: f32, spacing: f32) -> Self {
        let rotation = (to.rotation * from.rotation.conjugate()).normalize();
        let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
        let angle = 2.0 * rotation.xyz().length().atan2(rotation.w);
        Self {
            velocity: (to.position - from.position) / spacing / seconds,
            radius: (radius / spacing).max(1.0),
            spin: rotation.xyz().normalize_or_zero() * angle / seconds,
            last_index: Self::NO_INDEX,
            initial: Proxy::default(),
            ..Self::zeroed()
        }
    }

    /// No point of it moves faster on the host's path.
    pub fn fastest(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.radius
    }

    /// Makes a collider at rest part of this body, which has this index and pivot.
    pub fn carrying(&self, part: ColliderPart, index: u32, pivot: IVec3, scale: Scale) -> ColliderPart {
        let about = |axis: Vec3| {
            (part.shape.rotation * axis).dot(matrix(self.inverse_inertia) * (part.shape.rotation * axis))
        };
        let inverse_mass =
            self.inverse_mass.iter().map(|column| Vec3::from_slice(column).length()).fold(0.0, f32::max);
        let caution = if inverse_mass > 0.0 { 1.0 } else { PIVOTED_CAUTION };
        ColliderPart {
            flags: part.flags & !ColliderPart::FIXED
                | if self.damping > 0.0 { ColliderPart::FREE } else { 0 },
            body: index,
            inverse_radius: self.radius.recip(),
            inverse_mass,
            inverse_inertia: Vec3::from(Vec3::AXES.map(about)) * caution,
            shape: part.shape.with_pivot(pivot, scale),
            ..part
        }
    }

    /// The proxy with which a tick starts, given those that the last one left.
    pub fn begin(&self, last: &[Proxy]) -> Proxy {
        let last @ &Proxy { added_mass, velocity, spin, .. } =
            last.get(self.last_index as usize).unwrap_or(&self.initial);
        // Added mass is real: it does not follow a sudden change of the host's for free.
        let added_share = added_mass / (OWN_MASS_SHARE + added_mass);
        Proxy {
            impulse: Vec3::ZERO,
            angular_impulse: Vec3::ZERO,
            lift: Vec3::ZERO,
            lift_torque: Vec3::ZERO,
            velocity: velocity - self.velocity_change * added_share,
            spin: spin - self.spin_change * added_share,
            absorbed: self.velocity_change * (added_share * OWN_MASS_SHARE),
            absorbed_spin: self.spin_change * (added_share * OWN_MASS_SHARE),
            ..*last
        }
    }

    /// Moves a proxy on by one substep under the water's push.
    pub fn advance(&self, proxy: &mut Proxy, load: Load, params: &Params) {
        let dt = params.dt;
        let impulse = IVec3::from_slice(&load).as_vec3() / (dt * IMPULSE_SCALE) + proxy.lift * dt;
        let angular = IVec3::from_slice(&load[3..]).as_vec3() * self.radius / (dt * IMPULSE_SCALE)
            + proxy.lift_torque * dt;
        let needed = load[6] as u32 as f32 / STIFFNESS_SCALE * MASS_PER_STIFFNESS - OWN_MASS_SHARE;
        proxy.added_mass = needed.max(proxy.added_mass * ADDED_MASS_KEPT);

        let inertia = OWN_MASS_SHARE + proxy.added_mass + self.damping * dt;
        let pushed = matrix(self.inverse_mass) * (impulse - self.feed_forward_force * dt);
        let turned = matrix(self.inverse_inertia) * (angular - self.feed_forward_torque * dt);
        let kick = ((pushed - proxy.velocity * self.damping * dt) / inertia).clamp_length_max(MAX_LURCH / dt);
        let twist = ((turned - proxy.spin * self.damping * dt) / inertia)
            .clamp_length_max(MAX_LURCH / dt / self.radius);
        proxy.velocity += kick;
        proxy.spin += twist;
        proxy.translation += proxy.velocity * dt;
        proxy.rotation =
            (turn_by((self.spin + proxy.spin) * dt) * proxy.rotation * turn_by(-self.spin * dt)).normalize();
        proxy.impulse += impulse;
        proxy.angular_impulse += angular;
        proxy.absorbed += kick * proxy.added_mass;
        proxy.absorbed_spin += twist * proxy.added_mass;
        proxy.touching = f32::from(load[6] != 0);

        let up = -params.gravity_kick.normalize_or_zero();
        let displaced = (impulse.dot(up) / params.gravity_kick.length().max(1e-9))
            .clamp(0.0, MAX_DISPLACED * proxy.volume);
        proxy.displaced += (displaced - proxy.displaced) * DISPLACED_SMOOTHING;
        let yielding = up.dot(matrix(self.inverse_mass) * up);
        let carried = (impulse.dot(up) + load[7] as f32 / (dt * IMPULSE_SCALE)) * yielding;
        // A body that cannot rise, as on a hinge, has no weight to wait for.
        let share = if yielding > 0.0 { carried / params.gravity_kick.length() } else { 1.0 };
        proxy.support += (share.clamp(-1e3, 1e3) - proxy.support) * grounded_lift::SUPPORT_SMOOTHING;
    }

    fn take_motion(&self, part: &mut ColliderPart, proxy: &Proxy) {
        (part.velocity, part.spin) = (self.velocity + proxy.velocity, self.spin + proxy.spin);
        part.flags = part.flags & !ColliderPart::LIFTING
            | if proxy.support > grounded_lift::CARRIED { ColliderPart::LIFTING } else { 0 };
    }

    /// Moves one of its colliders from the host's pose at the start of the tick to the proxy's.
    pub fn place(&self, part: &mut ColliderPart, proxy: &Proxy, scale: Scale) {
        self.take_motion(part, proxy);
        proxy.displace(&mut part.shape, scale);
    }

    /// Moves one of its colliders on by a substep.
    pub fn carry(&self, part: &mut ColliderPart, proxy: &Proxy, scale: Scale, dt: f32) {
        self.take_motion(part, proxy);
        part.shape.pivot = scale.moved(part.shape.pivot, part.velocity * dt);
        part.shape.rotation = (turn_by(part.spin * dt) * part.shape.rotation).normalize();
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
