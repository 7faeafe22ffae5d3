//! Saves and restores the water with the entities that it moves.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
};

use bevy::prelude::*;
use floe::{Key, Pose, Snapshot};
use serde::{Deserialize, Serialize};

use super::{Floe, engine::Arrival};
use crate::{
    Phase, Run, WaterSaved, WaterSettings,
    entities::{Colliders, is_entity_key},
    messages::Faults,
    scene::Playing,
};

/// Starts the plugin's part of a snapshot's host data. CBOR with named fields follows.
const MAGIC: &[u8] = b"FLOEBEVY";

pub(super) fn plugin(app: &mut App) {
    let session = RandomState::new().hash_one(0);
    app.insert_resource(Transfer { session, restored: None, bodies: default(), arrivals: Vec::new() })
        .add_systems(Run::Prepare, (restore.in_set(Phase::Restore), save.in_set(Phase::Save)));
}

/// What is on its way into or out of a snapshot in this frame.
#[derive(Resource)]
pub(crate) struct Transfer {
    /// Tells this app from others, whose entity ids mean nothing here.
    session: u64,
    pub restored: Option<Snapshot>,
    /// From the snapshot if one was restored, and for it if one is saved.
    pub bodies: BTreeMap<Key, SavedBody>,
    arrivals: Vec<(Arrival<Snapshot>, Vec<u8>)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedBody {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    session: u64,
    bodies: BTreeMap<Key, SavedBody>,
    /// Where the water last knew each collider to be.
    colliders: BTreeMap<Key, (Vec3, Quat)>,
}

impl Floe {
    #[cfg(feature = "avian")]
    pub(crate) fn wants_save(&self) -> bool {
        self.wants_save
    }
}

fn restore(
    mut floe: ResMut<Floe>,
    mut transfer: ResMut<Transfer>,
    mut settings: ResMut<WaterSettings>,
    mut colliders: ResMut<Colliders>,
    mut faults: Faults,
) {
    let is_able = floe.is_sound && !floe.awaits_scene && !floe.awaits_stages;
    let Some(snapshot) = floe.to_restore.take_if(|_| is_able) else { return };
    if faults.check(None, floe.engine.restore(&snapshot)).is_none() {
        return;
    }
    floe.generation += 1;
    floe.is_fresh = true;
    settings.0 = floe.world().settings().clone();

    // A snapshot from elsewhere opens without its bodies.
    let bytes = snapshot.host_data().strip_prefix(MAGIC);
    let mut saved: Saved = bytes.and_then(|bytes| ciborium::from_reader(bytes).ok()).unwrap_or_default();
    let is_known = |key: &Key| saved.session == transfer.session || !is_entity_key(*key);
    saved.bodies.retain(|key, body| {
        let is_finite = (body.position + body.velocity + body.spin).is_finite();
        is_known(key) && is_finite && body.rotation.is_normalized()
    });
    let poses = saved.colliders.into_iter().filter(|(key, _)| is_known(key));
    colliders.resume_from(poses.map(|(key, (position, rotation))| (key, Pose::new(position, rotation))));
    (transfer.bodies, transfer.restored) = (saved.bodies, Some(snapshot));
}

fn save(
    mut floe: ResMut<Floe>,
    mut transfer: ResMut<Transfer>,
    colliders: Res<Colliders>,
    playing: Res<Playing>,
    mut saved: MessageWriter<WaterSaved>,
) {
    let bodies = std::mem::take(&mut transfer.bodies);
    transfer.restored = None;
    // Water that has not been filled in yet would be missing from the snapshot for good.
    let is_filled = !floe.is_fresh || floe.world().tick() > 0;
    if floe.wants_save && floe.is_sound && is_filled {
        floe.wants_save = false;
        let host_data = playing.save_bodies().unwrap_or_else(|| {
            let colliders =
                colliders.poses().map(|(key, pose)| (key, (pose.position, pose.rotation))).collect();
            let mut bytes = MAGIC.to_vec();
            ciborium::into_writer(&Saved { session: transfer.session, bodies, colliders }, &mut bytes)
                .expect("plain data always fits a Vec");
            bytes
        });
        transfer.arrivals.push((floe.engine.request_snapshot(), host_data));
    }
    transfer.arrivals.retain_mut(|(arrival, host_data)| {
        let Some(snapshot) = arrival() else { return true };
        saved.write(WaterSaved { snapshot: snapshot.with_host_data(std::mem::take(host_data)) });
        false
    });
}
