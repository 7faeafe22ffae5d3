//! Builds a scene's colliders and joints in Rapier.

use super::convert::{to_pose, to_vector};
use super::mass;
use super::shapes::{Shapes, parts};
use crate::error::Result;
use crate::object::{Body, Collider, Joint, JointKind, Object};
use crate::{Scene, TICKS_PER_SECOND};
use floe::Pose;
use glam::{Quat, Vec3};
use rapier3d::prelude::*;

/// Rapier's tolerances suit bodies of about a metre, which water of this spacing goes with, m.
const METRE_SPACING: f32 = 0.1;

/// Every collider is a body from the start, switched off while it does not exist. Returns each object's.
pub(super) fn build(scene: &Scene) -> Result<(PhysicsWorld, Vec<Option<RigidBodyHandle>>)> {
    let mut rapier = PhysicsWorld::new();
    rapier.gravity = to_vector(scene.settings.gravity);
    rapier.integration_parameters.dt = 1.0 / TICKS_PER_SECOND as f32;
    rapier.integration_parameters.length_unit = scene.spacing / METRE_SPACING;
    // Merged contacts make a body creep over a bumpy mesh, such as ice.
    rapier.integration_parameters.contact_clustering = false;

    let mut shapes = Shapes::new(scene.spacing);
    let mut handles = Vec::new();
    for object in &scene.objects {
        let add = |keys| add_collider(&mut rapier, &mut shapes, (object, keys), scene.spacing);
        handles.push(object.collider().map(add).transpose()?);
    }
    let ground = rapier.insert_body(RigidBodyBuilder::fixed());
    for (object, handle) in scene.objects.iter().zip(&handles) {
        if let (Some(Body { joint: Some(joint), .. }), &Some(handle)) = (object.body(), handle) {
            let mount = scene.mount(joint).and_then(|index| handles[index]);
            add_joint(&mut rapier, joint, mount.unwrap_or(ground), handle);
        }
    }
    Ok((rapier, handles))
}

pub(super) fn add_collider(
    rapier: &mut PhysicsWorld,
    shapes: &mut Shapes,
    (object, keys): (&Object, &Collider),
    spacing: f32,
) -> Result<RigidBodyHandle> {
    let body = match &keys.body {
        Some(body) => free_body(body).additional_mass_properties(weigh(object, keys, body, spacing)?),
        None if object.path.moves() => RigidBodyBuilder::kinematic_position_based(),
        None => RigidBodyBuilder::fixed(),
    };
    let handle = rapier.insert_body(body.pose(to_pose(object.path.pose_at(0))));
    for (part, offset) in parts(&object.shape) {
        let Some(collider) = shapes.collider(&part, keys) else { continue };
        let collider = collider.position(to_pose(offset)).density(0.0);
        let collider = collider.friction(keys.surface.friction).restitution(keys.surface.bounce);
        let collider = collider.restitution_combine_rule(CoefficientCombineRule::Max);
        rapier.insert_collider(collider.collision_groups(groups(keys.layers)), Some(handle));
    }
    rapier.bodies[handle].recompute_mass_properties_from_colliders(&rapier.colliders);
    Ok(handle)
}

pub(super) fn weigh(object: &Object, keys: &Collider, body: &Body, spacing: f32) -> Result<MassProperties> {
    let weightless = || object.place.error("`collider` encloses no volume; give it a `mass` instead");
    mass::of_body(&object.shape, keys, body.weight, spacing).ok_or_else(weightless)
}

pub(super) fn groups(layers: u32) -> InteractionGroups {
    let layers = Group::from_bits_retain(layers);
    InteractionGroups::all().with_memberships(layers).with_filter(layers)
}

fn free_body(body: &Body) -> RigidBodyBuilder {
    let (slides, turns) = (!body.locked_position, !body.locked_rotation);
    RigidBodyBuilder::dynamic()
        .enabled_translations(slides.x, slides.y, slides.z)
        .enabled_rotations(turns.x, turns.y, turns.z)
        .ccd_enabled(true)
        .can_sleep(false)
}

fn add_joint(rapier: &mut PhysicsWorld, joint: &Joint, mount: RigidBodyHandle, body: RigidBodyHandle) {
    let (locked, free_axis) = match joint.kind {
        JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
        JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
    };
    let mut frame = to_pose(Pose::new(Vec3::ZERO, Quat::from_rotation_arc(Vec3::X, joint.axis)));
    frame.translation = joint.anchor.map_or(rapier.bodies[body].translation(), to_vector);
    let seen_from = |handle: RigidBodyHandle| rapier.bodies[handle].position().inverse() * frame;
    let mut data =
        GenericJointBuilder::new(locked).local_frame1(seen_from(mount)).local_frame2(seen_from(body));
    if let Some(limits) = joint.limits {
        data = data.limits(free_axis, limits);
    }
    if joint.damping > 0.0 {
        let (own, axis) = (rapier.bodies[body].mass_properties().local_mprops, seen_from(body));
        let (arm, axis) = (own.local_com - axis.translation, axis.rotation * Vector::X);
        let inertia = match joint.kind {
            JointKind::Hinge => {
                axis.dot(own.reconstruct_inertia_matrix() * axis)
                    + own.mass() * arm.cross(axis).length_squared()
            }
            JointKind::Slider => own.mass(),
        };
        data = data.motor_model(free_axis, MotorModel::ForceBased);
        data = data.motor_velocity(free_axis, 0.0, joint.damping * inertia);
    }
    rapier.insert_impulse_joint(mount, body, data.contacts_enabled(false));
}
