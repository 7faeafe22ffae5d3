//! The second half of a labelling: connected ice becomes pieces, frost or crumbs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DVec3, IVec3, Mat3, Quat};
use rayon::prelude::*;

use super::{
    PhaseChange, Piece,
    clusters::BOND_RANGE,
    components::{self, ANY_GROUP},
    gather::{Frame, FrozenParticle, LabellingJob, Source},
    table::{Member, PieceData, PieceMotion, PieceTable, Support},
};
use crate::{
    geometry::Bounds,
    key::PieceId,
    particles::piece::{CRUMB, FIRST_FREE, HELD, MAX_PLACE, pack_place},
};

/// Less ice than this many particles is no piece. With fewer, spray floods the host with tiny bodies; with
/// more, visible lumps flow like slush.
const MIN_PIECE_PARTICLES: usize = 27;

/// The most free pieces at one time. Any more stay where they froze.
pub const MAX_SLOTS: usize = 512;

/// What a labelling found.
#[derive(Debug, Default)]
pub struct Labelled {
    pub table: PieceTable,
    /// What the particles must be told, in order of id.
    pub assignments: Arc<Vec<PhaseChange>>,
    /// The pieces that formed, changed or went.
    pub news: Vec<PieceId>,
    pub launches: Vec<Launch>,
}

/// How a free piece that is new or has changed starts off.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub slot: u32,
    /// The slot whose frame it shares. That has moved on meanwhile, so `motion` then only adds to its motion.
    pub parent: Option<u32>,
    pub motion: PieceMotion,
}

struct Labelling<'a> {
    job: &'a LabellingJob,
    found: Labelled,
    frost: Vec<Member>,
    assignments: Vec<PhaseChange>,
    /// The pieces in question that no group has yet taken the name of, and whether each has changed.
    unclaimed: BTreeMap<PieceId, bool>,
}

