//! The second half of a regrouping: connected ice becomes pieces, frost or crumbs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DVec3, IVec3, Mat3, Quat, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Piece, PieceId,
    census::{Block, Census, Footing, Member, Stand},
    gather::{Frame, Grain, Source, Survey},
    label::{self, ANY_GROUP},
};
use crate::solver::{
    Bounds,
    heat::{self, CRUMB, Change, FARTHEST_PLACE, FIRST_FREE, HELD, LINK},
};

/// Less ice than this many particles is no piece.
const SMALLEST_PIECE: usize = 27;

/// The most free pieces at one time. Any more stay where they froze.
pub const MOST_SLOTS: usize = 512;

/// What a regrouping found.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Regrouped {
    pub census: Census,
    /// What the particles must be told, in order of id.
    pub assignments: Arc<Vec<Change>>,
    /// The pieces that formed, changed or went.
    pub news: Vec<PieceId>,
    pub launches: Vec<Launch>,
}

/// How a free piece that is new or has changed starts off.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub slot: u32,
    /// The slot whose frame it shares. That has moved on meanwhile, so `stand` then only adds to its motion.
    pub parent: Option<u32>,
    pub stand: Stand,
}

struct Regrouping<'a> {
    survey: &'a Survey,
    found: Regrouped,
    frost: Vec<Member>,
    assignments: Vec<Change>,
    /// The pieces in question that no group has yet taken the name of, and whether each has changed.
    unclaimed: BTreeMap<PieceId, bool>,
}

pub fn regroup(survey: &Survey) -> Regrouped {
    let (grains, unclaimed) = survey.gather();
    let found =
        Regrouped { census: Census { is_undecided: false, ..survey.census.clone() }, ..Regrouped::default() };
    let mut work = Regrouping { survey, found, frost: Vec::new(), assignments: Vec::new(), unclaimed };
    for group in connected(grains, survey) {
        work.settle(&group);
    }

    let Regrouping { mut found, frost, mut assignments, unclaimed, .. } = work;
    for id in unclaimed.into_keys() {
        found.census.blocks.remove(&id);
        found.news.push(id);
    }
    let used: BTreeSet<u32> = found.census.blocks.values().filter_map(|block| block.slot()).collect();
    for (_, rests_until) in (0..).zip(&mut found.census.slots).filter(|(slot, _)| !used.contains(slot)) {
        *rests_until = (*rests_until).min(survey.tick + survey.slot_rest);
    }
    assignments.par_sort_unstable_by_key(|change| change.id);
    found.news.par_iter().filter_map(|id| found.census.blocks.get_key_value(id)).for_each(|(&id, block)| {
        block.outline(survey.scale);
        if let Some(preparer) = &survey.preparer {
            preparer.prepare(&Piece {
                id,
                block: block.clone(),
                stand: Stand::default(),
                scale: survey.scale,
            });
        }
    });
    (found.census.frost, found.assignments) = (frost.into(), assignments.into());
    found
}

