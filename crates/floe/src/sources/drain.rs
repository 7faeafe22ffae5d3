//! Places where water leaves the world.

use crate::geometry::{Pose, Shape};

/// Particles would arch over a drain that is narrower than this, or lie on it. So it *wanders* within this width, and
/// takes what it lands on. That keeps a smaller drain a slower one.
pub const CLOGGING_WIDTH: f32 = 2.0;

/// No wall may lie in this share of the way to it. The rest spares a drain that is flush with a floor.
pub const SEEN_SHARE: f32 = 0.85;

/// Removes the water inside a shape. One that is under two spacings wide also draws on the water beside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Drain {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
}

impl Drain {
    /// A drain of this shape at the origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }
}
