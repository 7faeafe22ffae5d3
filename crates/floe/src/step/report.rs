//! What the host learns about a finished tick.

use serde::{Deserialize, Serialize};

use crate::liquid::LiquidSet;

/// The state of the water at the end of one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub(crate) tick: u64,
    pub(crate) particles: u32,
    pub(crate) frozen: u32,
    pub(crate) paused: u32,
    pub(crate) is_asleep: bool,
    pub(crate) sleeping: u32,
    pub(crate) waiting: u32,
    pub(crate) hash: u32,
    pub(crate) emitted: u64,
    pub(crate) drained: u64,
    pub(crate) evaporated: u64,
    pub(crate) emitters_paused: bool,
    pub(crate) compression: f32,
    pub(crate) substeps: u32,
    pub(crate) fastest: f32,
    /// For how much longer emitters check that the water has room for theirs.
    #[serde(skip)]
    pub(crate) crowded_ticks: u32,
    /// The liquids of which some was awake and not rigid.
    #[serde(skip)]
    pub(crate) flowing: LiquidSet,
}

impl Report {
    /// How many ticks had run when this was measured.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// How many particles there were.
    pub fn particles(&self) -> u32 {
        self.particles
    }

    /// How many were ice.
    pub fn frozen(&self) -> u32 {
        self.frozen
    }

    /// How many were liquid inside a [`Pause`](crate::Pause).
    pub fn paused(&self) -> u32 {
        self.paused
    }

    /// How many were asleep, and so cost no time.
    pub fn sleeping(&self) -> u32 {
        self.sleeping
    }

    /// How many of those would have been awake, had the [awake capacity](crate::WorldBuilder::awake_capacity) allowed it.
    pub fn waiting(&self) -> u32 {
        self.waiting
    }

    pub(crate) fn awake(&self) -> u32 {
        self.particles.saturating_sub(self.sleeping)
    }

    /// A hash of every particle's place, speed, heat, liquid and phase. Peers that simulate in lockstep compare it to find out
    /// that they have diverged.
    pub fn hash(&self) -> u32 {
        self.hash
    }

    /// Whether there was water, and all of it was asleep.
    pub fn is_asleep(&self) -> bool {
        self.is_asleep
    }

    /// How many particles emitters have added since the start.
    pub fn emitted(&self) -> u64 {
        self.emitted
    }

    /// How many particles have left since the start: by a drain, or by falling out of the world.
    pub fn drained(&self) -> u64 {
        self.drained
    }

    /// How many particles have boiled away since the start.
    pub fn evaporated(&self) -> u64 {
        self.evaporated
    }

    /// Whether an emitter held back because the world was at capacity, or its water had no room.
    pub fn emitters_paused(&self) -> bool {
        self.emitters_paused
    }

    /// Density above rest density, as a share of it, averaged over the liquid.
    pub fn compression(&self) -> f32 {
        self.compression
    }

    /// How many substeps the tick took; none if no water was awake.
    pub fn substeps(&self) -> u32 {
        self.substeps
    }

    /// The speed of the fastest particle that is not below all colliders, m/s.
    pub fn fastest(&self) -> f32 {
        self.fastest
    }
}
