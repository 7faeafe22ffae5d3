//! Places where water leaves the world.

use super::{Pose, Shape};

/// Removes the water inside a shape.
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
