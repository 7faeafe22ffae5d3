//! The world's colliders, and how they become the solver's solids.

use glam::Vec3;

use super::{Collider, Key, Plan, Pose, World};
use crate::{
    error::{Error, Result},
    solver::{Body, Bounds, Obstacles},
};

/// A collider, and where it goes during the next tick.
#[derive(Debug)]
pub(super) struct Placed {
    collider: Collider,
    target: Option<Pose>,
    /// The lowest and highest corners of all that it covers during the next tick, m.
    swept: (Vec3, Vec3),
}

impl Placed {
    fn still(collider: Collider) -> Self {
        Self { swept: collider.shape.bounds(collider.pose), collider, target: None }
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
        self.colliders.insert(key.into(), Placed::still(collider));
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
        self.colliders.remove(&key.into()).is_some()
    }

    /// The colliders that the water meets and that reach into `region` during the next tick.
    fn colliders_in(&self, region: Bounds) -> impl Iterator<Item = (&Placed, Bounds)> {
        let met = |placed: &&Placed| placed.collider.layers & self.settings().layers != 0;
        let bounded = |placed| (placed, self.swept_bounds(placed));
        self.colliders.values().filter(met).map(bounded).filter(move |(_, bounds)| bounds.meets(region))
    }

    fn swept_bounds(&self, placed: &Placed) -> Bounds {
        self.scale.bounds(placed.swept.0, placed.swept.1)
    }

    /// The colliders that reach into `region`, standing where the next tick finds them.
    pub(super) fn gather_obstacles(&self, region: Bounds, obstacles: &mut Obstacles) {
        for (placed, _) in self.colliders_in(region) {
            obstacles.add(&placed.collider.shape, placed.collider.pose, |solid| placed.collider.dress(solid));
        }
        obstacles.build();
    }

    /// Fills in the plan's obstacles and the bodies that move them. Returns their top speed in
    /// spacings a second.
    pub(super) fn gather_moving_obstacles(&self, region: Bounds, plan: &mut Plan) -> f32 {
        plan.bodies.clear();
        for (placed, swept) in self.colliders_in(region) {
            let Collider { shape, pose, .. } = &placed.collider;
            let Some(target) = placed.target.filter(|_| !self.is_settling()) else {
                plan.obstacles.add(shape, *pose, |solid| placed.collider.dress(solid));
                continue;
            };
            let (centre, half) = shape.local_box();
            let reach = (centre.abs() + half).length();
            let body = Body::moving(*pose, target, reach, self.tick_seconds, self.spacing());
            let (index, pivot) = (plan.bodies.len() as u32, self.scale.to_units(pose.position));
            plan.obstacles.add(shape, *pose, |solid| {
                body.carrying(placed.collider.dress(solid), index, pivot, self.scale).within(swept)
            });
            plan.bodies.push(body);
        }
        plan.obstacles.build();
        plan.bodies.iter().map(Body::fastest).fold(0.0, f32::max)
    }

    /// The lowest point of any collider during the next tick, m.
    pub(super) fn lowest_collider(&self) -> Option<f32> {
        self.colliders.values().map(|placed| placed.swept.0.y).reduce(f32::min)
    }

    /// Leaves each moved collider at its target.
    pub(super) fn finish_moves(&mut self) {
        for placed in self.colliders.values_mut() {
            if let Some(target) = placed.target.take() {
                placed.collider.pose = target;
                placed.swept = placed.collider.shape.bounds(target);
            }
        }
    }
}
