//! Pools on their way from a backend to the host.

use std::sync::Arc;

use super::{
    Island, Rules, Sleep, Sleeper,
    collect::{CellBox, Collected},
    fixtures::FreeBody,
    footprint::cell_of,
    pools::{Arrival, UNSTIRRED},
    waking::is_approached,
};
use crate::geometry::Bounds;

/// A nap ends when any particle's heat would have changed by this much, K, and lasts at most so many seconds and passes of
/// heat. With more, ice forms in visible steps; with less, warm water is seldom asleep.
const NAP_KELVIN: f32 = 4.0;
const MAX_NAP: f32 = 8.0;
pub const MAX_HEAT_PASSES: f32 = 16.0;

/// A shorter nap costs more than it saves, s.
const MIN_NAP: f32 = 0.4;

/// Heat that changes more slowly than this has found its balance, K/s.
const BALANCED: f32 = 0.002;

#[derive(Clone, Debug, Default)]
pub struct Dozing {
    /// Their islands are outlines.
    pub pools: Vec<Sleeper>,
    /// Once it has come. It is empty if the backend had no room for it.
    pub copy: Option<Arc<Collected>>,
}

/// What a tick does with the particles that doze.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Doze {
    /// There are none.
    #[default]
    Nothing,
    /// It marks and copies about so many, and holds them still.
    Start(u32),
    Hold,
    /// It drops so many.
    Leave(u32),
    /// It lets them go on.
    Cancel,
    /// It does that, and copies and drops the particles of some regions instead.
    Unload,
}

impl Doze {
    /// How many particles a GPU needs room to copy, if the tick copies any. Some may have crossed into a box.
    pub fn most_copied(self) -> Option<u32> {
        match self {
            Self::Start(particles) => Some(particles.saturating_add(particles / 8 + 64)),
            Self::Unload => Some(u32::MAX),
            _ => None,
        }
    }
}

fn nap_for(kelvin_per_second: f32, rules: &Rules) -> Option<f32> {
    (kelvin_per_second > BALANCED)
        .then(|| (NAP_KELVIN / kelvin_per_second).min(MAX_NAP).min(MAX_HEAT_PASSES * rules.heat_step))
}

impl Sleep {
    /// Lets those that doze go on if any has been disturbed. Returns whether it did.
    pub fn cancel_if_due(&mut self) -> bool {
        self.dozing.pools.iter().any(|pool| pool.is_due).then(|| self.cancel()).is_some()
    }

    pub fn cancel(&mut self) {
        for pool in std::mem::take(&mut self.dozing).pools {
            let calm_since = if pool.is_due { self.now } else { UNSTIRRED };
            self.pools.arrivals.push(Arrival { bounds: pool.bounds(), at: self.now, calm_since });
        }
    }

    /// Makes sleepers of those that doze, if their copy has come and still holds.
    pub fn go_on_dozing(&mut self, rules: &Rules) -> Doze {
        let Some(copy) = self.dozing.copy.take() else { return Doze::Hold };
        let mut changed = Vec::from_iter(self.ice_changes.iter().flat_map(|(_, ids)| ids).copied());
        changed.sort_unstable();
        let mut indices = vec![Vec::new(); self.dozing.pools.len()];
        for ((index, record), &owner) in (0..).zip(&copy.records).zip(&copy.owners) {
            let pool = (owner as usize).min(indices.len() - 1);
            self.dozing.pools[pool].is_due |= changed.binary_search(&record.id).is_ok();
            indices[pool].push(index);
        }
        self.dozing.pools[0].is_due |= copy.records.is_empty();
        if self.cancel_if_due() {
            return Doze::Cancel;
        }
        for (pool, indices) in
            self.dozing.pools.drain(..).zip(indices).filter(|(_, indices)| !indices.is_empty())
        {
            let island = Island::of(&copy.records, &copy.extras, indices, rules.bits).into();
            self.sleepers.push(Sleeper { island, ..pool });
        }
        Doze::Leave(copy.records.len() as u32)
    }

    /// Has the pools of a new census doze that are calm and alone, and lists the `boxes` that they are in.
    pub fn start_dozing(
        &mut self,
        stiffness: [f32; 2],
        bodies: &[FreeBody],
        rules: &Rules,
        boxes: &mut Vec<CellBox>,
    ) -> Doze {
        let Self { pools, dozing, now, .. } = self;
        let nap = |pool: usize| nap_for(pools.list[pool].sum.warming / rules.tick_seconds, rules);
        let is_sleepy =
            |pool: usize| pools.is_sleepy(pool, rules) && nap(pool).is_none_or(|nap| nap >= MIN_NAP);
        let sleepy =
            (0..pools.list.len()).filter(|&pool| is_sleepy(pool)).map(|pool| pools.list[pool].sum.particles);
        if !sleepy.reduce(u32::saturating_add).is_some_and(|particles| pools.is_worthwhile(particles)) {
            return Doze::Nothing;
        }
        let mut cells = vec![Vec::new(); pools.list.len()];
        pools.cells.iter().for_each(|&(cell, pool)| cells[pool as usize].push(cell.bounds));
        let sleeper = |(pool, cells): (usize, Vec<Bounds>)| Sleeper {
            island: Island::outline(cells).into(),
            since: *now,
            nap: nap(pool),
            paused: pools.list[pool].sum.paused,
            stiffness,
            ..Sleeper::default()
        };
        let mut chosen =
            Vec::from_iter(cells.into_iter().enumerate().map(|it| is_sleepy(it.0).then(|| sleeper(it))));
        for body in bodies {
            let mut near = Vec::from_iter(pools.pools_in(rules.around(body.swept), rules.bits));
            near.sort_unstable();
            near.dedup();
            for pool in near {
                chosen[pool].take_if(|_| !body.can_hold);
                chosen[pool].iter_mut().for_each(|sleeper| sleeper.bodies.push((body.id, body.from)));
            }
        }
        // One that stays awake may keep another so.
        loop {
            let reaches = Vec::from_iter(pools.reaches(rules, |pool| chosen[pool].is_none()));
            let all = reaches.iter().copied().fold(Bounds::default(), Bounds::join);
            let refuse = |it: &mut Option<Sleeper>| {
                it.take_if(|it| is_approached(it, bodies, (all, || reaches.iter().copied()), rules))
            };
            if chosen.iter_mut().filter_map(refuse).count() == 0 {
                break;
            }
        }
        let mut particles = 0;
        for (pool, sleeper) in (0..).zip(chosen).filter_map(|(pool, sleeper)| Some((pool, sleeper?))) {
            pools.enclose(pool, dozing.pools.len() as u32, &sleeper.island.footprint.cells, rules, boxes);
            pools.list[pool as usize].is_gone = true;
            particles = pools.list[pool as usize].sum.particles.saturating_add(particles);
            dozing.pools.push(sleeper);
        }
        boxes.sort_by_key(|it| cell_of(it.min, rules.bits));
        dozing.copy = None;
        if particles > 0 { Doze::Start(particles) } else { Doze::Nothing }
    }
}
