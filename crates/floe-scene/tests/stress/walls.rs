//! No particle, liquid or frozen, passes a wall.

use std::collections::HashMap;

use floe::{Particle, Shape, glam::Vec3};
use floe_scene::{Solid, TICKS_PER_SECOND};

/// How far a particle may be past a wall, in spacings.
const ROUNDING: f32 = 0.01;

pub fn is_wall(name: &str) -> bool {
    ["container", "cup", "plank"].iter().any(|kind| name.starts_with(kind))
}

/// Each particle as it was a tick ago, in the frame of each wall.
#[derive(Default)]
pub struct Sides(HashMap<(String, u32), (Vec3, f32)>);

impl Sides {
    /// A `container` holds all water. Water leaves a `cup` only over its rim, and never crosses a `plank`.
    pub fn check(&mut self, solid: &Solid, particles: &[Particle], (spacing, tick): (f32, u64), at: &str) {
        let Some(name) = solid.name else { return };
        // The player's pose is still that of the tick's start.
        let pose = if tick == 0 { solid.pose } else { solid.next_pose };
        let rim = solid.shape.bounds(Vec3::ZERO.into()).1.y;
        for particle in particles {
            let now = pose.rotation.inverse() * (particle.position - pose.position);
            let speed = particle.velocity.length();
            let last = self.0.insert((name.into(), particle.id), (now, speed));
            let depth = |point| beyond(solid.shape, point) / spacing;
            let has_passed = match (name, last) {
                ("container", _) => depth(now) > ROUNDING,
                ("cup", Some((then, last_speed))) => {
                    let travel = speed.max(last_speed) / TICKS_PER_SECOND as f32 + 2.0 * spacing;
                    depth(then) < -ROUNDING && depth(now) > ROUNDING && then.y.max(now.y) < rim - travel
                }
                (_, Some((then, _))) => depth(then) > 0.0 && (depth(now) < -ROUNDING || now.x * then.x < 0.0),
                (_, None) => false,
            };
            assert!(!has_passed, "{at}: through the {name}, by {} spacings: {particle:?}", depth(now));
        }
    }
}

/// How far a point in a convex shape's frame is outside it, m.
fn beyond(shape: &Shape, point: Vec3) -> f32 {
    match *shape {
        Shape::Cuboid { size } => (point.abs() - size / 2.0).max_element(),
        Shape::Sphere { radius } => point.length() - radius,
        Shape::Cylinder { radius, height } => {
            (point.with_y(0.0).length() - radius).max(point.y.abs() - height / 2.0)
        }
        Shape::Mesh(ref mesh) => {
            let over = |corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|corner| mesh.vertices()[corner as usize]);
                let normal = (b - a).cross(c - a).normalize();
                (point - a).dot(normal) * a.dot(normal).signum()
            };
            mesh.triangles().iter().map(over).fold(f32::MIN, f32::max)
        }
        _ => unreachable!("no wall has this shape"),
    }
}
