//! The solids of one tick, in a tree of boxes.

use glam::{IVec3, Vec3};

use super::{
    Bounds, Scale, Solid,
    contacts::{Contact, Contacts, LOOKOUT, REACH},
    meshes::{Meshes, Role},
};
use crate::{Pose, Shape};

#[derive(Debug)]
pub struct Obstacles {
    pub scale: Scale,
    /// In depth-first order, so that a walk needs no stack. Each box is grown by [`LOOKOUT`], so
    /// that a walk tests a point.
    pub tree: Vec<Solid>,
    pub meshes: Meshes,
    leaves: Vec<Solid>,
    order: Vec<u32>,
}

impl Obstacles {
    pub fn new(scale: Scale) -> Self {
        Self { scale, tree: Vec::new(), meshes: Meshes::default(), leaves: Vec::new(), order: Vec::new() }
    }

    /// Adds a shape's solids, as `dress` changes them, to those that the next [`build`](Self::build) takes.
    pub fn add(&mut self, shape: &Shape, pose: Pose, dress: impl Fn(Solid) -> Solid) {
        self.meshes.parts_as(Role::Walls, shape, pose, self.scale, |solid| {
            let solid = dress(solid);
            self.leaves.push(solid.within(solid.bounds().grown(self.scale.units(LOOKOUT))));
        });
    }

    /// Whether a place is inside the filled shape of a zone.
    #[inline]
    pub fn holds(&self, zone: &Solid, place: IVec3) -> bool {
        zone.bounds().meets(Bounds::at(place)) && {
            let point = zone.own_point(self.scale.between(zone.pivot, place));
            if zone.kind == Solid::MESH { self.meshes.holds(zone, point) } else { zone.contains(point) }
        }
    }

    /// Replaces the tree with one of the solids added since the last time.
    pub fn build(&mut self) {
        self.tree.clear();
        self.order.clear();
        self.order.extend(0..self.leaves.len() as u32);
        if !self.leaves.is_empty() {
            grow(&self.leaves, &mut self.order, &mut self.tree);
        }
        self.leaves.clear();
    }

    /// The solids whose boxes hold a place, with their indices.
    #[inline(always)]
    fn around(&self, place: IVec3) -> impl Iterator<Item = (u32, &Solid)> {
        let mut next = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                let solid = self.tree.get(next)?;
                let (index, inside) = (next as u32, solid.bounds().meets(Bounds::at(place)));
                next = if inside { next + 1 } else { solid.skip as usize };
                if inside && solid.kind != Solid::BRANCH {
                    return Some((index, solid));
                }
            },
        )
    }

    /// Whether a place is in a solid mesh, whose faces tell that only near its surface.
    fn is_buried(&self, place: IVec3) -> bool {
        self.around(place).filter(|(_, solid)| solid.kind == Solid::MESH).any(|(_, solid)| {
            self.meshes.buries(solid, solid.own_point(self.scale.between(solid.pivot, place)), self.scale)
        })
    }

    /// The faces near a place, as they will be `later` seconds into the substep.
    #[inline(always)]
    pub fn contacts(&self, place: IVec3, later: f32) -> Contacts {
        let mut contacts = Contacts::NONE;
        for (index, solid) in self.around(place) {
            let arm = self.scale.between(solid.pivot, place);
            let velocity = solid.velocity_at(arm);
            let (point, flags) = (solid.own_point(arm - velocity * later), solid.flags & Solid::RANK);
            let like = Contact { velocity, flags, solid: index, ..Contact::UNUSED };
            if solid.kind == Solid::MESH {
                self.meshes.add_faces(solid, point, like, &mut contacts);
                continue;
            }
            solid.faces(
                point,
                REACH,
                #[inline(always)]
                |distance, normal| {
                    if contacts.wants(distance) {
                        contacts.add(Contact { normal: solid.rotation * normal, distance, ..like });
                    }
                },
            );
        }
        contacts
    }

    /// Whether a place is outside all solids by at least `gap`.
    pub fn is_clear(&self, place: IVec3, gap: f32) -> bool {
        self.contacts(place, 0.0).clearance >= gap && !self.is_buried(place)
    }

    /// Whether a jet gets from `from` to `to` without passing a wall. It may start inside a solid.
    pub fn is_open_between(&self, from: IVec3, to: IVec3) -> bool {
        const TOUCH: f32 = 0.05;
        let path = self.scale.between(from, to);
        let (direction, length) = (path.normalize_or(Vec3::Y), path.length());
        let (mut gone, mut has_left_solid) = (0.0, false);
        while gone < length {
            let place = self.scale.moved(from, direction * gone);
            let clearance = self.contacts(place, 0.0).clearance;
            if clearance < TOUCH && has_left_solid {
                return false;
            }
            has_left_solid = has_left_solid || clearance >= TOUCH && !self.is_buried(place);
            gone += clearance.abs().max(TOUCH);
        }
        true
    }
}

/// Appends the subtree over the `chosen` leaves, halving them along their longest spread.
fn grow(leaves: &[Solid], chosen: &mut [u32], tree: &mut Vec<Solid>) {
    let this = tree.len();
    if let [only] = *chosen {
        tree.push(leaves[only as usize]);
    } else {
        let bounds = |leaf: &u32| leaves[*leaf as usize].bounds();
        let centre = |leaf: &u32| bounds(leaf).low / 2 + bounds(leaf).high / 2;
        tree.push(Solid::branch(chosen.iter().map(bounds).fold(Bounds::default(), Bounds::join)));
        let spread = chosen.iter().map(centre).map(Bounds::at).fold(Bounds::default(), Bounds::join);
        let (axis, half) = (spread.size().max_position(), chosen.len() / 2);
        chosen.select_nth_unstable_by_key(half, |leaf| (centre(leaf)[axis], *leaf));
        let (first, second) = chosen.split_at_mut(half);
        grow(leaves, first, tree);
        grow(leaves, second, tree);
    }
    tree[this].skip = tree.len() as u32;
}
