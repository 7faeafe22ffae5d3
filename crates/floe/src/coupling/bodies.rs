//! The bodies of one tick: all that the host moves near the water.

use glam::{IVec3, Vec3};

use super::{Body, Controllers, Proxy, controller::Pair, grounded_lift};
use crate::{
    boundary::{Bvh, ColliderPart, Colliders, colliders::Placed},
    config::Conditions,
    geometry::{Bounds, Mass, MeshStore, Pose, Primitive, Scale},
    key::BodyId,
    settings::Settings,
};

#[derive(Debug, Default)]
pub struct Bodies {
    pub list: Vec<Body>,
    /// Their top speed on the host's paths, and a bound on that of their proxies; spacings/s.
    pub host_speed: f32,
    pub max_speed: f32,
}

impl Bodies {
    pub fn clear(&mut self) {
        self.list.clear();
        (self.host_speed, self.max_speed) = (0.0, 0.0);
    }
}

/// A free body in a tick that is in flight.
#[derive(Clone, Copy, Debug)]
pub struct CoupledBody {
    pub id: BodyId,
    /// Among the tick's bodies; none if the water is asleep or paused, and it is [held](super::Controller::hold).
    pub index: Option<u32>,
    pub feed_forward: Pair,
}

/// Something that moves during the next tick. Lengths are in m.
pub struct BodyPath<'a> {
    pub from: Pose,
    pub to: Pose,
    /// The centre and half size of the box around it in its own frame.
    pub local_box: (Vec3, Vec3),
    /// Only for a free body.
    pub mass: Option<(BodyId, &'a Mass)>,
}

/// One of a tick's bodies, for colliders to be attached to.
pub struct Parent {
    pub body: Body,
    index: u32,
    pivot: IVec3,
    /// How far it may be from the host's path, in position units.
    max_error: i32,
    is_paused: bool,
}

impl Parent {
    /// Makes a collider at rest part of the body, which the host keeps within `swept`.
    pub fn attach(&self, mut part: ColliderPart, swept: Bounds, scale: Scale) -> ColliderPart {
        part.flags |= if self.is_paused { ColliderPart::PAUSED } else { 0 };
        let part = self.body.carrying(part, self.index, self.pivot, scale);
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
    /// A proxy as the last tick in flight left it, if that is known.
    pub last_proxy: &'a dyn Fn(BodyId) -> Option<Proxy>,
    /// Nothing moves meanwhile.
    pub is_settling: bool,
    /// The [stamps](Placed::stamp) of the colliders as the last tick left them, in order. They become this tick's.
    pub stamps: &'a mut Vec<u32>,
}

impl Coupler<'_> {
    /// Builds the BVH of the colliders that reach into `region`, with a body for each that moves or is free.
    pub fn add_colliders(
        &mut self,
        colliders: &Colliders,
        settings: &Settings,
        region: Bounds,
        bvh: &mut Bvh,
        meshes: &mut MeshStore,
    ) {
        let scale = meshes.scale;
        let known = self.stamps.len();
        for (key, placed @ Placed { collider, target, density, .. }) in colliders.on_layers(settings.layers) {
            let (id, swept) = (BodyId::Collider(key), placed.swept(scale));
            // A body that has left the water stays until it and its proxy agree.
            let is_busy =
                || collider.mass.is_some() && self.controllers.0.get(&id).is_some_and(|it| !it.is_idle());
            if !(swept.meets(region) || is_busy()) {
                continue;
            }
            let new = if self.stamps[..known].binary_search(&placed.stamp(collider.pose)).is_ok() {
                0
            } else {
                ColliderPart::NEW
            };
            self.stamps.push(placed.stamp(target.filter(|_| !self.is_settling).unwrap_or(collider.pose)));
            if self.is_settling || (target.is_none() && collider.mass.is_none()) {
                bvh.add_with(collider, meshes, |part| ColliderPart { flags: part.flags | new, ..part });
                continue;
            }
            let (from, mass) = (collider.pose, collider.mass.as_ref().map(|mass| (id, mass)));
            let path =
                BodyPath { from, to: target.unwrap_or(from), local_box: collider.shape.local_box(), mass };
            let parent = self.add_body(path, meshes);
            let lift =
                if *density < grounded_lift::LIGHT * settings.density { ColliderPart::BUOYANT } else { 0 };
            bvh.add_with(collider, meshes, |part| {
                parent.attach(ColliderPart { flags: part.flags | lift | new, ..part }, swept, scale)
            });
        }
        self.stamps.drain(..known);
        self.stamps.sort_unstable();
        bvh.build();
    }

    pub fn add_body(&mut self, path: BodyPath, meshes: &MeshStore) -> Parent {
        let (scale, conditions, index) = (meshes.scale, self.conditions, self.bodies.list.len() as u32);
        let own_pivot = path.mass.map_or(Vec3::ZERO, |(_, mass)| mass.pivot());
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
        let (mut error_speed, mut max_error) = (0.0, 0.0);
        let is_paused = path.mass.is_some_and(|(_, mass)| {
            meshes.any_holds(self.pauses, scale.to_units(path.from.transform(mass.centre())))
        });
        if let Some((id, mass)) = path.mass {
            let controller = self.controllers.0.entry(id).or_default();
            let mut free = body;
            let feed_forward = controller.make_proxy(&mut free, mass, path.from, conditions);
            self.coupled.push(CoupledBody { id, index: (!is_paused).then_some(index), feed_forward });
            if !is_paused {
                body = free;
                (error_speed, max_error) = controller.max_error(&body, conditions);
                if controller.index.replace(index).is_none() {
                    // After a restore, the newest proxy is that of the last tick in flight.
                    body.initial = (self.last_proxy)(id).unwrap_or(body.initial);
                }
            }
        }
        self.bodies.list.push(body);
        self.bodies.host_speed = self.bodies.host_speed.max(body.fastest());
        self.bodies.max_speed = self.bodies.max_speed.max(body.fastest() + error_speed);
        let pivot = scale.to_units(at_pivot(path.from).position);
        Parent { body, index, pivot, max_error: scale.units(max_error), is_paused }
    }
}
