//! Fixes the bodies that ice has frozen around to it. Contacts would squeeze them out.

use avian3d::{
    parry::{
        query::{Ray, RayCast},
        shape::Triangle,
    },
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};
use floe::{Piece, Pose};

use crate::IgnoresWater;

/// Ice that is nearer to a body than this, in spacings, touches it.
const TOUCH: f32 = 1.0;
/// Ice holds a body that it reaches this far into, in spacings.
const BITE: f32 = 0.4;
/// Ice holds a body that it touches from directions whose cosine is below this.
const OPPOSED: f32 = -0.7;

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

/// Dynamic bodies' colliders, with their poses in a piece's frame.
pub(super) struct Near(Vec<(Entity, Collider, Pose)>);

fn seen_from(frame: Pose, pose: Pose) -> Pose {
    let back = frame.rotation.conjugate();
    Pose::new(back * (pose.position - frame.position), (back * pose.rotation).normalize())
}

impl Neighbours<'_, '_> {
    pub fn near(&self, piece: &Piece, spacing: f32) -> Near {
        let (low, high) = floe::Shape::Mesh(piece.surface().clone()).bounds(Pose::IDENTITY);
        let reach = ColliderAabb::from_min_max(low - TOUCH * spacing, high + TOUCH * spacing);
        let near = self.colliders.iter().filter_map(|(collider, owner, offset)| {
            let (kind, position, rotation, is_ignored) = self.bodies.get(owner.body).ok()?;
            (kind.is_dynamic() && !is_ignored).then_some(())?;
            let pose =
                Pose::new(position.0 + rotation.0 * offset.translation, rotation.0 * offset.rotation.0);
            let pose = seen_from(piece.pose(), pose);
            collider
                .aabb(pose.position, pose.rotation)
                .intersects(&reach)
                .then(|| (owner.body, collider.clone(), pose))
        });
        Near(near.collect())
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
        let held =
            self.0.iter().filter(|(_, collider, pose)| is_held(collider, *pose, piece.surface(), spacing));
        held.map(|(body, ..)| *body).collect()
    }
}

/// Whether the ice has closed over a collider, reaches into it, or faces it from opposite sides.
fn is_held(collider: &Collider, pose: Pose, ice: &floe::Mesh, spacing: f32) -> bool {
    let triangles =
        || ice.triangles().iter().map(|triangle| triangle.map(|index| ice.vertices()[index as usize]));
    // The tilt keeps the ray off the edges of a surface that was made on a grid.
    let up = Ray::new(pose.position, Vec3::new(0.0137, 1.0, 0.0291));
    let crossings = || {
        triangles().filter(|&[a, b, c]| Triangle::new(a, b, c).intersects_local_ray(&up, f32::MAX)).count()
    };
    if collider.shape_scaled().is_convex() && crossings() % 2 == 1 {
        return true;
    }
    let (reach, mut facing) = (TOUCH * spacing, Vec::<Vec3>::new());
    let near = collider.aabb(pose.position, pose.rotation).grow(Vec3::splat(reach));
    for [a, b, c] in triangles() {
        let middle = (a + b + c) / 3.0;
        let Some(normal) =
            (b - a).cross(c - a).try_normalize().filter(|_| middle.clamp(near.min, near.max) == middle)
        else {
            continue;
        };
        let (nearest, is_inside) = collider.project_point(pose.position, pose.rotation, middle, false);
        if is_inside && nearest.distance(middle) > BITE * spacing {
            return true;
        }
        let gap = if is_inside { Vec3::ZERO } else { nearest - middle };
        let faces_it = gap.length() < reach && gap.dot(normal) >= 0.7 * gap.length();
        if faces_it && facing.iter().all(|other| other.dot(normal) < 0.97) {
            facing.push(normal);
        }
    }
    facing.iter().any(|one| facing.iter().any(|other| one.dot(*other) < OPPOSED))
}
