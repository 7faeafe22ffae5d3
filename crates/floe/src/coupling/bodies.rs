//! The bodies of one tick: all that the host moves near the water.

use glam::Vec3;

use super::{
    Body, Controllers, Proxy,
    controller::Pair,
    lookout::{LOOKOUT_WORDS, Lookout},
};
use crate::{
    boundary::{
        Bvh, Collider, ColliderPart, Colliders,
        colliders::{Placed, mark},
    },
    config::Conditions,
    geometry::{Bounds, Mass, MeshStore, Pose, Primitive, Scale},
    key::BodyId,
    settings::Settings,
};

/// A body is slender if it is thinner than this many spacings along two axes. With less, the particles' own grain floats a
/// sword; with more, an oar pushes no water.
const SLENDER: f32 = 1.5;

/// A body makes splashes of its own if it is faster than this share of a ripple. With less, a bobbing crate does; with more,
/// a slow walk is silent. Only so many in a tick are told apart.
const SPLASHING: f32 = 0.5;
const MAX_MOVERS: usize = 256;

/// A body that may make a splash: its box as the tick ends, in m.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    pub id: BodyId,
    pub pose: Pose,
    pub size: Vec3,
}

#[derive(Debug, Default)]
pub struct Bodies {
    pub list: Vec<Body>,
    /// Their top speed on the host's paths, and a bound on that of their proxies; spacings/s.
    pub host_speed: f32,
    pub max_speed: f32,
    /// The top speed of those that water cannot move, and of the others' pivots; spacings/s.
    pub driven_speed: f32,
    pub free_speed: f32,
    /// The zones of their [`Lookout`]s, whose words come first among the tick's answers.
    pub lookouts: Vec<Primitive>,
    pub movers: Vec<Mover>,
}

impl Bodies {
    pub fn clear(&mut self) {
        self.list.clear();
        self.lookouts.clear();
        self.movers.clear();
        (self.host_speed, self.max_speed, self.driven_speed, self.free_speed) = Default::default();
    }

    /// Counts in a body that particles must make way for.
    pub fn note_speed(&mut self, Parent { body, error_speed, .. }: &Parent) {
        self.host_speed = self.host_speed.max(body.fastest());
        match body.is_free {
            0 => self.driven_speed = self.driven_speed.max(body.fastest()),
            _ => self.free_speed = self.free_speed.max(body.velocity.length()),
        }
        self.max_speed = self.max_speed.max(body.fastest() + error_speed);
    }
}

/// A free body in a tick that is in flight.
#[derive(Clone, Copy, Debug)]
pub struct CoupledBody {
    pub id: BodyId,
    /// Among the tick's bodies; none if the water is asleep or paused, and it is held.
    pub index: Option<u32>,
    /// In SI units: the acceleration that Floe's push would have given it alone, and the host's motion and acceleration.
    pub push: Pair,
    pub motion: Pair,
    pub acceleration: Pair,
    pub lookout: Option<Lookout>,
}

impl CoupledBody {
    /// A tick's are in order of id.
    pub fn find(coupled: &[Self], id: BodyId) -> Option<&Self> {
        coupled.binary_search_by_key(&id, |body| body.id).ok().map(|found| &coupled[found])
    }
}

/// Something that moves during the next tick. Lengths are in m.
pub struct BodyPath<'a> {
    pub id: BodyId,
    pub from: Pose,
    pub to: Pose,
    /// The centre and half size of the box around it in its own frame.
    pub local_box: (Vec3, Vec3),
    /// Only for a free body; m³.
    pub mass: Option<&'a Mass>,
    pub volume: f32,
}

