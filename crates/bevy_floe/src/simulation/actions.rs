//! What a game has asked of a water, until the next tick does it.

use std::mem;

use bevy::prelude::*;
use floe::{Key, Region, World};
use serde::{Deserialize, Serialize};

use crate::messages::RegionId;

/// It is told how far the positions that it was given have moved since, m.
type Deed = Box<dyn FnOnce(&mut World, Vec3) -> floe::Result<()> + Send + Sync>;

pub(super) enum Action {
    Do(Deed),
    /// The same, once no collider is on its way: new water would fall through that.
    Pour(Deed),
    Unload(RegionId, Vec3, Vec3),
}

/// The regions that the world has been asked for, and has yet to hand over. Snapshots hold them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Unloading(Vec<u64>);

#[derive(Default)]
pub(crate) struct Actions {
    /// Each with how far its positions have moved, m.
    queue: Vec<(Action, Vec3)>,
    unloading: Unloading,
    last_region: u64,
}

impl Actions {
    pub(super) fn push(&mut self, action: Action) {
        self.queue.push((action, Vec3::ZERO));
    }

    pub(super) fn new_region(&mut self) -> RegionId {
        self.last_region = self.last_region.wrapping_add(1);
        RegionId(self.last_region)
    }

    pub(super) fn cancel(&mut self) {
        self.queue.clear();
    }

    pub(super) fn shift(&mut self, to: Vec3) {
        self.queue.iter_mut().for_each(|(_, moved)| *moved -= to);
    }

    pub(super) fn run(
        &mut self,
        world: &mut World,
        has_solids: bool,
        mut check: impl FnMut(floe::Result<()>),
    ) {
        for (action, moved) in mem::take(&mut self.queue) {
            match action {
                Action::Pour(_) if !has_solids => self.queue.push((action, moved)),
                Action::Do(deed) | Action::Pour(deed) => check(deed(world, moved)),
                Action::Unload(RegionId(id), min, max) => {
                    let outcome = world.unload(Key::new(id), min + moved, max + moved);
                    check(outcome.map(|()| self.unloading.0.push(id)));
                }
            }
        }
    }

    pub(super) fn take_regions(&mut self, world: &mut World) -> Vec<(RegionId, Region)> {
        let mut regions = Vec::new();
        self.unloading.0.retain(|&id| {
            let region = world.take_region(Key::new(id));
            region.map(|region| regions.push((RegionId(id), region))).is_none()
        });
        regions
    }

    pub fn unloading(&self) -> Unloading {
        self.unloading.clone()
    }

    /// For a world that has been replaced by one with these.
    pub fn resume(&mut self, unloading: Unloading) {
        self.last_region = unloading.0.iter().copied().fold(self.last_region, u64::max);
        self.unloading = unloading;
    }
}
