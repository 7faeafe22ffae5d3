//! The first half of a labelling: which ice may have changed, and where its particles are.

use std::{collections::BTreeMap, sync::Arc};

use glam::{IVec3, Quat, Vec3};
use rayon::prelude::*;

use super::{
    PhaseChange, Preparer,
    breaking::{Fracture, Order},
    clusters::BOND_RANGE,
    members::Member,
    solids::Solids,
    table::{PieceData, PieceMotion, PieceTable, Support},
    vicinity::Vicinity,
};
use crate::{
    boundary::{Bvh, Collider},
    geometry::{Bounds, MeshStore, Scale},
    key::PieceId,
    liquid::MAX_LIQUIDS,
    particles::piece::{Drift, FIRST_FREE, HELD, LIQUID, unpack_place},
    thermal::heat::{ANCHOR_RANGE, ANCHORED},
};

/// All that a labelling starts from.
pub struct LabellingJob {
    pub table: PieceTable,
    /// The ticks' changes that are new to the table, oldest first.
    pub changes: Vec<Arc<[PhaseChange]>>,
    /// By slot.
    pub motions: Vec<PieceMotion>,
    pub orders: Vec<Order>,
    /// Where colliders have gone from.
    pub released: Bounds,
    /// The colliders near the water that stand still, and those that have just begun to move, where they stood.
    pub walls: Vec<Collider>,
    pub carriers: Vec<Collider>,
    pub preparer: Option<Preparer>,
    pub scale: Scale,
    pub solids: Solids,
    /// m/s².
    pub gravity: Vec3,
    pub tick_seconds: f32,
    /// The ticks that have run, and those that will have when it takes effect.
    pub tick: u64,
    pub due: u64,
    /// How many ticks a slot rests before it is used again, so that no report still names it.
    pub slot_rest: u64,
}

/// A frozen particle whose piece is in question.
#[derive(Clone, Copy)]
pub struct FrozenParticle {
    pub id: u32,
    pub liquid: u8,
    pub position: IVec3,
    /// The slot of the piece that carries it now, and its place there.
    pub parent: Option<(u32, IVec3)>,
    pub source: Source,
    pub is_anchor: bool,
    /// Whether it has just ceased to be one.
    pub was_anchor: bool,
    /// Whether it is in the rim of its piece's [`Vicinity`].
    pub is_rim: bool,
    /// m/s.
    pub velocity: Vec3,
    /// How it moves while it is held, and how many spacings it has moved so.
    pub drift: Drift,
    pub drifted: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    New,
    Frost,
    Piece(PieceId),
    /// A floe that has just broken from a piece, by a number of its own.
    Floe(PieceId, u32),
}

#[derive(Default)]
pub struct Gathered {
    pub particles: Vec<FrozenParticle>,
    /// For each piece among them, whether it is sure to have changed.
    pub touched: BTreeMap<PieceId, bool>,
    /// Of the pieces that have left a core out.
    pub vicinities: BTreeMap<PieceId, Vicinity>,
}

/// Ids, behind a filter that turns most others away by one bit.
struct IdSet {
    filter: Vec<u64>,
    ids: Vec<u32>,
}

impl IdSet {
    fn new(mut ids: Vec<u32>) -> Self {
        ids.sort_unstable();
        let mut filter = vec![0; ids.len().next_power_of_two().max(1024)];
        let mask = filter.len() - 1;
        ids.iter().for_each(|&id| filter[(id as usize / 64) & mask] |= 1 << (id % 64));
        Self { filter, ids }
    }

    fn has(&self, id: u32) -> bool {
        self.filter[(id as usize / 64) & (self.filter.len() - 1)] >> (id % 64) & 1 == 1
            && self.ids.binary_search(&id).is_ok()
    }
}

/// The frame of a piece, in position units.
#[derive(Clone, Copy)]
pub struct Frame {
    pub origin: IVec3,
    pub rotation: Quat,
}

impl Frame {
    pub fn to_world(self, place: IVec3) -> IVec3 {
        self.origin.wrapping_add(turned(self.rotation, place))
    }

    pub fn to_own(self, position: IVec3) -> IVec3 {
        turned(self.rotation.conjugate(), position.wrapping_sub(self.origin))
    }
}

fn turned(rotation: Quat, place: IVec3) -> IVec3 {
    if rotation == Quat::IDENTITY { place } else { (rotation * place.as_vec3()).as_ivec3() }
}

