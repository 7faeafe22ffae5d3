//! Each body of water that has come to rest leaves the backend, until something comes near it.
//!
//! A backend takes a [`census`] every few ticks, from which the host finds the [`pools`]. One that has been calm for long
//! enough [dozes](dozing): the backend holds it still and sends a copy. When that has come, the backend drops the
//! particles, and the host keeps them as an [`Island`] and [answers] queries about them. A [`Sleeper`] is sent back in
//! the very tick that [wakes](waking) it.
//!
//! A pool sleeps as a whole. Were only its calm parts held still, they would stop a small wave as walls do.

pub mod answers;
pub mod census;
pub mod collect;
pub mod dozing;
pub mod fixtures;
pub mod footprint;
mod island;
pub mod pause;
pub mod pools;
mod rules;
mod sleeper;
pub mod waking;

pub use census::Cell;
use dozing::Dozing;
use fixtures::Fixtures;
use glam::{IVec3, Vec3};
pub use island::Island;
pub use pause::Pause;
use pools::{Arrival, Pools};
pub use rules::Rules;
pub use sleeper::{Sleeper, SleepingWater};

use crate::{
    error::{Error, Result, check_range},
    geometry::{Bounds, Scale},
    ice::PhaseChange,
};

/// A GPU's census has room for this many cells, and more by the particles and by what the last one found.
const MIN_CELLS: u32 = 256;
const PARTICLES_PER_CELL: u32 = 128;

#[derive(Clone, Debug, Default)]
pub struct Sleep {
    /// How long all ticks so far have lasted, s. It is when the next one starts.
    pub now: f64,
    pub sleepers: Vec<Sleeper>,
    pub dozing: Dozing,
    pub pools: Pools,
    pub fixtures: Fixtures,
    /// What has disturbed the water since the last tick.
    pub stirs: Vec<Stir>,
    /// When ice has changed since the last census, and the ids. Water that this may have stirred does not fall asleep by it.
    pub ice_changes: Vec<(f64, Vec<u32>)>,
    pub ticks_since_census: u32,
    /// Whether a census has come that no tick has acted on, and whether the last had too many cells.
    pub has_census: bool,
    pub has_overflowed: bool,
}

/// A disturbance, and the speed that it may give the water in it; m/s.
#[derive(Clone, Copy, Debug)]
pub struct Stir {
    pub bounds: Bounds,
    pub speed: f32,
}

/// What a report needs of the sleepers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub particles: u32,
    pub frozen: u32,
    pub paused: u32,
    /// Those that would wake if there were room.
    pub waiting: u32,
    pub hash: u32,
}

impl Sleep {
    pub fn stir(&mut self, bounds: Bounds, speed: f32) {
        self.stirs.push(Stir { bounds, speed });
    }

    /// Notes water that comes to a backend in the next tick.
    pub fn note_arrival(&mut self, bounds: Bounds, speed: f32) {
        if !bounds.is_empty() {
            self.pools.arrivals.push(Arrival { bounds, at: self.now, calm_since: self.now });
            self.stir(bounds, speed);
        }
    }

    pub fn particles(&self) -> u32 {
        self.sleepers.iter().fold(0, |sum, sleeper| sum.saturating_add(sleeper.island.len()))
    }

    pub fn bounds(&self) -> Bounds {
        self.sleepers.iter().map(Sleeper::bounds).fold(Bounds::default(), Bounds::join)
    }

    pub fn totals(&self) -> Totals {
        let mut sum = Totals::default();
        for Sleeper { island, offset, paused, is_due, .. } in self.sleepers.iter().chain(&self.dozing.pools) {
            sum.particles += island.len();
            sum.frozen += island.frozen;
            sum.paused = sum.paused.saturating_add(*paused);
            sum.waiting += island.len() * u32::from(*is_due);
            sum.hash = sum
                .hash
                .wrapping_add(island.hash)
                .wrapping_add(offset.wrapping_mul(IVec3::new(3, 5, 7)).as_i64vec3().element_sum() as u32);
        }
        sum
    }