impl BodyPath<'_> {
    /// Gives a free collider's body the measures of a [slender](Body::is_slender) one, if it is that.
    fn measure_if_slender(&self, body: &mut Body, own_pivot: Vec3, spacing: f32) {
        let (centre, half) = self.local_box;
        let (size, longest) = (2.0 * half / spacing, half.max_position());
        let is_collider = matches!(self.id, BodyId::Collider(_));
        if is_collider && (0..3).all(|axis| axis == longest || size[axis] < SLENDER) {
            body.middle = self.from.rotation * (centre - own_pivot) / spacing;
            body.half_length = self.from.rotation * (Vec3::AXES[longest] * size / 2.0);
            body.volume = (self.volume / spacing.powi(3)).max(1e-12);
            // A convex body's mean cross-section is a quarter of its surface.
            let filled = (body.volume / size.element_product().max(1e-12)).clamp(0.5, 1.0);
            body.area = size.dot(Vec3::new(size.y, size.z, size.x)) / 2.0 * filled;
        }
    }
}

/// One of a tick's bodies, for colliders to be attached to.
pub struct Parent {
    pub body: Body,
    index: u32,
    /// How far it may be from the host's path, in position units.
    max_error: i32,
    error_speed: f32,
    is_paused: bool,
}

impl Parent {
    /// Makes a collider at rest part of the body, which the host keeps within `swept`.
    pub fn attach(&self, mut part: ColliderPart, swept: Bounds, scale: Scale) -> ColliderPart {
        part.flags |= if self.is_paused { ColliderPart::PAUSED } else { 0 };
        let part = self.body.carrying(part, self.index, scale);
        ColliderPart { shape: part.shape.with_bounds(swept.grown(self.max_error)), ..part }
    }
}

/// Adds bodies to a tick.
pub struct Coupler<'a> {
    pub controllers: &'a mut Controllers,
    pub bodies: &'a mut Bodies,
    /// In order of id.
    pub coupled: &'a mut Vec<CoupledBody>,
    pub conditions: Conditions,
    pub pauses: &'a [Primitive],
    /// Where the water was last seen, asleep or not.
    pub water: Bounds,
    /// The bodies that sleeping water holds, in order. The backend hears nothing of them.
    pub held: &'a [BodyId],
    /// A proxy as the last tick in flight left it, if that is known.
    pub last_proxy: &'a dyn Fn(BodyId) -> Option<Proxy>,
    /// Nothing moves meanwhile.
    pub is_settling: bool,
    /// The [stamps](Placed::stamp) of the colliders as the last tick left them, in order. They become this tick's.
    pub stamps: &'a mut Vec<u32>,
}

