//! Moving colliders, and the proxies of free bodies.
//!
//! A host says where each body goes during a tick. Water's push would reach the host some ticks late, so it moves a
//! *proxy* at once. That takes part in all that the host does to the body, except in the pushes that Floe itself gave.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Mat3, Quat, Vec3, Vec4};

use super::load::{IMPULSE_SCALE, Load, STIFFNESS_SCALE};
use crate::{
    boundary::{ColliderPart, non_penetration::MASS_PER_STIFFNESS},
    geometry::{Pose, Scale},
    liquid::LiquidSet,
    params::Params,
};

/// The water that a body drags along has about this many times the mass which keeps its contacts stable.
pub const ADDED_PER_STABLE_MASS: f32 = 3.0;

/// The share of what it displaces that a ball drags along. Most shapes drag more.
pub const BALL_ADDED_MASS: f32 = 0.5;

/// How fast waves take a slender body's bobbing away, in units of `√(g / s)`.
pub const WAVE_DAMPING: f32 = 1.5;

/// That of a blunt body.
pub const DRAG_COEFFICIENT: f32 = 1.0;

/// Stokes's drag on a ball, over viscosity and the root of its cross-section: `6 √π`.
pub const STOKES_DRAG: f32 = 10.63;

/// Contact stiffness is summed over all the ways in which a body moves, and so overstates each. One that
/// only turns has no such margin, and gets this instead.
const PIVOTED_CAUTION: f32 = 3.0;

/// Added mass is taken back by these factors a substep, in water and out of it. Faster, it flickers; slower, a body that has
/// left the water stays sluggish.
pub const ADDED_MASS_KEPT: f32 = 0.98;
pub const DRY_MASS_KEPT: f32 = 0.7;

/// How far the water's push in one substep may move a wall in it. With more, it passes particles;
/// with less, an impact is not felt in time.
pub const MAX_LURCH: f32 = 0.2;

/// The share by which what a body displaces follows one substep's push, and the most of its volume that this counts
/// for: a little over all, so that noise does not bias the mean. With a smaller share the lift lags, and pumps the bobbing.
pub const DISPLACED_SMOOTHING: f32 = 0.3;
pub const MAX_DISPLACED: f32 = 1.2;

/// The most [relief](Body::relief), in heads; the share of a ripple's speed from which it fades; and how fast
/// the lack is followed, in units of `√(g / s)`.
pub const MAX_RELIEF: f32 = 1.5;
pub const CREEPING: f32 = 0.12;
pub const LACK_RATE: f32 = 0.3;

/// A symmetric matrix has one axis if the sum of its squares is that of its trace, to this share.
pub const ONE_AXIS: f32 = 0.99999;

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
    /// The force and torque that the host is given, and the proxy is spared.
    pub given_force: Vec3,
    /// One if water can move it, else zero.
    pub is_free: u32,
    pub given_torque: Vec3,
    /// Its [gravity scale](crate::Mass::gravity_scale), less one.
    pub extra_gravity: f32,
    /// How much the host's velocity and spin changed since the last tick.
    pub velocity_change: Vec3,
    pub padding_b: u32,
    pub spin_change: Vec3,
    pub padding_c: u32,
    /// As the tick starts.
    pub pivot: IVec3,
    pub padding_d: u32,
    /// The rest are zero unless it is [slender](Self::is_slender). From the pivot to its middle, and from there to one end.
    pub middle: Vec3,
    pub volume: f32,
    pub half_length: Vec3,
    /// Its mean cross-section.
    pub area: f32,
    /// The proxy to start from, unless `last_index` names one.
    pub initial: Proxy,
}

