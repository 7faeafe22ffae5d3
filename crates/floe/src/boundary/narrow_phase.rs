//! Finds the contacts at a position.

use glam::{IVec3, Vec3, Vec3A};

use super::{
    ColliderPart,
    contacts::{Contact, Contacts},
    mesh_contacts::add_mesh_contacts,
    non_penetration::MARGIN,
};
use crate::{
    geometry::{MeshStore, Primitive, Scale, bake::CONTACT_RANGE},
    params::Params,
    particles::piece::FIRST_FREE,
};

/// The colliders of a [`Bvh`](super::Bvh), to ask about.
#[derive(Clone, Copy)]
pub struct Walls<'a> {
    pub parts: &'a [ColliderPart],
    pub meshes: &'a MeshStore,
    pub scale: Scale,
}

impl Walls<'_> {
    /// The parts whose boxes hold a position, with their indices.
    #[inline(always)]
    pub(super) fn around(&self, position: IVec3) -> impl Iterator<Item = (u32, &ColliderPart)> {
        let mut next = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                let part = self.parts.get(next)?;
                let (index, inside) = (next as u32, part.shape.bounds().holds(position));
                next = if inside { next + 1 } else { part.skip as usize };
                if inside && part.shape.kind != Primitive::SHAPELESS {
                    return Some((index, part));
                }
            },
        )
    }

    #[inline(always)]
    pub fn part_of(&self, contact: &Contact) -> &ColliderPart {
        &self.parts[contact.collider as usize]
    }

    /// The frame of a free piece of ice.
    #[inline(always)]
    pub fn frame_of(&self, piece: u32, params: &Params) -> &ColliderPart {
        &self.parts[(params.first_ice + piece - FIRST_FREE) as usize]
    }

    /// Whether a collider that moves may come near during the tick.
    pub fn is_near_moving(&self, position: IVec3) -> bool {
        self.around(position).any(|(_, part)| part.is_moving())
    }

    /// The contacts at a position, as they will be `later` seconds into the substep.
    #[inline(always)]
    pub fn contacts(&self, position: IVec3, later: f32) -> Contacts {
        let mut contacts = Contacts::NONE;
        self.find_contacts(position, later, &mut contacts);
        contacts
    }

    /// The same in place, which spares a loop over many particles a slow copy.
    #[inline(always)]
    pub fn find_contacts(&self, position: IVec3, later: f32, contacts: &mut Contacts) {
        contacts.clear();
        for (index, part) in self.around(position) {
            let arm = self.scale.between(part.shape.pivot, position);
            let velocity = if part.is_moving() { part.velocity_at(arm).into() } else { Vec3A::ZERO };
            let (point, flags) = (
                part.shape.local_point(Vec3A::from(arm) - velocity * later),
                part.flags & ColliderPart::RANK,
            );
            let like = Contact { velocity, flags, collider: index, ..Contact::UNUSED };
            if part.shape.kind == Primitive::MESH {
                add_mesh_contacts(self.meshes.words_of(&part.shape), part, point.into(), like, contacts);
                continue;
            }
            part.faces(
                point,
                CONTACT_RANGE,
                #[inline(always)]
                |distance, normal| {
                    if contacts.wants(distance) {
                        contacts.add(Contact { normal: part.shape.rotation * normal, distance, ..like });
                    }
                },
            );
        }
    }

    /// Whether a position is in a solid mesh, whose contacts do not tell that where its walls count as sheets.
    fn is_buried(&self, position: IVec3) -> bool {
        self.around(position).any(|(_, part)| {
            part.shape.kind == Primitive::MESH
                && !part.has(ColliderPart::THIN)
                && self.meshes.is_solid_at(&part.shape, part.shape.point_at(position, self.scale))
        })
    }

    /// Whether a position is outside all colliders by at least `gap`.
    pub fn is_clear(&self, position: IVec3, gap: f32) -> bool {
        self.contacts(position, 0.0).clearance >= gap && !self.is_buried(position)
    }

    /// The way from a position outside all colliders to one that is clear of them by `gap`, if there is room for that.
    pub fn way_clear(&self, position: IVec3, gap: f32) -> Option<Vec3> {
        let contacts = self.contacts(position, 0.0);
        if contacts.clearance <= 0.0 || self.is_buried(position) {
            return None;
        }
        let way = contacts.iter().fold(Vec3A::ZERO, |way, contact| {
            way + contact.normal * (gap - contact.distance - way.dot(contact.normal)).max(0.0)
        });
        (way == Vec3A::ZERO || self.is_clear(self.scale.moved(position, way), 0.9 * gap))
            .then_some(way.into())
    }

    /// The share of a way, in spacings, that a particle can go before it runs into a wall.
    pub fn free_share(&self, from: IVec3, way: Vec3) -> f32 {
        let ((direction, length), mut gone) = (way.normalize_and_length(), 0.0);
        while gone < length {
            let contacts = self.contacts(self.scale.moved(from, direction * gone), 0.0);
            let until = |contact: &Contact| {
                (contact.distance - MARGIN).max(0.01) / (-contact.normal.dot(direction.into())).max(1e-6)
            };
            let stride =
                contacts.iter().map(until).fold(contacts.clearance.max(CONTACT_RANGE) - MARGIN, f32::min);
            if stride < 0.05 {
                return gone / length;
            }
            gone += stride;
        }
        1.0
    }

    /// Whether a jet gets from `from` to `to` without passing a wall. It may start inside a solid.
    pub fn is_open_between(&self, from: IVec3, to: IVec3) -> bool {
        const TOUCH: f32 = 0.05;
        let path = self.scale.between(from, to);
        let (direction, length) = (path.normalize_or(Vec3::Y), path.length());
        let (mut gone, mut has_left_solid) = (0.0, false);
        while gone < length {
            let position = self.scale.moved(from, direction * gone);
            let clearance = self.contacts(position, 0.0).clearance;
            if clearance < TOUCH && has_left_solid {
                return false;
            }
            has_left_solid = has_left_solid || clearance >= TOUCH && !self.is_buried(position);
            gone += clearance.abs().max(TOUCH);
        }
        true
    }
}
