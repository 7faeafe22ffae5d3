//! Solids that water cannot enter.

use super::{Pose, Shape};
use crate::{Result, solver::Solid};

/// A solid, or a container whose wall has no thickness.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) hollow: bool,
    pub(crate) open_top: bool,
    pub(crate) layers: u32,
}

impl Collider {
    /// A solid of this shape at the origin, on all layers.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, hollow: false, open_top: false, layers: u32::MAX }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Makes it a closed container that keeps inside water in and outside water out.
    pub fn hollow(mut self, hollow: bool) -> Self {
        self.hollow = hollow;
        self
    }

    /// Makes it a container with no lid on its own +y side: a tank, a bucket or a bowl.
    /// A mesh keeps the openings that it has.
    pub fn open_top(mut self, open_top: bool) -> Self {
        self.open_top = open_top;
        self
    }

    /// Water meets it only when these bits share one with [`Settings::layers`](super::Settings::layers).
    pub fn layers(mut self, layers: u32) -> Self {
        self.layers = layers;
        self
    }

    /// Makes one of its shape's solids a container, if it is one.
    pub(crate) fn dress(&self, solid: Solid) -> Solid {
        if self.hollow || self.open_top { solid.hollowed(self.open_top) } else { solid }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.shape.check().and(self.pose.check())
    }
}
