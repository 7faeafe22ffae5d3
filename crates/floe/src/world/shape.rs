//! The shapes that water, solids and zones take.

use glam::Vec3;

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
}
