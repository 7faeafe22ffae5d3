//! The sums that a backend returns from a tick.

use bytemuck::{Pod, Zeroable};
use glam::IVec3;
use serde::{Deserialize, Serialize};

use super::{Bounds, Drift, heat::Change};
use crate::custom::sums::Results;

/// All that a backend returns from a tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub tally: Tally,
    /// One for each of the tick's bodies.
    pub drifts: Vec<Drift>,
    /// The words that the probes wrote.
    pub answers: Vec<i32>,
    /// In any order.
    pub changes: Vec<Change>,
    pub custom: Results,
}

/// Integer sums and extremes only, so that the order of adding does not matter.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub low: IVec3,
    pub particles: u32,
    pub high: IVec3,
    pub drained: u32,
    /// Emitted particles that found their place taken.
    pub unemitted: u32,
    /// The sum of compressions outside rigid ice, times [`Self::COMPRESSION_SCALE`].
    pub compression: u32,
    /// The sum of squared compressions, times [`Self::SQUARE_SCALE`].
    pub compression_squared: u32,
    pub fastest: f32,
    /// How many particles may be due to join or leave rigid ice, and how many did. If the outcome has
    /// no room for the first number, all wait.
    pub changing: u32,
    pub changed: u32,
    pub frozen: u32,
    /// Liquid only.
    pub paused: u32,
    /// The sum of how far each particle went, squared, in units of what calm water does; times
    /// [`Self::STIR_SCALE`], and at most [`Self::MOST_STIR`] each.
    pub stir: u32,
    /// The sum of speeds over that of sound, squared; times [`Self::SQUARE_SCALE`], and at most [`Self::MOST_STIR`] each.
    pub churn: u32,
}

impl Default for Tally {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Tally {
    /// As fine as the most particles at the highest compression allow.
    pub const COMPRESSION_SCALE: f32 = 1024.0;
    pub const SQUARE_SCALE: f32 = 4096.0;
    pub const STIR_SCALE: f32 = 8.0;
    pub const MOST_STIR: f32 = 255.0;

    pub const EMPTY: Self = Self {
        low: IVec3::MAX,
        particles: 0,
        high: IVec3::MIN,
        drained: 0,
        unemitted: 0,
        compression: 0,
        compression_squared: 0,
        fastest: 0.0,
        changing: 0,
        changed: 0,
        frozen: 0,
        paused: 0,
        stir: 0,
        churn: 0,
    };

    /// Joins what is counted before the heat stage.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            particles: self.particles + other.particles,
            high: self.high.max(other.high),
            drained: self.drained + other.drained,
            unemitted: self.unemitted + other.unemitted,
            compression: self.compression + other.compression,
            compression_squared: self.compression_squared + other.compression_squared,
            fastest: self.fastest.max(other.fastest),
            paused: self.paused + other.paused,
            stir: self.stir + other.stir,
            churn: self.churn + other.churn,
            ..self
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { low: self.low, high: self.high }
    }

    /// How many particles could flow. Among very few, means would be noise.
    fn flowing(&self) -> f32 {
        let still = self.frozen.saturating_add(self.paused);
        self.particles.saturating_sub(still).max(self.particles / 16).max(1) as f32
    }

    pub fn mean_compression(&self) -> f32 {
        self.compression as f32 / Self::COMPRESSION_SCALE / self.flowing()
    }

    /// The mean square of the speed over that of sound.
    pub fn mean_churn(&self) -> f32 {
        self.churn as f32 / Self::SQUARE_SCALE / self.flowing()
    }

    /// Under one if the water is calm.
    pub fn mean_stir(&self) -> f32 {
        self.stir as f32 / Self::STIR_SCALE / self.flowing()
    }

    /// The mean in which each particle counts by its own compression: it sees a deep well in a
    /// wide, shallow lake.
    pub fn weighted_compression(&self) -> f32 {
        let sum = self.compression as f32 / Self::COMPRESSION_SCALE;
        // A handful of particles in a collision says nothing about depth.
        self.compression_squared as f32 / Self::SQUARE_SCALE / (sum + 2.0)
    }
}
