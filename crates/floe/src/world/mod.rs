//! What a game puts in, and the logic above the backends.

mod arrivals;
mod bodies;
mod builder;
mod collider;
mod compound;
mod drain;
mod emitter;
mod flight;
mod force;
mod heat;
mod ice;
mod key;
mod level;
mod mailbox;
mod memory;
mod mesh;
mod pause;
mod plan;
mod pose;
mod progress;
mod queries;
mod report;
mod settings;
mod shape;
mod sites;
mod sleep;
mod water;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use arrivals::Arrivals;
use bodies::Terms;
pub(crate) use bodies::point_inertia;
pub use bodies::{BodyId, Impulse, Mass};
pub use builder::WorldBuilder;
pub use collider::Collider;
pub use compound::Compound;
pub use drain::Drain;
pub use emitter::Emitter;
pub(crate) use flight::Flight;
pub use force::Force;
use glam::{IVec3, Vec3};
pub use heat::Heat;
pub use key::Key;
use level::Placed;
pub(crate) use mailbox::Mailbox;
pub(crate) use memory::Memory;
pub use mesh::Mesh;
pub use pause::Pause;
pub(crate) use plan::Plan;
pub use pose::Pose;
pub(crate) use progress::Progress;
pub use queries::{Answer, Column, Event, Hit, Immersion, Query, Volume};
pub use report::Report;
pub use settings::Settings;
pub use shape::Shape;
pub use water::Water;

use crate::{
    PieceId,
    custom::Installed,
    error::{Result, check_range},
    ice::Preparer,
    particle::{Particle, Record},
    solver::{
        Scale,
        heat::{LIQUID, LOOSE, heat_at},
    },
};

/// Everything about the water except its particles: settings, level, sources and clock.
///
/// A backend owns the world and reads it at each tick. Colliders, emitters and the like are kept
/// under [`Key`]s that the host chooses; setting a key again replaces what it held.
#[derive(Debug)]
pub struct World {
    pub(crate) scale: Scale,
    capacity: u32,
    tick_seconds: f32,
    report_lag: u32,
    colliders: BTreeMap<Key, Placed>,
    emitters: BTreeMap<Key, Emitter>,
    drains: BTreeMap<Key, Drain>,
    pauses: BTreeMap<Key, Pause>,
    forces: BTreeMap<Key, Force>,
    /// Forces for the next tick alone.
    blasts: Vec<Force>,
    heats: BTreeMap<Key, Heat>,
    /// Freezing and melting for the next tick alone.
    spells: Vec<Heat>,
    /// Where free pieces of ice go during the next tick.
    ice_targets: BTreeMap<PieceId, Pose>,
    ice_preparer: Option<Preparer>,
    /// How long steps have waited for the ice's worker.
    pub(crate) ice_wait: Duration,
    queries: BTreeMap<Key, Query>,
    listens_for_splashes: bool,
    pub(crate) arrivals: Arrivals,
    pub(crate) progress: Progress,
    pub(crate) custom: Installed,
}

impl World {
    fn empty(scale: Scale, capacity: u32, tick_seconds: f32, report_lag: u32) -> Self {
        Self {
            scale,
            capacity,
            tick_seconds,
            report_lag,
            colliders: BTreeMap::new(),
            emitters: BTreeMap::new(),
            drains: BTreeMap::new(),
            pauses: BTreeMap::new(),
            forces: BTreeMap::new(),
            blasts: Vec::new(),
            heats: BTreeMap::new(),
            spells: Vec::new(),
            ice_targets: BTreeMap::new(),
            ice_preparer: None,
            ice_wait: Duration::ZERO,
            queries: BTreeMap::new(),
            listens_for_splashes: false,
            arrivals: Arrivals::default(),
            progress: Progress::default(),
            custom: Installed::default(),
        }
    }

    /// The distance between particles at rest, m.
    pub fn spacing(&self) -> f32 {
        self.scale.spacing()
    }

    /// The most particles at one time.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The length of a tick, s.
    pub fn tick_seconds(&self) -> f32 {
        self.tick_seconds
    }

    /// Changes the length of the ticks to come, from 0.001 to 0.1 s.
    pub fn set_tick_seconds(&mut self, seconds: f32) -> Result<()> {
        check_range("tick_seconds", seconds, 0.001..=0.1, "s")?;
        self.tick_seconds = seconds;
        Ok(())
    }

