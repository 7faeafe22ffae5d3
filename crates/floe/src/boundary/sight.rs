//! How near the walls are, and whether one stands between two places.

use glam::{IVec3, Vec3};

use super::{ColliderPart, Walls};
use crate::geometry::{
    Primitive,
    bake::{CONTACT_RANGE, octree::leaf},
};

/// A line of sight stops this far from the plane of each face, and is blocked within twice that.
pub const GRAZING: f32 = 0.03;

/// A flat wall takes two strides, and passing an edge a few more.
pub const MAX_STRIDES: u32 = 8;

/// The most on the long way to a collider.
pub const MAX_LONG_STRIDES: u32 = 64;

impl Walls<'_> {
    /// Whether a collider that is not this body's, free or not, may be within `range`.
    pub fn is_near_other(&self, position: IVec3, range: f32, body: u32) -> bool {
        self.around(position).filter(|(_, part)| part.body != body).any(|(_, part)| {
            let point = part.shape.point_at(position, self.scale);
            if part.shape.kind == Primitive::MESH {
                let leaf = leaf(self.meshes.words_of(&part.shape), point);
                return !leaf.list.is_empty() || leaf.is_solid || leaf.clearance < range;
            }
            let distance = part.shape.outer_surface(point).0;
            (if part.has(ColliderPart::THIN) { distance.abs() } else { distance }) < range
        })
    }

    /// Whether the short way between two particles is free of walls. Free bodies do not count.
    pub fn sees(&self, from: IVec3, to: IVec3) -> bool {
        let level = Self {
            parts: &self.parts
                [..self.parts.first().map_or(0, |root| root.skip.min(self.parts.len() as u32) as usize)],
            ..*self
        };
        level.march(from, to, MAX_STRIDES, |_| false)
    }

    /// Whether the way from a particle leads to a place, or to the collider of this [mark](super::colliders::mark), past no other.
    pub fn reaches(&self, from: IVec3, to: IVec3, mark: u32) -> bool {
        self.march(from, to, MAX_LONG_STRIDES, |part| part.shape.group == mark)
    }

    #[inline(always)]
    fn march(&self, from: IVec3, to: IVec3, strides: u32, is_goal: impl Fn(&ColliderPart) -> bool) -> bool {
        let path = self.scale.between(from, to);
        let (direction, length, mut gone) = (path.normalize_or(Vec3::Y), path.length(), 0.0);
        for _ in 0..strides {
            if gone >= length {
                break;
            }
            let contacts = self.contacts(self.scale.moved(from, direction * gone), 0.0);
            // A stride that ended on a sheet could be on either side of it.
            let mut stride = contacts.clearance.max(CONTACT_RANGE) - GRAZING;
            for contact in contacts.iter() {
                let closing = -contact.normal.dot(direction.into());
                if closing > 1e-3 {
                    if contact.distance < 2.0 * GRAZING {
                        return is_goal(self.part_of(contact));
                    }
                    stride = stride.min((contact.distance - GRAZING) / closing);
                }
            }
            gone += stride;
        }
        gone >= length
    }
}