/// Largest first, so that the largest part of a piece keeps its name. Pieces that merely touch stay
/// apart: only new ice welds them.
fn connected(mut grains: Vec<Grain>, survey: &Survey) -> Vec<Vec<Grain>> {
    let Some(first) = grains.first() else { return Vec::new() };
    let points: Vec<_> =
        grains.par_iter().map(|grain| survey.scale.between(first.position, grain.position)).collect();
    let body = |grain: &Grain| match grain.source {
        Source::New => ANY_GROUP,
        _ => grain.seat.map_or(0, |(slot, _)| slot + 1),
    };
    let bodies: Vec<_> = grains.iter().map(body).collect();
    let labels = label::components(&points, &bodies, LINK);
    let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    // The largest stays where it is, since fresh memory for it would cost more than the labelling.
    let largest = (0..sizes.len()).max_by_key(|&label| sizes[label]).unwrap_or(0);
    let (mut groups, mut labels) = (vec![Vec::new(); sizes.len()], labels.into_iter());
    grains.retain(|grain| {
        match labels.next().map(|label| label as usize).filter(|&label| label != largest) {
            Some(label) => {
                groups[label].push(*grain);
                false
            }
            None => true,
        }
    });
    groups[largest] = grains;
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

impl Regrouping<'_> {
    fn settle(&mut self, group: &[Grain]) {
        let is_anchored = group.iter().any(|grain| grain.is_anchor);
        if group.len() >= SMALLEST_PIECE {
            return self.make_piece(group, is_anchored);
        }
        let may_grow = group.iter().any(|grain| grain.source == Source::New)
            && group.iter().all(|grain| grain.seat.is_none());
        if is_anchored || may_grow {
            self.found.census.is_undecided |= !is_anchored;
            self.hold(group);
            self.frost.extend(group.iter().map(|&Grain { id, position, is_anchor, .. }| Member {
                id,
                place: position,
                is_anchor,
            }));
        } else {
            self.assignments.extend(group.iter().map(|grain| Change {
                id: grain.id,
                piece: CRUMB,
                ..Change::default()
            }));
        }
    }

    fn hold(&mut self, group: &[Grain]) {
        let held =
            |grain: &Grain| Change { id: grain.id, place: grain.position, piece: HELD, ..Change::default() };
        self.assignments.extend(group.iter().filter(|grain| grain.seat.is_some()).map(held));
    }

    /// The piece that most of a group comes from, and how much of it does.
    fn parent(&self, group: &[Grain], is_anchored: bool) -> Option<(PieceId, usize)> {
        let mut shares = BTreeMap::new();
        for run in group.chunk_by(|a, b| a.source == b.source) {
            if let Source::Piece(id) = run[0].source {
                *shares.entry(id).or_insert(0) += run.len();
            }
        }
        let stays_so = |id: &PieceId| self.survey.census.blocks[id].slot().is_none() == is_anchored;
        shares.into_iter().max_by_key(|(id, share)| (stays_so(id), *share, Reverse(*id)))
    }

    fn make_piece(&mut self, group: &[Grain], is_anchored: bool) {
        let Survey { scale, census, particle_mass, .. } = self.survey;
        let parent = self.parent(group, is_anchored);
        let claim =
            parent.and_then(|(id, share)| Some((id, self.unclaimed.remove(&id)? || share != group.len())));
        let parent = parent.map(|(id, _)| &census.blocks[&id]);
        if claim.is_some_and(|(_, has_changed)| !has_changed)
            && parent.is_some_and(|block| block.members.len() == group.len())
        {
            return;
        }

        let bounds =
            group.iter().map(|grain| Bounds::at(grain.position)).fold(Bounds::default(), Bounds::join);
        let can_be_free = !is_anchored
            && bounds.size().as_vec3().length() < FARTHEST_PLACE * scale.units_per_spacing() / 2.0;
        let parent_slot = parent.and_then(|block| block.slot());
        let slot = can_be_free
            .then(|| parent_slot.filter(|_| claim.is_some()).or_else(|| self.take_slot()))
            .flatten();
        let frame = match parent.filter(|block| block.slot().is_some() == slot.is_some()) {
            Some(block) => self.survey.frame(block.footing),
            None => Frame { origin: bounds.low / 2 + bounds.high / 2, rotation: Quat::IDENTITY },
        };
        let place = |grain: &Grain| match grain.seat {
            Some((seat, place)) if slot.is_some() && Some(seat) == parent_slot => place,
            _ => frame.to_own(grain.position),
        };
        let members = group.iter().map(|grain| Member {
            id: grain.id,
            place: place(grain),
            is_anchor: grain.is_anchor,
        });
        let footing = slot.map_or(Footing::Anchored(frame.origin), Footing::Free);
        let block = Block::new(footing, members.collect(), *particle_mass, *scale);
        match slot {
            Some(slot) => self.launch(group, &block, frame, slot, parent_slot),
            None => self.hold(group),
        }

        let id = claim.map_or_else(|| self.new_id(), |(id, _)| id);
        self.found.census.blocks.insert(id, block.into());
        self.found.news.push(id);
    }

    /// Seats a group in a free piece, which takes on its particles' momentum.
    fn launch(&mut self, group: &[Grain], block: &Block, frame: Frame, slot: u32, parent: Option<u32>) {
        let Survey { scale, stands, particle_mass, .. } = self.survey;
        let before = parent.map(|parent| stands[parent as usize]).unwrap_or_default();
        let (mut linear, mut angular) = (DVec3::ZERO, DVec3::ZERO);
        for (grain, member) in group.iter().zip(&block.members) {
            let own = scale.between(IVec3::ZERO, member.place);
            if grain.seat.is_none_or(|(seat, _)| seat != slot) {
                let place = Change::packed(heat::pack(own));
                self.assignments.push(Change {
                    id: grain.id,
                    place,
                    piece: FIRST_FREE + slot,
                    velocity: Vec3::ZERO,
                });
            }
            let extra = grain.velocity - before.velocity_at(own * scale.spacing());
            linear += extra.as_dvec3();
            angular +=
                (frame.rotation * (own * scale.spacing() - block.mass.centre())).cross(extra).as_dvec3();
        }
        let inverse_inertia: Mat3 = block.mass.mobility(frame.rotation).inverse_inertia;
        let spin = inverse_inertia * (angular.as_vec3() * *particle_mass);
        let velocity =
            linear.as_vec3() / group.len() as f32 - spin.cross(frame.rotation * block.mass.centre());
        let stand =
            Stand { position: scale.to_metres(frame.origin), rotation: frame.rotation, velocity, spin };
        self.found.launches.push(Launch { slot, parent, stand });
    }

    fn take_slot(&mut self) -> Option<u32> {
        let slots = &mut self.found.census.slots;
        let slot =
            slots.iter().position(|&rests_until| rests_until <= self.survey.tick).unwrap_or(slots.len());
        slots.resize(slots.len().max(slot + 1).min(MOST_SLOTS), 0);
        *slots.get_mut(slot)? = u64::MAX;
        Some(slot as u32)
    }

    fn new_id(&mut self) -> PieceId {
        self.found.census.next_id = self.found.census.next_id.wrapping_add(1);
        PieceId(self.found.census.next_id)
    }
}
