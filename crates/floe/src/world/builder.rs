//! The choices that are fixed for the life of a world.

use std::{ops::RangeInclusive, time::Duration};

use super::World;
use crate::{
    config::{Config, MAX_CAPACITY},
    error::{Error, Result, check_range},
    geometry::Scale,
    step::{Level, State},
};

/// Builds a [`World`]; see [`World::builder`].
#[derive(Clone, Debug)]
pub struct WorldBuilder {
    spacing: f32,
    capacity: u32,
    awake_capacity: u32,
    tick_seconds: f32,
    report_lag: u32,
}

impl World {
    /// The most particles that a world can hold. A GPU's limits may allow fewer.
    pub const MAX_CAPACITY: u32 = MAX_CAPACITY;

    /// The lengths that a tick can have, s.
    pub const TICK_SECONDS: RangeInclusive<f32> = 0.001..=0.25;

    /// Starts a world whose particles rest `spacing` apart, from 0.001 to 10 m.
    /// Halving it makes eight times the particles and twice the substeps.
    pub fn builder(spacing: f32) -> WorldBuilder {
        WorldBuilder {
            spacing,
            capacity: 100_000,
            awake_capacity: u32::MAX,
            tick_seconds: 1.0 / 60.0,
            report_lag: 2,
        }
    }
}

impl WorldBuilder {
    /// The most particles at one time; 100,000 by default. A GPU backend takes memory for those that are not asleep.
    pub fn capacity(mut self, particles: u32) -> Self {
        self.capacity = particles;
        self
    }

    /// The most of them that are awake at one time; all by default. It bounds a backend's memory, and a tick's cost.
    ///
    /// Water that finds no room to wake or start in stands still until other water has fallen asleep. So leave room for
    /// the largest bodies of water that can flow together.
    pub fn awake_capacity(mut self, particles: u32) -> Self {
        self.awake_capacity = particles;
        self
    }

    /// The length of a tick, from 0.001 to 0.25 s; 1/60 by default.
    pub fn tick_seconds(mut self, seconds: f32) -> Self {
        self.tick_seconds = seconds;
        self
    }

    /// How many ticks old the [report](World::report) is, from 0 to 16; 2 by default.
    ///
    /// A GPU can run this many ticks behind the host before a step is not ready. The CPU backend
    /// needs none. Results repeat exactly only at the same lag.
    pub fn report_lag(mut self, ticks: u32) -> Self {
        self.report_lag = ticks;
        self
    }

    /// An empty world with default settings.
    pub fn build(self) -> Result<World> {
        check_range("spacing", self.spacing, Scale::SPACINGS, "m")?;
        check_range("tick_seconds", self.tick_seconds, World::TICK_SECONDS, "s")?;
        check_range("report_lag", self.report_lag, 0..=16, "ticks")?;
        if self.capacity > World::MAX_CAPACITY {
            let (wanted, room) = (self.capacity.into(), World::MAX_CAPACITY.into());
            return Err(Error::TooManyParticles { wanted, room, limit: "the most in one world" });
        }
        let Self { spacing, capacity, awake_capacity, tick_seconds, report_lag } = self;
        let config = Config {
            scale: Scale::new(spacing),
            capacity: capacity.max(1),
            awake_capacity: awake_capacity.min(capacity).max(1),
            tick_seconds,
            report_lag,
            splash_threshold: None,
        };
        Ok(World { config, level: Level::default(), state: State::default(), ice_wait: Duration::ZERO })
    }
}
