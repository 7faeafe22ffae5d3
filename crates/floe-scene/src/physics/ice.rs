//! Pieces of ice as Rapier bodies.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::convert::{from_pose, from_vector, to_pose, to_vector};
use super::mass::from_mass;
use super::shapes::points;
use super::{Physics, rig};
use crate::Scene;
use floe::{IceEvent, Mesh, Piece, PieceId, WeldCollider, World};
use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The name of a collider that is replaced whenever its piece changes.
const UNNAMED: u128 = 0;

#[derive(Serialize, Deserialize)]
pub(super) struct Ice {
    pub body: RigidBodyHandle,
    /// To the bodies that it has frozen around.
    welds: Vec<ImpulseJointHandle>,
}

impl Physics {
    pub fn note_ice(&mut self, event: &IceEvent, scene: &Scene) {
        match event {
            IceEvent::Formed(piece) | IceEvent::Changed(piece) => self.set_ice(piece, scene),
            IceEvent::Gone(id) => {
                if let Some(ice) = self.ice.remove(id) {
                    self.rapier.remove_body(ice.body);
                }
            }
            _ => {}
        }
    }

    /// Has the world build the pieces' shapes off the calling thread.
    pub fn prepare_ice(world: &mut World) {
        world.prepare_ice_with(shapes);
    }

