//! The world's colliders, and how they become the solver's solids.

use glam::Vec3;

use super::{BodyId, Collider, Flight, Key, Plan, Pose, World, bodies::Moving};
use crate::{
    error::{Error, Result},
    solver::{Bounds, Obstacles, Scale, Solid, contacts::REACH, film},
};

/// A collider, and where it goes during the next tick.
#[derive(Debug)]
pub(super) struct Placed {
    collider: Collider,
    target: Option<Pose>,
    /// The lowest and highest corners of all that it covers during the next tick, m.
    swept: (Vec3, Vec3),
    /// Roughly, kg/m³; infinite unless it is a free body.
    density: f32,
}

impl Placed {
    fn still(collider: Collider) -> Self {
        let density =
            collider.mass.map_or(f32::INFINITY, |mass| mass.kilograms() / collider.shape.rough_volume());
        Self { swept: collider.shape.bounds(collider.pose), collider, target: None, density }
    }

    /// Where it can touch particles during the next tick.
    fn reach(&self, scale: Scale) -> Bounds {
        scale.bounds(self.swept.0, self.swept.1).grown(scale.units(REACH))
    }

    fn aim(&mut self, target: Pose) {
        let Collider { shape, pose, .. } = &self.collider;
        let (from, to) = (shape.bounds(*pose), shape.bounds(target));
        let (centre, half) = shape.local_box();
        // A turning shape swings out past both of its end poses.
        let bulge = (centre.length() + half.length()) * (1.0 - pose.rotation.dot(target.rotation).abs());
        self.swept = (from.0.min(to.0) - bulge.abs(), from.1.max(to.1) + bulge.abs());
        self.target = (target != *pose).then_some(target);
    }
}

impl World {
    /// Adds a collider or replaces one. It is simply there: to push water, use
    /// [`move_collider`](Self::move_collider).
    pub fn set_collider(&mut self, key: impl Into<Key>, collider: Collider) -> Result<()> {
        collider.check()?;
        collider.shape.bake(self.spacing())?;
        let key = key.into();
        if let Some(old) = self.colliders.get(&key).filter(|old| old.collider != collider) {
            // Sleeping water tells solids apart by their size and place, which two meshes may share.
            if old.collider.shape != collider.shape {
                self.wake();
            }
            self.release_ice(key);
        }
        self.colliders.insert(key, Placed::still(collider));
        Ok(())
    }

    /// Sweeps a collider to `pose` during the next tick, carrying and throwing the water in its way.
    pub fn move_collider(&mut self, key: impl Into<Key>, pose: impl Into<Pose>) -> Result<()> {
        let (key, pose) = (key.into(), pose.into());
        pose.check()?;
        self.colliders.get_mut(&key).ok_or(Error::UnknownKey("collider", key))?.aim(pose);
        Ok(())
    }

    /// Removes a collider. Returns whether there was one.
    pub fn remove_collider(&mut self, key: impl Into<Key>) -> bool {
        let key = key.into();
        self.release_ice(key);
        self.progress.links.remove(&BodyId::Collider(key));
        self.colliders.remove(&key).is_some()
    }

    /// The colliders that reach into `region`, standing where the next tick finds them.
    pub(super) fn gather_obstacles(&self, region: Bounds, obstacles: &mut Obstacles) {
        for Placed { collider, swept, .. } in self.colliders.values() {
            if collider.layers & self.settings().layers != 0
                && self.scale.bounds(swept.0, swept.1).meets(region)
            {
                obstacles.add(&collider.shape, collider.pose, |solid| collider.dress(solid));
            }
        }
        obstacles.build();
    }

    /// Fills in the plan's obstacles and the bodies that move them.
    pub(super) fn gather_moving_obstacles(&mut self, region: Bounds, plan: &mut Plan, flight: &mut Flight) {
        let (scale, terms, is_settling, layers) =
            (self.scale, self.terms(), self.is_settling(), self.settings().layers);
        for (&key, Placed { collider, target, swept, density }) in &self.colliders {
            let (id, swept) = (BodyId::Collider(key), scale.bounds(swept.0, swept.1));
            // A body that has left the water stays until it and its proxy agree.
            let is_busy = || {
                collider.mass.is_some() && self.progress.links.get(&id).is_some_and(|link| !link.is_idle())
            };
            if collider.layers & layers == 0 || !(swept.meets(region) || is_busy()) {
                continue;
            }
            let (shape, from) = (&collider.shape, collider.pose);
            if is_settling || (target.is_none() && collider.mass.is_none()) {
                plan.obstacles.add(shape, from, |solid| collider.dress(solid));
                continue;
            }
            let mass = collider.mass.as_ref().map(|mass| (id, mass));
            let moving = Moving { from, to: target.unwrap_or(from), local_box: shape.local_box(), mass };
            let carrier = self.progress.carrier(moving, terms, plan, flight);
            let lift = if *density < film::LIGHT * self.settings().density { Solid::BUOYANT } else { 0 };
            plan.obstacles.add(shape, from, |solid| {
                carrier.carry(collider.dress(Solid { flags: solid.flags | lift, ..solid }), swept, scale)
            });
        }
        plan.obstacles.build();
    }

    /// Lets go of any ice that has frozen to a collider.
    fn release_ice(&mut self, key: Key) {
        if let Some(placed) = self.colliders.get(&key).filter(|placed| placed.collider.can_anchor()) {
            self.progress.ice.loosen(placed.reach(self.scale));
        }
    }

    /// The colliders that anchor ice within `region` during the next tick.
    pub(super) fn anchors_in(&self, region: Bounds) -> Vec<Collider> {
        let holds = |placed: &&Placed| {
            let is_met = placed.collider.layers & self.settings().layers != 0;
            is_met
                && placed.collider.can_anchor()
                && placed.target.is_none()
                && placed.reach(self.scale).meets(region)
        };
        self.colliders.values().filter(holds).map(|placed| placed.collider.clone()).collect()
    }

    /// The lowest and highest corners of a collider at the end of the next tick, m.
    pub(super) fn next_bounds(&self, key: Key) -> Option<(Vec3, Vec3)> {
        let Placed { collider, target, .. } = self.colliders.get(&key)?;
        Some(collider.shape.bounds(target.unwrap_or(collider.pose)))
    }

    /// The lowest point of any collider during the next tick, m.
    pub(super) fn lowest_collider(&self) -> Option<f32> {
        self.colliders.values().map(|placed| placed.swept.0.y).reduce(f32::min)
    }

    /// Leaves each moved collider at its target.
    pub(super) fn finish_moves(&mut self) {
        for placed in self.colliders.values_mut() {
            if let Some(target) = placed.target.take() {
                if placed.collider.can_anchor() {
                    self.progress.ice.loosen(placed.reach(self.scale));
                }
                placed.collider.pose = target;
                placed.swept = placed.collider.shape.bounds(target);
            }
        }
    }
}
