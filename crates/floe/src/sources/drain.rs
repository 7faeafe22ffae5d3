//! Places where water leaves the world.

use bytemuck::{Pod, Zeroable};

use crate::{
    geometry::{Pose, Primitive, Shape},
    liquid::LiquidSet,
};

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
    pub(crate) liquid: Option<String>,
}

impl Drain {
    /// A drain of this shape at the origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, liquid: None }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Has it take only the liquid of this name, and let the others be.
    pub fn only(mut self, liquid: impl Into<String>) -> Self {
        self.liquid = Some(liquid.into());
        self
    }
}

/// One primitive of a drain, as kernels see it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DrainZone {
    pub zone: Primitive,
    pub spared: LiquidSet,
    pub padding: [u32; 3],
}
