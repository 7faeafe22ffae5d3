//! A bounding volume hierarchy (BVH) of the colliders near the water, built anew for each tick.

use super::{Collider, ColliderPart, Walls, colliders::mark};
use crate::geometry::{
    Bounds, MeshStore, Primitive,
    bake::{MAX_CLEARANCE, Role},
};
use crate::key::Key;

/// A GPU's broad phase lists candidates in trees of this many nodes. In a smaller one a walk is as quick,
/// and a larger one's indices would not fit in 16 bits.
pub const MIN_LISTED_NODES: u32 = 8;
pub const MAX_LISTED_NODES: u32 = 0xffff;

#[derive(Debug, Default)]
pub struct Bvh {
    /// In depth-first order, so that a walk needs no stack. Each box is grown by [`MAX_CLEARANCE`], so
    /// that a walk tests a point. Free bodies have a second tree, after that of all else.
    pub nodes: Vec<ColliderPart>,
    leaves: Vec<ColliderPart>,
    order: Vec<u32>,
}

impl Bvh {
    /// Adds a collider at rest to what the next [`build`](Self::build) takes.
    pub fn add(&mut self, collider: &Collider, meshes: &mut MeshStore) {
        self.add_with(collider, meshes, |part| part);
    }

    /// The same, so that kernels can tell it by its key.
    pub fn add_marked(&mut self, key: Key, collider: &Collider, meshes: &mut MeshStore) {
        self.add_with(collider, meshes, |part| ColliderPart {
            shape: Primitive { group: mark(key), ..part.shape },
            ..part
        });
    }

    /// The same, with each part as `change` leaves it.
    pub fn add_with(
        &mut self,
        collider: &Collider,
        meshes: &mut MeshStore,
        change: impl Fn(ColliderPart) -> ColliderPart,
    ) {
        let (margin, mut parts) = (meshes.scale.units(MAX_CLEARANCE), 0);
        collider.shape.for_each_part(collider.pose, |own, pose| {
            let mut found = None;
            parts += 1;
            meshes.primitives(Role::Walls, own, pose, |shape| found = Some(shape));
            let Some(shape) = found else { return };
            let mut part = change(collider.part(shape));
            if part.has(ColliderPart::FREE) && !part.has(ColliderPart::THIN) {
                part.samples = meshes.keep_samples(&collider.shape, parts - 1, &shape);
            }
            self.leaves.push(ColliderPart {
                shape: part.shape.with_bounds(part.shape.bounds().grown(margin)),
                ..part
            });
        });
    }

    /// Replaces the tree with one of the colliders added since the last time.
    pub fn build(&mut self) {
        self.nodes.clear();
        self.order.clear();
        self.order.extend(0..self.leaves.len() as u32);
        let is_free = |leaf: &u32| self.leaves[*leaf as usize].has(ColliderPart::FREE);
        self.order.sort_unstable_by_key(|leaf| (is_free(leaf), *leaf));
        let count = self.order.partition_point(|leaf| !is_free(leaf));
        let (level, free) = self.order.split_at_mut(count);
        if !self.leaves.is_empty() {
            grow(&self.leaves, level, &mut self.nodes);
        }
        if !free.is_empty() {
            grow(&self.leaves, free, &mut self.nodes);
        }
        self.leaves.clear();
    }

    pub fn walls<'a>(&'a self, meshes: &'a MeshStore) -> Walls<'a> {
        Walls { parts: &self.nodes, meshes, scale: meshes.scale }
    }
}

/// Appends the subtree over the `chosen` leaves, halving them along their longest spread.
fn grow(leaves: &[ColliderPart], chosen: &mut [u32], nodes: &mut Vec<ColliderPart>) {
    let this = nodes.len();
    if let [only] = *chosen {
        nodes.push(leaves[only as usize]);
    } else {
        let bounds = |leaf: &u32| leaves[*leaf as usize].shape.bounds();
        let centre = |leaf: &u32| bounds(leaf).min / 2 + bounds(leaf).max / 2;
        let all = chosen.iter().map(bounds).fold(Bounds::default(), Bounds::join);
        nodes.push(ColliderPart::inert(Primitive::shapeless(all)));
        if !chosen.is_empty() {
            let spread = chosen.iter().map(centre).map(Bounds::at).fold(Bounds::default(), Bounds::join);
            let (axis, half) = (spread.size().max_position(), chosen.len() / 2);
            chosen.select_nth_unstable_by_key(half, |leaf| (centre(leaf)[axis], *leaf));
            let (first, second) = chosen.split_at_mut(half);
            grow(leaves, first, nodes);
            grow(leaves, second, nodes);
        }
    }
    nodes[this].skip = nodes.len() as u32;
}