/// How a free body departs from the host's path, and what it has felt in this tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Proxy {
    pub rotation: Quat,
    pub translation: Vec3,
    /// About that of the water which it drags along, as a share of its own.
    pub added_mass: f32,
    pub velocity: Vec3,
    /// One if water touched it in the last substep, else zero.
    pub touching: f32,
    pub spin: Vec3,
    /// The volume of the main liquid whose weight has lately borne it; for a slender body, its own immersed volume.
    pub displaced: f32,
    /// From the water; the angular one is about the pivot.
    pub impulse: Vec3,
    /// Its volume, as the [coarse pressure](crate::pressure::displacers) last found it; zero before that.
    pub volume: f32,
    pub angular_impulse: Vec3,
    /// The coarse pressure of still water at its pivot, as the part of it that is under the most implies; in heads.
    pub pressure: f32,
    /// The force of the coarse pressure, or a slender body's buoyancy, and its torque.
    pub lift: Vec3,
    /// How far the middle of its volume is under its pivot, and how far that volume reaches up and down.
    pub middle: f32,
    pub lift_torque: Vec3,
    pub half_height: f32,
    /// The velocity of the water around a slender body.
    pub flow: Vec3,
    /// Its immersed volume, less that of the water whose weight has borne it over the last fraction of a second.
    pub lack: f32,
    /// Its level cross-section if it is aground, else zero; and how much of its volume is under water.
    pub footprint: f32,
    pub immersed: f32,
    /// Those that it last touched.
    pub liquids: LiquidSet,
    pub padding: u32,
}

