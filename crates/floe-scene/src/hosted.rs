//! A scene's free bodies, described for a host's own physics engine.

use crate::error::Result;
use crate::object::{Joint, JointKind, Object};
use crate::{Scene, physics};
use floe::{Key, Mass, Pose};
use glam::{BVec3, Quat, Vec3};

/// What makes a collider a free body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FreeBody {
    /// Its mass, centre and inertia.
    pub mass: Mass,
    /// At its start, m/s.
    pub velocity: Vec3,
    /// At its start, rad/s.
    pub spin: Vec3,
    /// The axes of the world that it cannot move along.
    pub locked_position: BVec3,
    /// The axes of the world that it cannot turn about.
    pub locked_rotation: BVec3,
    /// Its hinge or slider.
    pub mount: Option<Mount>,
}

/// A joint that leaves a body one way to move: about or along the x axis of the joint's frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mount {
    /// Whether it turns. If not, it slides.
    pub is_hinge: bool,
    /// The collider that holds it; `None` is the world.
    pub holder: Option<Key>,
    /// The joint's frame in the holder's.
    pub on_holder: Pose,
    /// The joint's frame in the body's.
    pub on_body: Pose,
    /// From the start, in radians or m.
    pub limits: Option<[f32; 2]>,
    /// 1/s.
    pub damping: f32,
}

impl Scene {
    /// The free body of the [solid](crate::Solid) with this key, if it is one.
    pub fn free_body(&self, key: Key) -> Result<Option<FreeBody>> {
        let Some(object) = self.free_bodies().map(|(_, object)| object).find(|it| it.key == key) else {
            return Ok(None);
        };
        let Some((keys, body)) = object.collider().zip(object.body()) else { return Ok(None) };
        Ok(Some(FreeBody {
            mass: physics::mass_of(object, keys, body, self.spacing)?,
            velocity: body.velocity * Vec3::from(!body.locked_position),
            spin: body.spin * Vec3::from(!body.locked_rotation),
            locked_position: body.locked_position,
            locked_rotation: body.locked_rotation,
            mount: body.joint.as_ref().map(|joint| self.describe(joint, object)),
        }))
    }

    fn describe(&self, joint: &Joint, object: &Object) -> Mount {
        let (start, holder) = (object.path.pose_at(0), self.mount(joint).map(|index| &self.objects[index]));
        let frame =
            Pose::new(joint.anchor.unwrap_or(start.position), Quat::from_rotation_arc(Vec3::X, joint.axis));
        let seen_from = |pose: Pose| {
            let back = pose.rotation.conjugate();
            Pose::new(back * (frame.position - pose.position), back * frame.rotation)
        };
        Mount {
            is_hinge: joint.kind == JointKind::Hinge,
            holder: holder.map(|holder| holder.key),
            on_holder: holder.map_or(frame, |holder| seen_from(holder.path.pose_at(0))),
            on_body: seen_from(start),
            limits: joint.limits,
            damping: joint.damping,
        }
    }
}
