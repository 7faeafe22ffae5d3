//! The water that is awake, as the last census saw it: its pools, and for how long each has been calm.

use glam::IVec3;

use super::{
    Cell, Rules,
    collect::CellBox,
    footprint::{Footprint, cell_bounds, cell_of},
};
use crate::{
    geometry::{Bounds, bake::MAX_CLEARANCE},
    particles::Statistics,
};

/// Calm water's rms speed, and that of its fastest particle, are under these shares of a ripple's. With
/// less, the particles' own noise keeps it awake; with more, ripples stop in plain sight.
pub const CALM_RMS: f32 = 0.008;
const CALM_FASTEST: f32 = 0.2;

/// The [`Pool::calm_since`] of water that has woken with nothing to stir it.
pub const UNSTIRRED: f64 = f64::MIN;

/// Such water may have this many times that rms speed, since it simmers until it is calmed again. With less, each nap costs a
/// second awake; with more, a slow flow stops.
const SIMMERING: f32 = 3.0;

/// A pool is judged as if it had this many more particles at rest. With fewer, a drop trembles for ever; with more, one
/// that creeps stops.
const FEW_PARTICLES: f32 = 16.0;

/// The water must be calm for a quarter of its slowest wave's period, within these bounds; s. With less, a
/// wave is caught as it turns; with more, still water costs its ticks for longer.
const CALM_SECONDS: [f32; 2] = [1.0, 10.0];

/// Less water than this many particles, and than this share of what is awake, is not worth calming or sending off. With less, the
/// drops of a splash slow its ticks; with more, puddles stay awake beside a stream.
const WORTHWHILE: (u32, u32) = (64, 64);

/// Calm water has gone no further than this since its census, in spacings.
const DRIFT: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pool {
    /// Of all its cells.
    pub sum: Cell,
    /// Since when nothing has stirred it.
    pub calm_since: f64,
    /// Whether it has dozed off since the census.
    pub is_gone: bool,
    /// The speed of the fastest free body in it during this tick, m/s.
    pub body_speed: f32,
}

/// Water that has come or woken since the last census.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub bounds: Bounds,
    pub at: f64,
    pub calm_since: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Pools {
    /// When the census was taken; zero if none was.
    pub seen_at: f64,
    /// In order, each with the index of its pool.
    pub cells: Vec<(Cell, u32)>,
    pub list: Vec<Pool>,
    pub arrivals: Vec<Arrival>,
    /// Of the cells.
    particles: u32,
    footprint: Footprint,
    spare: Spare,
}

/// Kept for its memory.
#[derive(Clone, Debug, Default)]
struct Spare {
    footprint: Footprint,
    pool_of: Vec<u32>,
    list: Vec<Pool>,
}

impl Pool {
    fn is_calm(&self, rules: &Rules) -> bool {
        let Cell { particles, still, square_displacement, max_speed, .. } = self.sum;
        let flowing = particles.saturating_sub(still).max(particles / 16) as f32 + FEW_PARTICLES;
        let leeway = if self.calm_since == UNSTIRRED { SIMMERING } else { 1.0 };
        (square_displacement as f32) < flowing * Statistics::DISPLACEMENT_SCALE * leeway.powi(2)
            && max_speed * rules.scale.spacing() < CALM_FASTEST * rules.flattening_speed
    }

    /// A wave is slowest as it turns, and a long one takes long to turn.
    fn seconds_needed(&self, rules: &Rules) -> f32 {
        let size = rules.scale.to_metres(self.sum.bounds.size()) + rules.scale.spacing();
        let crossing = size.max_element() / (rules.gravity.length() * size.y).sqrt();
        (crossing / 2.0).clamp(CALM_SECONDS[0], CALM_SECONDS[1])
    }
}

impl Pools {
    pub fn new(seen_at: f64, cells: Vec<(Cell, u32)>, list: Vec<Pool>, arrivals: Vec<Arrival>) -> Self {
        let mut pools = Self { seen_at, cells, list, arrivals, ..Self::default() };
        pools.index();
        pools
    }

    fn index(&mut self) {
        self.footprint.refill(self.cells.iter().map(|(cell, _)| cell.bounds));
        self.particles = self.cells.iter().fold(0, |sum, (cell, _)| sum.saturating_add(cell.particles));
    }

    /// Whether it pays to treat so many of the particles apart.
    pub fn is_worthwhile(&self, particles: u32) -> bool {
        particles >= WORTHWHILE.0.min(self.particles / WORTHWHILE.1)
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.list.clear();
        self.arrivals.clear();
        self.index();
        self.seen_at = 0.0;
    }

