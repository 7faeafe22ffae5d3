//! Free bodies in a snapshot's host data.
//!
//! Rapier's whole state makes a resumed run exact. It is of no use once Rapier or the scene's colliders
//! have changed, so each body's pose and velocity are stored beside it.

use super::Physics;
use super::convert::{from_pose, from_vector, to_pose, to_vector};
use crate::Scene;
use floe::Pose;
use glam::{Quat, Vec3};
use rapier3d::prelude::{PhysicsWorld, RigidBody};
use serde::{Deserialize, Serialize};

/// Starts the host data. CBOR follows: a [`Saved`], and then Rapier's world.
const TAG: &[u8] = b"floe-scene 1\n";

#[derive(Serialize, Deserialize)]
struct Saved {
    fingerprint: u32,
    /// `None` for a body that does not exist at the time.
    bodies: Vec<(Label, Option<Motion>)>,
}

/// Finds a body again in a scene that has been edited.
#[derive(PartialEq, Serialize, Deserialize)]
enum Label {
    Name(String),
    /// Counts the free bodies that have no name.
    Unnamed(usize),
}

#[derive(Serialize, Deserialize)]
struct Motion {
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    spin: Vec3,
}

impl Motion {
    fn of(body: &RigidBody) -> Self {
        let Pose { position, rotation } = from_pose(body.position());
        Self { position, rotation, velocity: from_vector(body.linvel()), spin: from_vector(body.angvel()) }
    }

    fn give_to(&self, body: &mut RigidBody) {
        body.set_position(to_pose(Pose::new(self.position, self.rotation)), true);
        body.set_linvel(to_vector(self.velocity), true);
        body.set_angvel(to_vector(self.spin), true);
    }
}

fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    ciborium::into_writer(value, bytes).expect("plain data can be written to memory");
}

pub(super) fn fingerprint(fresh: &PhysicsWorld) -> u32 {
    let mut bytes = rapier3d::VERSION.into();
    append(&mut bytes, fresh);
    crc32fast::hash(&bytes)
}

/// Each free body's index in the scene, and its label.
fn labels(scene: &Scene) -> impl Iterator<Item = (usize, Label)> {
    let mut unnamed = 0;
    scene.free_bodies().map(move |(index, object)| {
        unnamed += usize::from(object.name().is_none());
        (index, object.name().map_or(Label::Unnamed(unnamed), |name| Label::Name(name.into())))
    })
}

impl Physics {
    pub fn save(&self, scene: &Scene) -> Vec<u8> {
        let bodies = labels(scene).map(|(index, label)| {
            let body = self.handles[index].map(|handle| &self.rapier.bodies[handle]);
            (label, body.filter(|body| body.is_enabled()).map(Motion::of))
        });
        let mut bytes = TAG.to_vec();
        append(&mut bytes, &Saved { fingerprint: self.fingerprint, bodies: bodies.collect() });
        append(&mut bytes, &self.rapier);
        bytes
    }

    /// Whether [`save`](Self::save) wrote this.
    pub fn is_saved_in(bytes: &[u8]) -> bool {
        bytes.starts_with(TAG)
    }

    /// Takes as much as still fits. Bodies that the bytes do not know stay as they are.
    pub fn restore(&mut self, scene: &Scene, bytes: &[u8]) {
        let Some(mut rest) = bytes.strip_prefix(TAG) else { return };
        let Ok(saved) = ciborium::from_reader::<Saved, _>(&mut rest) else { return };
        let is_as_saved = |(index, label): (usize, Label)| {
            saved.bodies.iter().any(|it| it.0 == label && (it.1.is_none() || self.pose(index).is_some()))
        };
        if saved.fingerprint == self.fingerprint
            && labels(scene).all(is_as_saved)
            && let Ok(rapier) = ciborium::from_reader(rest)
        {
            self.rapier = rapier;
            return;
        }
        for (index, label) in labels(scene) {
            let motion = saved.bodies.iter().find(|it| it.0 == label).and_then(|it| it.1.as_ref());
            if let (Some(motion), Some(handle)) = (motion, self.handles[index]) {
                motion.give_to(&mut self.rapier.bodies[handle]);
            }
        }
    }
}
