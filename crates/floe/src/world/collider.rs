//! Solids that water cannot enter.

use super::{Mass, Pose, Shape};
use crate::{Result, solver::Solid};

/// A solid, or a container whose wall has no thickness.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) hollow: bool,
    pub(crate) open_top: bool,
    pub(crate) layers: u32,
    pub(crate) mass: Option<Mass>,
}

impl Collider {
    /// A solid of this shape at the origin, on all layers.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, hollow: false, open_top: false, layers: u32::MAX, mass: None }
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

    /// Makes it a free body, which the water pushes; see [`World::take_impulses`](super::World::take_impulses).
    pub fn mass(mut self, mass: Mass) -> Self {
        self.mass = Some(mass);
        self
    }

    /// Makes one of its shape's solids a container, if it is one.
    pub(crate) fn dress(&self, solid: Solid) -> Solid {
        if self.hollow || self.open_top { solid.hollowed(self.open_top) } else { solid }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.mass.as_ref().map_or(Ok(()), Mass::check)?;
        self.shape.check().and(self.pose.check())
    }
}
