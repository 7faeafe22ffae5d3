//! All that the world remembers from tick to tick, apart from the particles and the level.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Key, Report, Settings, emitter::Tap};
use crate::{
    error::check_range,
    solver::{Bounds, Outcome, Pace, Tally},
};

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
    /// The flight that landed last, kept for its memory.
    #[serde(skip)]
    pub spare: Option<Flight>,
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
    pub outcome: Mailbox,
}

/// Where a backend leaves a tick's outcome, from any thread.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mailbox(Arc<OnceLock<Outcome>>);

impl Mailbox {
    pub fn post(&self, outcome: Outcome) {
        self.0.get_or_init(|| outcome);
    }

    pub fn get(&self) -> Option<&Outcome> {
        self.0.get()
    }

    /// An empty mailbox and room for an outcome, made of this one's memory if nothing else holds it.
    pub fn recycled(mut self) -> (Self, Outcome) {
        let outcome = Arc::get_mut(&mut self.0).and_then(OnceLock::take);
        outcome.map(|outcome| (self, outcome)).unwrap_or_default()
    }
}

impl Serialize for Mailbox {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mailbox {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Outcome::deserialize(deserializer).map(|outcome| Self(Arc::new(outcome.into())))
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

    /// Refuses values that no world could have had.
    pub fn check(&self) -> crate::Result<()> {
        self.settings.check()?;
        self.pace.check()?;
        self.taps.values().try_for_each(Tap::check)?;
        check_range("tick", self.tick, 0..=1 << 60, "")?;
        check_range("settling_ticks", self.settling_ticks, 0..=60_000, "")?;
        check_range("lowest", self.lowest.unwrap_or(0.0), -1e9..=1e9, "m")?;
        check_range("fastest", self.report.fastest, 0.0..=1e12, "m/s")?;
        for flight in &self.in_flight {
            let tally = flight.outcome.get().map_or(Tally::EMPTY, |outcome| outcome.tally);
            for speed in [flight.sound_speed, flight.arrival_speed, flight.travel, tally.fastest] {
                check_range("speed", speed, 0.0..=1e12, "")?;
            }
        }
        Ok(())
    }

    /// Whether every tick in flight has reported.
    pub fn is_complete(&self) -> bool {
        self.in_flight.iter().all(|flight| flight.outcome.get().is_some())
    }

    /// Takes in the reports that are `lag` ticks old. Returns false if one of them is still missing.
    pub fn land(&mut self, lag: u32, spacing: f32, tick_seconds: f32) -> bool {
        while self.in_flight.len() > lag as usize {
            let flight = &self.in_flight[0];
            let Some(Outcome { tally, .. }) = flight.outcome.get() else { return false };
            self.report = flight.report(tally, &self.report, spacing);
            self.bounds = tally.bounds();
            self.pace.observe(tally, flight.sound_speed, tick_seconds);
            self.spare = self.in_flight.pop_front();
        }
        true
    }

    /// The report of the newest tick that has one, whatever its age.
    pub fn newest_report(&self, spacing: f32) -> Report {
        let landed = self.in_flight.iter().map_while(|flight| Some((flight, &flight.outcome.get()?.tally)));
        landed.fold(self.report.clone(), |before, (flight, tally)| flight.report(tally, &before, spacing))
    }
}

impl Flight {
    /// A blank flight made of this one's memory; `room` takes that of its outcome.
    pub fn renewed(self, room: &mut Outcome) -> Self {
        let outcome;
        (outcome, *room) = self.outcome.recycled();
        Self {
            tick: 0,
            substeps: 0,
            sound_speed: 0.0,
            arrived: 0,
            emitted: 0,
            emitters_paused: false,
            arrival_bounds: Bounds::default(),
            arrival_speed: 0.0,
            travel: 0.0,
            outcome,
        }
    }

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