    /// The lowest and highest corners of the water and ice at the time of the [report](Self::report), m.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let bounds = self.progress.bounds;
        (!bounds.is_empty()).then(|| (self.scale.to_metres(bounds.low), self.scale.to_metres(bounds.high)))
    }

    /// How many ticks old the [report](Self::report) is.
    pub fn report_lag(&self) -> u32 {
        self.report_lag
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u64 {
        self.progress.tick
    }

    /// The report of the tick that ended [`report_lag`](Self::report_lag) ticks ago.
    pub fn report(&self) -> &Report {
        &self.progress.report
    }

    /// The settings in use.
    pub fn settings(&self) -> &Settings {
        &self.progress.settings
    }

    /// Changes the settings from the next tick on.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        if settings != self.progress.settings {
            self.wake();
        }
        self.progress.settings = settings;
        Ok(())
    }

    /// Starts or changes an emitter. A changed one keeps its rhythm, so it can be moved every tick.
    pub fn set_emitter(&mut self, key: impl Into<Key>, emitter: Emitter) -> Result<()> {
        emitter.check(self.spacing())?;
        let (low, high) = emitter.bounds(self.spacing(), self.tick_seconds);
        self.scale.check_holds(low, high)?;
        self.emitters.insert(key.into(), emitter);
        Ok(())
    }

    /// Stops an emitter. Returns whether there was one.
    pub fn remove_emitter(&mut self, key: impl Into<Key>) -> bool {
        self.emitters.remove(&key.into()).is_some()
    }

    /// Opens or changes a drain.
    pub fn set_drain(&mut self, key: impl Into<Key>, drain: Drain) -> Result<()> {
        self.check_zone(&drain.shape, drain.pose)?;
        self.drains.insert(key.into(), drain);
        Ok(())
    }

    /// Closes a drain. Returns whether there was one.
    pub fn remove_drain(&mut self, key: impl Into<Key>) -> bool {
        self.drains.remove(&key.into()).is_some()
    }

    /// Makes the next steps, worth this many seconds (at most 60), calm the water instead of
    /// advancing the clock, so that a level opens on still water. Sources, drains and moving
    /// colliders wait meanwhile.
    pub fn settle(&mut self, seconds: f32) -> Result<()> {
        check_range("settle", seconds, 0.0..=60.0, "s")?;
        self.progress.settling_ticks = (seconds / self.tick_seconds).round() as u32;
        Ok(())
    }

    /// Whether the next step belongs to [`settle`](Self::settle).
    pub fn is_settling(&self) -> bool {
        self.progress.settling_ticks > 0
    }

    /// Takes in the reports that are due. Returns false if the next tick must still wait for one.
    pub(crate) fn catch_up(&mut self) -> bool {
        self.progress.land(self.report_lag, self.terms()) && self.progress.ice.land(self.progress.tick)
    }

    /// The same, but waits for ice that is being regrouped.
    pub(crate) fn catch_up_waiting(&mut self) -> bool {
        let start = Instant::now();
        self.progress.ice.wait(self.progress.tick);
        self.ice_wait += start.elapsed();
        self.catch_up()
    }

    /// Drops what was asked of the next tick alone.
    fn forget_next_tick(&mut self) {
        self.blasts.clear();
        self.spells.clear();
        self.ice_targets.clear();
    }

    /// Forgets the water and its history; keeps the settings and the level.
    pub(crate) fn reset(&mut self) {
        self.arrivals = Arrivals::default();
        self.forget_next_tick();
        let (settings, custom) = (self.settings().clone(), self.progress.custom.settings());
        self.progress = Progress { settings, custom, ..Progress::default() };
    }

    /// A backend's particles and those that wait for the next tick, as a host reads them.
    pub(crate) fn particles(&self, held: &[Record]) -> Vec<Particle> {
        held.iter().chain(&*self.arrivals).map(|record| record.to_particle(self.scale)).collect()
    }

    fn check_zone(&self, shape: &Shape, pose: Pose) -> Result<()> {
        shape.check()?;
        pose.check()?;
        shape.bake(self.spacing())
    }

    /// How many more particles are sure to fit.
    fn room(&self) -> u32 {
        self.capacity
            .saturating_sub(self.progress.most_particles())
            .saturating_sub(self.arrivals.len() as u32)
    }

    /// Queues a particle; its velocity is in m/s.
    fn spawn(&mut self, position: IVec3, velocity: Vec3, temperature: f32, flags: u32) {
        let (id, velocity) = (self.progress.next_id, velocity / self.spacing());
        self.progress.next_id = id.wrapping_add(1);
        self.progress.note_temperature(temperature);
        let (heat, piece) = (heat_at(temperature), if temperature < 0.0 { LOOSE } else { LIQUID });
        self.arrivals.push(Record {
            position,
            id,
            velocity,
            heat,
            density: 1.0,
            flags,
            piece,
            place: [0; 2],
        });
    }
}
