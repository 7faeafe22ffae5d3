//! Saves and restores the water with the entities that it moves.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
};

use bevy::prelude::*;
use floe::{Key, Pending, Pose, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{
    config::WaterSettings,
    entities::{
        collider_sync::Colliders,
        key::is_entity_key,
        placement::Placement,
        water::{FilledIn, count_as_filled},
    },
    messages::{Faults, WaterSaved},
    overrides::Overrides,
    resuming::{Resuming, SavedBody},
    schedules::{Phase, Run},
    simulation::{Floe, loading::Load},
};

/// Starts the plugin's part of a snapshot's host data. CBOR with named fields follows.
const MAGIC: &[u8] = b"FLOEBEVY";

pub(crate) fn plugin(app: &mut App) {
    let session = RandomState::new().hash_one(0);
    let has_restored = |transfer: Res<Transfer>| transfer.restored.is_some();
    app.insert_resource(Transfer { session, ..default() }).add_systems(
        Run::Prepare,
        (
            restore.in_set(Phase::Restore),
            count_as_filled.in_set(Phase::Rebind).run_if(has_restored),
            save.in_set(Phase::Save),
        ),
    );
}

/// What is on its way into or out of a snapshot in this frame.
#[derive(Resource, Default)]
pub(crate) struct Transfer {
    /// Tells this app from others, whose entity ids mean nothing here.
    session: u64,
    pub restored: Option<Snapshot>,
    /// For a snapshot that is saved.
    pub bodies: BTreeMap<Key, SavedBody>,
    /// The bodies of a scene that moves its own. They are saved in place of the plugin's part.
    pub scene_bodies: Option<Vec<u8>>,
    pending: Vec<(Pending<Snapshot>, Vec<u8>)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    session: u64,
    bodies: BTreeMap<Key, SavedBody>,
    /// Where the water last knew each collider to be.
    colliders: BTreeMap<Key, (Vec3, Quat)>,
    /// Where each `Water` stood that had filled its shape.
    waters: Vec<Vec3>,
}

fn restore(
    mut floe: ResMut<Floe>,
    mut transfer: ResMut<Transfer>,
    mut settings: ResMut<WaterSettings>,
    mut colliders: ResMut<Colliders>,
    overrides: Res<Overrides>,
    mut commands: Commands,
    mut faults: Faults,
) {
    let Some(snapshot) = faults.check(None, floe.restore_if_due()).flatten() else { return };
    settings.0 = floe.world().settings().clone();

    // A snapshot from elsewhere opens without its bodies.
    let bytes = snapshot.host_data().strip_prefix(MAGIC);
    let mut saved: Saved = bytes.and_then(|bytes| ciborium::from_reader(bytes).ok()).unwrap_or_default();
    let is_known = |key: &Key| saved.session == transfer.session || !is_entity_key(*key);
    let level = saved.colliders.iter().filter(|(key, _)| !saved.bodies.contains_key(key));
    let level = level.map(|(key, (position, _))| (Some(*key).filter(is_known), *position)).collect();
    saved.bodies.retain(|_, body| {
        (body.position + body.velocity + body.spin).is_finite() && body.rotation.is_normalized()
    });
    let (bodies, strangers): (BTreeMap<_, _>, _) =
        saved.bodies.into_iter().partition(|(key, _)| is_known(key));
    let poses = saved.colliders.into_iter().filter(|(key, _)| is_known(key));
    colliders.resume_from(poses.map(|(key, (position, rotation))| (key, Pose::new(position, rotation))));
    floe.set_loading(Load::Level, false);
    commands.insert_resource(Resuming {
        bodies: bodies.into_iter().map(|(key, body)| (key, (body, false))).collect(),
        strangers: strangers.into_values().collect(),
        level,
        waters: saved.waters,
        snapshot: overrides.scene().is_none().then(|| snapshot.clone()),
        generation: floe.lifecycle().generation(),
        ..default()
    });
    transfer.restored = Some(snapshot);
}

fn save(
    mut floe: ResMut<Floe>,
    mut transfer: ResMut<Transfer>,
    colliders: Res<Colliders>,
    waters: Query<(&Placement, &FilledIn)>,
    mut saved: MessageWriter<WaterSaved>,
) {
    let (bodies, scene_bodies) = (std::mem::take(&mut transfer.bodies), transfer.scene_bodies.take());
    transfer.restored = None;
    if let Some(pending) = floe.save_if_due() {
        let host_data = scene_bodies.unwrap_or_else(|| {
            let colliders =
                colliders.poses_to_save().map(|(key, pose)| (key, (pose.position, pose.rotation))).collect();
            let filled = waters.iter().filter(|(_, filled)| filled.0 == floe.lifecycle().epoch());
            let waters = filled.map(|(placement, _)| placement.pose.position).collect();
            let mut bytes = MAGIC.to_vec();
            ciborium::into_writer(
                &Saved { session: transfer.session, bodies, colliders, waters },
                &mut bytes,
            )
            .expect("plain data always fits a Vec");
            bytes
        });
        transfer.pending.push((pending, host_data));
    }
    transfer.pending.retain_mut(|(pending, host_data)| {
        let Some(snapshot) = pending.take() else { return true };
        saved.write(WaterSaved { snapshot: snapshot.with_host_data(std::mem::take(host_data)) });
        false
    });
}
