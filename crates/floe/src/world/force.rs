//! Forces for gameplay.

use glam::Vec3;

use super::{Key, Plan, Pose, Shape, World};
use crate::{
    error::{FARTHEST, Result, check_range, check_vector},
    solver::{Bounds, zones},
};

/// Accelerates the water inside a shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Force {
    shape: Shape,
    pose: Pose,
    push: Vec3,
    outward: f32,
    swirl: f32,
    /// One over the distance at which it has faded to nothing, 1/m.
    fade: f32,
}

/// m/s².
const STRONGEST: f32 = 10_000.0;

impl Force {
    /// A steady acceleration in the shape's own frame, m/s²: a current, a fan or a pump.
    pub fn push(shape: Shape, acceleration: Vec3) -> Self {
        Self { shape, pose: Pose::IDENTITY, push: acceleration, outward: 0.0, swirl: 0.0, fade: 0.0 }
    }

    /// An acceleration toward the shape's origin, m/s². A negative one repels.
    pub fn attract(shape: Shape, acceleration: f32) -> Self {
        Self { outward: -acceleration, ..Self::push(shape, Vec3::ZERO) }
    }

    /// An acceleration round the shape's own y axis, anticlockwise from above, m/s².
    pub fn swirl(shape: Shape, acceleration: f32) -> Self {
        Self { swirl: acceleration, ..Self::push(shape, Vec3::ZERO) }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// No water gains more, m/s².
    fn strength(&self) -> f32 {
        self.push.length() + self.outward.abs() + self.swirl.abs()
    }
}

impl World {
    /// Starts or changes a force, of at most 10,000 m/s².
    pub fn set_force(&mut self, key: impl Into<Key>, force: Force) -> Result<()> {
        self.check_zone(&force.shape, force.pose)?;
        check_range("acceleration", force.strength(), 0.0..=STRONGEST, "m/s² in size")?;
        self.forces.insert(key.into(), force);
        Ok(())
    }

    /// Stops a force. Returns whether there was one.
    pub fn remove_force(&mut self, key: impl Into<Key>) -> bool {
        self.forces.remove(&key.into()).is_some()
    }

    /// Throws water away from a position during the next tick: by `speed` in m/s at the middle,
    /// fading to nothing at `radius` in m.
    pub fn blast(&mut self, position: Vec3, radius: f32, speed: f32) -> Result<()> {
        check_vector("position", position, FARTHEST, "m")?;
        check_range("radius", radius, 1e-6..=FARTHEST, "m")?;
        check_range("speed", speed, -1000.0..=1000.0, "m/s")?;
        let repel = Force::attract(Shape::Sphere { radius }, -speed / self.tick_seconds).at(position);
        self.blasts.push(Force { fade: radius.recip(), ..repel });
        Ok(())
    }

    /// Adds the forces that reach into `region` to the plan. Returns the most speed that they can
    /// give water in a tick, m/s.
    pub(super) fn gather_forces(&mut self, region: Bounds, plan: &mut Plan) -> f32 {
        let (scale, spacing, mut strongest) = (self.scale, self.spacing(), 0.0_f32);
        for force in self.forces.values().chain(&self.blasts) {
            let (turn, centre) = (force.pose.rotation.normalize(), scale.to_units(force.pose.position));
            let (push, swirl) = (turn * force.push / spacing, turn * Vec3::Y * force.swirl / spacing);
            plan.obstacles.zone_parts(&force.shape, force.pose, region, |part| {
                let part = zones::about(part, centre, scale);
                plan.zones.forces.push(zones::force(
                    part,
                    push,
                    force.outward / spacing,
                    swirl,
                    force.fade * spacing,
                ));
                strongest = strongest.max(force.strength());
            });
        }
        self.blasts.clear();
        strongest * self.tick_seconds
    }
}
