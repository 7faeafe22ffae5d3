//! A snapshot whose water is [loose](crate::streaming), and so can be resampled or rounded.

use std::sync::Arc;

use glam::IVec3;

use super::Snapshot;
use crate::{
    config::Config,
    custom::Saved,
    geometry::Scale,
    particles::{Extras, Record},
    sleep::{Island, Sleep, Sleeper, footprint::cell_bits},
    step::{Report, State},
    streaming::{Streaming, loosened},
};

impl Snapshot {
    /// That of a world that would take it as it is.
    pub(super) fn config(&self) -> Config {
        let (scale, capacity) = (Scale::new(self.spacing), self.capacity);
        let tick_seconds =
            self.state.in_flight.back().map(|step| step.seconds).filter(|&it| it > 0.0).unwrap_or(1.0 / 60.0);
        Config {
            scale,
            capacity,
            awake_capacity: capacity,
            tick_seconds,
            report_lag: 0,
            splash_threshold: None,
        }
    }

    /// All that does not depend on its particles, and those apart. Water that slept with no ice or bodies need not wake.
    pub(crate) fn loosened(&self) -> (Self, Vec<Sleeper>) {
        let (config, mut old) = (self.config(), self.state.clone());
        old.retire(&config);
        let loose = |records: &[Record], extras: &Extras| {
            Arc::new(Island::new(
                &Vec::from_iter(records.iter().copied().map(loosened)),
                extras,
                cell_bits(config.scale),
            ))
        };
        let awake =
            Sleeper::due(loose(&self.records, &self.custom.extras(self.records.len())), old.streaming.shift);
        let queued = Sleeper::due(loose(old.spawned.records(), &Extras::default()), IVec3::ZERO);
        let mut water = Vec::from_iter([awake, queued].into_iter().filter(|it| it.island.len() > 0));
        for sleeper in &old.sleep.sleepers {
            let Island { records, extras, rigid, .. } = &*sleeper.island;
            let is_due = sleeper.is_due || !rigid.is_empty() || !sleeper.bodies.is_empty();
            water.push(Sleeper {
                island: loose(records, extras),
                is_due,
                is_new: false,
                bodies: Vec::new(),
                ..sleeper.clone()
            });
        }
        let mut state = State {
            report: Report {
                tick: old.report.tick,
                emitted: old.report.emitted,
                drained: old.report.drained,
                evaporated: old.report.evaporated,
                ..Report::default()
            },
            ice: old.ice.without_pieces(),
            sleep: Sleep {
                now: old.sleep.now,
                fixtures: old.sleep.fixtures,
                stirs: old.sleep.stirs,
                ..Sleep::default()
            },
            streaming: Streaming {
                origin: old.streaming.origin,
                unloading: old.streaming.unloading,
                ..Streaming::default()
            },
            tick: old.tick,
            settings: old.settings,
            settling_ticks: old.settling_ticks,
            lowest: old.lowest,
            answers: old.answers,
            custom: old.custom,
            ..State::default()
        };
        (state.heat.is_active, state.heat.hottest) = (old.heat.is_active, old.heat.hottest);
        let custom = Arc::new(Saved { attributes: Vec::new(), channels: self.custom.channels.clone() });
        let (spacing, capacity, stances, host_data) =
            (self.spacing, self.capacity, self.stances.clone(), self.host_data.clone());
        (Self { spacing, capacity, state, stances, records: Vec::new(), custom, host_data }, water)
    }

    /// Gives one that was [loosened](Self::loosened) its water, which is of this spacing in m.
    pub(crate) fn filled(mut self, water: Vec<Sleeper>, spacing: f32) -> Self {
        self.spacing = spacing;
        let config = self.config();
        water.into_iter().for_each(|sleeper| self.state.add_loose(sleeper, false, &config));
        let (totals, report) = (self.state.sleep.totals(), &mut self.state.report);
        (report.particles, report.sleeping, report.frozen) =
            (totals.particles, totals.particles, totals.frozen);
        self.capacity = self.capacity.max(totals.particles);
        self
    }
}
