//! Where a thing is and which way it faces.

use glam::{Quat, Vec3};

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Position, m.
    pub position: Vec3,
    /// Rotation, as a unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, not rotated.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A pose from a position in m and a rotation.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }
}

impl From<Vec3> for Pose {
    fn from(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}
