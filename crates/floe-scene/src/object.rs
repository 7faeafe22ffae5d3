//! The things that a scene holds, as read from its file.

use crate::error::{Place, Result};
use crate::timeline::{Path, Schedule};
use floe::{Key, Pose, Shape, World};
use glam::{BVec3, Vec3};

/// Water that is added once.
#[derive(Clone, Debug)]
pub(crate) struct Fill {
    pub place: Place,
    pub tick: u64,
    pub shape: Shape,
    pub pose: Pose,
    pub velocity: Vec3,
    pub temperature: Option<f32>,
    pub liquid: Option<String>,
}

impl Fill {
    pub fn water(&self) -> floe::Water {
        let water = floe::Water::new(self.shape.clone()).at(self.pose).velocity(self.velocity);
        let water = self.temperature.into_iter().fold(water, floe::Water::temperature);
        self.liquid.iter().fold(water, floe::Water::liquid)
    }
}

/// A burst that throws the water away from a point, once.
#[derive(Clone, Debug)]
pub(crate) struct Blast {
    pub place: Place,
    pub tick: u64,
    pub position: Vec3,
    pub radius: f32,
    /// m/s.
    pub speed: f32,
}

impl Blast {
    pub fn set_off(&self, world: &mut World) -> Result<()> {
        world.blast(self.position, self.radius, self.speed).map_err(|cause| self.place.error(cause))
    }
}

/// Something that stays in the world for a time, and may move.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub place: Place,
    pub key: Key,
    pub schedule: Schedule,
    pub path: Path,
    pub shape: Shape,
    pub role: Role,
    /// That which an emitter pours, or a drain picks.
    pub liquid: Option<String>,
}

impl Object {
    pub fn collider(&self) -> Option<&Collider> {
        if let Role::Collider(collider) = &self.role { Some(collider) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        self.collider()?.name.as_deref()
    }

    pub fn body(&self) -> Option<&Body> {
        self.collider()?.body.as_ref()
    }
}

/// What an [`Object`] does to the water.
#[derive(Clone, Debug)]
pub(crate) enum Role {
    Collider(Collider),
    Emitter(Emitter),
    Drain,
    Pause,
    Force(Pull),
    /// The temperature in °C, and the rate in 1/s.
    Heat(f32, Option<f32>),
}

/// What a force does to the water in its shape, m/s².
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pull {
    Push(Vec3),
    Attract(f32),
    Swirl(f32),
}

#[derive(Clone, Debug)]
pub(crate) struct Collider {
    pub name: Option<String>,
    pub hollow: bool,
    pub open_top: bool,
    pub layers: u32,
    pub visible: bool,
    /// °C.
    pub temperature: Option<f32>,
    pub anchors_ice: bool,
    pub surface: Surface,
    pub body: Option<Body>,
}

/// How a collider meets other solids.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    pub friction: f32,
    pub bounce: f32,
}

/// What makes a collider a free body. Vectors and axes are the world's.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub weight: Weight,
    /// m/s.
    pub velocity: Vec3,
    /// rad/s.
    pub spin: Vec3,
    pub locked_position: BVec3,
    pub locked_rotation: BVec3,
    pub joint: Option<Joint>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Weight {
    /// kg/m³.
    Density(f32),
    /// kg.
    Mass(f32),
}

/// Leaves a body one way to move. Vectors are the world's, at the start of the scene.
#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub kind: JointKind,
    pub axis: Vec3,
    /// The body's position if not given.
    pub anchor: Option<Vec3>,
    /// From the start, in radians or m.
    pub limits: Option<[f32; 2]>,
    /// 1/s.
    pub damping: f32,
    /// The name of the collider that it is mounted on, and where that is said.
    pub to: Option<(String, Place)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JointKind {
    Hinge,
    Slider,
}

#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    /// m³/s.
    pub flow: f32,
    pub temperature: Option<f32>,
    pub outlet: Outlet,
}

/// How an emitter lets its water out. Vectors are in the emitter's own frame.
#[derive(Clone, Debug)]
pub(crate) enum Outlet {
    /// The object's shape is a ball around the nozzle.
    Nozzle { radius: f32, direction: Vec3 },
    /// The object's shape is the volume.
    Volume { velocity: Vec3 },
}
