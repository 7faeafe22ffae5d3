//! The first half of a regrouping: which ice may have changed, and where its particles are.

use std::collections::BTreeMap;

use glam::{IVec3, Quat, Vec3};
use rayon::prelude::*;

use super::{
    PieceId, Preparer,
    census::{Block, Census, Footing, Member, Stand},
};
use crate::{
    Collider,
    solver::{
        Bounds, Obstacles, Scale,
        heat::{self, ANCHOR_REACH, ANCHORED, Change, FIRST_FREE, HELD, LINK, LIQUID},
    },
    world::Mailbox,
};

/// All that a regrouping starts from.
pub struct Survey {
    pub census: Census,
    /// The outcomes whose changes are new to the census, oldest first.
    pub outcomes: Vec<Mailbox>,
    /// By slot.
    pub stands: Vec<Stand>,
    /// Where colliders have gone from, and those that still anchor ice there.
    pub loosened: Bounds,
    pub anchors: Vec<Collider>,
    pub preparer: Option<Preparer>,
    pub scale: Scale,
    /// kg.
    pub particle_mass: f32,
    pub tick: u64,
    /// How many ticks a slot rests before it is used again, so that no report still names it.
    pub slot_rest: u64,
}

/// A frozen particle whose piece is in question.
#[derive(Clone, Copy)]
pub struct Grain {
    pub id: u32,
    pub position: IVec3,
    /// The slot that carries it now, and its place there.
    pub seat: Option<(u32, IVec3)>,
    pub source: Source,
    pub is_anchor: bool,
    /// m/s.
    pub velocity: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    New,
    Frost,
    Piece(PieceId),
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

impl Survey {
    pub fn frame(&self, footing: Footing) -> Frame {
        match footing {
            Footing::Anchored(origin) => Frame { origin, rotation: Quat::IDENTITY },
            Footing::Free(slot) => {
                let stand = self.stands[slot as usize];
                Frame { origin: self.scale.to_units(stand.position), rotation: stand.rotation }
            }
        }
    }

    /// The grains of all ice that may have changed, and for each piece among them whether it is sure to have.
    pub fn gather(&self) -> (Vec<Grain>, BTreeMap<PieceId, bool>) {
        let changes = self.latest_changes();
        let mut grains = Vec::with_capacity(changes.len());
        grains.extend(changes.iter().filter_map(|change| self.newcomer(change)));
        let growth =
            grains.iter().map(|grain| Bounds::at(grain.position)).fold(Bounds::default(), Bounds::join);
        let growth = growth.grown(self.scale.units(LINK));
        let mut anchors = Obstacles::new(self.scale);
        self.anchors
            .iter()
            .for_each(|collider| anchors.add(&collider.shape, collider.pose, |solid| collider.dress(solid)));
        anchors.build();

        let ids: Vec<u32> = changes.iter().map(|change| change.id).collect();
        let is_gone = |member: &Member| ids.binary_search(&member.id).is_ok();
        let is_loosened = |member: &Member, frame: Frame| {
            let position = frame.to_world(member.place);
            member.is_anchor
                && self.loosened.meets(Bounds::at(position))
                && anchors.is_clear(position, ANCHOR_REACH)
        };
        let mut take = |members: &[Member], footing, source| {
            let frame = self.frame(footing);
            grains.par_extend(members.par_iter().filter(|member| !is_gone(member)).map(|member| Grain {
                is_anchor: member.is_anchor && !is_loosened(member, frame),
                source,
                ..self.grain(member.id, footing, frame, member.place)
            }));
        };
        take(&self.census.frost, Footing::Anchored(IVec3::ZERO), Source::Frost);
        let mut touched = BTreeMap::new();
        for (&id, block) in &self.census.blocks {
            let frame = self.frame(block.footing);
            let has_changed =
                block.members.par_iter().any(|member| is_gone(member) || is_loosened(member, frame));
            if has_changed || world_bounds(block, frame).meets(growth) {
                take(&block.members, block.footing, Source::Piece(id));
                touched.insert(id, has_changed);
            }
        }
        (grains, touched)
    }

    /// Each particle's last change, in order of id: a GPU lists those of one tick in any order.
    fn latest_changes(&self) -> Vec<&Change> {
        let newest_first = self.outcomes.iter().rev().filter_map(Mailbox::get);
        // Sorting references moves a quarter of the bytes.
        let mut changes: Vec<&Change> = newest_first.flat_map(|outcome| &outcome.changes).collect();
        changes.par_sort_by_key(|change| change.id);
        changes.dedup_by_key(|change| change.id);
        changes
    }

    fn newcomer(&self, change: &Change) -> Option<Grain> {
        let (footing, place) = match change.piece & !ANCHORED {
            LIQUID => return None,
            HELD => (Footing::Anchored(IVec3::ZERO), change.place),
            piece => {
                let slot =
                    piece.checked_sub(FIRST_FREE).filter(|&slot| (slot as usize) < self.stands.len())?;
                (Footing::Free(slot), self.scale.moved(IVec3::ZERO, heat::unpack(change.own_place())))
            }
        };
        Some(Grain {
            is_anchor: change.piece & ANCHORED != 0,
            velocity: change.velocity * self.scale.spacing(),
            ..self.grain(change.id, footing, self.frame(footing), place)
        })
    }

    fn grain(&self, id: u32, footing: Footing, frame: Frame, place: IVec3) -> Grain {
        let (seat, velocity) = match footing {
            Footing::Anchored(_) => (None, Vec3::ZERO),
            Footing::Free(slot) => {
                (Some((slot, place)), self.stands[slot as usize].velocity_at(self.scale.to_metres(place)))
            }
        };
        Grain { id, position: frame.to_world(place), seat, source: Source::New, is_anchor: false, velocity }
    }
}

pub fn world_bounds(block: &Block, frame: Frame) -> Bounds {
    let Bounds { low, high } = block.bounds;
    let corner = |k: u32| IVec3::select(glam::BVec3::new(k & 1 != 0, k & 2 != 0, k & 4 != 0), high, low);
    (0..8).map(|k| Bounds::at(frame.to_world(corner(k)))).fold(Bounds::default(), Bounds::join)
}
