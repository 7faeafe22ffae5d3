//! What may disturb sleeping water.

use bytemuck::bytes_of;
use crc32fast::Hasher;

use crate::{
    boundary::ColliderPart,
    coupling::Body,
    geometry::{Bounds, Primitive, Scale, bake::CONTACT_RANGE},
    sources::ForceField,
    sph::kernel::SUPPORT,
    thermal::HeatZone,
};

/// All that a tick has in or near the water.
pub struct Surroundings<'a> {
    pub scale: Scale,
    /// As last reported.
    pub water: Bounds,
    pub colliders: &'a [ColliderPart],
    pub ice_frames: &'a [ColliderPart],
    pub bodies: &'a [Body],
    pub drains: &'a [Primitive],
    pub pauses: &'a [Primitive],
    pub force_fields: &'a [ForceField],
    pub heat_zones: &'a [HeatZone],
}

impl Surroundings<'_> {
    fn may_touch(&self, shape: &Primitive) -> bool {
        shape.kind != Primitive::SHAPELESS
            && shape.bounds().meets(self.water.grown(self.scale.units(CONTACT_RANGE)))
    }

    fn touching_colliders(&self) -> impl Iterator<Item = &ColliderPart> {
        self.colliders.iter().filter(|part| self.may_touch(&part.shape))
    }

    /// Whether a force, a source of heat or a collider that the host moves may reach the water.
    pub(super) fn drives_water(&self) -> bool {
        self.force_fields.iter().any(|field| self.may_touch(&field.zone))
            || self.heat_zones.iter().any(|source| self.may_touch(&source.zone))
            || self
                .touching_colliders()
                .any(|part| part.is_moving() && !part.has(ColliderPart::FREE | ColliderPart::PAUSED))
    }

    /// The top speed of free ice and of the bodies that may touch the water, spacings/s.
    pub(super) fn fastest_body(&self) -> f32 {
        let parts = self.touching_colliders().chain(self.ice_frames);
        // A light, slender one has no collider.
        let is_near =
            |body: &&Body| self.water.grown(self.scale.units(body.radius + SUPPORT)).holds(body.pivot);
        let slender = self.bodies.iter().filter(|body| body.is_slender()).filter(is_near);
        parts
            .filter_map(|part| self.bodies.get(part.body as usize))
            .chain(slender)
            .map(Body::fastest)
            .fold(0.0, f32::max)
    }

    /// Changes when a collider, a drain or a pause comes, goes or changes in the water. It does not depend on
    /// their order or keys, or on where meshes are stored, so a level that is set again after a restore matches.
    pub(super) fn fingerprint(&self) -> u32 {
        let colliders = self.touching_colliders().map(|part| match part.is_moving() {
            true => crc32fast::hash(bytes_of(&part.shape.size.extend(part.inverse_mass))),
            false => hash_still(&part.shape, part.flags & !ColliderPart::NEW, part.temperature),
        });
        let zones = self.drains.iter().chain(self.pauses).filter(|zone| self.may_touch(zone));
        colliders
            .chain(zones.map(|zone| hash_still(zone, ColliderPart::FIXED, 0.0)))
            .fold(0, u32::wrapping_add)
    }
}

/// Snapshots store the sum of these, so the words are part of their format: with others, sleeping water
/// would wake when it is restored.
fn hash_still(shape: &Primitive, flags: u32, temperature: f32) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(bytes_of(&[shape.min.extend(0), shape.max.extend(shape.kind as i32)]));
    hasher.update(bytes_of(&shape.rotation));
    hasher.update(bytes_of(&shape.pivot.extend(flags as i32)));
    hasher.update(bytes_of(&shape.offset));
    hasher.update(bytes_of(&u32::MAX));
    hasher.update(bytes_of(&shape.size));
    hasher.update(&[0; 52]);
    hasher.update(bytes_of(&[temperature, 0.0, 0.0, 0.0]));
    hasher.finalize()
}
