//! What wakes a sleeper.

use super::{
    Rules, Sleep, Sleeper, Stir,
    fixtures::FreeBody,
    pools::{Arrival, UNSTIRRED},
};
use crate::{geometry::Bounds, ice::PhaseChange, key::BodyId};

/// A free body wakes the water once it has moved this many spacings. With less, an engine's jitter wakes
/// it; with more, the body sinks into water that then bursts out.
const MAX_CREEP: f32 = 0.02;

/// The sleepers that come back in a tick.
#[derive(Debug, Default)]
pub struct Woken {
    pub sleepers: Vec<Sleeper>,
    /// How many of their first particles catch up on heat, and on how many seconds of it.
    pub catching_up: (u32, f32),
}

impl Woken {
    pub fn particles(&self) -> u32 {
        self.sleepers.iter().map(|sleeper| sleeper.island.len()).sum()
    }
}

impl Sleep {
    fn all_mut(&mut self) -> impl Iterator<Item = &mut Sleeper> {
        self.sleepers.iter_mut().chain(&mut self.dozing.pools)
    }

    /// Returns whether there is any sleeper in the region.
    fn rouse(&mut self, region: Bounds, bits: u32) -> bool {
        let near = self.all_mut().filter(|sleeper| sleeper.meets(region, bits));
        near.map(|sleeper| sleeper.is_due = true).count() > 0
    }

    /// Acts on all that has disturbed the water since the last tick.
    pub fn take_stirs(&mut self, rules: &Rules) {
        for index in 0..self.stirs.len() {
            let Stir { bounds, speed } = self.stirs[index];
            let touched = rules.around(bounds);
            if self.pools.stir(touched, self.now, rules.bits) | self.rouse(touched, rules.bits) && speed > 0.0
            {
                self.pools.stir(rules.reach(bounds, speed), self.now, rules.bits);
                self.rouse(rules.reach(bounds, speed), rules.bits);
            }
        }
        self.stirs.clear();
    }

    /// Wakes the sleepers that the water of a new census comes near, or whose bodies it does.
    pub fn watch_pools(&mut self, bodies: &[FreeBody], rules: &Rules) {
        let Self { sleepers, dozing, pools, .. } = self;
        if sleepers.is_empty() && dozing.pools.is_empty() {
            return;
        }
        let all = pools.reaches(rules, |_| true).fold(Bounds::default(), Bounds::join);
        for sleeper in sleepers.iter_mut().chain(&mut dozing.pools).filter(|it| !it.is_due) {
            sleeper.is_due = is_approached(sleeper, bodies, (all, || pools.reaches(rules, |_| true)), rules);
        }
    }

    /// Wakes the sleepers whose bodies have moved or that others come to, and notes the bodies in each pool.
    pub fn watch_bodies(&mut self, bodies: &[FreeBody], rules: &Rules) {
        let creep = MAX_CREEP * rules.scale.spacing();
        for sleeper in self.all_mut() {
            let stays = |&(id, pose)| {
                FreeBody::find(bodies, id).is_some_and(|body| body.distance_from(pose) <= creep)
            };
            sleeper.is_due |= !sleeper.bodies.iter().all(stays);
        }
        self.pools.list.iter_mut().for_each(|pool| pool.body_speed = 0.0);
        for body in bodies.iter().filter(|body| body.from != body.to) {
            let (travel, around) = (body.distance_from(body.from), rules.around(body.swept));
            let speed = if body.is_flooding { f32::MAX } else { travel / rules.tick_seconds };
            self.pools.each_in(around, rules.bits, |pool| pool.body_speed = pool.body_speed.max(speed));
            if travel > creep {
                self.stir(body.swept, travel / rules.tick_seconds);
            }
            let is_stranger =
                |sleeper: &Sleeper| sleeper.bodies.binary_search_by_key(&body.id, |it| it.0).is_err();
            for sleeper in self.all_mut().filter(|it| it.meets(around, rules.bits) && is_stranger(it)) {
                sleeper.is_due = true;
            }
        }
    }

    /// Wakes the sleepers whose ice is given to other pieces in this tick.
    pub fn watch_ice(&mut self, assignments: &[PhaseChange]) {
        if assignments.is_empty() {
            return;
        }
        self.note_ice_changes(assignments, self.now);
        for sleeper in self.sleepers.iter_mut().filter(|it| !it.is_due) {
            let rigid = &sleeper.island.rigid;
            sleeper.is_due = match rigid.len() < assignments.len() {
                true => {
                    rigid.iter().any(|id| assignments.binary_search_by_key(id, |change| change.id).is_ok())
                }
                false => assignments.iter().any(|change| rigid.binary_search(&change.id).is_ok()),
            };
        }
    }

