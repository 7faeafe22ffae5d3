//! Fixes the bodies that ice has frozen around to it. Contacts would squeeze them out.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use floe::{Piece, Pose, WeldCollider};

use crate::entities::colliders::IgnoresWater;

/// Colliders further than this from a piece's bounding box, in spacings, cannot touch it.
const BROAD_PHASE_MARGIN: f32 = 1.0;

/// On a joint: the ice, which it goes with.
#[derive(Component)]
#[relationship(relationship_target = Welds)]
pub(super) struct WeldOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = WeldOf, linked_spawn)]
pub(super) struct Welds(Vec<Entity>);

#[derive(SystemParam)]
pub(super) struct Neighbours<'w, 's> {
    colliders: Query<
        'w,
        's,
        (&'static Collider, &'static ColliderOf, &'static ColliderTransform),
        (Without<Sensor>, Without<IgnoresWater>, Without<ColliderDisabled>),
    >,
    bodies: Query<
        'w,
        's,
        (&'static RigidBody, &'static Position, &'static Rotation, Has<IgnoresWater>),
        Without<RigidBodyDisabled>,
    >,
    welds: Query<'w, 's, &'static Welds>,
    joints: Query<'w, 's, (Entity, &'static FixedJoint)>,
}

/// The colliders of dynamic bodies near a piece, sorted by body.
pub(super) struct Near(Vec<PlacedCollider>);

struct PlacedCollider {
    body: Entity,
    collider: Collider,
    /// In the piece's frame.
    pose: Pose,
}

fn seen_from(frame: Pose, pose: Pose) -> Pose {
    let back = frame.rotation.conjugate();
    Pose::new(back * (pose.position - frame.position), (back * pose.rotation).normalize())
}

impl Neighbours<'_, '_> {
    pub fn near(&self, piece: &Piece, spacing: f32) -> Near {
        let boxes =
            piece.patches().map(|patch| floe::Shape::Mesh(patch.mesh().clone()).bounds(Pose::IDENTITY));
        let (min, max) = boxes.reduce(|all, own| (all.0.min(own.0), all.1.max(own.1))).unwrap_or_default();
        let margin = BROAD_PHASE_MARGIN * spacing;
        let reach = ColliderAabb::from_min_max(min - margin, max + margin);
        let near = self.colliders.iter().filter_map(|(collider, owner, offset)| {
            let (kind, position, rotation, is_ignored) = self.bodies.get(owner.body).ok()?;
            (kind.is_dynamic() && !is_ignored).then_some(())?;
            let pose =
                Pose::new(position.0 + rotation.0 * offset.translation, rotation.0 * offset.rotation.0);
            let pose = seen_from(piece.pose(), pose);
            collider.aabb(pose.position, pose.rotation).intersects(&reach).then(|| PlacedCollider {
                body: owner.body,
                collider: collider.clone(),
                pose,
            })
        });
        let mut near: Vec<_> = near.collect();
        near.sort_by_key(|placed| placed.body);
        Near(near)
    }

    /// Makes these the bodies that are fixed to the ice, each new one where it is now. Returns whether
    /// that took the ice's collider away.
    pub fn weld(&self, ice: Entity, mut held: Vec<Entity>, commands: &mut Commands) -> bool {
        held.sort_unstable();
        held.dedup();
        for (weld, joint) in self.joints.iter_many(self.welds.get(ice).into_iter().flat_map(|welds| &welds.0))
        {
            match held.binary_search(&joint.body2) {
                Ok(index) => _ = held.remove(index),
                Err(_) => commands.entity(weld).try_despawn(),
            }
        }
        let Ok((_, position, rotation, _)) = self.bodies.get(ice) else { return false };
        let ice_pose = Pose::new(position.0, rotation.0);
        for &body in &held {
            let Ok((RigidBody::Dynamic, position, rotation, _)) = self.bodies.get(body) else { continue };
            let frame = seen_from(ice_pose, Pose::new(position.0, rotation.0));
            let joint =
                FixedJoint::new(ice, body).with_local_frame1(Isometry3d::new(frame.position, frame.rotation));
            // Avian 0.7 corrupts its islands if a joint disables contacts that exist, so they go first.
            commands.entity(ice).remove::<Collider>();
            commands.spawn((WeldOf(ice), joint, JointCollisionDisabled));
        }
        !held.is_empty()
    }
}

/// Takes away the welds of bodies that have been despawned.
pub(super) fn release(
    welds: Query<(Entity, &FixedJoint), With<WeldOf>>,
    bodies: Query<(), With<RigidBody>>,
    mut commands: Commands,
) {
    for (weld, _) in welds.iter().filter(|(_, joint)| !bodies.contains(joint.body2)) {
        commands.entity(weld).try_despawn();
    }
}

impl Near {
    pub fn held_by(&self, piece: &Piece, spacing: f32) -> Vec<Entity> {
        let bodies = self.0.chunk_by(|a, b| a.body == b.body);
        bodies
            .filter(|&colliders| piece.holds(colliders, spacing))
            .map(|colliders| colliders[0].body)
            .collect()
    }
}

impl WeldCollider for &PlacedCollider {
    fn bounds(&self) -> (Vec3, Vec3) {
        let aabb = self.collider.aabb(self.pose.position, self.pose.rotation);
        (aabb.min, aabb.max)
    }

    fn convex_centre(&self) -> Option<Vec3> {
        self.collider.shape_scaled().is_convex().then_some(self.pose.position)
    }

    fn closest_point(&self, point: Vec3) -> (Vec3, bool) {
        self.collider.project_point(self.pose.position, self.pose.rotation, point, false)
    }
}
