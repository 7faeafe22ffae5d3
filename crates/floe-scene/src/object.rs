//! The things that a scene holds, as read from its file.

use crate::error::Place;
use crate::timeline::{Path, Schedule};
use floe::{Pose, Shape};
use glam::Vec3;

/// One shape of an object, placed relative to the object.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub shape: Shape,
    pub offset: Pose,
}

impl Part {
    /// Where the part is when its object is at `pose`.
    pub fn pose(&self, pose: Pose) -> Pose {
        Pose::new(pose.position + pose.rotation * self.offset.position, pose.rotation * self.offset.rotation)
    }
}

/// Water that is added once.
#[derive(Clone, Debug)]
pub(crate) struct Fill {
    pub place: Place,
    pub tick: u64,
    pub parts: Vec<Part>,
    pub pose: Pose,
    pub velocity: Vec3,
    pub temperature: f32,
}

impl Fill {
    pub fn water(&self) -> impl Iterator<Item = floe::Water> {
        self.parts.iter().map(|part| {
            floe::Water::new(part.shape.clone())
                .at(part.pose(self.pose))
                .velocity(self.velocity)
                .temperature(self.temperature)
        })
    }
}

/// Something that stays in the world for a time, and may move.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub place: Place,
    pub schedule: Schedule,
    pub path: Path,
    /// At least one.
    pub parts: Vec<Part>,
    pub role: Role,
}

/// What an [`Object`] does to the water.
#[derive(Clone, Debug)]
pub(crate) enum Role {
    Collider(Collider),
    Emitter(Emitter),
    Drain,
}

#[derive(Clone, Debug)]
pub(crate) struct Collider {
    pub name: Option<String>,
    pub hollow: bool,
    pub open_top: bool,
    pub layers: Option<u32>,
    pub visible: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    /// m³/s.
    pub flow: f32,
    pub temperature: f32,
    pub outlet: Outlet,
}

/// How an emitter lets its water out. Vectors are in the emitter's own frame.
#[derive(Clone, Debug)]
pub(crate) enum Outlet {
    /// The object's one part is a ball around the nozzle.
    Nozzle { radius: f32, direction: Vec3 },
    /// The object's one part is the volume.
    Volume { velocity: Vec3 },
}
