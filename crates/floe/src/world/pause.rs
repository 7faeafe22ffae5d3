//! Places where time stands still for the water.

use glam::IVec3;

use super::{Key, Plan, Pose, Shape, World};
use crate::{error::Result, solver::Bounds};

/// Stops time for the water inside a shape, which then costs little: for what is off screen.
///
/// Paused water keeps its place, speed and heat, and dams the water around it. Emitters in the shape
/// wait, and free bodies that the water touches there are held where they are.
#[derive(Clone, Debug, PartialEq)]
pub struct Pause {
    shape: Shape,
    pose: Pose,
}

impl Pause {
    /// A pause of this shape at the origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }
}

impl World {
    /// Starts a pause, or moves one.
    pub fn set_pause(&mut self, key: impl Into<Key>, pause: Pause) -> Result<()> {
        self.check_zone(&pause.shape, pause.pose)?;
        self.pauses.insert(key.into(), pause);
        Ok(())
    }

    /// Lets the water of a pause go on as it was. Returns whether there was one.
    pub fn remove_pause(&mut self, key: impl Into<Key>) -> bool {
        self.pauses.remove(&key.into()).is_some()
    }

    /// Adds the pauses to the plan: all of them, since they hold emitters far from any water too.
    pub(super) fn gather_pauses(&self, plan: &mut Plan) {
        for Pause { shape, pose } in self.pauses.values() {
            plan.obstacles.zone_parts(shape, *pose, Bounds::ALL, |part| plan.zones.pauses.push(part));
        }
    }
}

impl Plan {
    /// Whether a pause holds a place.
    #[inline]
    pub(crate) fn pauses(&self, place: IVec3) -> bool {
        self.zones.pauses.iter().any(|pause| self.obstacles.holds(pause, place))
    }
}
