//! Free bodies and ice in a snapshot's host data.
//!
//! Rapier's whole state makes a resumed run exact. It is of no use once Rapier or the scene's colliders
//! have changed, so each body's pose and velocity are stored beside it.

use super::Physics;
use super::convert::{from_pose, from_vector, to_pose, to_vector};
use crate::Scene;
use floe::{Key, PieceId, Pose, World};
use glam::{Quat, Vec3};
use rapier3d::prelude::{PhysicsWorld, RigidBody, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Starts the host data. CBOR follows: a [`Saved`], and then Rapier's world with the handles of the ice in it.
const TAG: &[u8] = b"floe-scene 1\n";

/// The fingerprint of a world that has had bodies added.
pub(super) const ALTERED: u32 = 0;

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    fingerprint: u32,
    /// Of the bytes that follow, which Rapier takes on trust.
    checksum: u32,
    /// `None` for a body that does not exist at the time.
    bodies: BTreeMap<Key, Option<Motion>>,
    ice: Vec<(PieceId, Motion)>,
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

    /// Does nothing if no body could have had it.
    fn give_to(&self, body: &mut RigidBody) {
        let size = self.position.length() + self.velocity.length() + self.spin.length();
        if !(size < 1e7 && self.rotation.is_normalized()) {
            return;
        }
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

impl Physics {
    pub fn save(&self) -> Vec<u8> {
        let bodies = self.free.iter().map(|(&key, &handle)| {
            (key, Some(&self.rapier.bodies[handle]).filter(|body| body.is_enabled()).map(Motion::of))
        });
        let ice = self.ice.iter().map(|(&id, ice)| (id, Motion::of(&self.rapier.bodies[ice.body]))).collect();
        let (mut bytes, mut state) = (TAG.to_vec(), Vec::new());
        append(&mut state, &(&self.rapier, &self.ice));
        let (fingerprint, checksum) = (self.fingerprint, crc32fast::hash(&state));
        append(&mut bytes, &Saved { fingerprint, checksum, bodies: bodies.collect(), ice });
        bytes.extend(state);
        bytes
    }

    /// Whether [`save`](Self::save) wrote this.
    pub fn is_saved_in(bytes: &[u8]) -> bool {
        bytes.starts_with(TAG)
    }

    /// Takes as much as still fits. Bodies that the bytes do not know stay where the scene puts them,
    /// and such ice where the world has it.
    pub fn restore(&mut self, scene: &Scene, world: &World, bytes: &[u8]) {
        let mut rest = bytes.strip_prefix(TAG).unwrap_or_default();
        let saved: Saved = ciborium::from_reader(&mut rest).unwrap_or_default();
        let is_as_saved = |(key, &handle): (&Key, &RigidBodyHandle)| {
            saved
                .bodies
                .get(key)
                .is_some_and(|motion| motion.is_none() || self.rapier.bodies[handle].is_enabled())
        };
        if saved.fingerprint == self.fingerprint
            && saved.checksum == crc32fast::hash(rest)
            && self.free.iter().all(is_as_saved)
            && let Ok(state) = ciborium::from_reader(rest)
        {
            (self.rapier, self.ice) = state;
            return;
        }
        for (key, &handle) in &self.free {
            if let Some(Some(motion)) = saved.bodies.get(key) {
                motion.give_to(&mut self.rapier.bodies[handle]);
            }
        }
        world.ice_pieces().for_each(|piece| self.set_ice(&piece, scene));
        for (id, motion) in &saved.ice {
            if let Some(handle) = self.ice_body(*id) {
                motion.give_to(&mut self.rapier.bodies[handle]);
            }
        }
    }
}
