//! Forces for gameplay.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use crate::{
    error::{Result, check_range},
    geometry::{Bounds, MeshStore, Pose, Primitive, Scale, Shape},
    key::Key,
};

/// Accelerates the water inside a shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Force {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    push: Vec3,
    outward: f32,
    swirl: f32,
    /// One over the distance at which it has faded to nothing, 1/m.
    fade: f32,
}

/// m/s².
const MAX_ACCELERATION: f32 = 10_000.0;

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

    /// A force that gives `speed` in m/s at its middle within `seconds`, fading to nothing at `radius` in m.
    pub(crate) fn blast(position: Vec3, radius: f32, speed: f32, seconds: f32) -> Self {
        Self {
            fade: radius.recip(),
            ..Self::attract(Shape::Sphere { radius }, -speed / seconds).at(position)
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("acceleration", self.strength(), 0.0..=MAX_ACCELERATION, "m/s² in size")
    }

    /// No water gains more, m/s².
    pub(crate) fn strength(&self) -> f32 {
        self.push.length() + self.outward.abs() + self.swirl.abs()
    }
}

/// The forces that a host has set.
#[derive(Debug, Default)]
pub struct Forces {
    pub steady: BTreeMap<Key, Force>,
    /// For the next tick alone.
    pub blasts: Vec<Force>,
}

impl Forces {
    /// Has the blasts give the same speeds in a tick of another length, s.
    pub fn stretch(&mut self, old: f32, new: f32) {
        self.blasts.iter_mut().for_each(|blast| blast.outward *= old / new);
    }

    /// Adds those that reach into `region` to a tick's `fields`, and uses up the blasts. Returns the
    /// strongest one's acceleration, m/s².
    pub fn gather(&mut self, region: Bounds, meshes: &mut MeshStore, fields: &mut Vec<ForceField>) -> f32 {
        let (scale, spacing, mut strongest) = (meshes.scale, meshes.scale.spacing(), 0.0_f32);
        for force in self.steady.values().chain(&self.blasts) {
            let (turn, centre) = (force.pose.rotation.normalize(), scale.to_units(force.pose.position));
            meshes.zones(&force.shape, force.pose, region, |zone| {
                fields.push(ForceField {
                    zone: zone.with_pivot(centre, scale),
                    push: turn * force.push / spacing,
                    outward: force.outward / spacing,
                    swirl: turn * Vec3::Y * force.swirl / spacing,
                    fade: force.fade * spacing,
                });
                strongest = strongest.max(force.strength());
            });
        }
        self.blasts.clear();
        strongest
    }
}

/// One primitive of a force, as kernels see it. Its accelerations are in spacings/s².
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ForceField {
    /// Its pivot is the force's middle.
    pub zone: Primitive,
    pub push: Vec3,
    /// Away from the middle.
    pub outward: f32,
    /// Round this axis through the middle.
    pub swirl: Vec3,
    /// One over the distance at which all have faded to nothing.
    pub fade: f32,
}

impl ForceField {
    #[inline]
    pub fn acceleration_at(&self, position: IVec3, scale: Scale) -> Vec3 {
        let arm = scale.between(self.zone.pivot, position);
        // Both directions soften within a spacing of where they are undefined.
        let round = self.swirl.normalize_or_zero().cross(arm);
        let swirl = round * (self.swirl.length() / round.length().max(1.0));
        (self.push + arm * (self.outward / arm.length().max(1.0)) + swirl)
            * (1.0 - arm.length() * self.fade).max(0.0)
    }
}
