//! The second half of a labelling: connected ice becomes pieces, frost or crumbs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DVec3, IVec3, Mat3, Quat, Vec3};
use rayon::prelude::*;

use super::{
    IceBreak, PhaseChange, Piece,
    breaking::{Fracture, Order, Overhang},
    clusters::BOND_RANGE,
    components::{self, ANY_GROUP},
    gather::{Frame, FrozenParticle, LabellingJob, Source},
    shards::floes,
    table::{Member, PieceData, PieceMotion, PieceTable, Support},
};
use crate::{
    geometry::Bounds,
    key::{Key, PieceId},
    particles::piece::{CRUMB, Drift, FIRST_FREE, HELD, LIQUID, MAX_PLACE, REMOVED, pack_place},
    thermal::heat::ANCHOR_RANGE,
};

/// Less ice than this many particles is no piece. With fewer, spray floods the host with tiny bodies; with
/// more, visible lumps flow like slush.
const MIN_PIECE_PARTICLES: usize = 27;

/// The most free pieces at one time. Any more fall as crumbs.
pub const MAX_SLOTS: usize = 65_536;

/// How many of a new piece's particles are tried against walls. With fewer, a corner of it passes a post.
const TRIED: usize = 512;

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

/// How a free piece that is new or has changed starts off.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub slot: u32,
    /// The slot whose frame it shares. That has moved on meanwhile, so `motion` then only adds to its motion.
    pub parent: Option<u32>,
    /// The index of the [carrier](super::carrier) that it has come loose from.
    pub carrier: Option<u32>,
    pub motion: PieceMotion,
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
    let (mut particles, unclaimed) = job.gather(&verdicts.fractures);
    let found = Labelled {
        table: PieceTable { has_waiting_frost: false, ..job.table.clone() },
        overhangs: verdicts.overhangs,
        unborne: verdicts.unborne,
        ..Labelled::default()
    };
    let mut work =
        Labelling { job, found, frost: Vec::new(), assignments: Vec::new(), unclaimed, next_slot: 0 };
    let removed: Vec<_> =
        work.unclaimed.keys().filter(|&&id| job.removes(id)).map(|&id| Source::Piece(id)).collect();
    work.assign(particles.extract_if(.., |particle| removed.contains(&particle.source)), REMOVED);
    verdicts.fractures.iter().for_each(|fracture| work.crack(fracture, &mut particles));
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
        Source::Floe(_, number) => MAX_SLOTS as u32 + 1 + number,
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

fn bounds_of(group: &[FrozenParticle]) -> Bounds {
    group.iter().map(|particle| Bounds::at(particle.position)).fold(Bounds::default(), Bounds::join)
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
        let intact: Vec<_> = particles
            .iter()
            .filter(|it| it.source == source && around.holds(it.position))
            .map(point)
            .collect();
        let points: Vec<_> = broken.iter().map(point).collect();
        let Some(radius) = points.iter().map(|point| point.length() * scale.spacing()).reduce(f32::max)
        else {
            return;
        };
        if let Order::Blast { place, speed, reach, .. } = **order {
            let centre = self.job.frame(self.job.table.pieces[piece].support).to_world(scale.to_units(place));
            for particle in &mut broken {
                let (away, distance) =
                    (scale.between(centre, particle.position) * scale.spacing()).normalize_and_length();
                particle.velocity += away * speed * (1.0 - distance / reach).max(0.0);
            }
        }
        // No region has this many floes.
        let first = 4096 * self.found.breaks.len() as u32;
        for (particle, floe) in broken.into_iter().zip(floes(&points, &intact)) {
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
            self.frost.extend(group.iter().map(|&FrozenParticle { id, position, is_anchor, .. }| Member {
                id,
                place: position,
                is_anchor,
            }));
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

    fn make_piece(&mut self, group: &[FrozenParticle], is_anchored: bool) {
        let LabellingJob { scale, table, particle_mass, .. } = self.job;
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
        let mut motion =
            PieceMotion { position: scale.to_metres(frame.origin), rotation: frame.rotation, velocity, spin };
        if parent.is_none() {
            self.fly_on(group, &mut motion);
        }
        self.found.launches.push(Launch { slot, parent, carrier: self.carrier_of(group), motion });
    }

    /// Takes a new piece to where its particles will have drifted when the labelling takes effect, unless walls stop them.
    fn fly_on(&self, group: &[FrozenParticle], motion: &mut PieceMotion) {
        let (job, ticks) = (self.job, (self.job.due - self.job.tick) as f32);
        let mean = |of: &dyn Fn(Drift) -> Vec3| {
            (group.iter().map(|particle| of(particle.drift).as_dvec3()).sum::<DVec3>() / group.len() as f64)
                .as_vec3()
        };
        let way = mean(&|drift| drift.velocity(job.fall(), ticks / 2.0)) * ticks;
        motion.velocity +=
            mean(&|drift| if drift.falls() { job.gravity } else { Vec3::ZERO }) * (ticks * job.tick_seconds);
        let whole = |particle: &FrozenParticle| particle.drifted + way;
        let reach = group.iter().map(|particle| whole(particle).length()).fold(0.0, f32::max);
        if reach == 0.0 {
            return;
        }
        let (bvh, meshes) = job.walls_in(&job.walls, bounds_of(group).grown(job.scale.units(reach)));
        let short = |particle: &FrozenParticle| {
            let (start, whole) = (job.scale.moved(particle.position, -particle.drifted), whole(particle));
            whole * (1.0 - bvh.walls(&meshes).free_share(start, whole))
        };
        let tried = group.iter().step_by(group.len().div_ceil(TRIED) | 1).map(short);
        let short = tried.max_by(|one, other| one.length().total_cmp(&other.length())).unwrap_or_default();
        motion.position += (way - short) * job.scale.spacing();
    }

    fn carrier_of(&self, group: &[FrozenParticle]) -> Option<u32> {
        let loosened: Vec<_> =
            group.iter().filter(|particle| particle.was_anchor).take(TRIED).copied().collect();
        let held = |carrier| {
            let (bvh, meshes) = self.job.walls_in([carrier], bounds_of(&loosened));
            loosened
                .iter()
                .filter(|particle| !bvh.walls(&meshes).is_clear(particle.position, ANCHOR_RANGE))
                .count()
        };
        let carriers = (0..).zip(&self.job.carriers).filter(|_| !loosened.is_empty());
        carriers
            .map(|(index, carrier)| (held(carrier), index))
            .max()
            .filter(|&(held, _)| held > 0)
            .map(|(_, index)| index)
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
