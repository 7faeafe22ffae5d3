//! The second half of a labelling: connected ice becomes pieces, frost or crumbs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{IVec3, Quat, Vec3};
use rayon::prelude::*;

use super::{
    IceBreak, PhaseChange, Piece,
    breaking::{Fracture, Order, Overhang},
    gather::{Frame, FrozenParticle, Gathered, LabellingJob, Source, bounds_of},
    groups::{Group, groups},
    launch::Launch,
    members::{Member, Members},
    shards::floes,
    table::{MAX_SLOTS, PieceData, PieceMotion, PieceTable, Support},
    vicinity::Vicinity,
};
use crate::{
    key::{Key, PieceId},
    particles::piece::{CRUMB, Drift, FIRST_FREE, HELD, LIQUID, MAX_PLACE, REMOVED, pack_place},
};

/// Less ice than this many particles is no piece. With fewer, spray floods the host with tiny bodies; with
/// more, visible lumps flow like slush.
pub const MIN_PIECE_PARTICLES: usize = 27;

/// What a labelling found.
#[derive(Debug, Default)]
pub struct Labelled {
    pub table: PieceTable,
    /// What the particles must be told, in order of id.
    pub assignments: Arc<Vec<PhaseChange>>,
    /// The pieces that formed, changed or went.
    pub news: Vec<PieceId>,
    pub launches: Vec<Launch>,
    pub breaks: Vec<IceBreak>,
    pub overhangs: Vec<(PieceId, Overhang)>,
    /// The part of a body's force that the ice did not bear, N.
    pub unborne: Vec<(Key, Vec3)>,
}

struct Labelling<'a> {
    job: &'a LabellingJob,
    found: Labelled,
    frost: Vec<Member>,
    assignments: Vec<PhaseChange>,
    /// The pieces in question that no group has yet taken the name of, and whether each has changed.
    unclaimed: BTreeMap<PieceId, bool>,
    /// No slot before this one is free.
    next_slot: usize,
}

pub fn label_pieces(job: &LabellingJob) -> Labelled {
    let verdicts = job.judge();
    let found = label(job, &verdicts.fractures, false).or_else(|| label(job, &verdicts.fractures, true));
    let found = Labelled {
        overhangs: verdicts.overhangs,
        unborne: verdicts.unborne,
        ..found.expect("whole pieces have no cores")
    };
    found.news.par_iter().filter_map(|id| found.table.pieces.get_key_value(id)).for_each(|(&id, data)| {
        data.surface(job.table.pieces.get(&id).map(|earlier| &**earlier), job.scale);
        data.convex_parts(job.scale);
        if let Some(preparer) = &job.preparer {
            preparer.prepare(&Piece {
                id,
                data: data.clone(),
                motion: PieceMotion::default(),
                scale: job.scale,
            });
        }
    });
    found
}

/// None if the core of a piece is in doubt.
fn label(job: &LabellingJob, fractures: &[Fracture], is_whole: bool) -> Option<Labelled> {
    let Gathered { mut particles, touched: unclaimed, mut vicinities } = job.gather(fractures, is_whole);
    let found = Labelled {
        table: PieceTable { has_waiting_frost: false, ..job.table.clone() },
        ..Labelled::default()
    };
    let mut work =
        Labelling { job, found, frost: Vec::new(), assignments: Vec::new(), unclaimed, next_slot: 0 };
    let removed: Vec<_> =
        work.unclaimed.keys().filter(|&&id| job.removes(id)).map(|&id| Source::Piece(id)).collect();
    work.assign(particles.extract_if(.., |particle| removed.contains(&particle.source)), REMOVED);
    fractures.iter().for_each(|fracture| work.crack(fracture, &mut particles));
    for Group { particles, core } in groups(particles, &vicinities, job.scale)? {
        match core.and_then(|id| vicinities.remove_entry(&id)) {
            Some((id, vicinity)) => work.revise(id, vicinity, &particles)?,
            None => work.settle(&particles),
        }
    }

    let Labelling { mut found, frost, mut assignments, unclaimed, .. } = work;
    for id in unclaimed.into_keys() {
        found.table.pieces.remove(&id);
        found.news.push(id);
    }
    let used: BTreeSet<u32> = found.table.pieces.values().filter_map(|data| data.slot()).collect();
    for (_, rests_until) in (0..).zip(&mut found.table.slots).filter(|(slot, _)| !used.contains(slot)) {
        *rests_until = (*rests_until).min(job.tick + job.slot_rest);
    }
    assignments.par_sort_unstable_by_key(|change| change.id);
    (found.table.frost, found.assignments) = (frost.into(), assignments.into());
    Some(found)
}

