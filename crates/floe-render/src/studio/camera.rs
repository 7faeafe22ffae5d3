//! A camera that is placed by what it looks at.

use glam::{Mat4, Vec3};

use crate::error::{Error, require, require_positive};

/// Where a [`Studio`](super::Studio) picture is taken from. y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    position: Vec3,
    pub(super) target: Vec3,
    lens: Lens,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lens {
    Perspective { fov_degrees: f32 },
    Orthographic { height: f32 },
}

impl Camera {
    /// A perspective camera; positions in m, and the vertical field of view in degrees.
    pub fn perspective(position: Vec3, target: Vec3, fov_degrees: f32) -> Self {
        Self { position, target, lens: Lens::Perspective { fov_degrees } }
    }

    /// An orthographic camera; positions, and the height of what it sees, in m.
    pub fn orthographic(position: Vec3, target: Vec3, height_m: f32) -> Self {
        Self { position, target, lens: Lens::Orthographic { height: height_m } }
    }

    /// The height of the picture at the target, m.
    pub(super) fn height_seen(&self) -> f32 {
        match self.lens {
            Lens::Perspective { fov_degrees } => {
                2.0 * self.position.distance(self.target) * (fov_degrees / 2.0).to_radians().tan()
            }
            Lens::Orthographic { height } => height,
        }
    }

    /// The matrices, with reversed depth.
    pub(super) fn matrices(&self, aspect: f32) -> Result<crate::Camera, Error> {
        let distance = self.position.distance(self.target);
        let apart = distance.is_finite() && distance > 1e-6;
        require(apart, "the camera's position and target", "finite and apart", (self.position, self.target))?;
        let forward = (self.target - self.position) / distance;
        let up = if forward.cross(Vec3::Y).length() > 1e-4 { Vec3::Y } else { Vec3::NEG_Z };
        let projection = match self.lens {
            Lens::Perspective { fov_degrees } => {
                let open = fov_degrees > 0.0 && fov_degrees < 180.0;
                require(open, "the camera's field of view", "between 0 and 180 degrees", fov_degrees)?;
                Mat4::perspective_infinite_reverse_rh(fov_degrees.to_radians(), aspect, 0.005 * distance)
            }
            Lens::Orthographic { height } => {
                require_positive("the camera's orthographic height", height)?;
                let (x, y) = (0.5 * height * aspect, 0.5 * height);
                Mat4::orthographic_rh(-x, x, -y, y, 50.0 * (distance + height), 0.0)
            }
        };
        Ok(crate::Camera::new(Mat4::look_to_rh(self.position, forward, up), projection))
    }
}