impl Proxy {
    /// The mass that it moves with, over its own. A body that is far lighter than the water which it touches gets more.
    pub fn inertia(&self) -> f32 {
        (self.added_mass / ADDED_PER_STABLE_MASS).max(1.0)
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

    /// Whether it is free, and too thin for particles to press on. It takes buoyancy and drag from the
    /// [water around it](crate::pressure::immersion) instead.
    pub fn is_slender(&self) -> bool {
        self.volume > 0.0
    }

    /// The most along any way.
    fn yielding(&self) -> f32 {
        self.inverse_mass.iter().map(|column| Vec3::from_slice(column).length()).fold(0.0, f32::max)
    }

    /// No point of it moves faster on the host's path.
    pub fn fastest(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.radius
    }

    /// Makes a collider at rest part of this body, which has this index.
    pub fn carrying(&self, part: ColliderPart, index: u32, scale: Scale) -> ColliderPart {
        let about = |axis: Vec3| {
            (part.shape.rotation * axis).dot(matrix(self.inverse_inertia) * (part.shape.rotation * axis))
        };
        let inverse_mass = self.yielding();
        let caution = if inverse_mass > 0.0 { 1.0 } else { PIVOTED_CAUTION };
        ColliderPart {
            flags: part.flags & !ColliderPart::FIXED
                | if self.is_free != 0 && !self.is_slender() { ColliderPart::FREE } else { 0 },
            body: index,
            inverse_radius: self.radius.recip(),
            inverse_mass,
            inverse_inertia: Vec3::from(Vec3::AXES.map(about)) * caution,
            shape: part.shape.with_pivot(self.pivot, scale),
            ..part
        }
    }

    /// The proxy with which a tick starts, given those that the last one left.
    pub fn begin(&self, last: &[Proxy]) -> Proxy {
        let last = last.get(self.last_index as usize).unwrap_or(&self.initial);
        // Added mass does not follow a sudden change of the host's for free.
        let added_share = 1.0 - self.inertia(last).recip();
        Proxy {
            impulse: Vec3::ZERO,
            angular_impulse: Vec3::ZERO,
            lift: Vec3::ZERO,
            lift_torque: Vec3::ZERO,
            translation: along(self.inverse_mass, last.translation),
            rotation: Quat::from_vec4(
                along(self.inverse_inertia, last.rotation.xyz())
                    .extend(last.rotation.w)
                    .normalize_or(Vec4::W),
            ),
            velocity: along(self.inverse_mass, last.velocity - self.velocity_change * added_share),
            spin: along(self.inverse_inertia, last.spin - self.spin_change * added_share),
            ..*last
        }
    }

    fn inertia(&self, proxy: &Proxy) -> f32 {
        if self.is_slender() { 1.0 + proxy.added_mass } else { proxy.inertia() }
    }

    /// No particle fits under a body that lies on the ground, and a layer or two there lock. Either would hold it down, or up. So
    /// while it creeps there, it gets what Archimedes and drag say that it lacks. Returns that as a volume.
    fn relief(&self, proxy: &mut Proxy, impulse: Vec3, params: &Params) -> f32 {
        let (velocity, ripple) = (self.velocity + proxy.velocity, params.head.sqrt());
        let drag = velocity * (drag(proxy.footprint, velocity.length(), proxy.liquids, params) * params.dt);
        let ([lightest, heaviest], borne) =
            (params.densities(proxy.liquids), params.borne_by(impulse + drag));
        let lack = borne.max(lightest * proxy.immersed).min(heaviest * proxy.immersed) - borne;
        proxy.lack += (lack - proxy.lack) * (LACK_RATE * ripple * params.dt).min(1.0);
        let slow = (2.0 - velocity.length() / (CREEPING * ripple)).clamp(0.0, 1.0);
        // Far more than the most is water on one side only, as on a trapdoor.
        let (lack, most) = (proxy.lack.abs(), MAX_RELIEF * proxy.footprint * heaviest);
        let relief =
            lack.min(2.0 * most - lack).clamp(0.0, most).copysign(proxy.lack) * slow * proxy.touching;
        // The level is not sure enough to pull a float down by.
        if proxy.immersed < proxy.volume { relief.max(0.0) } else { relief }
    }

    /// Moves a proxy on by one substep under the water's push.
    pub fn advance(&self, proxy: &mut Proxy, load: Load, params: &Params) {
        let (dt, (inverse_mass, inverse_inertia)) =
            (params.dt, (matrix(self.inverse_mass), matrix(self.inverse_inertia)));
        let mut impulse = IVec3::from_slice(&load).as_vec3() / (dt * IMPULSE_SCALE) + proxy.lift * dt;
        let angular = IVec3::from_slice(&load[3..]).as_vec3() * self.radius / (dt * IMPULSE_SCALE)
            + proxy.lift_torque * dt;
        let (mut damping, mut braking) = (0.0, Vec3::ZERO);
        if load[6] != 0 && !self.is_slender() {
            proxy.liquids = LiquidSet(load[7] as u32);
        }
        let [lightest, heaviest] = params.densities(proxy.liquids);
        let density = lightest.midpoint(heaviest);
        if self.is_slender() {
            let (through, spin) = (proxy.flow - self.velocity - proxy.velocity, self.spin + proxy.spin);
            let wet = proxy.displaced / self.volume;
            let by_waves = WAVE_DAMPING * 4.0 * (1.0 - wet) * self.volume * params.head.sqrt() * density;
            let drag = (drag(
                self.area,
                through.length() + spin.length() * self.radius / 2.0,
                proxy.liquids,
                params,
            ) + by_waves)
                * (wet * dt);
            (impulse, damping) = (impulse + through * drag, drag * self.yielding());
            braking = spin * damping;
            proxy.added_mass = BALL_ADDED_MASS * proxy.displaced * density * self.yielding();
            proxy.touching = f32::from(proxy.displaced > 0.0);
        } else {
            let stable = load[6] as u32 as f32 / STIFFNESS_SCALE * MASS_PER_STIFFNESS;
            let kept = if load[6] != 0 { ADDED_MASS_KEPT } else { DRY_MASS_KEPT };
            proxy.added_mass = (ADDED_PER_STABLE_MASS * stable).max(proxy.added_mass * kept);
            proxy.touching = f32::from(load[6] != 0);
            let relief = self.relief(proxy, impulse, params);
            impulse -= params.gravity_kick * relief;
            let displaced = params.borne_by(impulse);
            proxy.displaced += (displaced.clamp(0.0, MAX_DISPLACED * proxy.volume * heaviest)
                - proxy.displaced)
                * DISPLACED_SMOOTHING;
        }

        impulse -= params.gravity_kick
            * (self.extra_gravity
                * density
                * if self.is_slender() { proxy.displaced } else { proxy.immersed });

        // Drag is implicit, since it can stop a chip many times over in a substep.
        let inertia = self.inertia(proxy) + damping;
        let kick = (inverse_mass * impulse / inertia).clamp_length_max(MAX_LURCH / dt)
            - inverse_mass * self.given_force * (dt / inertia);
        let twist = ((inverse_inertia * angular - braking) / inertia)
            .clamp_length_max(MAX_LURCH / dt / self.radius)
            - inverse_inertia * self.given_torque * (dt / inertia);
        proxy.velocity += kick;
        proxy.spin += twist;
        proxy.translation += proxy.velocity * dt;
        proxy.rotation =
            (turn_by((self.spin + proxy.spin) * dt) * proxy.rotation * turn_by(-self.spin * dt)).normalize();
        proxy.impulse += impulse - kick * (damping / self.yielding().max(1e-30));
        proxy.angular_impulse += angular;
    }

    /// Moves one of its colliders from the host's pose at the start of the tick to the proxy's.
    pub fn place(&self, part: &mut ColliderPart, proxy: &Proxy, scale: Scale) {
        (part.velocity, part.spin) = (self.velocity + proxy.velocity, self.spin + proxy.spin);
        part.shape.pivot = scale.moved(part.shape.pivot, proxy.translation);
        part.shape.rotation = proxy.rotation * part.shape.rotation;
    }

    /// Moves one of its colliders on by a substep.
    pub fn carry(&self, part: &mut ColliderPart, proxy: &Proxy, scale: Scale, dt: f32) {
        (part.velocity, part.spin) = (self.velocity + proxy.velocity, self.spin + proxy.spin);
        part.shape.pivot = scale.moved(part.shape.pivot, part.velocity * dt);
        part.shape.rotation = (turn_by(part.spin * dt) * part.shape.rotation).normalize();
    }
}

/// The force on a body of this cross-section for each unit of its speed through the water.
fn drag(area: f32, speed: f32, liquids: LiquidSet, params: &Params) -> f32 {
    let each = liquids.numbers().map(|number| &params.liquids[number]);
    let drags =
        each.map(|it| it.density * (DRAG_COEFFICIENT / 2.0 * area * speed + it.stokes_drag * area.sqrt()));
    drags.sum::<f32>() / liquids.numbers().count() as f32
}

impl Params {
    /// The volume of water whose weight an impulse bears for a substep.
    fn borne_by(&self, impulse: Vec3) -> f32 {
        -impulse.dot(self.gravity_kick) / self.gravity_kick.length_squared().max(1e-18)
    }
}

/// For a body on a hinge or a slider, the part of a vector along its axis. That axis wobbles in a host's solver, and
/// no push could take back what strayed from it.
fn along(inverse: [[f32; 4]; 3], vector: Vec3) -> Vec3 {
    let inverse = matrix(inverse);
    let shares = inverse * (inverse.x_axis.x + inverse.y_axis.y + inverse.z_axis.z).max(1e-30).recip();
    let squares =
        shares.x_axis.length_squared() + shares.y_axis.length_squared() + shares.z_axis.length_squared();
    if squares > ONE_AXIS { shares * vector } else { vector }
}

/// The rotation by a small vector of radians. A series, because GPUs' sines are coarse near zero.
fn turn_by(angle: Vec3) -> Quat {
    let square = angle.length_squared().min(4.0);
    Quat::from_vec4((angle * (0.5 + square / 24.0 + square * square / 240.0)).extend(1.0)).normalize()
}

fn matrix(columns: [[f32; 4]; 3]) -> Mat3 {
    Mat3::from_cols_array_2d(&columns.map(|[x, y, z, _]| [x, y, z]))
}
