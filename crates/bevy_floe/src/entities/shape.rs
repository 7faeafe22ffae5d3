//! The shape that an entity's water components share.

use bevy::prelude::*;
use floe::{Compound, Pose, Shape};

use super::tessellate::tessellate;

/// The shape of an entity's water, collider, drain, heat, force or sensor. Lengths are in m, before
/// the `Transform`'s scale.
///
/// An entity without one takes its Avian collider, or else its `Mesh3d` and those of its descendants,
/// such as a glTF scene's. Meshes are baked off the main thread.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[non_exhaustive]
pub enum WaterShape {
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
        /// Length of the straight part.
        height: f32,
    },
    /// Triangles, which must stay in the main world. Closed pieces are solid, and open ones sheets.
    Mesh(Handle<Mesh>),
    /// A compound, a height field or any other of Floe's shapes.
    Other(#[reflect(ignore, clone, default = "unit_ball")] Shape),
}

fn unit_ball() -> Shape {
    Shape::Sphere { radius: 1.0 }
}

impl WaterShape {
    /// A box of this full size.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Cuboid { size: Vec3::new(x, y, z) }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A cylinder along y, of this full height.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, height }
    }

    /// A capsule along y, whose straight part has this height.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::Capsule { radius, height }
    }

    /// The triangles of a mesh.
    pub fn mesh(mesh: Handle<Mesh>) -> Self {
        Self::Mesh(mesh)
    }

    /// Floe's shape, or the mesh to make one from.
    pub(super) fn resolve(&self) -> Result<Shape, AssetId<Mesh>> {
        Ok(match *self {
            Self::Cuboid { size } => Shape::Cuboid { size },
            Self::Sphere { radius } => Shape::Sphere { radius },
            Self::Cylinder { radius, height } => Shape::Cylinder { radius, height },
            Self::Capsule { radius, height } => Shape::Capsule { radius, height },
            Self::Mesh(ref mesh) => return Err(mesh.id()),
            Self::Other(ref shape) => shape.clone(),
        })
    }
}

impl From<Shape> for WaterShape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Cuboid { size } => Self::Cuboid { size },
            Shape::Sphere { radius } => Self::Sphere { radius },
            Shape::Cylinder { radius, height } => Self::Cylinder { radius, height },
            Shape::Capsule { radius, height } => Self::Capsule { radius, height },
            other => Self::Other(other),
        }
    }
}

/// The scaled shape, if that needs no triangles.
pub(super) fn scaled_plainly(shape: &Shape, stretch: Mat3) -> Option<Shape> {
    let scale = Some(stretch.diagonal()).filter(|&scale| Mat3::from_diagonal(scale) == stretch)?;
    let size = scale.abs();
    let is_like_x = |other: f32| (other - size.x).abs() <= 1e-4 * size.x;
    let (is_round, is_even) = (is_like_x(size.z), is_like_x(size.z) && is_like_x(size.y));
    Some(match *shape {
        Shape::Cuboid { size: own } => Shape::Cuboid { size: own * size },
        Shape::Sphere { radius } if is_even => Shape::Sphere { radius: radius * size.x },
        Shape::Cylinder { radius, height } if is_round => {
            Shape::Cylinder { radius: radius * size.x, height: height * size.y }
        }
        Shape::Capsule { radius, height } if is_even => {
            Shape::Capsule { radius: radius * size.x, height: height * size.y }
        }
        Shape::Compound(ref compound) if scale == Vec3::ONE => {
            compound.parts().iter().all(|(part, _)| !matches!(part, Shape::Mesh(_))).then(|| shape.clone())?
        }
        _ => return None,
    })
}

pub(super) fn scaled(shape: &Shape, scale: Mat3) -> floe::Result<Shape> {
    if scale == Mat3::IDENTITY {
        return Ok(shape.clone());
    }
    let Shape::Compound(compound) = shape else { return Ok(scaled_part(shape, Quat::IDENTITY, scale)?.0) };
    let parts = compound.parts().iter().map(|(part, pose)| {
        let (part, rotation) = scaled_part(part, pose.rotation, scale)?;
        Ok((part, Pose::new(scale * pose.position, rotation)))
    });
    Compound::new(parts.collect::<floe::Result<Vec<_>>>()?).map(Shape::Compound)
}

/// A shape that is turned and then scaled, with the turn that is left to do.
fn scaled_part(shape: &Shape, rotation: Quat, scale: Mat3) -> floe::Result<(Shape, Quat)> {
    let keeps_angles = rotation == Quat::IDENTITY || scale == Mat3::IDENTITY * scale.x_axis.x;
    if let Some(plain) = scaled_plainly(shape, scale).filter(|_| keeps_angles) {
        return Ok((plain, rotation));
    }
    let (vertices, triangles) = tessellate(shape);
    let vertices = vertices.iter().map(|&vertex| scale * (rotation * vertex)).collect();
    Ok((Shape::Mesh(floe::Mesh::new(vertices, triangles)?), Quat::IDENTITY))
}
