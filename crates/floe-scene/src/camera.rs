//! Where a scene is seen from.

use crate::Scene;
use crate::object::Role;
use glam::{BVec3, Vec3};

/// From the target toward a camera that was given no position: in front, above and a little right.
const OUTLOOK: Vec3 = Vec3::new(0.35, 0.5, 1.0);
/// How much wider than the scene the picture is.
const MARGIN: f32 = 1.1;
/// Solids count toward the frame within this many times the water's size, so that a vast floor does not.
const REACH: f32 = 4.0;

/// A point of view, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where the camera is, m.
    pub position: Vec3,
    /// The point in the middle of the picture, m.
    pub target: Vec3,
    /// How much it sees.
    pub lens: Lens,
}

/// How a [`Camera`] projects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Far things are smaller.
    Perspective {
        /// The angle from the bottom of the picture to its top, degrees.
        fov: f32,
    },
    /// Size does not change with distance.
    Orthographic {
        /// The height that the picture covers, m.
        height: f32,
    },
}

/// The `[camera]` table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CameraKeys {
    pub position: Option<Vec3>,
    pub target: Option<Vec3>,
    pub lens: Lens,
}

impl Default for CameraKeys {
    fn default() -> Self {
        Self { position: None, target: None, lens: Lens::Perspective { fov: 45.0 } }
    }
}

impl CameraKeys {
    pub fn resolve(&self, scene: &Scene, aspect: f32) -> Camera {
        let bounds = subject(scene);
        let target = self.target.unwrap_or(bounds.0.midpoint(bounds.1));
        let position = self.position.unwrap_or_else(|| self.stand_back(bounds, target, aspect));
        Camera { position, target, lens: self.lens }
    }

    /// The nearest position along [`OUTLOOK`] that has every corner of the bounds in view.
    fn stand_back(&self, (low, high): Bounds, target: Vec3, aspect: f32) -> Vec3 {
        let back = OUTLOOK.normalize();
        let right = Vec3::Y.cross(back).normalize();
        let up = back.cross(right);
        let slope = match self.lens {
            Lens::Perspective { fov } => (fov.to_radians() / 2.0).tan(),
            Lens::Orthographic { .. } => 0.5,
        };
        let distances = (0..8).map(|bits| {
            let corner =
                Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low) - target;
            let half_height = corner.dot(up).abs().max(corner.dot(right).abs() / aspect);
            corner.dot(back) + MARGIN * half_height / slope
        });
        target + back * distances.fold(0.0, f32::max)
    }
}

type Bounds = (Vec3, Vec3);

fn union(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The box around the water, the emitters and what is near them, wherever their paths take them.
fn subject(scene: &Scene) -> Bounds {
    let mut water: Vec<Bounds> = Vec::new();
    let mut others: Vec<Bounds> = Vec::new();
    for fill in &scene.fills {
        water.push(fill.shape.bounds(fill.pose));
    }
    for object in &scene.objects {
        let group = if matches!(object.role, Role::Emitter(_)) { &mut water } else { &mut others };
        for pose in object.path.corners() {
            group.push(object.shape.bounds(pose));
        }
    }
    let Some(water) = water.into_iter().reduce(union) else {
        return others.into_iter().reduce(union).unwrap_or((Vec3::splat(-0.5), Vec3::splat(0.5)));
    };
    let reach = REACH * (water.1 - water.0).max_element().max(20.0 * scene.spacing);
    let near = others.into_iter().map(|(low, high)| (low.max(water.0 - reach), high.min(water.1 + reach)));
    near.filter(|(low, high)| low.cmple(*high).all()).fold(water, union)
}
