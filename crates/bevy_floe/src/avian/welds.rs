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

/// On a joint, which is a child of the ice and so goes with it.
#[derive(Component)]
pub(super) struct Weld {
    ice: Entity,
    body: Entity,
}

#[derive(SystemParam)]
pub(super) struct Neighbours<'w, 's> {
    colliders: Query<
        'w,
        's,
        (&'static Collider, &'static ColliderOf, &'static ColliderTransform),
        (Without<Sensor>, Without<IgnoresWater>, Without<ColliderDisabled>),
    >,
    bodies: Query<'w, 's, (&'static RigidBody, &'static Position, &'static Rotation, Has<IgnoresWater>)>,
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

    /// Makes these the bodies that are fixed to the ice, each where it is now.
    pub fn weld(
        &self,
        ice: Entity,
        mut held: Vec<Entity>,
        welds: &Query<(Entity, &Weld)>,
        commands: &mut Commands,
    ) {
        welds
            .iter()
            .filter(|(_, weld)| weld.ice == ice)
            .for_each(|(joint, _)| commands.entity(joint).try_despawn());
        held.sort_unstable();
        held.dedup();
        let pose = |entity| {
            self.bodies.get(entity).ok().map(|(_, position, rotation, _)| Pose::new(position.0, rotation.0))
        };
        for body in held {
            let Some(frame) = pose(ice).zip(pose(body)).map(|(ice, body)| seen_from(ice, body)) else {
                continue;
            };
            let joint =
                FixedJoint::new(ice, body).with_local_frame1(Isometry3d::new(frame.position, frame.rotation));
            commands.spawn((Weld { ice, body }, joint, JointCollisionDisabled, ChildOf(ice)));
        }
    }
}

/// Takes away the welds of bodies that have been despawned.
pub(super) fn release(
    welds: Query<(Entity, &Weld)>,
    bodies: Query<(), With<RigidBody>>,
    mut commands: Commands,
) {
    for (joint, _) in welds.iter().filter(|(_, weld)| !bodies.contains(weld.body)) {
        commands.entity(joint).try_despawn();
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
