//! The frames of free pieces, which move as the host's bodies do.

use std::collections::BTreeMap;

use super::{Ice, table::PieceMotion};
use crate::{
    boundary::ColliderPart,
    coupling::{BodyPath, Coupler},
    geometry::{Bounds, MeshStore, Pose, Primitive, Scale},
    key::{BodyId, PieceId},
};

impl Ice {
    /// For each slot, a frame at rest that no walk of the BVH enters.
    pub fn frames(&self, scale: Scale) -> impl Iterator<Item = ColliderPart> {
        self.motions.iter().map(move |motion| {
            let (rotation, pivot) = (motion.rotation, scale.to_units(motion.position));
            let shape = Primitive { rotation, pivot, ..Primitive::shapeless(Bounds::default()) };
            ColliderPart { skip: u32::MAX, ..ColliderPart::inert(shape) }
        })
    }

    /// Gives each free piece's frame a body that goes to its target, and moves the piece on.
    pub fn move_pieces(
        &mut self,
        targets: &BTreeMap<PieceId, Pose>,
        coupler: &mut Coupler,
        frames: &mut [ColliderPart],
        meshes: &mut MeshStore,
    ) {
        let scale = meshes.scale;
        for (&id, data) in &self.table.pieces {
            let Some(slot) = data.slot().map(|slot| slot as usize) else { continue };
            let from = self.motions[slot].pose();
            let to = targets.get(&id).copied().unwrap_or(from);
            let (min, max) = (scale.to_metres(data.bounds.min), scale.to_metres(data.bounds.max));
            let (local_box, mass) = ((min.midpoint(max), (max - min) / 2.0), Some(&data.mass));
            let volume = data.members.len() as f32 * scale.spacing().powi(3);
            let parent =
                coupler.add_body(BodyPath { id: BodyId::Ice(id), from, to, local_box, mass, volume }, meshes);
            if !coupler.holds(BodyId::Ice(id)) {
                coupler.bodies.note_speed(&parent);
                frames[slot] = parent.attach(frames[slot], Bounds::default(), scale);
            }

            let spin = parent.body.spin;
            let velocity =
                parent.body.velocity * scale.spacing() - spin.cross(to.rotation * data.mass.centre());
            self.motions[slot] = PieceMotion { position: to.position, rotation: to.rotation, velocity, spin };
        }
    }
}
