//! The solids of one tick, in a tree of boxes.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use super::{
    Bounds, Scale, Solid,
    contacts::{Contact, Contacts, LOOKOUT},
};

/// A box of the tree. Nodes lie in depth-first order, so that a walk needs no stack.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Node {
    /// Grown by [`LOOKOUT`], so that a walk tests a point.
    pub low: IVec3,
    /// The first node after this one's children.
    pub skip: u32,
    pub high: IVec3,
    /// An index into the solids, or [`Node::BRANCH`].
    pub solid: u32,
}

impl Node {
    pub const BRANCH: u32 = u32::MAX;
}

#[derive(Debug)]
pub struct Obstacles {
    pub scale: Scale,
    pub solids: Vec<Solid>,
    pub nodes: Vec<Node>,
    leaves: Vec<(Bounds, u32)>,
}

impl Obstacles {
    pub fn new(scale: Scale) -> Self {
        Self { scale, solids: Vec::new(), nodes: Vec::new(), leaves: Vec::new() }
    }

    /// Takes solids, each with the box that it stays in during the tick.
    pub fn rebuild(&mut self, solids: impl Iterator<Item = (Solid, Bounds)>) {
        self.solids.clear();
        self.nodes.clear();
        self.leaves.clear();
        for (solid, bounds) in solids {
            self.leaves.push((bounds.grown(self.scale.units(LOOKOUT)), self.solids.len() as u32));
            self.solids.push(solid);
        }
        if !self.leaves.is_empty() {
            grow(&mut self.leaves, &mut self.nodes);
        }
    }

    /// No point of any solid moves faster.
    pub fn fastest(&self) -> f32 {
        self.solids.iter().map(Solid::fastest).fold(0.0, f32::max)
    }

    /// The faces near a place, as they will be `later` seconds into the substep.
    #[inline(always)]
    pub fn contacts(&self, place: IVec3, later: f32) -> Contacts {
        let mut contacts = Contacts::NONE;
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            let inside = Bounds { low: node.low, high: node.high }.meets(Bounds::at(place));
            next = if inside { next + 1 } else { node.skip as usize };
            let Some(solid) = self.solids.get(node.solid as usize).filter(|_| inside) else { continue };
            let arm = self.scale.between(solid.position, place);
            let velocity = solid.velocity + solid.spin.cross(arm);
            let point = solid.rotation.conjugate() * (arm - velocity * later);
            solid.faces(point, LOOKOUT, #[inline(always)] |distance, normal| {
                if contacts.wants(distance) {
                    let (normal, rank) = (solid.rotation * normal, solid.flags & Solid::RANK);
                    contacts.add(Contact { normal, distance, velocity, rank, solid: node.solid });
                }
            });
        }
        contacts
    }

    /// Whether a place is outside all solids by at least `gap`.
    pub fn is_clear(&self, place: IVec3, gap: f32) -> bool {
        self.contacts(place, 0.0).clearance >= gap
    }

    /// Whether a jet gets from `from` to `to` without passing a wall. It may start inside a solid.
    pub fn is_open_between(&self, from: IVec3, to: IVec3) -> bool {
        const TOUCH: f32 = 0.05;
        let path = self.scale.between(from, to);
        let (direction, length) = (path.normalize_or(Vec3::Y), path.length());
        let (mut gone, mut has_left_solid) = (0.0, false);
        while gone < length {
            let clearance = self.contacts(self.scale.moved(from, direction * gone), 0.0).clearance;
            if clearance < TOUCH && has_left_solid {
                return false;
            }
            has_left_solid |= clearance >= TOUCH;
            gone += clearance.abs().max(TOUCH);
        }
        true
    }
}

/// Appends the subtree over `leaves`, halving them along their longest spread.
fn grow(leaves: &mut [(Bounds, u32)], nodes: &mut Vec<Node>) {
    let Bounds { low, high } = leaves.iter().fold(Bounds::default(), |all, leaf| all.join(leaf.0));
    let this = nodes.len();
    let solid = if let [(_, only)] = *leaves { only } else { Node::BRANCH };
    nodes.push(Node { low, skip: 0, high, solid });
    if solid == Node::BRANCH {
        let centre = |bounds: Bounds| bounds.low / 2 + bounds.high / 2;
        let spread = leaves.iter().fold(Bounds::default(), |all, leaf| all.join(Bounds::at(centre(leaf.0))));
        let (axis, half) = (spread.size().max_position(), leaves.len() / 2);
        leaves.select_nth_unstable_by_key(half, |leaf| (centre(leaf.0)[axis], leaf.1));
        let (first, second) = leaves.split_at_mut(half);
        grow(first, nodes);
        grow(second, nodes);
    }
    nodes[this].skip = nodes.len() as u32;
}
