//! All that the world remembers from tick to tick, apart from the particles and the level.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{
    Answer, BodyId, Event, Flight, Key, Report, Settings,
    bodies::{Link, Terms},
    emitter::Tap,
    queries::Reading,
    sleep::Sleep,
};
use crate::{
    custom::Remembered,
    error::{Error, check_range},
    ice::Ice,
    solver::{Bounds, Outcome, Pace},
};

/// A host that never takes events does not pay for them without end.
const MOST_EVENTS: usize = 4096;

/// Snapshots store this by field name: a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub tick: u64,
    pub next_id: u32,
    pub settings: Settings,
    pub pace: Pace,
    pub sleep: Sleep,
    pub taps: BTreeMap<Key, Tap>,
    /// The lowest point of anything that the world has held, m.
    pub lowest: Option<f32>,
    pub settling_ticks: u32,
    pub report: Report,
    /// Where the water was at the time of `report`.
    pub bounds: Bounds,
    /// The temperature of all water so far, until heat has had to be simulated; °C.
    pub only_temperature: Option<f32>,
    pub has_heat: bool,
    /// How many particles were due to change phase at the time of `report`.
    pub changing: u32,
    pub ice: Ice,
    pub links: BTreeMap<BodyId, Link>,
    pub answers: BTreeMap<Key, Answer>,
    pub events: Vec<Event>,
    pub custom: Remembered,
    pub in_flight: VecDeque<Flight>,
    /// The flight that landed last, kept for its memory.
    #[serde(skip)]
    pub spare: Option<Flight>,
}

impl Progress {
    /// An upper bound on the particles that the backend holds.
    pub fn most_particles(&self) -> u32 {
        self.in_flight.iter().fold(self.report.particles, |sum, flight| sum.saturating_add(flight.arrived))
    }

    pub fn note_temperature(&mut self, celsius: f32) {
        self.has_heat |= *self.only_temperature.get_or_insert(celsius) != celsius || celsius < 0.0;
    }

    pub fn note_height(&mut self, height: f32) {
        self.lowest = Some(self.lowest.map_or(height, |lowest| lowest.min(height)));
    }

    /// Refuses values that no world could have had.
    pub fn check(&self) -> crate::Result<()> {
        self.settings.check()?;
        self.pace.check()?;
        self.custom.check()?;
        self.taps.values().try_for_each(Tap::check)?;
        check_range("tick", self.tick, 0..=1 << 60, "")?;
        check_range("settling_ticks", self.settling_ticks, 0..=60_000, "")?;
        check_range("lowest", self.lowest.unwrap_or(0.0), -1e9..=1e9, "m")?;
        check_range("fastest", self.report.fastest, 0.0..=1e12, "m/s")?;
        if !self.links.values().all(Link::is_finite) {
            return Err(Error::invalid("body", "not finite", "finite"));
        }
        self.in_flight.iter().try_fold(self.report.particles, |held, flight| flight.check(held)).map(drop)
    }

    /// Whether every tick in flight has reported.
    pub fn has_reported(&self) -> bool {
        self.in_flight.iter().all(|flight| flight.outcome.get().is_some())
    }

    /// The same, and the ice is regrouped.
    pub fn is_complete(&self) -> bool {
        self.has_reported() && self.ice.is_complete()
    }

    /// Takes in the reports that are `lag` ticks old. Returns false if one of them is still missing.
    pub fn land(&mut self, lag: u32, terms: Terms) -> bool {
        while self.in_flight.len() > lag as usize {
            let Some(flight) = self.in_flight.pop_front_if(|flight| flight.outcome.get().is_some()) else {
                return false;
            };
            if let Some(outcome) = flight.outcome.get() {
                self.take_in(&flight, outcome, Terms { particle_mass: flight.particle_mass, ..terms });
            }
            self.spare = Some(flight);
        }
        true
    }

    fn take_in(&mut self, flight: &Flight, outcome: &Outcome, terms: Terms) {
        self.report = flight.report(&outcome.tally, &self.report, terms.spacing);
        if !flight.is_skipped {
            self.learn_from(flight, outcome, terms);
        }
        for carried in &flight.carried {
            match (self.links.get_mut(&carried.id), carried.index) {
                (Some(link), Some(index)) => {
                    link.land(&outcome.drifts[index as usize], carried.advance, terms)
                }
                (Some(link), None) => link.moor(terms),
                (None, _) => {}
            }
        }

        let keyed = &flight.asked[..flight.asked.partition_point(|(key, _)| key.is_some())];
        self.answers.retain(|&key, _| keyed.binary_search_by_key(&Some(key), |asked| asked.0).is_ok());
        let mut reading = Reading {
            tick: flight.tick,
            terms,
            velocity_unit: flight.velocity_unit,
            events: &mut self.events,
        };
        let mut rest = &outcome.answers[..];
        for &(key, asked) in &flight.asked {
            let words;
            (words, rest) = rest.split_at(asked.words() as usize);
            match key {
                Some(key) => reading.answer(key, asked, words, self.answers.entry(key).or_default()),
                None => reading.splashes(asked, words),
            }
        }
        self.events.drain(..self.events.len().saturating_sub(MOST_EVENTS));
    }

    fn learn_from(&mut self, flight: &Flight, outcome: &Outcome, terms: Terms) {
        self.bounds = outcome.tally.bounds();
        self.pace.observe(&outcome.tally, flight.sound_speed, terms.spacing, terms.tick_seconds);
        self.sleep.observe(&outcome.tally, &self.settings, terms.spacing, terms.tick_seconds);
        self.changing = outcome.tally.changing;
        self.custom.take_in(&outcome.custom);
        self.has_heat |= outcome.custom.has_heated;
        if !outcome.changes.is_empty() {
            self.ice.unseen.push(flight.outcome.clone());
        }
    }

    /// The report of the newest tick that has one, whatever its age.
    pub fn newest_report(&self, spacing: f32) -> Report {
        let landed = self.in_flight.iter().map_while(|flight| Some((flight, &flight.outcome.get()?.tally)));
        landed.fold(self.report.clone(), |before, (flight, tally)| flight.report(tally, &before, spacing))
    }
}
