//! Solids that water cannot enter.

use super::ColliderPart;
use crate::{
    error::{Result, check_temperature},
    geometry::{Mass, Pose, Primitive, Shape},
};

/// A solid, or a container whose wall has no thickness.
///
/// ```
/// use floe::{Collider, Shape, glam::vec3};
/// # let mut world = floe::World::builder(0.1).build()?;
/// let bucket = Collider::new(Shape::Cylinder { radius: 0.3, height: 0.5 }).open_top(true);
/// world.set_collider(7, bucket.at(vec3(0.0, 0.25, 0.0)))?;
/// world.move_collider(7, vec3(0.0, 0.26, 0.0))?; // lifts it, and its water, in the next tick
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) hollow: bool,
    pub(crate) open_top: bool,
    pub(crate) layers: u32,
    pub(crate) mass: Option<Mass>,
    pub(crate) temperature: Option<f32>,
    pub(crate) anchors_ice: bool,
}

impl Collider {
    /// A solid of this shape at the origin, on all layers.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            pose: Pose::IDENTITY,
            hollow: false,
            open_top: false,
            layers: u32::MAX,
            mass: None,
            temperature: None,
            anchors_ice: true,
        }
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

    /// Water meets it only when these bits share one with [`Settings::layers`](crate::Settings::layers).
    pub fn layers(mut self, layers: u32) -> Self {
        self.layers = layers;
        self
    }

    /// Makes it a free body, which the water pushes; see [`World::take_impulses`](crate::World::take_impulses).
    pub fn mass(mut self, mass: Mass) -> Self {
        self.mass = Some(mass);
        self
    }

    /// Makes it warm or cool the water and ice that touch it toward this temperature, °C.
    pub fn temperature(mut self, celsius: f32) -> Self {
        self.temperature = Some(celsius);
        self
    }

    /// Whether ice that freezes against it stays put for as long as it stands still; so by default.
    /// Ice never freezes fast to a free body.
    pub fn anchors_ice(mut self, anchors: bool) -> Self {
        self.anchors_ice = anchors;
        self
    }

    pub(crate) fn can_anchor(&self) -> bool {
        self.anchors_ice && self.mass.is_none()
    }

    /// One of its shape's primitives, at rest and with its properties.
    pub(crate) fn part(&self, shape: Primitive) -> ColliderPart {
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let flags = ColliderPart::FIXED
            | flag(self.hollow || self.open_top, ColliderPart::THIN)
            | flag(self.open_top, ColliderPart::OPEN_TOP)
            | flag(self.temperature.is_some(), ColliderPart::HEATS)
            | flag(!self.can_anchor(), ColliderPart::SHEDS_ICE);
        ColliderPart { flags, temperature: self.temperature.unwrap_or(0.0), ..ColliderPart::inert(shape) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.mass.as_ref().map_or(Ok(()), Mass::check)?;
        self.temperature.map_or(Ok(()), check_temperature)?;
        self.shape.check().and(self.pose.check())
    }
}
