//! Ticks that a backend has, and whose outcome is not yet old enough to use.

use serde::{Deserialize, Serialize};

use super::{BodyId, Key, Mailbox, Report, bodies::Carried, queries::Asked};
use crate::{
    error::{Error, Result, check_range},
    solver::{Bounds, Drift, Outcome, Tally},
};

/// Snapshots store this by field name: a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Flight {
    pub tick: u64,
    /// Sleeping water skips most ticks. The outcome of such a one has only answers.
    pub is_asleep: bool,
    pub is_skipped: bool,
    pub substeps: u32,
    /// m/s.
    pub sound_speed: f32,
    pub arrived: u32,
    pub emitted: u32,
    pub emitters_paused: bool,
    pub arrival_bounds: Bounds,
    /// m/s.
    pub arrival_speed: f32,
    /// The most speed that gravity and forces can have given a particle in this tick, m/s.
    pub speed_gained: f32,
    /// How far any particle can have moved in this tick, m.
    pub travel: f32,
    /// In order of id.
    pub carried: Vec<Carried>,
    /// In the order of their words, which is that of their keys; splashes have no key and come last.
    pub asked: Vec<(Option<Key>, Asked)>,
    /// m/s for each unit of a velocity's sum.
    pub velocity_unit: f32,
    /// kg.
    pub particle_mass: f32,
    pub outcome: Mailbox,
}

impl Flight {
    /// A blank flight made of this one's memory; `room` takes that of its outcome.
    pub fn renewed(self, room: &mut Outcome) -> Self {
        let Self { mut carried, mut asked, mut outcome, .. } = self;
        (outcome, *room) = outcome.recycled();
        carried.clear();
        asked.clear();
        Self {
            tick: 0,
            is_asleep: false,
            is_skipped: false,
            substeps: 0,
            sound_speed: 0.0,
            arrived: 0,
            emitted: 0,
            emitters_paused: false,
            arrival_bounds: Bounds::default(),
            arrival_speed: 0.0,
            speed_gained: 0.0,
            travel: 0.0,
            carried,
            asked,
            velocity_unit: 0.0,
            particle_mass: 0.0,
            outcome,
        }
    }

    /// The drift with which a body ended this tick, if that is known.
    pub fn drift_of(&self, id: BodyId) -> Option<Drift> {
        let carried = self.carried[self.carried.binary_search_by_key(&id, |carried| carried.id).ok()?];
        self.outcome.get()?.drifts.get(carried.index? as usize).copied()
    }

    pub fn report(&self, tally: &Tally, before: &Report, spacing: f32) -> Report {
        let Self { tick, is_asleep, emitters_paused, .. } = *self;
        if self.is_skipped {
            return Report { tick, is_asleep, emitters_paused, substeps: 0, ..before.clone() };
        }
        Report {
            tick,
            is_asleep,
            paused: tally.paused,
            particles: tally.particles,
            frozen: tally.frozen,
            emitted: before.emitted.saturating_add(self.emitted.saturating_sub(tally.unemitted).into()),
            drained: before.drained.saturating_add(tally.drained.into()),
            emitters_paused,
            compression: tally.mean_compression(),
            substeps: self.substeps,
            fastest: tally.fastest * spacing,
        }
    }

    /// Refuses values that no tick could have had, after one that left at most `held` particles.
    /// Returns how many this one left.
    pub fn check(&self, held: u32) -> Result<u32> {
        let Outcome { tally, drifts, answers, .. } =
            self.outcome.get().ok_or(Error::invalid("outcome", "missing", "there"))?;
        for speed in [
            self.sound_speed,
            self.arrival_speed,
            self.speed_gained,
            self.travel,
            tally.fastest,
            self.particle_mass,
        ] {
            check_range("speed", speed, 0.0..=1e12, "")?;
        }
        check_range("particles", tally.particles, 0..=held.saturating_add(self.arrived), "")?;
        let words: u64 = self.asked.iter().map(|(_, asked)| u64::from(asked.words())).sum();
        check_range("answers", answers.len() as u64, words..=words, "words")?;
        let has_drift = |carried: &Carried| {
            carried.index.is_none_or(|index| drifts.get(index as usize).is_some_and(Drift::is_sound))
        };
        if !self
            .carried
            .iter()
            .all(|carried| has_drift(carried) && carried.advance.iter().all(|part| part.is_finite()))
        {
            return Err(Error::invalid("drift", "missing or not finite", "finite"));
        }
        Ok(if self.is_skipped { held } else { tally.particles })
    }
}
