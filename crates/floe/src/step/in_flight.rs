//! Ticks that a backend has, and whose readback is not yet old enough to use.

use std::sync::Arc;

use glam::IVec3;

use super::Report;
use crate::{
    coupling::{CoupledBody, Proxy},
    custom::sums::Results,
    error::{Error, Result, check_range},
    geometry::Bounds,
    ice::PhaseChange,
    key::{BodyId, Key, PieceId},
    liquid::LiquidSet,
    oneshot::OneShot,
    particles::Statistics,
    queries::Layout,
    sleep::{Cell, Totals, collect::Collected},
};

/// Emitters check for room this long after there was last a sign that it is short. The check costs a second search.
const CROWDED_TICKS: u32 = 120;

/// All that a backend returns from a tick.
#[derive(Clone, Debug, Default)]
pub struct Readback {
    pub statistics: Statistics,
    /// One for each of the tick's bodies.
    pub proxies: Vec<Proxy>,
    /// The words that the probes wrote.
    pub answers: Vec<i32>,
    /// In any order.
    pub changes: Arc<[PhaseChange]>,
    pub custom: Results,
    /// Those of the census, in order.
    pub cells: Vec<Cell>,
    /// If the tick collected particles.
    pub collected: Option<Arc<Collected>>,
}

/// What the host keeps of a tick, to make sense of its readback.
#[derive(Clone, Debug, Default)]
pub struct InFlight {
    pub tick: u64,
    /// Its length; zero if that is not known.
    pub seconds: f32,
    /// Whether nothing was awake, so that it had no stages.
    pub is_skipped: bool,
    /// The sleepers, and how many particles it took back from them and left to them.
    pub asleep: Totals,
    pub woken: u32,
    pub left: u32,
    /// The time in its middle, by the clock of sleep, and the most cells of its census if it took one.
    pub middle: f64,
    pub max_cells: u32,
    /// How far the world has been moved since.
    pub shift: IVec3,
    /// Where colliders have gone from since, that its ice may have frozen to.
    pub released: Bounds,
    pub substeps: u32,
    /// m/s.
    pub sound_speed: f32,
    pub spawned: u32,
    pub emitted: u32,
    pub emitters_paused: bool,
    pub spawn_bounds: Bounds,
    /// The liquids that flow among its new and woken particles.
    pub spawn_liquids: LiquidSet,
    /// m/s.
    pub spawn_speed: f32,
    /// The most speed that gravity and forces can have given a particle in this tick, m/s.
    pub speed_gained: f32,
    /// How far any particle can have moved in this tick, m.
    pub travel: f32,
    /// In order of id.
    pub coupled: Vec<CoupledBody>,
    /// The piece of ice whose overhang the last lookout sounds for water.
    pub sounded: Option<PieceId>,
    /// In the order of their words, which is that of their keys; splashes have no key and come last.
    pub layouts: Vec<(Option<Key>, Layout)>,
    /// m/s for each unit of a velocity's sum.
    pub velocity_unit: f32,
    /// kg.
    pub particle_mass: f32,
    pub readback: OneShot<Readback>,
}

impl InFlight {
    /// A blank one made of this one's memory; `room` takes that of its readback.
    pub fn renewed(self, room: &mut Readback) -> Self {
        let Self { mut coupled, mut layouts, mut readback, .. } = self;
        (readback, *room) = readback.recycled();
        coupled.clear();
        layouts.clear();
        Self {
            tick: 0,
            seconds: 0.0,
            is_skipped: false,
            asleep: Totals::default(),
            woken: 0,
            left: 0,
            middle: 0.0,
            max_cells: 0,
            shift: IVec3::ZERO,
            released: Bounds::default(),
            substeps: 0,
            sound_speed: 0.0,
            spawned: 0,
            emitted: 0,
            emitters_paused: false,
            spawn_bounds: Bounds::default(),
            spawn_liquids: LiquidSet::default(),
            spawn_speed: 0.0,
            speed_gained: 0.0,
            travel: 0.0,
            coupled,
            sounded: None,
            layouts,
            velocity_unit: 0.0,
            particle_mass: 0.0,
            readback,
        }
    }

    /// The proxy with which a body ended this tick, if that is known.
    pub fn proxy_of(&self, id: BodyId) -> Option<Proxy> {
        let body = CoupledBody::find(&self.coupled, id)?;
        self.readback.get()?.proxies.get(body.index? as usize).copied()
    }

    /// The most particles that a backend can hold after it, if it held so many before.
    pub fn particles_after(&self, held: u32) -> u32 {
        held.saturating_add(self.spawned).saturating_add(self.woken).saturating_sub(self.left)
    }

    pub fn query_words(&self) -> usize {
        self.layouts.iter().map(|(_, layout)| layout.words() as usize).sum()
    }

    pub fn report(&self, statistics: &Statistics, before: &Report, spacing: f32) -> Report {
        let Self { tick, asleep, emitters_paused, .. } = *self;
        let is_asleep = statistics.particles == 0 && asleep.particles > 0;
        let crowded_ticks = if statistics.crowded > 0 || statistics.rejected > 0 {
            CROWDED_TICKS
        } else {
            before.crowded_ticks.saturating_sub(1)
        };
        // A slow nozzle tries only now and then, and holds back in between too.
        let is_held =
            statistics.rejected > 0 || before.emitters_paused && self.emitted == 0 && crowded_ticks > 0;
        Report {
            crowded_ticks,
            tick,
            is_asleep,
            paused: statistics.paused.saturating_sub(statistics.dozing).saturating_add(asleep.paused),
            particles: statistics.particles.saturating_add(asleep.particles),
            frozen: statistics.frozen.saturating_add(asleep.frozen),
            sleeping: asleep.particles,
            waiting: asleep.waiting,
            hash: statistics.hash.wrapping_add(asleep.hash),
            emitted: before.emitted.saturating_add(self.emitted.saturating_sub(statistics.rejected).into()),
            drained: before.drained.saturating_add(statistics.drained.into()),
            evaporated: before.evaporated.saturating_add(statistics.evaporated.into()),
            flowing: statistics.flowing,
            emitters_paused: emitters_paused || is_held,
            compression: if is_asleep || statistics.dozing > 0 {
                before.compression
            } else {
                statistics.mean_compression()
            },
            substeps: self.substeps,
            fastest: statistics.max_speed * spacing,
        }
    }

    /// Refuses values that no tick could have had, after one that left at most `held` particles.
    /// Returns how many this one left.
    pub fn check(&self, held: u32) -> Result<u32> {
        let Readback { statistics, proxies, answers, .. } =
            self.readback.get().ok_or(Error::invalid("readback", "missing", "there"))?;
        for speed in [
            self.seconds,
            self.sound_speed,
            self.spawn_speed,
            self.speed_gained,
            self.travel,
            statistics.max_speed,
            self.particle_mass,
        ] {
            check_range("speed", speed, 0.0..=1e12, "")?;
        }
        check_range("particles", statistics.particles, 0..=self.particles_after(held), "")?;
        check_range("answers", answers.len(), self.query_words()..=usize::MAX, "words")?;
        let is_sound = |body: &CoupledBody| {
            body.index.is_none_or(|index| proxies.get(index as usize).is_some_and(Proxy::is_sound))
                && body.lookout.is_none_or(|lookout| lookout.is_sound(answers.len()))
                && [body.push, body.motion, body.acceleration]
                    .as_flattened()
                    .iter()
                    .all(|part| part.is_finite())
        };
        if !self.coupled.iter().all(is_sound) {
            return Err(Error::invalid("proxy", "missing or not finite", "finite"));
        }
        Ok(statistics.particles)
    }
}
