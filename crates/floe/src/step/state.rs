//! All that a world remembers from tick to tick, apart from its particles. Snapshots hold this.

use std::collections::{BTreeMap, VecDeque};

use glam::IVec3;

use super::{InFlight, Readback, Report};
use crate::{
    config::{Conditions, Config},
    coupling::{Controller, Controllers, lookout::LOOKOUT_WORDS},
    custom::ProgramState,
    error::{Error, Result, check_range},
    geometry::Bounds,
    ice::{Ice, streaming::shift_changes},
    key::Key,
    liquid::LiquidSet,
    queries::Answers,
    settings::Settings,
    sleep::{Rules, Sleep},
    sources::{SpawnQueue, emitter::EmitterState},
    sph::TimeStepper,
    streaming::Streaming,
    thermal::HeatState,
};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub tick: u64,
    pub settings: Settings,
    pub settling_ticks: u32,
    /// The lowest point of anything that the world has held, m.
    pub lowest: Option<f32>,
    /// Of the last step retired, and where the water that was awake then was.
    pub report: Report,
    pub bounds: Bounds,

    pub spawned: SpawnQueue,
    pub emitters: BTreeMap<Key, EmitterState>,
    pub time_stepper: TimeStepper,
    pub controllers: Controllers,
    /// Of the colliders near the water, which tells new ones from old.
    pub stamps: Vec<u32>,
    pub heat: HeatState,
    pub ice: Ice,
    pub answers: Answers,
    pub sleep: Sleep,
    pub streaming: Streaming,
    pub custom: ProgramState,

    /// Oldest first.
    pub in_flight: VecDeque<InFlight>,
    /// The step that was retired last, kept for its memory.
    pub spare: Option<InFlight>,
}

impl State {
    pub fn is_settling(&self) -> bool {
        self.settling_ticks > 0
    }

    /// An upper bound on the particles that the backend holds.
    pub fn max_particles(&self) -> u32 {
        self.in_flight.iter().fold(self.report.awake(), |held, step| step.particles_after(held))
    }

    /// How many more particles are sure to fit.
    pub fn room(&self, config: &Config) -> u32 {
        config.capacity.saturating_sub(self.max_awake()).saturating_sub(self.sleep.particles())
    }

    /// How many more are sure to fit the backend in the next tick.
    pub fn awake_room(&self, config: &Config) -> u32 {
        config.awake_capacity.saturating_sub(self.max_awake())
    }

    /// An upper bound on those in the backend and those that wait for the next tick.
    pub fn max_awake(&self) -> u32 {
        self.max_particles().saturating_add(self.spawned.records().len() as u32)
    }

    /// Of all water, as last reported. That which has woken since is where it slept.
    pub fn all_bounds(&self) -> Bounds {
        let woken = self.in_flight.iter().filter(|step| step.woken > 0).map(|step| step.spawn_bounds);
        woken.fold(self.bounds.join(self.sleep.bounds()), Bounds::join)
    }

    /// The liquids that are awake and not rigid, as far as is known.
    pub fn flowing(&self) -> LiquidSet {
        self.in_flight.iter().fold(self.report.flowing, |all, step| all.join(step.spawn_liquids))
    }

    pub fn note_height(&mut self, height: f32) {
        self.lowest = Some(self.lowest.map_or(height, |lowest| lowest.min(height)));
    }

    /// Whether every step in flight has its readback.
    pub fn has_reported(&self) -> bool {
        self.in_flight.iter().all(|step| step.readback.get().is_some())
    }

    /// The same, and no labelling of ice is still running.
    pub fn is_complete(&self) -> bool {
        self.has_reported() && self.ice.is_complete()
    }

    /// Takes in the readbacks and the labelling that are due. Returns false if the next tick must still wait for one.
    pub fn retire(&mut self, config: &Config) -> bool {
        while self.in_flight.len() > config.report_lag as usize {
            let Some(step) = self.in_flight.pop_front_if(|step| step.readback.get().is_some()) else {
                return false;
            };
            if let Some(readback) = step.readback.get() {
                let conditions =
                    Conditions { particle_mass: step.particle_mass, ..config.conditions(&self.settings) };
                self.take_in(&step, readback, conditions, config.splash_threshold);
                self.take_in_sleep(&step, readback, config);
            }
            self.spare = Some(step);
        }
        self.ice
            .retire(self.tick, config.tick_seconds, |body, impulse| self.controllers.refund(body, impulse))
    }