    /// Takes in the cells of a census, which was taken at this time.
    pub fn observe(&mut self, cells: &[Cell], seen_at: f64, rules: &Rules) {
        let (Spare { footprint, pool_of, list }, bits) = (&mut self.spare, rules.bits);
        footprint.refill(cells.iter().map(|cell| cell.bounds));
        list.clear();
        list.resize(footprint.label(rules.scale, pool_of), Pool { calm_since: UNSTIRRED, ..Pool::default() });
        cells.iter().zip(&*pool_of).for_each(|(cell, &pool)| list[pool as usize].sum.add(cell));
        for (cell, &pool) in cells.iter().zip(&*pool_of) {
            let pool = &mut list[pool as usize];
            if pool.sum.max_speed * rules.scale.spacing() < rules.flattening_speed {
                let around = cell.bounds.grown(rules.scale.units(DRIFT));
                let before =
                    self.footprint.near(around, bits).map(|index| &self.list[self.cells[index].1 as usize]);
                let before = before.filter(|pool| !pool.is_gone).map(|pool| pool.calm_since);
                let arrived =
                    || self.arrivals.iter().find(|it| it.bounds.meets(around)).map(|it| it.calm_since);
                pool.calm_since =
                    pool.calm_since.max(before.reduce(f64::max).or_else(arrived).unwrap_or(seen_at));
            }
        }
        for arrival in &self.arrivals {
            for index in footprint.near(rules.around(arrival.bounds), bits) {
                let pool = &mut list[pool_of[index] as usize];
                pool.calm_since = pool.calm_since.max(arrival.calm_since);
            }
        }
        for pool in list.iter_mut().filter(|pool| !pool.is_calm(rules)) {
            pool.calm_since = pool.calm_since.max(seen_at);
        }
        self.arrivals.retain(|arrival| arrival.at >= seen_at);
        self.cells.clear();
        self.cells.extend(cells.iter().copied().zip(pool_of.iter().copied()));
        std::mem::swap(&mut self.list, list);
        self.seen_at = seen_at;
        self.index();
    }

    /// Calls `found` for the pools in a region, any number of times each. Returns whether there was any water.
    pub fn each_in(&mut self, region: Bounds, bits: u32, mut found: impl FnMut(&mut Pool)) -> bool {
        let mut is_wet = self.arrivals.iter().any(|arrival| arrival.bounds.meets(region));
        for index in self.footprint.near(region, bits) {
            let pool = &mut self.list[self.cells[index].1 as usize];
            is_wet |= !pool.is_gone;
            found(pool);
        }
        is_wet
    }

    /// Has the water in a region be calm anew from now on. Returns whether there was any.
    pub fn stir(&mut self, region: Bounds, now: f64, bits: u32) -> bool {
        self.arrivals.iter_mut().filter(|it| it.bounds.meets(region)).for_each(|it| it.calm_since = now);
        self.each_in(region, bits, |pool| pool.calm_since = now)
    }

    /// The pools in a region, any number of times each.
    pub fn pools_in(&self, region: Bounds, bits: u32) -> impl Iterator<Item = usize> {
        self.footprint
            .near(region, bits)
            .map(|index| self.cells[index].1 as usize)
            .filter(|&pool| !self.list[pool].is_gone)
    }

    /// Whether any water may have got to a box by this time.
    pub fn may_reach(&self, bounds: Bounds, time: f64, rules: &Rules) -> bool {
        let travel = rules.max_speed * (time - self.seen_at) as f32 / rules.scale.spacing();
        let region = bounds.grown(rules.scale.units(travel + 2.0 * MAX_CLEARANCE));
        self.seen_at == 0.0
            || self.pools_in(region, rules.bits).next().is_some()
            || self.arrivals.iter().any(|it| it.bounds.meets(region))
    }

    /// For each cell of the pools that are `chosen`, all that its water may touch before the next census is back.
    pub fn reaches<'a>(
        &'a self,
        rules: &'a Rules,
        chosen: impl Fn(usize) -> bool + 'a,
    ) -> impl Iterator<Item = Bounds> + 'a {
        let cells = self
            .cells
            .iter()
            .filter(move |(_, pool)| chosen(*pool as usize) && !self.list[*pool as usize].is_gone);
        cells.map(|(cell, _)| rules.reach(cell.bounds, cell.max_speed * rules.scale.spacing()))
    }

    /// Whether a pool has been calm for long enough to sleep.
    pub fn is_sleepy(&self, pool: usize, rules: &Rules) -> bool {
        let pool = &self.list[pool];
        !pool.is_gone && self.seen_at - pool.calm_since >= pool.seconds_needed(rules).into()
    }

    /// Adds boxes that hold all of a calm pool, and no other water. They are in no order.
    pub fn enclose(&self, pool: u32, owner: u32, cells: &[Bounds], rules: &Rules, boxes: &mut Vec<CellBox>) {
        let bits = rules.bits;
        for cell in cells {
            let (home, around) = (cell_of(cell.min, bits), cell.grown(rules.scale.units(DRIFT)));
            let (min, max) = (cell_of(around.min, bits), cell_of(around.max, bits));
            let keys = (min[0]..=max[0])
                .flat_map(|x| (min[1]..=max[1]).flat_map(move |y| (min[2]..=max[2]).map(move |z| [x, y, z])));
            for key in keys {
                let found = self.cells.binary_search_by_key(&key, |(cell, _)| cell.key(bits));
                let own = found.ok().map(|index| self.cells[index]).filter(|(_, its)| *its == pool);
                let part = around.within(cell_bounds(key, bits));
                let is_covered = own
                    .is_some_and(|(its, _)| its.bounds.grown(rules.scale.units(DRIFT)).within(part) == part);
                if key == home || !is_covered {
                    boxes.push(CellBox::new(part, owner));
                }
            }
        }
    }

    pub fn shift(&mut self, offset: IVec3, bits: u32) {
        self.cells.iter_mut().for_each(|(cell, _)| cell.bounds = cell.bounds.moved(offset));
        self.cells.sort_by_key(|(cell, _)| cell.key(bits));
        self.index();
        self.list.iter_mut().for_each(|pool| pool.sum.bounds = pool.sum.bounds.moved(offset));
        self.arrivals.iter_mut().for_each(|it| it.bounds = it.bounds.moved(offset));
    }

    pub fn is_sound(&self, bits: u32) -> bool {
        self.cells.iter().all(|(cell, pool)| (*pool as usize) < self.list.len() && cell.is_sound(bits))
    }
}