pub fn label_pieces(job: &LabellingJob) -> Labelled {
    let (particles, unclaimed) = job.gather();
    let found = Labelled {
        table: PieceTable { has_waiting_frost: false, ..job.table.clone() },
        ..Labelled::default()
    };
    let mut work = Labelling { job, found, frost: Vec::new(), assignments: Vec::new(), unclaimed };
    for group in connected(particles, job) {
        work.settle(&group);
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
    found.news.par_iter().filter_map(|id| found.table.pieces.get_key_value(id)).for_each(|(&id, data)| {
        data.outline(job.scale);
        if let Some(preparer) = &job.preparer {
            preparer.prepare(&Piece {
                id,
                data: data.clone(),
                motion: PieceMotion::default(),
                scale: job.scale,
            });
        }
    });
    (found.table.frost, found.assignments) = (frost.into(), assignments.into());
    found
}

/// Largest first, so that the largest part of a piece keeps its name. Pieces that merely touch stay
/// apart: only new ice welds them.
fn connected(mut particles: Vec<FrozenParticle>, job: &LabellingJob) -> Vec<Vec<FrozenParticle>> {
    let Some(first) = particles.first() else { return Vec::new() };
    let points: Vec<_> =
        particles.par_iter().map(|particle| job.scale.between(first.position, particle.position)).collect();
    let body = |particle: &FrozenParticle| match particle.source {
        Source::New => ANY_GROUP,
        _ => particle.parent.map_or(0, |(slot, _)| slot + 1),
    };
    let bodies: Vec<_> = particles.iter().map(body).collect();
    let labels = components::components(&points, &bodies, BOND_RANGE);
    let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    // The largest stays where it is, since fresh memory for it would cost more than the labelling.
    let largest = (0..sizes.len()).max_by_key(|&label| sizes[label]).unwrap_or(0);
    let (mut groups, mut labels) = (vec![Vec::new(); sizes.len()], labels.into_iter());
    particles.retain(|particle| {
        match labels.next().map(|label| label as usize).filter(|&label| label != largest) {
            Some(label) => {
                groups[label].push(*particle);
                false
            }
            None => true,
        }
    });
    groups[largest] = particles;
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

impl Labelling<'_> {
    fn settle(&mut self, group: &[FrozenParticle]) {
        let is_anchored = group.iter().any(|particle| particle.is_anchor);
        if group.len() >= MIN_PIECE_PARTICLES {
            return self.make_piece(group, is_anchored);
        }
        let may_grow = group.iter().any(|particle| particle.source == Source::New)
            && group.iter().all(|particle| particle.parent.is_none());
        if is_anchored || may_grow {
            self.found.table.has_waiting_frost |= !is_anchored;
            self.hold(group);
            self.frost.extend(group.iter().map(|&FrozenParticle { id, position, is_anchor, .. }| Member {
                id,
                place: position,
                is_anchor,
            }));
        } else {
            self.assignments.extend(group.iter().map(|particle| PhaseChange {
                id: particle.id,
                piece: CRUMB,
                ..PhaseChange::default()
            }));
        }
    }

    fn hold(&mut self, group: &[FrozenParticle]) {
        let held = |particle: &FrozenParticle| PhaseChange {
            id: particle.id,
            place: particle.position,
            piece: HELD,
            ..PhaseChange::default()
        };
        self.assignments.extend(group.iter().filter(|particle| particle.parent.is_some()).map(held));
    }

    /// The piece that most of a group comes from, and how much of it does.
    fn parent(&self, group: &[FrozenParticle], is_anchored: bool) -> Option<(PieceId, usize)> {
        let mut shares = BTreeMap::new();
        for run in group.chunk_by(|a, b| a.source == b.source) {
            if let Source::Piece(id) = run[0].source {
                *shares.entry(id).or_insert(0) += run.len();
            }
        }
        let stays_so = |id: &PieceId| self.job.table.pieces[id].slot().is_none() == is_anchored;
        shares.into_iter().max_by_key(|(id, share)| (stays_so(id), *share, Reverse(*id)))
    }

    fn make_piece(&mut self, group: &[FrozenParticle], is_anchored: bool) {
        let LabellingJob { scale, table, particle_mass, .. } = self.job;
        let parent = self.parent(group, is_anchored);
        let claim =
            parent.and_then(|(id, share)| Some((id, self.unclaimed.remove(&id)? || share != group.len())));
        let parent = parent.map(|(id, _)| &table.pieces[&id]);
        if claim.is_some_and(|(_, has_changed)| !has_changed)
            && parent.is_some_and(|data| data.members.len() == group.len())
        {
            return;
        }

        let bounds =
            group.iter().map(|particle| Bounds::at(particle.position)).fold(Bounds::default(), Bounds::join);
        let can_be_free =
            !is_anchored && bounds.size().as_vec3().length() < MAX_PLACE * scale.units_per_spacing() / 2.0;
        let parent_slot = parent.and_then(|data| data.slot());
        let slot = can_be_free
            .then(|| parent_slot.filter(|_| claim.is_some()).or_else(|| self.take_slot()))
            .flatten();
        let frame = match parent.filter(|data| data.slot().is_some() == slot.is_some()) {
            Some(data) => self.job.frame(data.support),
            None => Frame { origin: bounds.min / 2 + bounds.max / 2, rotation: Quat::IDENTITY },
        };
        let place = |particle: &FrozenParticle| match particle.parent {
            Some((carrier, place)) if slot.is_some() && Some(carrier) == parent_slot => place,
            _ => frame.to_own(particle.position),
        };
        let members = group.iter().map(|particle| Member {
            id: particle.id,
            place: place(particle),
            is_anchor: particle.is_anchor,
        });
        let support = slot.map_or(Support::Anchored(frame.origin), Support::Free);
        let data = PieceData::new(support, members.collect(), *particle_mass, *scale);
        match slot {
            Some(slot) => self.launch(group, &data, frame, slot, parent_slot),
            None => self.hold(group),
        }

        let id = claim.map_or_else(|| self.new_id(), |(id, _)| id);
        self.found.table.pieces.insert(id, data.into());
        self.found.news.push(id);
    }

    /// Bonds a group to a free piece, which takes on its particles' momentum.
    fn launch(
        &mut self,
        group: &[FrozenParticle],
        data: &PieceData,
        frame: Frame,
        slot: u32,
        parent: Option<u32>,
    ) {
        let LabellingJob { scale, motions, particle_mass, .. } = self.job;
        let before = parent.map(|parent| motions[parent as usize]).unwrap_or_default();
        let (mut linear, mut angular) = (DVec3::ZERO, DVec3::ZERO);
        for (particle, member) in group.iter().zip(&data.members) {
            let own = scale.between(IVec3::ZERO, member.place);
            if particle.parent.is_none_or(|(carrier, _)| carrier != slot) {
                let place = PhaseChange::place_of_bond(pack_place(own));
                self.assignments.push(PhaseChange {
                    id: particle.id,
                    place,
                    piece: FIRST_FREE + slot,
                    ..PhaseChange::default()
                });
            }
            let extra = particle.velocity - before.velocity_at(own * scale.spacing());
            linear += extra.as_dvec3();
            angular +=
                (frame.rotation * (own * scale.spacing() - data.mass.centre())).cross(extra).as_dvec3();
        }
        let inverse_inertia: Mat3 = data.mass.mobility(frame.rotation).inverse_inertia;
        let spin = inverse_inertia * (angular.as_vec3() * *particle_mass);
        let velocity =
            linear.as_vec3() / group.len() as f32 - spin.cross(frame.rotation * data.mass.centre());
        let motion =
            PieceMotion { position: scale.to_metres(frame.origin), rotation: frame.rotation, velocity, spin };
        self.found.launches.push(Launch { slot, parent, motion });
    }

    fn take_slot(&mut self) -> Option<u32> {
        let slots = &mut self.found.table.slots;
        let slot = slots.iter().position(|&rests_until| rests_until <= self.job.tick).unwrap_or(slots.len());
        slots.resize(slots.len().max(slot + 1).min(MAX_SLOTS), 0);
        *slots.get_mut(slot)? = u64::MAX;
        Some(slot as u32)
    }

    fn new_id(&mut self) -> PieceId {
        self.found.table.next_id = self.found.table.next_id.wrapping_add(1);
        PieceId(self.found.table.next_id)
    }
}