impl LabellingJob {
    pub fn frame(&self, support: Support) -> Frame {
        match support {
            Support::Anchored(origin) => Frame { origin, rotation: Quat::IDENTITY },
            Support::Free(slot) => {
                let motion = self.motions[slot as usize];
                Frame { origin: self.scale.to_units(motion.position), rotation: motion.rotation }
            }
        }
    }

    /// Builds a BVH of those of the colliders that reach into a region.
    pub fn walls_in<'a>(
        &self,
        colliders: impl IntoIterator<Item = &'a Collider>,
        region: Bounds,
    ) -> (Bvh, MeshStore) {
        let (mut bvh, mut meshes) = (Bvh::default(), MeshStore::new(self.scale));
        for collider in colliders {
            let (min, max) = collider.shape.bounds(collider.pose);
            if self.scale.bounds(min, max).grown(self.scale.units(2.0)).meets(region) {
                bvh.add(collider, &mut meshes);
            }
        }
        bvh.build();
        (bvh, meshes)
    }

    /// Spacings a tick in each tick.
    pub fn fall(&self) -> Vec3 {
        self.gravity * (self.tick_seconds * self.tick_seconds / self.scale.spacing())
    }

    pub fn removes(&self, piece: PieceId) -> bool {
        self.orders.iter().any(|order| matches!(order, Order::Remove { .. }) && order.piece() == piece)
    }

    /// The particles of all ice that may have changed. Unless `is_whole`, large anchored pieces leave their cores out.
    pub fn gather(&self, fractures: &[Fracture], is_whole: bool) -> Gathered {
        let (changes, scale) = (self.latest_changes(), self.scale);
        let mut found = Gathered::default();
        found.particles.reserve(changes.len());
        found
            .particles
            .par_extend(changes.par_iter().with_min_len(4096).filter_map(|change| self.newcomer(change)));
        let newcomers: Vec<_> = found.particles.iter().map(|particle| particle.position).collect();
        let growth = newcomers.iter().copied().map(Bounds::at).fold(Bounds::default(), Bounds::join);
        let growth = growth.grown(scale.units(BOND_RANGE));
        let (bvh, meshes) = self.walls_in(self.walls.iter().filter(|wall| wall.can_anchor()), self.released);
        let anchors = bvh.walls(&meshes);

        let gone = IdSet::new(changes.iter().map(|change| change.id).collect());
        let has_no_hold =
            |position: IVec3| self.released.holds(position) && anchors.is_clear(position, ANCHOR_RANGE);
        for newcomer in found.particles.iter_mut().filter(|it| it.is_anchor && has_no_hold(it.position)) {
            (newcomer.is_anchor, newcomer.was_anchor) = (false, true);
        }
        let is_released =
            |member: &Member, frame: Frame| member.is_anchor && has_no_hold(frame.to_world(member.place));
        let take = |member: &Member, support: Support, frame: Frame, source| {
            (!gone.has(member.id)).then(|| {
                let was_anchor = is_released(member, frame);
                FrozenParticle {
                    is_anchor: member.is_anchor && !was_anchor,
                    was_anchor,
                    source,
                    ..self.particle((member.id, member.liquid), support, frame, member.place)
                }
            })
        };
        let world = Support::Anchored(IVec3::ZERO);
        found.particles.extend(
            self.table
                .frost
                .iter()
                .filter_map(|member| take(member, world, self.frame(world), Source::Frost)),
        );
        for (&id, data) in &self.table.pieces {
            let frame = self.frame(data.support);
            let broken =
                fractures.iter().filter(|fracture| fracture.piece == id).flat_map(|fracture| &fracture.ids);
            let broken = Some(Vec::from_iter(broken.copied())).filter(|ids| !ids.is_empty()).map(IdSet::new);
            let (bounds, is_removed) = (world_bounds(data, frame), self.removes(id));
            let may_loosen = bounds.meets(self.released);
            let has_changed = |member: &&Member| {
                gone.has(member.id)
                    || broken.as_ref().is_some_and(|ids| ids.has(member.id))
                    || may_loosen && is_released(member, frame)
            };
            let mut changed = Vec::new();
            if !changes.is_empty() || broken.is_some() || may_loosen {
                data.members.iter(scale).filter(has_changed).for_each(|member| changed.push(member.place));
            }
            let is_sure = is_removed || !changed.is_empty();
            if !is_sure && !bounds.meets(growth) {
                continue;
            }
            let take = |member: &Member| take(member, data.support, frame, Source::Piece(id));
            let may_have_core =
                !is_whole && data.slot().is_none() && !is_removed && data.members.len() > 4 * changed.len();
            let places = changed.into_iter().chain(newcomers.iter().map(|&position| frame.to_own(position)));
            let vicinity = may_have_core.then(|| Vicinity::new(&data.members, places, scale));
            match vicinity.filter(|it| 2 * it.near.len() + it.rim.len() < data.members.len()) {
                Some(vicinity) if vicinity.near.is_empty() => continue,
                Some(vicinity) => {
                    let rim = vicinity.rim.iter().filter_map(take);
                    found.particles.extend(rim.map(|particle| FrozenParticle { is_rim: true, ..particle }));
                    found.particles.extend(vicinity.near.iter().filter_map(take));
                    found.vicinities.insert(id, vicinity);
                }
                None => found.particles.extend(data.members.iter(scale).filter_map(take)),
            }
            found.touched.insert(id, is_sure);
        }
        found
    }

    /// Each particle's last change, in order of id: a GPU lists those of one tick in any order.
    fn latest_changes(&self) -> Vec<&PhaseChange> {
        let newest_first = self.changes.iter().rev();
        let mut changes: Vec<_> =
            newest_first.flat_map(|changes| &changes[..]).map(|change| (change.id, change)).collect();
        changes.par_sort_by_key(|&(id, _)| id);
        changes.dedup_by_key(|&mut (id, _)| id);
        changes.into_iter().map(|(_, change)| change).collect()
    }

    fn newcomer(&self, change: &PhaseChange) -> Option<FrozenParticle> {
        let (support, place) = match change.piece & !ANCHORED {
            LIQUID => return None,
            HELD => (Support::Anchored(IVec3::ZERO), change.place),
            piece => {
                let slot =
                    piece.checked_sub(FIRST_FREE).filter(|&slot| (slot as usize) < self.motions.len())?;
                (Support::Free(slot), self.scale.moved(IVec3::ZERO, unpack_place(change.bond())))
            }
        };
        let mut particle = FrozenParticle {
            is_anchor: change.piece & ANCHORED != 0,
            velocity: change.velocity * self.scale.spacing(),
            ..self.particle(
                (change.id, (change.liquid % MAX_LIQUIDS as u32) as u8),
                support,
                self.frame(support),
                place,
            )
        };
        if particle.parent.is_none() {
            let (drift, ticks) =
                (Drift(change.hold[1]), (self.tick as u32).wrapping_sub(change.hold[0]) as f32);
            particle.drifted = drift.velocity(self.fall(), ticks / 2.0) * ticks;
            particle.position = self.scale.moved(particle.position, particle.drifted);
            particle.drift = Drift::new(drift.velocity(self.fall(), ticks), drift.falls());
            particle.velocity +=
                if drift.falls() { self.gravity * (ticks * self.tick_seconds) } else { Vec3::ZERO };
        }
        Some(particle)
    }

    fn particle(
        &self,
        (id, liquid): (u32, u8),
        support: Support,
        frame: Frame,
        place: IVec3,
    ) -> FrozenParticle {
        let (parent, velocity) = match support {
            Support::Anchored(_) => (None, Vec3::ZERO),
            Support::Free(slot) => {
                (Some((slot, place)), self.motions[slot as usize].velocity_at(self.scale.to_metres(place)))
            }
        };
        FrozenParticle {
            id,
            liquid,
            position: frame.to_world(place),
            parent,
            source: Source::New,
            is_anchor: false,
            was_anchor: false,
            is_rim: false,
            drift: Drift::NONE,
            drifted: Vec3::ZERO,
            velocity,
        }
    }
}

pub fn world_bounds(data: &PieceData, frame: Frame) -> Bounds {
    let Bounds { min, max } = data.bounds;
    let corner = |k: u32| IVec3::select(glam::BVec3::new(k & 1 != 0, k & 2 != 0, k & 4 != 0), max, min);
    (0..8).map(|k| Bounds::at(frame.to_world(corner(k)))).fold(Bounds::default(), Bounds::join)
}

pub fn bounds_of(group: &[FrozenParticle]) -> Bounds {
    group.iter().map(|particle| Bounds::at(particle.position)).fold(Bounds::default(), Bounds::join)
}