    fn take_in(
        &mut self,
        step: &InFlight,
        readback: &Readback,
        conditions: Conditions,
        splash_threshold: Option<f32>,
    ) {
        let seconds_of =
            |step: &InFlight| if step.seconds > 0.0 { step.seconds } else { conditions.tick_seconds };
        let unevenness: f32 =
            self.in_flight.iter().map(|step| seconds_of(step) - conditions.tick_seconds).sum();
        let next = Conditions { delay: conditions.delay + unevenness, ..conditions };
        let then = Conditions { tick_seconds: seconds_of(step), ..next };
        let (statistics, Conditions { spacing, tick_seconds, .. }) = (&readback.statistics, then);
        self.report = step.report(statistics, &self.report, spacing);
        self.bounds = statistics.bounds().moved(step.shift);
        if !step.is_skipped {
            if !self.report.is_asleep && statistics.dozing == 0 {
                self.time_stepper.observe(statistics, step.sound_speed, spacing, tick_seconds);
            }
            self.custom.take_in(&readback.custom);
            self.heat.changes_due = statistics.changes_due;
            if readback.custom.has_heated {
                self.heat.note_source(f32::MAX);
            }
            if !readback.changes.is_empty() {
                let changes = &readback.changes;
                self.ice.new_changes.push(if step.shift == IVec3::ZERO {
                    changes.clone()
                } else {
                    shift_changes(changes, step.shift).into()
                });
                self.ice.release(step.released);
            }
        }
        let later = self.in_flight.iter().map(|step| (&step.coupled[..], seconds_of(step)));
        self.controllers.observe(&step.coupled, (&readback.proxies, &readback.answers), later, [then, next]);
        // The queries' words come last.
        let (lookouts, answers) = readback.answers.split_at(readback.answers.len() - step.query_words());
        if let Some(piece) =
            step.sounded.filter(|_| lookouts.iter().rev().take(LOOKOUT_WORDS as usize).all(|&word| word == 0))
        {
            self.ice.drop_overhang(piece);
        }
        self.answers.decode(&step.layouts, answers, step.tick, then, (step.velocity_unit, splash_threshold));
    }

    fn take_in_sleep(&mut self, step: &InFlight, readback: &Readback, config: &Config) {
        let sleep = &mut self.sleep;
        if step.max_cells > 0 {
            let cells = (readback.statistics.cells <= step.max_cells).then_some(&readback.cells[..]);
            sleep.observe(cells, step.middle, &Rules::new(config, &self.settings, self.report.flowing));
        }
        sleep.note_ice_changes(&readback.changes, step.middle);
        if sleep.dozing.copy.is_none()
            && sleep.dozing.pools.first().is_some_and(|pool| pool.since < step.middle)
        {
            sleep.dozing.copy = Some(readback.collected.clone().unwrap_or_default());
        }
        if let Some(collected) = &readback.collected {
            self.take_in_unloaded(step.middle, collected, config.scale);
        }
    }

    /// The report of the newest tick that has one, whatever its age.
    pub fn newest_report(&self, spacing: f32) -> Report {
        let arrived = self.in_flight.iter().map_while(|step| Some((step, &step.readback.get()?.statistics)));
        arrived
            .fold(self.report.clone(), |before, (step, statistics)| step.report(statistics, &before, spacing))
    }

    /// Refuses values that no world could have had.
    pub fn check(&self) -> Result<()> {
        self.settings.check()?;
        self.time_stepper.check()?;
        self.custom.check()?;
        self.emitters.values().try_for_each(EmitterState::check)?;
        check_range("tick", self.tick, 0..=1 << 60, "")?;
        check_range("settling_ticks", self.settling_ticks, 0..=60_000, "")?;
        check_range("lowest", self.lowest.unwrap_or(0.0), -1e9..=1e9, "m")?;
        check_range("fastest", self.report.fastest, 0.0..=1e12, "m/s")?;
        if !self.controllers.0.values().all(Controller::is_finite) {
            return Err(Error::invalid("body", "not finite", "finite"));
        }
        self.in_flight.iter().try_fold(self.report.awake(), |held, step| step.check(held)).map(drop)
    }
}