    /// Takes out the sleepers that are due, and then those whose nap is over, for as long as the backend has room for so many more particles.
    pub fn wake(&mut self, mut has_room: impl FnMut(u32) -> bool, rules: &Rules, woken: &mut Woken) {
        let (mut index, mut particles) = (0, 0);
        let mut take_room = |sleeper: &Sleeper| {
            has_room(particles + sleeper.island.len()).then(|| particles += sleeper.island.len()).is_some()
        };
        while let Some(sleeper) = self.sleepers.get(index) {
            // New water is checked for overlap only with older water.
            let may_start = !sleeper.is_new || woken.sleepers.iter().all(|other| !other.is_new);
            if !(sleeper.is_due && may_start && take_room(sleeper)) {
                index += 1;
                continue;
            }
            let sleeper = self.sleepers.remove(index);
            self.pools.arrivals.push(Arrival {
                bounds: sleeper.bounds(),
                at: self.now,
                calm_since: self.now,
            });
            let speed = sleeper.island.max_speed * rules.scale.spacing();
            let around = rules.reach(sleeper.bounds(), speed);
            for other in self.all_mut().filter(|other| !other.is_due && other.bounds().meets(around)) {
                other.is_due = sleeper.cells().any(|cell| other.meets(rules.reach(cell, speed), rules.bits));
            }
            for other in self.all_mut().filter(|other| !other.is_due) {
                other.is_due =
                    other.bodies.iter().any(|(id, _)| sleeper.bodies.iter().any(|(own, _)| own == id));
            }
            woken.sleepers.push(sleeper);
            index = 0;
        }
        self.end_naps(take_room, woken);
    }

    /// A tick catches up on the heat of one span of time. So those that fell asleep together wake together, if their naps are alike.
    fn end_naps(&mut self, mut take_room: impl FnMut(&Sleeper) -> bool, woken: &mut Woken) {
        let now = self.now;
        let has_slept =
            |it: &Sleeper, share: f32| it.nap.is_some_and(|nap| now - it.since >= f64::from(share * nap));
        let disturbed = woken.sleepers.iter().filter(|it| it.nap.is_some()).max_by_key(|it| it.island.len());
        let overdue =
            || self.sleepers.iter().filter(|it| has_slept(it, 1.0)).min_by_key(|it| it.island.len());
        let Some(since) = disturbed.or_else(overdue).map(|it| it.since) else { return };
        let is_over = |it: &mut Sleeper| it.since == since && has_slept(it, 0.5) && take_room(it);
        for sleeper in self.sleepers.extract_if(.., is_over) {
            self.pools.arrivals.push(Arrival { bounds: sleeper.bounds(), at: now, calm_since: UNSTIRRED });
            woken.sleepers.push(sleeper);
        }
        let catches_up = |it: &Sleeper| it.nap.is_some() && it.since == since;
        woken.sleepers.sort_by_key(|it| !catches_up(it));
        let particles = woken.sleepers.iter().filter(|it| catches_up(it)).map(|it| it.island.len());
        woken.catching_up = (particles.sum(), (now - since) as f32);
    }

    /// The bodies that sleeping water holds, in order.
    pub fn list_held(&self, held: &mut Vec<BodyId>) {
        held.clear();
        held.extend(
            self.sleepers.iter().chain(&self.dozing.pools).flat_map(|it| &it.bodies).map(|(id, _)| id),
        );
        held.sort_unstable();
    }
}

/// Whether any of some boxes, which are within `all`, meets a sleeper or a body that it holds.
pub(super) fn is_approached<Reaches: Iterator<Item = Bounds>>(
    sleeper: &Sleeper,
    bodies: &[FreeBody],
    (all, reaches): (Bounds, impl Fn() -> Reaches),
    rules: &Rules,
) -> bool {
    let held =
        || sleeper.bodies.iter().filter_map(|&(id, _)| FreeBody::find(bodies, id)).map(|body| body.swept);
    let whole = held().fold(sleeper.bounds(), Bounds::join);
    whole.meets(all)
        && reaches()
            .filter(|reach| reach.meets(whole))
            .any(|reach| sleeper.meets(reach, rules.bits) || held().any(|body| body.meets(reach)))
}