impl Labelling<'_> {
    fn assign(&mut self, particles: impl IntoIterator<Item = FrozenParticle>, piece: u32) {
        let change = |FrozenParticle { id, position, .. }| PhaseChange {
            id,
            place: position,
            piece,
            ..PhaseChange::default()
        };
        self.assignments.extend(particles.into_iter().map(change));
    }

    /// Deals the particles of a fracture to floes, and melts those in the cracks.
    fn crack(&mut self, Fracture { piece, ids, order }: &Fracture, particles: &mut Vec<FrozenParticle>) {
        let (scale, source) = (self.job.scale, Source::Piece(*piece));
        let mut broken: Vec<_> =
            particles.extract_if(.., |it| it.source == source && ids.binary_search(&it.id).is_ok()).collect();
        let bounds = bounds_of(&broken);
        let (middle, around) = (bounds.min / 2 + bounds.max / 2, bounds.grown(scale.units(2.0)));
        let point = |particle: &FrozenParticle| scale.between(middle, particle.position);
        let Some(radius) = broken.iter().map(|it| point(it).length() * scale.spacing()).reduce(f32::max)
        else {
            return;
        };
        let frame = self.job.frame(self.job.table.pieces[piece].support);
        let way_from = |place: Vec3, to: IVec3| {
            scale.between(frame.to_world(scale.to_units(place)), to) * scale.spacing()
        };
        match **order {
            Order::Blast { place, speed, reach, .. } => {
                for particle in &mut broken {
                    let (away, distance) = way_from(place, particle.position).normalize_and_length();
                    particle.velocity += away * speed * (1.0 - distance / reach).max(0.0);
                }
            }
            // Floes right under a body would jam it in its hole, so that ice is crushed to slush.
            Order::Load { place, body: Some((_, size)), .. } => {
                self.assign(broken.extract_if(.., |it| way_from(place, it.position).length() < size), LIQUID);
            }
            _ => {}
        }
        let intact = particles.iter().filter(|it| it.source == source && around.holds(it.position));
        let floes = floes(&Vec::from_iter(broken.iter().map(point)), &Vec::from_iter(intact.map(point)));
        // No region has this many floes.
        let first = 4096 * self.found.breaks.len() as u32;
        for (particle, floe) in broken.into_iter().zip(floes) {
            match floe {
                Some(floe) => particles.push(FrozenParticle {
                    source: Source::Floe(*piece, first + floe),
                    is_anchor: false,
                    ..particle
                }),
                None => self.assign([particle], LIQUID),
            }
        }
        self.found.breaks.push(IceBreak { piece: *piece, position: scale.to_metres(middle), radius });
    }

    fn settle(&mut self, group: &[FrozenParticle]) {
        let is_anchored = group.iter().any(|particle| particle.is_anchor);
        if group.len() >= MIN_PIECE_PARTICLES {
            return self.make_piece(group, is_anchored);
        }
        let may_grow = group.iter().any(|particle| particle.source == Source::New)
            && group.iter().all(|particle| particle.parent.is_none() && particle.drift == Drift::NONE);
        if is_anchored || may_grow {
            self.found.table.has_waiting_frost |= !is_anchored;
            self.hold(group);
            self.frost.extend(group.iter().map(
                |&FrozenParticle { id, liquid, position, is_anchor, .. }| Member {
                    id,
                    liquid,
                    place: position,
                    is_anchor,
                },
            ));
        } else {
            // Crumbs in a crack would weld it shut.
            let is_splinter = group.iter().any(|particle| matches!(particle.source, Source::Floe(..)));
            self.assign(group.iter().copied(), if is_splinter { LIQUID } else { CRUMB });
        }
    }

    fn hold(&mut self, group: &[FrozenParticle]) {
        self.assign(
            group
                .iter()
                .copied()
                .filter(|particle| particle.parent.is_some() || particle.drift != Drift::NONE),
            HELD,
        );
    }

    /// The piece that most of a group comes from, and how much of it does.
    fn parent(&self, group: &[FrozenParticle], is_anchored: bool) -> Option<(PieceId, usize)> {
        let mut shares = BTreeMap::new();
        for run in group.chunk_by(|a, b| a.source == b.source) {
            if let Source::Piece(id) | Source::Floe(id, _) = run[0].source {
                *shares.entry(id).or_insert(0) += run.len();
            }
        }
        let stays_so = |id: &PieceId| self.job.table.pieces[id].slot().is_none() == is_anchored;
        shares.into_iter().max_by_key(|(id, share)| (stays_so(id), *share, Reverse(*id)))
    }

    /// Joins a group to the core of an anchored piece. None if it would outweigh that, or nothing would hold the two.
    fn revise(
        &mut self,
        id: PieceId,
        Vicinity { near, kept, .. }: Vicinity,
        group: &[FrozenParticle],
    ) -> Option<()> {
        let LabellingJob { scale, table, solids, .. } = self.job;
        let (before, has_changed) = (&table.pieces[&id], self.unclaimed.remove(&id)?);
        let frame = self.job.frame(before.support);
        let member = |it: &FrozenParticle| Member {
            id: it.id,
            liquid: it.liquid,
            place: frame.to_own(it.position),
            is_anchor: it.is_anchor,
        };
        let added: Vec<_> = group.iter().filter(|particle| !particle.is_rim).map(member).collect();
        if !has_changed && added.len() == near.len() {
            return Some(());
        }
        let members = before.members.revised(kept, &added, *scale);
        let is_held = members.bricks(*scale).values().any(|brick| brick.anchors > 0);
        (is_held && added.len() < before.members.len()).then(|| {
            self.hold(group);
            self.found
                .table
                .pieces
                .insert(id, PieceData::new(before.support, members, solids, *scale).into());
            self.found.news.push(id);
        })
    }

    fn make_piece(&mut self, group: &[FrozenParticle], is_anchored: bool) {
        let LabellingJob { scale, table, solids, .. } = self.job;
        let (bounds, limit) = (bounds_of(group), scale.units(MAX_PLACE));
        let middle = bounds.min / 2 + bounds.max / 2;
        if !is_anchored && bounds.size().max_element() > limit {
            // Its particles could not tell their places in it, so it falls in two.
            let axis = bounds.size().max_position();
            let (low, high): (Vec<_>, Vec<_>) =
                group.iter().partition(|particle| particle.position[axis] < middle[axis]);
            return [low, high].iter().for_each(|half| self.settle(half));
        }
        let parent = self.parent(group, is_anchored);
        let claim =
            parent.and_then(|(id, share)| Some((id, self.unclaimed.remove(&id)? || share != group.len())));
        let parent = parent.map(|(id, _)| &table.pieces[&id]);
        if claim.is_some_and(|(_, has_changed)| !has_changed)
            && parent.is_some_and(|data| data.members.len() == group.len())
        {
            return;
        }

        let parent_slot = parent.and_then(|data| data.slot());
        let slot = (!is_anchored)
            .then(|| parent_slot.filter(|_| claim.is_some()).or_else(|| self.take_slot()))
            .flatten();
        if slot.is_none() && !is_anchored {
            self.unclaimed.extend(claim);
            return self.assign(group.iter().copied(), CRUMB);
        }
        let frame = match parent.filter(|data| data.slot().is_some() == slot.is_some()) {
            Some(data) => self.job.frame(data.support),
            None => Frame { origin: middle, rotation: Quat::IDENTITY },
        };
        let place = |particle: &FrozenParticle| match particle.parent {
            Some((carrier, place)) if slot.is_some() && Some(carrier) == parent_slot => place,
            _ => frame.to_own(particle.position),
        };
        let members = group.iter().map(|particle| Member {
            id: particle.id,
            liquid: particle.liquid,
            place: place(particle),
            is_anchor: particle.is_anchor,
        });
        let members: Vec<_> = members.collect();
        let support = slot.map_or(Support::Anchored(frame.origin), Support::Free);
        let data = PieceData::new(
            support,
            Members::default().revised(BTreeMap::new(), &members, *scale),
            solids,
            *scale,
        );
        match slot {
            Some(slot) => {
                let joining = group
                    .iter()
                    .zip(&members)
                    .filter(|(it, _)| it.parent.is_none_or(|(carrier, _)| carrier != slot));
                self.assignments.extend(joining.map(|(_, &Member { id, place, .. })| PhaseChange {
                    id,
                    place: PhaseChange::place_of_bond(pack_place(scale.between(IVec3::ZERO, place))),
                    piece: FIRST_FREE + slot,
                    ..PhaseChange::default()
                }));
                self.found.launches.push(self.job.launch(
                    (group, &members),
                    &data.mass,
                    frame,
                    (slot, parent_slot),
                ));
            }
            None => self.hold(group),
        }

        let id = claim.map_or_else(|| self.new_id(), |(id, _)| id);
        self.found.table.pieces.insert(id, data.into());
        self.found.news.push(id);
    }

    fn take_slot(&mut self) -> Option<u32> {
        let slots = &mut self.found.table.slots;
        let slot =
            (self.next_slot..slots.len()).find(|&slot| slots[slot] <= self.job.tick).unwrap_or(slots.len());
        self.next_slot = slot;
        slots.resize(slots.len().max(slot + 1).min(MAX_SLOTS), 0);
        *slots.get_mut(slot)? = u64::MAX;
        Some(slot as u32)
    }

    fn new_id(&mut self) -> PieceId {
        self.found.table.next_id = self.found.table.next_id.wrapping_add(1);
        PieceId(self.found.table.next_id)
    }
}

#[cfg(test)]
mod tests;
