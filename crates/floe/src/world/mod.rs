//! The facade that a game talks to. Each call checks its input, and hands it to the feature that owns it.

mod builder;
mod colliders;
#[cfg(feature = "gpu")]
mod drawing;
mod ice;
mod program;
mod queries;
mod sleep;
mod sources;
mod streaming;
mod ticks;

use std::time::Duration;

pub use builder::WorldBuilder;
#[cfg(feature = "gpu")]
pub use drawing::ColliderTree;
use glam::Vec3;

use crate::{
    config::Config,
    error::{Result, check_range},
    geometry::{Pose, Shape},
    liquid::Liquid,
    settings::Settings,
    step::{Level, Report, State},
};

/// Everything about the water except its particles: settings, level, sources and clock.
///
/// A backend owns the world and reads it at each tick. Colliders, emitters and the like are kept
/// under [`Key`](crate::Key)s that the host chooses; setting a key again replaces what it held.
///
/// ```
/// let mut world = floe::World::builder(0.05).capacity(50_000).build()?;
/// let mut settings = world.settings().clone();
/// settings.viscosity = 10.0; // honey
/// world.set_settings(settings)?;
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Debug)]
pub struct World {
    pub(crate) config: Config,
    pub(crate) level: Level,
    pub(crate) state: State,
    /// How long [`wait_for_ice`](Self::wait_for_ice) has waited in all.
    pub(crate) ice_wait: Duration,
}

impl World {
    /// The distance between particles at rest, m.
    pub fn spacing(&self) -> f32 {
        self.config.spacing()
    }

    /// The most particles at one time.
    pub fn capacity(&self) -> u32 {
        self.config.capacity
    }

    /// The most of them that are awake.
    pub fn awake_capacity(&self) -> u32 {
        self.config.awake_capacity
    }

    /// The length of a tick, s.
    pub fn tick_seconds(&self) -> f32 {
        self.config.tick_seconds
    }

    /// Changes the length of the ticks to come, from 0.001 to 0.25 s. Impulses that have not been taken, and blasts that wait, are fitted to it.
    pub fn set_tick_seconds(&mut self, seconds: f32) -> Result<()> {
        check_range("tick_seconds", seconds, Self::TICK_SECONDS, "s")?;
        if seconds != self.config.tick_seconds {
            self.state.controllers.stretch(self.config.tick_seconds, seconds);
            self.level.forces.stretch(self.config.tick_seconds, seconds);
            self.config.tick_seconds = seconds;
        }
        Ok(())
    }

    /// The lowest and highest corners of the water and ice at the time of the [report](Self::report), m.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let (bounds, scale) = (self.state.all_bounds(), self.config.scale);
        (!bounds.is_empty()).then(|| (scale.to_metres(bounds.min), scale.to_metres(bounds.max)))
    }

    /// How many ticks old the [report](Self::report) is.
    pub fn report_lag(&self) -> u32 {
        self.config.report_lag
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The report of the tick that ended [`report_lag`](Self::report_lag) ticks ago.
    pub fn report(&self) -> &Report {
        &self.state.report
    }

    /// The settings in use.
    pub fn settings(&self) -> &Settings {
        &self.state.settings
    }

    /// Changes the settings from the next tick on.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        if settings != self.state.settings {
            self.wake_all();
        }
        if self.state.settings.coarse_pressure && !settings.coarse_pressure {
            let size =
                self.config.scale.to_metres(self.state.all_bounds().join(self.state.spawned.bounds()).size());
            self.state.time_stepper.expect_head(settings.gravity.abs().dot(size));
        }
        let moves =
            |number| settings.substance(number).phases != self.state.settings.substance(number).phases;
        let has_water = self.state.heat.only_temperature.is_some();
        self.state.heat.is_active |= has_water && self.state.settings.liquid_set().numbers().any(moves);
        self.state.settings = settings;
        Ok(())
    }

    /// Adds a liquid to the [settings](Settings::liquids), or replaces that of its name. Returns its number.
    pub fn add_liquid(&mut self, liquid: Liquid) -> Result<u8> {
        let mut settings = self.settings().clone();
        let index =
            settings.liquids.iter().position(|it| it.name == liquid.name).unwrap_or(settings.liquids.len());
        settings.liquids.splice(index..settings.liquids.len().min(index + 1), [liquid]);
        self.set_settings(settings).map(|()| index as u8 + 1)
    }

    /// Makes the next steps, worth this many seconds (at most 60), calm the water instead of
    /// advancing the clock, so that a level opens on still water. Sources, drains and moving
    /// colliders wait meanwhile.
    pub fn settle(&mut self, seconds: f32) -> Result<()> {
        check_range("settle", seconds, 0.0..=60.0, "s")?;
        self.state.settling_ticks = (seconds / self.tick_seconds()).round() as u32;
        Ok(())
    }

    /// Whether the next step belongs to [`settle`](Self::settle).
    pub fn is_settling(&self) -> bool {
        self.state.is_settling()
    }

    fn check_zone(&self, shape: &Shape, pose: Pose) -> Result<()> {
        shape.check()?;
        pose.check()?;
        shape.bake(self.spacing())
    }
}