impl Coupler<'_> {
    /// Builds the BVH of the still colliders that reach into `region`, and of the others that are `near` water, with a body for each.
    pub fn add_colliders(
        &mut self,
        colliders: &Colliders,
        settings: &Settings,
        (region, is_near): (Bounds, impl Fn(&Placed, Bounds) -> bool),
        bvh: &mut Bvh,
        meshes: &mut MeshStore,
    ) {
        let scale = meshes.scale;
        let known = self.stamps.len();
        for (key, placed @ Placed { collider, target, volume, .. }) in colliders.on_layers(settings.layers) {
            let (id, swept) = (BodyId::Collider(key), placed.swept(scale));
            // A body that has left the water stays until it and its proxy agree.
            let is_busy =
                || collider.mass.is_some() && self.controllers.0.get(&id).is_some_and(|it| !it.is_idle());
            let is_still = self.is_settling || (target.is_none() && collider.mass.is_none());
            if !(if is_still { swept.meets(region) } else { self.holds(id) || is_near(placed, swept) }
                || is_busy())
            {
                continue;
            }
            let new = if self.stamps[..known].binary_search(&placed.stamp(collider.pose)).is_ok() {
                0
            } else {
                ColliderPart::NEW
            };
            self.stamps.push(placed.stamp(target.filter(|_| !self.is_settling).unwrap_or(collider.pose)));
            let group = mark(key);
            let marked = |part: ColliderPart| ColliderPart {
                flags: part.flags | new,
                shape: Primitive { group, ..part.shape },
                ..part
            };
            if is_still {
                bvh.add_with(collider, meshes, marked);
                continue;
            }
            let (from, mass) = (collider.pose, collider.mass.as_ref());
            let (to, local_box) = (target.unwrap_or(from), collider.shape.local_box());
            let parent = self.add_body(BodyPath { id, from, to, local_box, mass, volume: *volume }, meshes);
            if !self.holds(id) && self.is_felt(&parent.body, collider) {
                self.bodies.note_speed(&parent);
                bvh.add_with(collider, meshes, |part| parent.attach(marked(part), swept, scale));
            }
        }
        self.stamps.drain(..known);
        self.stamps.sort_unstable();
        bvh.build();
    }

    pub fn holds(&self, id: BodyId) -> bool {
        self.held.binary_search(&id).is_ok()
    }

    /// A slender body cannot be pushed back by a particle, so it pushes none that it could not shift.
    fn is_felt(&self, body: &Body, collider: &Collider) -> bool {
        let is_light = |mass: Mass| mass.kilograms() < self.conditions.particle_mass;
        !(body.is_slender() && collider.mass.is_some_and(is_light) && collider.temperature.is_none())
    }

    pub fn add_body(&mut self, path: BodyPath, meshes: &mut MeshStore) -> Parent {
        let (scale, conditions, index) = (meshes.scale, self.conditions, self.bodies.list.len() as u32);
        let own_pivot = path.mass.map_or(Vec3::ZERO, Mass::pivot);
        let at_pivot = |pose: Pose| Pose::new(pose.transform(own_pivot), pose.rotation);
        let (centre, half) = path.local_box;
        let radius = ((centre - own_pivot).abs() + half).length();
        let mut body = Body::moving(
            at_pivot(path.from),
            at_pivot(path.to),
            radius,
            conditions.tick_seconds,
            conditions.spacing,
        );
        body.pivot = scale.to_units(at_pivot(path.from).position);
        let (mut error_speed, mut max_error) = (0.0, 0.0);
        let is_held = self.holds(path.id);
        let is_paused = is_held
            || path.mass.is_some_and(|mass| {
                meshes.any_holds(self.pauses, scale.to_units(path.from.transform(mass.centre())))
            });
        if let BodyPath { id, mass: Some(mass), .. } = path {
            let controller = self.controllers.0.entry(id).or_default();
            let mut free = body;
            let mut coupled = controller.make_proxy(&mut free, (id, mass), path.from, conditions);
            if !is_paused {
                (body, coupled.index) = (free, Some(index));
                path.measure_if_slender(&mut body, own_pivot, conditions.spacing);
                if let Some((lookout, shape, pose)) =
                    Lookout::cast(&path, mass.kilograms(), conditions).filter(|_| !controller.is_wet())
                {
                    meshes.zones(&shape, pose, self.water, |zone| {
                        let first_word = self.bodies.lookouts.len() as u32 * LOOKOUT_WORDS;
                        coupled.lookout = Some(Lookout { first_word, ..lookout });
                        self.bodies.lookouts.push(zone);
                    });
                }
                (error_speed, max_error) = controller.max_error(&body, conditions);
                if controller.index.replace(index).is_none() {
                    // After a restore, the newest proxy is that of the last tick in flight.
                    body.initial = (self.last_proxy)(id).unwrap_or(body.initial);
                }
            }
            self.coupled.push(coupled);
        }
        let ripple = (conditions.gravity.length() / conditions.spacing).sqrt();
        let (pose, reach) = (Pose::new(path.to.transform(centre), path.to.rotation), half.length());
        if body.fastest() > SPLASHING * ripple
            && self.bodies.movers.len() < MAX_MOVERS
            && scale.bounds(pose.position - reach, pose.position + reach).meets(self.water)
        {
            self.bodies.movers.push(Mover { id: path.id, pose, size: 2.0 * half });
        }
        self.bodies.list.extend((!is_held).then_some(body));
        Parent { body, index, max_error: scale.units(max_error), error_speed, is_paused }
    }
}
