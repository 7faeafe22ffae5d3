//! Joins a snapshot that has been restored to its level, whose entities may come before it or after.

use std::collections::BTreeMap;

use bevy::prelude::*;
use floe::{Key, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{
    entities::{
        collider_sync::Colliders,
        patience::{PATIENCE, Wait},
        placement::Placement,
        water::{self, FilledIn},
    },
    ice::Pieces,
    messages::{Faults, IceMessage},
    overrides::Overrides,
    schedules::{Phase, Run},
    simulation::{Floe, loading::Load, per_water::PerWater, waters::Waters},
};

/// The rest of a level may spawn for this long after the water has gone on, s.
const GRACE: f32 = 1.0;

/// Things this near each other stand in the same place, m.
const SAME_PLACE: f32 = 1e-3;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PerWater<Option<Resuming>>>()
        .add_systems(Run::Send, (look_for_levels, refit).chain().in_set(Phase::Fill).before(water::fill));
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedBody {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

/// What a water's last restore still looks for.
#[derive(Default)]
pub(crate) struct Resuming {
    /// Each with whether it has been found.
    pub bodies: BTreeMap<Key, (SavedBody, bool)>,
    /// Bodies that are known only by their ids in another run.
    pub strangers: Vec<SavedBody>,
    /// The colliders that were no bodies, until one is found: by key if that holds here, or else by place.
    pub level: Vec<(Option<Key>, Vec3)>,
    /// Where each `Water` stood whose water is in the snapshot.
    pub waters: Vec<Vec3>,
    /// For a scene that has yet to start, and would wipe it out.
    #[cfg_attr(not(feature = "scene"), allow(dead_code, reason = "only a scene takes it"))]
    pub snapshot: Option<Snapshot>,
    /// One of another spacing, until it has been resampled clear of its level.
    pub unfitted: Option<Snapshot>,
    pub generation: u32,
    pub wait: Wait,
    /// For how long the water has gone on, s.
    pub seconds: f32,
}

impl Resuming {
    /// Follows the origin.
    pub fn shift(&mut self, to: Vec3) {
        let bodies = self.bodies.values_mut().map(|(body, _)| body).chain(&mut self.strangers);
        let places =
            bodies.map(|body| &mut body.position).chain(self.level.iter_mut().map(|(_, place)| place));
        places.chain(&mut self.waters).for_each(|place| *place -= to);
        // It would bring the old origin back.
        self.unfitted = None;
    }
}

/// A restore comes before the level is set, when new particles cannot yet be kept out of its solids.
fn refit(
    mut waters: Waters,
    (mut resumings, mut pieces): (ResMut<PerWater<Option<Resuming>>>, ResMut<PerWater<Pieces>>),
    overrides: Res<Overrides>,
    mut commands: Commands,
    mut messages: MessageWriter<IceMessage>,
    mut faults: Faults,
) {
    for floe in waters.working().filter(|floe| !floe.is_loading()) {
        let Some(snapshot) = resumings.of(floe.id()).as_mut().and_then(|it| it.unfitted.take()) else {
            continue;
        };
        if faults.check(floe.entity(), floe.refit(&snapshot)).is_some() {
            pieces.of(floe.id()).respawn(floe, &overrides, &mut commands, &mut messages);
        }
    }
}

fn look_for_levels(
    mut waters: Waters,
    mut resumings: ResMut<PerWater<Option<Resuming>>>,
    mut colliders: ResMut<PerWater<Colliders>>,
    mut placed: Query<(&Placement, &mut FilledIn)>,
    time: Res<Time<Real>>,
    mut faults: Faults,
) {
    for floe in waters.working() {
        let (resuming, colliders) = (resumings.of(floe.id()), colliders.of(floe.id()));
        resuming
            .take_if(|resuming| look_for_level(floe, resuming, colliders, &mut placed, &time, &mut faults));
    }
}

/// Returns whether the search is over.
fn look_for_level(
    floe: &mut Floe,
    resuming: &mut Resuming,
    colliders: &Colliders,
    placed: &mut Query<(&Placement, &mut FilledIn)>,
    time: &Time<Real>,
    faults: &mut Faults,
) -> bool {
    if resuming.generation != floe.lifecycle().generation() {
        floe.set_loading(Load::Level, false);
        return true;
    }
    for (placement, mut filled) in
        placed.iter_mut().filter(|(placement, _)| placement.water() == floe.entity())
    {
        let saved =
            resuming.waters.iter().position(|place| place.distance(placement.pose.position) < SAME_PLACE);
        if saved.map(|index| resuming.waters.swap_remove(index)).is_some() || floe.awaits(Load::Level) {
            filled.mark(floe);
        }
    }

    let is_there = |&(saved, place): &(Option<Key>, Vec3)| {
        colliders.poses().any(|(key, pose)| saved == Some(key) || pose.position.distance(place) < SAME_PLACE)
    };
    if resuming.level.iter().any(is_there) {
        resuming.level.clear();
    } else if !resuming.level.is_empty() {
        let waits = resuming.wait.lasts(time.elapsed(), || {
            faults.report(
                floe.entity(),
                format!("none of the snapshot's colliders has spawned in {PATIENCE:?}; is this its level?"),
            );
        });
        // With nothing at all under it, the water could only be lost.
        if !waits && colliders.has_ground() {
            resuming.level.clear();
        }
    }
    floe.set_loading(Load::Level, !resuming.level.is_empty());

    resuming.seconds += if floe.is_held_back() { 0.0 } else { floe.world().tick_seconds() };
    if resuming.seconds > GRACE {
        let unfound = resuming.bodies.values().filter(|(_, is_found)| !is_found).map(|(body, _)| body);
        let missing: Vec<_> = unfound.chain(&resuming.strangers).collect();
        if let Some(SavedBody { position, .. }) = missing.first() {
            let (count, advice) = (missing.len(), "give each body a `WaterKey`, and spawn it with its level");
            faults.report(
                floe.entity(),
                format!(
                    "{count} of the snapshot's bodies were not found, the first at {position:.2}; {advice}"
                ),
            );
        }
    }
    resuming.seconds > GRACE
}
