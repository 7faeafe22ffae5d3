//! All that the world remembers from tick to tick, apart from the particles and the level.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Key, Report, Settings, emitter::Tap};
use crate::solver::{Bounds, Pace, Tally};

/// Snapshots store this by field name: a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub tick: u64,
    pub next_id: u32,
    pub settings: Settings,
    pub pace: Pace,
    pub taps: BTreeMap<Key, Tap>,
    /// The lowest point of anything that the world has held, m.
    pub lowest: Option<f32>,
    pub settling_ticks: u32,
    pub report: Report,
    /// Where the water was at the time of `report`.
    pub bounds: Bounds,
    pub in_flight: VecDeque<Flight>,
}

/// A tick that has been handed to a backend, and whose report is not yet old enough to use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Flight {
    pub tick: u64,
    pub substeps: u32,
    /// m/s.
    pub sound_speed: f32,
    pub arrived: u32,
    pub emitted: u32,
    pub emitters_paused: bool,
    pub arrival_bounds: Bounds,
    /// m/s.
    pub arrival_speed: f32,
    /// How far any particle can have moved in this tick, m.
    pub travel: f32,
    pub tally: Mailbox,
}

/// Where a backend leaves a tick's tally, from any thread.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mailbox(Arc<OnceLock<Tally>>);

impl Mailbox {
    pub fn post(&self, tally: Tally) {
        self.0.get_or_init(|| tally);
    }

    pub fn get(&self) -> Option<&Tally> {
        self.0.get()
    }
}

impl Serialize for Mailbox {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mailbox {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Tally::deserialize(deserializer).map(|tally| Self(Arc::new(tally.into())))
    }
}

impl Progress {
    /// An upper bound on the particles that the backend holds.
    pub fn most_particles(&self) -> u32 {
        self.in_flight.iter().fold(self.report.particles, |sum, flight| sum.saturating_add(flight.arrived))
    }

    pub fn note_height(&mut self, height: f32) {
        self.lowest = Some(self.lowest.map_or(height, |lowest| lowest.min(height)));
    }

    /// Whether every tick in flight has reported.
    pub fn is_complete(&self) -> bool {
        self.in_flight.iter().all(|flight| flight.tally.get().is_some())
    }

    /// Takes in the reports that are `lag` ticks old. Returns false if one of them is still missing.
    pub fn land(&mut self, lag: u32, spacing: f32, tick_seconds: f32) -> bool {
        while self.in_flight.len() > lag as usize {
            let flight = &self.in_flight[0];
            let Some(tally) = flight.tally.get() else { return false };
            self.report = flight.report(tally, &self.report, spacing);
            self.bounds = tally.bounds();
            self.pace.observe(tally, flight.sound_speed, tick_seconds);
            self.in_flight.pop_front();
        }
        true
    }

    /// The report of the newest tick that has one, whatever its age.
    pub fn newest_report(&self, spacing: f32) -> Report {
        let landed = self.in_flight.iter().map_while(|flight| Some((flight, flight.tally.get()?)));
        landed.fold(self.report.clone(), |before, (flight, tally)| flight.report(tally, &before, spacing))
    }
}

impl Flight {
    fn report(&self, tally: &Tally, before: &Report, spacing: f32) -> Report {
        Report {
            tick: self.tick,
            particles: tally.particles,
            emitted: before.emitted.saturating_add(self.emitted.saturating_sub(tally.unemitted).into()),
            drained: before.drained.saturating_add(tally.drained.into()),
            emitters_paused: self.emitters_paused,
            compression: tally.mean_compression(),
            substeps: self.substeps,
            fastest: tally.fastest * spacing,
        }
    }
}
