//! The shapes that water, solids and zones take.

use glam::{Mat3, Vec3};

use super::{Compound, Mesh, Pose};
use crate::error::{FARTHEST, Result, check_range};

/// A shape centred on its own origin. Lengths are in m.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid {
        /// Full size along each axis.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// Radius.
        radius: f32,
    },
    /// A cylinder along y.
    Cylinder {
        /// Radius.
        radius: f32,
        /// Full height.
        height: f32,
    },
    /// A capsule along y.
    Capsule {
        /// Radius.
        radius: f32,
        /// Length of the straight part, between the centres of the two caps.
        height: f32,
    },
    /// Triangles, placed by the mesh's own origin.
    Mesh(Mesh),
    /// Several shapes as one. As a hollow collider, each part is a container of its own.
    Compound(Compound),
}

impl Shape {
    /// The lowest and highest corners of an upright box that holds the shape at `pose`, m.
    pub fn bounds(&self, pose: Pose) -> (Vec3, Vec3) {
        let (centre, half) = self.local_box();
        let centre = pose.transform(centre);
        let half = match self {
            Self::Sphere { .. } => half,
            _ => Mat3::from_quat(pose.rotation).abs() * half,
        };
        (centre - half, centre + half)
    }

    /// Calls `found` with each part of a compound at `pose` and where that part then is, or with
    /// any other shape itself.
    pub fn for_each_part(&self, pose: Pose, mut found: impl FnMut(&Shape, Pose)) {
        let rotation = pose.rotation.normalize();
        let Self::Compound(compound) = self else { return found(self, Pose { rotation, ..pose }) };
        for (part, own) in compound.parts() {
            found(part, Pose::new(pose.position + rotation * own.position, rotation * own.rotation));
        }
    }

    /// [Bakes](Mesh::bake) each mesh in it for this spacing in m.
    pub fn bake(&self, spacing: f32) -> Result<()> {
        match self {
            Self::Mesh(mesh) => mesh.bake(spacing).map(drop),
            Self::Compound(compound) => compound.parts().iter().try_for_each(|(part, _)| part.bake(spacing)),
            _ => Ok(()),
        }
    }

    /// The centre and half size of the box around the shape in its own frame, m.
    pub(crate) fn local_box(&self) -> (Vec3, Vec3) {
        let half = match *self {
            Self::Cuboid { size } => size / 2.0,
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Cylinder { radius, height } => Vec3::new(radius, height / 2.0, radius),
            Self::Capsule { radius, height } => Vec3::new(radius, height / 2.0 + radius, radius),
            Self::Mesh(ref mesh) => return mesh.local_box(),
            Self::Compound(ref compound) => return compound.local_box(),
        };
        (Vec3::ZERO, half)
    }

    /// Whether a point in the shape's own frame, in m, is inside it.
    pub(crate) fn contains(&self, point: Vec3) -> bool {
        match *self {
            Self::Cuboid { size } => point.abs().cmple(size / 2.0).all(),
            Self::Sphere { radius } => point.length() <= radius,
            Self::Cylinder { radius, height } => {
                point.with_y(0.0).length() <= radius && point.y.abs() <= height / 2.0
            }
            Self::Capsule { radius, height } => {
                point.with_y((point.y.abs() - height / 2.0).max(0.0)).length() <= radius
            }
            Self::Mesh(ref mesh) => mesh.contains(point),
            Self::Compound(ref compound) => compound.contains(point),
        }
    }

    /// The same, but not where the open pieces of a mesh only surround it.
    pub(crate) fn is_solid_at(&self, point: Vec3) -> bool {
        if let Self::Mesh(mesh) = self { mesh.is_solid_at(point) } else { self.contains(point) }
    }

    /// The same shape, with the holes in its meshes closed that are too small for particles of this spacing in m.
    pub(crate) fn mended(&self, spacing: f32) -> Self {
        match self {
            Self::Mesh(mesh) => Self::Mesh(mesh.mended(spacing)),
            Self::Compound(compound) => Self::Compound(compound.mended(spacing)),
            _ => self.clone(),
        }
    }

    /// The lowest and highest corners of a box around each of its parts or pieces, m.
    pub(crate) fn boxes(&self) -> Vec<(Vec3, Vec3)> {
        match self {
            Self::Mesh(mesh) => mesh.boxes(),
            Self::Compound(compound) => {
                compound.parts().iter().map(|(part, pose)| part.bounds(*pose)).collect()
            }
            _ => vec![self.bounds(Pose::IDENTITY)],
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let length = |name, value| check_range(name, value, 1e-6..=FARTHEST, "m");
        match *self {
            Self::Cuboid { size } => {
                size.to_array().into_iter().try_for_each(|side| length("box size", side))
            }
            Self::Sphere { radius } => length("radius", radius),
            Self::Cylinder { radius, height } => length("radius", radius).and(length("height", height)),
            Self::Capsule { radius, height } => {
                length("radius", radius).and(check_range("height", height, 0.0..=FARTHEST, "m"))
            }
            Self::Mesh(_) | Self::Compound(_) => Ok(()),
        }
    }
}
