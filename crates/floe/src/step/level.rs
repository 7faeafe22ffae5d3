//! All that a host has put into a world, apart from water. Snapshots hold none of it.

use std::collections::BTreeMap;

use crate::{
    boundary::Colliders,
    custom::Installed,
    geometry::Pose,
    ice::Worker,
    key::{Key, PieceId},
    queries::Queries,
    sleep::{Pause, answers::SleepingAnswers},
    sources::{Drain, Emitter, Forces},
    thermal::HeatSources,
};

#[derive(Debug, Default)]
pub struct Level {
    pub colliders: Colliders,
    pub emitters: BTreeMap<Key, Emitter>,
    pub drains: BTreeMap<Key, Drain>,
    pub pauses: BTreeMap<Key, Pause>,
    pub forces: Forces,
    pub heat: HeatSources,
    pub queries: Queries,
    pub sleeping_answers: SleepingAnswers,
    /// Where free pieces of ice go during the next tick.
    pub ice_targets: BTreeMap<PieceId, Pose>,
    pub ice_worker: Worker,
    pub custom: Installed,
}

impl Level {
    /// Drops what was asked of the next tick alone.
    pub fn forget_next_tick(&mut self) {
        self.forces.blasts.clear();
        self.heat.spells.clear();
        self.ice_targets.clear();
    }
}