    /// Tells the world how hard the last step's contacts pressed on the ice.
    pub(super) fn load_ice(&self, world: &mut World) -> floe::Result<()> {
        let rapier = &self.rapier;
        for (&id, ice) in &self.ice {
            for &own in rapier.bodies[ice.body].colliders() {
                for pair in rapier.contact_pairs_with(own) {
                    let (pose, sign) = (
                        rapier.colliders[pair.collider1].position(),
                        if pair.collider1 == own { -1.0 } else { 1.0 },
                    );
                    for manifold in
                        pair.manifolds().iter().filter(|manifold| manifold.data.num_active_contacts() > 0)
                    {
                        let pose = manifold.subshape_pos1().map_or(*pose, |part| pose * part);
                        for contact in manifold.points.iter().filter(|contact| contact.data.impulse > 0.0) {
                            let impulse = manifold.data.normal * (sign * contact.data.impulse);
                            world.load_ice(id, from_vector(pose * contact.local_p1), from_vector(impulse))?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Tells the world where the free pieces have gone.
    pub(super) fn move_ice(&mut self, world: &mut World) -> floe::Result<()> {
        for (&id, ice) in &self.ice {
            let body = &self.rapier.bodies[ice.body];
            if body.is_dynamic() && body.is_enabled() {
                let pose = from_pose(body.position());
                world.move_ice(id, pose)?;
                if self.has_strayed(pose) {
                    self.rapier.bodies[ice.body].set_enabled(false);
                }
            }
        }
        Ok(())
    }

    pub(super) fn ice_body(&self, id: PieceId) -> Option<RigidBodyHandle> {
        self.ice.get(&id).map(|ice| ice.body)
    }

    pub(super) fn set_ice(&mut self, piece: &Piece, scene: &Scene) {
        let mut shapes = BTreeMap::from_iter(piece.prepared().cloned().unwrap_or_else(|| shapes(piece)));
        let handle = match self.ice.remove(&piece.id()) {
            Some(old) => self.strip(old, |name| name != UNNAMED && shapes.remove(&name).is_some()),
            None => self.rapier.insert_body(RigidBodyBuilder::fixed().can_sleep(false).ccd_enabled(true)),
        };
        let body = &mut self.rapier.bodies[handle];
        let kind = if piece.is_anchored() { RigidBodyType::Fixed } else { RigidBodyType::Dynamic };
        body.set_body_type(kind, true);
        body.set_position(to_pose(piece.pose()), true);
        if !piece.is_anchored() {
            body.set_additional_mass_properties(from_mass(piece.mass()), true);
            body.set_linvel(to_vector(piece.velocity()), true);
            body.set_angvel(to_vector(piece.spin()), true);
        }
        for (name, shape) in shapes {
            let collider = ColliderBuilder::new(shape)
                .user_data(name)
                .density(0.0)
                .friction(scene.solid_friction(piece.liquid()));
            let collider = collider.friction_combine_rule(CoefficientCombineRule::Min);
            self.rapier
                .insert_collider(collider.collision_groups(rig::groups(scene.settings.layers)), Some(handle));
        }
        self.rapier.bodies[handle].recompute_mass_properties_from_colliders(&self.rapier.colliders);

        let bodies = scene.free_bodies().filter(|(_, object)| {
            object.collider().is_some_and(|collider| collider.layers & scene.settings.layers != 0)
        });
        let bodies = bodies.filter_map(|(index, _)| self.handles[index]);
        let held: Vec<_> = bodies.filter(|&body| self.is_held(body, piece, scene.spacing)).collect();
        let welds = held.into_iter().map(|body| self.weld(handle, body)).collect();
        self.ice.insert(piece.id(), Ice { body: handle, welds });
    }

    /// Frees a body from any ice that has frozen around it.
    pub(super) fn unweld(&mut self, body: RigidBodyHandle) {
        for ice in self.ice.values_mut() {
            let holds_it = |weld: &mut ImpulseJointHandle| {
                self.rapier.impulse_joints.get(*weld).is_some_and(|joint| joint.body2() == body)
            };
            for weld in ice.welds.extract_if(.., holds_it).collect::<Vec<_>>() {
                self.rapier.remove_impulse_joint(weld);
            }
        }
    }

    /// Takes away a piece's welds, and the colliders whose names it no longer `has`.
    fn strip(&mut self, ice: Ice, mut has: impl FnMut(u128) -> bool) -> RigidBodyHandle {
        for weld in ice.welds {
            self.rapier.remove_impulse_joint(weld);
        }
        for collider in self.rapier.bodies[ice.body].colliders().to_vec() {
            if !has(self.rapier.colliders[collider].user_data) {
                self.rapier.remove_collider(collider);
            }
        }
        ice.body
    }

    fn is_held(&self, body: RigidBodyHandle, piece: &Piece, spacing: f32) -> bool {
        let body = &self.rapier.bodies[body];
        let colliders = body.colliders().iter().map(|&collider| {
            let collider = &self.rapier.colliders[collider];
            let pose = body.position() * collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
            PlacedShape { shape: collider.shape(), pose: to_pose(piece.pose()).inverse() * pose }
        });
        body.is_enabled() && piece.holds(colliders, spacing)
    }

    fn weld(&mut self, ice: RigidBodyHandle, body: RigidBodyHandle) -> ImpulseJointHandle {
        let frame = self.rapier.bodies[ice].position().inverse() * self.rapier.bodies[body].position();
        self.rapier.insert_impulse_joint(
            ice,
            body,
            FixedJointBuilder::new().local_frame1(frame).contacts_enabled(false),
        )
    }
}

/// Each with a name that stays the same for as long as the shape does, across snapshots too.
fn shapes(piece: &Piece) -> Vec<(u128, SharedShape)> {
    if piece.is_anchored() {
        let patches: Vec<_> = piece.patches().collect();
        return patches.par_iter().with_max_len(1).filter_map(|patch| patch.cached(patch_shape)).collect();
    }
    let hulls = piece.convex_parts().iter().filter_map(|part| SharedShape::convex_hull(&points(part)));
    let parts: Vec<_> = hulls.map(|hull| (Pose::IDENTITY, hull)).collect();
    (!parts.is_empty()).then(|| (UNNAMED, SharedShape::compound(parts))).into_iter().collect()
}

fn patch_shape(mesh: &Mesh) -> Option<(u128, SharedShape)> {
    let mut hasher = DefaultHasher::new();
    mesh.vertices().iter().for_each(|vertex| vertex.to_array().map(f32::to_bits).hash(&mut hasher));
    let shape = SharedShape::trimesh_with_flags(
        points(mesh.vertices()),
        mesh.triangles().to_vec(),
        TriMeshFlags::FIX_INTERNAL_EDGES,
    );
    Some((u128::from(hasher.finish()) + 1, shape.ok()?))
}

/// A collider's shape, at a pose in a piece's frame.
struct PlacedShape<'a> {
    shape: &'a dyn Shape,
    pose: Pose,
}

impl WeldCollider for PlacedShape<'_> {
    fn bounds(&self) -> (Vec3, Vec3) {
        let aabb = self.shape.compute_aabb(&self.pose);
        (from_vector(aabb.mins), from_vector(aabb.maxs))
    }

    fn convex_centre(&self) -> Option<Vec3> {
        self.shape.is_convex().then(|| from_vector(self.pose.translation))
    }

    fn closest_point(&self, point: Vec3) -> (Vec3, bool) {
        let projection = self.shape.project_point(&self.pose, to_vector(point), false);
        (from_vector(projection.point), projection.is_inside)
    }
}