    /// The most cells of this tick's census, or zero if it takes none.
    pub fn order_census(&mut self, slots: u32, rules: &Rules) -> u32 {
        let is_slow = |pool: &pools::Pool| {
            pool.sum.max_speed * rules.scale.spacing() < rules.flattening_speed
                && self.pools.is_worthwhile(pool.sum.particles)
        };
        let is_watchful = !self.sleepers.is_empty() || self.pools.list.iter().any(is_slow);
        self.ticks_since_census = self.ticks_since_census.saturating_add(1);
        if self.ticks_since_census < rules.census_ticks(is_watchful) {
            return 0;
        }
        self.ticks_since_census = 0;
        let expected = MIN_CELLS + slots / PARTICLES_PER_CELL + self.pools.cells.len() as u32 * 3 / 2;
        if self.has_overflowed { slots } else { expected.min(slots) }.max(3)
    }

    /// Takes in a census that was taken at this time; none if it had too many cells.
    pub fn observe(&mut self, cells: Option<&[Cell]>, seen_at: f64, rules: &Rules) {
        (self.has_census, self.has_overflowed) = (cells.is_some(), cells.is_none());
        if let Some(cells) = cells {
            self.pools.observe(cells, seen_at, rules);
        }
        self.ice_changes.retain(|(at, _)| *at >= seen_at);
    }

    pub fn note_ice_changes(&mut self, changes: &[PhaseChange], at: f64) {
        if !changes.is_empty() {
            self.ice_changes.push((at, changes.iter().map(|change| change.id).collect()));
        }
    }

    /// For when no census follows the water that is awake, or there is none.
    pub fn forget_pools(&mut self) {
        self.pools.clear();
        self.ice_changes.clear();
        // Water that wakes to catch up on heat can then leave again at once.
        self.ticks_since_census = u32::MAX;
    }

    /// Moves all by so many position units, which are so many metres.
    pub fn shift(&mut self, offset: IVec3, metres: Vec3, scale: Scale) {
        for sleeper in self.sleepers.iter_mut().chain(&mut self.dozing.pools) {
            sleeper.offset = sleeper.offset.wrapping_add(offset);
            sleeper.bodies.iter_mut().for_each(|(_, pose)| pose.position += metres);
        }
        // Their copy would be of before the shift.
        self.dozing.pools.iter_mut().for_each(|pool| pool.is_due = true);
        self.stirs.iter_mut().for_each(|stir| stir.bounds = stir.bounds.moved(offset));
        self.pools.shift(offset, footprint::cell_bits(scale));
        self.has_census = false;
    }

    /// Refuses values that no world of this scale could have had, whose particles have fewer `pieces` than this.
    pub fn check(&self, scale: Scale, pieces: u32) -> Result<()> {
        check_range("time", self.now, 0.0..=1e18, "s")?;
        for sleeper in self.sleepers.iter().chain(&self.dozing.pools) {
            sleeper.stiffness.iter().try_for_each(|&it| check_range("stiffness", it, 0.0..=1e20, ""))?;
            sleeper.bodies.iter().try_for_each(|(_, pose)| pose.check())?;
            check_range("time", sleeper.since, 0.0..=self.now, "s")?;
        }
        self.sleepers.iter().try_for_each(|sleeper| sleeper.island.check(scale, pieces))?;
        self.dozing.copy.iter().try_for_each(|copy| copy.check(pieces))?;
        let is_sound = self.pools.is_sound(footprint::cell_bits(scale))
            && self.dozing.pools.iter().all(|pool| pool.island.records.is_empty());
        is_sound
            .then_some(())
            .ok_or_else(|| Error::invalid("pools", "unknown or not finite", "those of a census"))
    }

    pub fn bytes(&self) -> usize {
        self.sleepers.iter().map(|sleeper| sleeper.island.bytes()).sum()
    }
}
