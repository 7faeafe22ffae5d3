//! A camera that circles what the scene looks at.

use floe_render::studio::Camera;
use floe_scene::Lens;
use glam::{Vec2, Vec3};

/// The shape of picture that scenes' cameras are placed for.
const ASPECT: f32 = 16.0 / 9.0;

/// Where the scene is seen from.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    pub(crate) target: Vec3,
    /// Radians about y, and above the horizon.
    angles: Vec2,
    /// The scene's own, m, and the share of that.
    distance: f32,
    zoom: f32,
    /// The tangent of half the scene's field of view.
    slope: f32,
    /// The picture's width over its height.
    pub aspect: f32,
}

impl Orbit {
    pub(crate) fn of(scene: &floe_scene::Scene) -> Self {
        let floe_scene::Camera { position, target, lens, .. } = scene.camera(ASPECT);
        let (arm, distance) = (position - target, position.distance(target));
        let slope = match lens {
            Lens::Perspective { fov } => (fov.to_radians() / 2.0).tan(),
            Lens::Orthographic { height } => height / 2.0 / distance,
        };
        let angles = Vec2::new(arm.x.atan2(arm.z), (arm.y / distance).asin());
        Self { target, angles, distance, zoom: 1.0, slope, aspect: ASPECT }
    }

    /// Turns by radians about y and upward, and multiplies the distance.
    pub fn turn(&mut self, by: Vec2, zoom: f32) {
        self.angles = Vec2::new(self.angles.x + by.x, (self.angles.y + by.y).clamp(0.02, 1.45));
        self.zoom = (self.zoom * zoom).clamp(0.3, 3.0);
    }

    /// The height of the scene's own picture at its target, m.
    pub(crate) fn height(&self) -> f32 {
        2.0 * self.slope * self.distance
    }

    pub(crate) fn back(&self) -> Vec3 {
        let ((across, along), (up, level)) = (self.angles.x.sin_cos(), self.angles.y.sin_cos());
        Vec3::new(across * level, up, along * level)
    }

    /// An upright phone stands further back, and still sees the scene's width.
    pub(crate) fn position(&self) -> Vec3 {
        self.target + self.back() * self.distance * self.zoom * (0.8 * ASPECT / self.aspect).max(1.0)
    }

    pub(crate) fn camera(&self) -> Camera {
        Camera::perspective(self.position(), self.target, 2.0 * self.slope.atan().to_degrees())
    }

    /// The direction that is seen at a place in the picture, from -1 to 1 rightward and upward.
    pub(crate) fn toward(&self, place: Vec2) -> Vec3 {
        let right = Vec3::Y.cross(self.back()).normalize();
        let aside = place.x * self.aspect * right + place.y * self.back().cross(right);
        (self.slope * aside - self.back()).normalize()
    }
}
