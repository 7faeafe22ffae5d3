//! Saves and restores each water. The main one's snapshots also hold the entities that the waters move.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
};

use bevy::prelude::*;
use floe::{Key, Pending, Pose, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{
    config::WaterSettings,
    entities::{collider_sync::Colliders, key::is_entity_key, placement::Placement, water::FilledIn},
    extra::Each,
    messages::{Faults, WaterSaved},
    overrides::Overrides,
    owners::Owners,
    resuming::{Resuming, SavedBody},
    schedules::{Phase, Run},
    simulation::{
        Floe, actions::Unloading, cadence::Cadence, loading::Load, per_water::PerWater, waters::Waters,
    },
};

/// Starts the plugin's part of a snapshot's host data. CBOR with named fields follows.
const MAGIC: &[u8] = b"FLOEBEVY";

pub(crate) fn plugin(app: &mut App) {
    let session = RandomState::new().hash_one(0);
    app.insert_resource(Transfer { session, ..default() })
        .add_systems(Run::Prepare, (restore.in_set(Phase::Restore), save.in_set(Phase::Save)));
}

/// What is on its way into or out of a snapshot of the main water in this frame.
#[derive(Resource, Default)]
pub(crate) struct Transfer {
    /// Tells this app from others, whose entity ids mean nothing here.
    session: u64,
    #[cfg_attr(not(feature = "scene"), allow(dead_code, reason = "only a scene reads it"))]
    pub restored: Option<Snapshot>,
    /// For a snapshot that is saved.
    pub bodies: BTreeMap<Key, SavedBody>,
    /// The bodies of a scene that moves its own. They are saved in place of the plugin's part.
    pub scene_bodies: Option<Vec<u8>>,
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
    unloading: Unloading,
}

fn restore(
    mut waters: Waters,
    mut transfer: ResMut<Transfer>,
    mut settings: Each<WaterSettings>,
    (mut colliders, mut resumings): (ResMut<PerWater<Colliders>>, ResMut<PerWater<Option<Resuming>>>),
    (mut placed, owners): (Query<(Entity, &mut FilledIn)>, Owners),
    overrides: Res<Overrides>,
    mut cadence: ResMut<Cadence>,
    mut faults: Faults,
) {
    let mut has_restored = false;
    for floe in waters.iter_mut() {
        let water = floe.entity();
        let Some(snapshot) = faults.check(water, floe.restore_if_due()).flatten() else { continue };
        has_restored = true;
        if let Some(mut settings) = settings.of(water) {
            settings.0 = floe.world().settings().clone();
        }
        // The snapshot has their water already.
        let own = placed.iter_mut().filter(|(entity, _)| owners.water_of(*entity) == water);
        own.for_each(|(_, mut filled)| filled.mark(floe));
        floe.set_loading(Load::Level, false);
        let colliders = colliders.of(floe.id());
        let mut resuming = resume(floe, &snapshot, transfer.session, colliders);
        if water.is_none() {
            resuming.snapshot = overrides.scene().is_none().then(|| snapshot.clone());
            transfer.restored = Some(snapshot);
        }
        *resumings.of(floe.id()) = Some(resuming);
    }
    // While another water runs on, this one joins the open tick.
    if has_restored && waters.are_fresh() {
        *cadence = default();
    }
}

/// Reads the plugin's part of a snapshot.
fn resume(floe: &mut Floe, snapshot: &Snapshot, session: u64, colliders: &mut Colliders) -> Resuming {
    // A snapshot from elsewhere opens without its bodies.
    let bytes = snapshot.host_data().strip_prefix(MAGIC);
    let mut saved: Saved = bytes.and_then(|bytes| ciborium::from_reader(bytes).ok()).unwrap_or_default();
    floe.actions_mut().resume(saved.unloading);
    let is_known = |key: &Key| saved.session == session || !is_entity_key(*key);
    let level = saved.colliders.iter().filter(|(key, _)| !saved.bodies.contains_key(key));
    let level = level.map(|(key, (position, _))| (Some(*key).filter(is_known), *position)).collect();
    saved.bodies.retain(|_, body| {
        floe.entity().is_none()
            && (body.position + body.velocity + body.spin).is_finite()
            && body.rotation.is_normalized()
    });
    let (bodies, strangers): (BTreeMap<_, _>, _) =
        saved.bodies.into_iter().partition(|(key, _)| is_known(key));
    let poses = saved.colliders.into_iter().filter(|(key, _)| is_known(key));
    colliders.resume_from(poses.map(|(key, (position, rotation))| (key, Pose::new(position, rotation))));
    Resuming {
        bodies: bodies.into_iter().map(|(key, body)| (key, (body, false))).collect(),
        strangers: strangers.into_values().collect(),
        level,
        waters: saved.waters,
        unfitted: (snapshot.spacing() != floe.world().spacing()).then(|| snapshot.clone()),
        generation: floe.lifecycle().generation(),
        ..default()
    }
}

fn save(
    mut waters: Waters,
    mut transfer: ResMut<Transfer>,
    mut colliders: ResMut<PerWater<Colliders>>,
    placed: Query<(&Placement, &FilledIn)>,
    mut on_their_way: Local<Vec<(Option<Entity>, Pending<Snapshot>, Vec<u8>)>>,
    mut saved: MessageWriter<WaterSaved>,
) {
    let mut of_main = (std::mem::take(&mut transfer.bodies), transfer.scene_bodies.take());
    transfer.restored = None;
    for floe in waters.iter_mut() {
        let Some(pending) = floe.save_if_due() else { continue };
        let (bodies, scene_bodies) =
            if floe.entity().is_none() { std::mem::take(&mut of_main) } else { default() };
        let host_data = scene_bodies.unwrap_or_else(|| {
            let poses = colliders.of(floe.id()).poses_to_save();
            let colliders = poses.map(|(key, pose)| (key, (pose.position, pose.rotation))).collect();
            let filled = placed.iter().filter(|(_, filled)| filled.is_in(floe));
            let waters = filled.map(|(placement, _)| placement.pose.position).collect();
            let unloading = floe.actions_mut().unloading();
            let mut bytes = MAGIC.to_vec();
            ciborium::into_writer(
                &Saved { session: transfer.session, bodies, colliders, waters, unloading },
                &mut bytes,
            )
            .expect("plain data always fits a Vec");
            bytes
        });
        on_their_way.push((floe.entity(), pending, host_data));
    }
    on_their_way.retain_mut(|(water, pending, host_data)| {
        let Some(snapshot) = pending.take() else { return true };
        saved.write(WaterSaved {
            snapshot: snapshot.with_host_data(std::mem::take(host_data)),
            water: *water,
        });
        false
    });
}
