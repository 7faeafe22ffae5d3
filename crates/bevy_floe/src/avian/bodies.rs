//! Tells the water of Avian's colliders and bodies, and gives the bodies its push.
//!
//! A body that can move is one solid, made of all its colliders. Any other collider is a solid of its
//! own, so that the water skips those of a large level that are far away.

use std::hash::{BuildHasher, Hash, Hasher};

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData, system::SystemParam},
    platform::hash::FixedHasher,
    prelude::*,
};
use floe::Pose;

use super::shapes;
use crate::{
    config::WaterSettings,
    entities::{
        colliders::{Covered, IgnoresWater, Solid, WaterCollider},
        frames::EnginePose,
        roster::Roster,
        shape::WaterShape,
        shaping::{EngineShape, Shaping},
    },
    extra::Extra,
    messages::WaterImpulse,
    simulation::{cadence::Cadence, waters::Waters},
};

/// A body under this share of the lightest liquid's density has most likely been left at Avian's default density.
const SUSPECT_DENSITY: f32 = 0.005;

#[derive(QueryData)]
pub(super) struct Thing {
    entity: Entity,
    collider: Option<&'static Collider>,
    offset: Option<&'static ColliderTransform>,
    owner: Option<&'static ColliderOf>,
    body: Option<&'static RigidBody>,
    parts: Option<&'static RigidBodyColliders>,
    options: Option<&'static WaterCollider>,
    has_shape: Has<WaterShape>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
    is_frozen: Has<RigidBodyDisabled>,
    is_ignored: Has<IgnoresWater>,
    shape: Option<&'static EngineShape>,
    solid: Option<&'static Solid>,
    is_covered: Has<Covered>,
    wants_shape: Has<Shaping>,
    layers: Option<&'static CollisionLayers>,
}

impl ThingItem<'_, '_> {
    fn can_move(&self) -> bool {
        self.body.is_some_and(|body| !body.is_static())
    }

    fn memberships(&self) -> u32 {
        self.layers.map_or(u32::MAX, |own| own.memberships.0)
    }

    /// The water collides with the members of its own `layers`, unless they collide with nothing.
    fn is_tangible(&self, layers: u32) -> bool {
        let meets = |own: &CollisionLayers| own.memberships.0 & layers != 0 && own.filters != LayerMask::NONE;
        self.collider.is_some()
            && self.layers.is_none_or(meets)
            && !(self.is_sensor || self.is_disabled || self.is_ignored)
    }
}

type Things<'w, 's> = Query<
    'w,
    's,
    Thing,
    Or<(With<Collider>, With<RigidBody>, With<EngineShape>, With<Solid>, With<Covered>)>,
>;

/// The components whose coming and going decide what is a solid.
pub(super) type Structure = (
    Collider,
    ColliderOf,
    RigidBody,
    Sensor,
    ColliderDisabled,
    RigidBodyDisabled,
    WaterShape,
    CollisionLayers,
    Shaping,
);

/// A collider of a body goes where that does.
pub(super) fn track(
    mut moved: Query<
        (Entity, &Position, &Rotation, Option<&mut EnginePose>),
        (
            Or<(Changed<Position>, Changed<Rotation>)>,
            Or<(With<RigidBody>, (With<Collider>, Without<ColliderOf>))>,
        ),
    >,
    left: Query<Entity, (With<EnginePose>, Without<RigidBody>, Or<(With<ColliderOf>, Without<Collider>)>)>,
    mut commands: Commands,
) {
    for (entity, position, rotation, known) in &mut moved {
        let pose = EnginePose(Pose::new(position.0, rotation.0));
        match known {
            Some(mut known) => _ = known.set_if_neq(pose),
            None => _ = commands.entity(entity).try_insert(pose),
        }
    }
    left.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<EnginePose>());
}

pub(super) fn describe(
    things: Things,
    bodies: Query<(Entity, &RigidBody)>,
    reshaped: Query<Entity, Changed<Collider>>,
    edited: Query<(), Changed<WaterCollider>>,
    roster: Res<Roster>,
    (settings, extras): (Res<WaterSettings>, Query<&Extra<WaterSettings>>),
    mut seen: Local<(u64, u32)>,
    masses: Masses,
    mut commands: Commands,
) {
    // A body has one shape for all waters, so that takes in the colliders which any of them meets.
    let layers = extras.iter().fold(settings.layers, |layers, extra| layers | extra.layers);
    let is_rearranged = roster.has_changed(&mut seen.0) | (std::mem::replace(&mut seen.1, layers) != layers)
        || !edited.is_empty();
    let all = is_rearranged.then(|| things.iter());
    let moving = bodies.iter().filter(|(_, body)| !body.is_static()).map(|(entity, _)| entity);
    let few = (!is_rearranged).then(|| things.iter_many(moving.chain(&reshaped)));
    let due = all.into_iter().flatten().chain(few.into_iter().flatten());
    let (joints, mut parts) = (masses.joints(), Vec::new());
    for thing in due.filter(|thing| !thing.is_ignored || thing.wants_shape) {
        let owner =
            thing.owner.filter(|owner| owner.body != thing.entity).and_then(|it| things.get(it.body).ok());
        parts.clear();
        let mut memberships = if thing.is_tangible(layers) { thing.memberships() } else { 0 };
        if thing.can_move() {
            let tangible = thing.parts.into_iter().flatten().filter_map(|part| things.get(part).ok());
            parts.extend(tangible.filter(|part| part.is_tangible(layers)).filter_map(|part| {
                memberships |= part.memberships();
                let offset = part.offset.filter(|_| part.entity != thing.entity);
                Some((
                    part.collider?,
                    offset.map_or(Pose::IDENTITY, |it| Pose::new(it.translation, it.rotation.0)),
                ))
            }));
        }
        let is_covered = match &owner {
            Some(owner) => owner.can_move() || owner.is_ignored || owner.has_shape && owner.options.is_some(),
            None => {
                !thing.can_move() && thing.parts.is_some() && thing.collider.is_none() && !thing.has_shape
            }
        };
        let is_solid = !is_covered && !thing.is_ignored && (!parts.is_empty() || thing.is_tangible(layers));
        if parts.is_empty() {
            // A sensor or a part lends its shape to the entity's other components.
            parts.extend(thing.collider.map(|collider| (collider, Pose::IDENTITY)));
        }

        let (entity, signature) = (thing.entity, signature(&parts));
        let is_free = thing.body.is_some_and(RigidBody::is_dynamic) && !thing.is_frozen;
        if parts.is_empty() && thing.shape.is_some() {
            commands.entity(entity).try_remove::<EngineShape>();
        } else if !parts.is_empty() && thing.shape.is_none_or(|shape| shape.signature != signature) {
            let volume = parts.iter().map(|(collider, _)| shapes::volume(collider)).sum();
            commands.entity(entity).try_insert(EngineShape {
                recipe: shapes::recipe(&parts),
                signature,
                volume,
            });
        }

        let solid = (is_solid || is_free && thing.options.is_some()).then(|| {
            // A body that keeps moving would have the ice regrouped at every tick.
            let plain = WaterCollider::default().anchors_ice(!thing.can_move());
            let mut options =
                thing.options.or(owner.and_then(|owner| owner.options)).copied().unwrap_or(plain);
            options.mass = is_free.then(|| masses.weigh(thing.entity, &joints)).flatten();
            Solid { options, memberships: if is_solid { memberships } else { u32::MAX } }
        });
        match solid {
            _ if solid.as_ref() == thing.solid => {}
            Some(solid) => _ = commands.entity(entity).try_insert(solid),
            None => _ = commands.entity(entity).try_remove::<Solid>(),
        }
        match is_covered {
            _ if is_covered == thing.is_covered => {}
            true => _ = commands.entity(entity).try_insert(Covered),
            false => _ = commands.entity(entity).try_remove::<Covered>(),
        }
    }
}

/// Shapes are told apart by address. A recipe holds on to them, so none can be reused.
fn signature(parts: &[(&Collider, Pose)]) -> u64 {
    let mut hasher = FixedHasher.build_hasher();
    for (collider, pose) in parts {
        std::sync::Arc::as_ptr(&collider.shape_scaled().0).cast::<()>().hash(&mut hasher);
        (pose.position.to_array().map(f32::to_bits), pose.rotation.to_array().map(f32::to_bits))
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// A joint to something static, in the body's own frame.
pub(super) enum Mount {
    Hinge { point: Vec3, axis: Vec3 },
    Slider { axis: Vec3 },
}

#[derive(SystemParam)]
pub(super) struct Masses<'w, 's> {
    bodies: Query<
        'w,
        's,
        (
            &'static ComputedMass,
            &'static ComputedCenterOfMass,
            &'static ComputedAngularInertia,
            Option<&'static LockedAxes>,
            Option<&'static GravityScale>,
        ),
    >,
    kinds: Query<'w, 's, &'static RigidBody>,
    hinges: Query<'w, 's, &'static RevoluteJoint, Without<JointDisabled>>,
    sliders: Query<'w, 's, &'static PrismaticJoint, Without<JointDisabled>>,
}

impl Masses<'_, '_> {
    fn joints(&self) -> EntityHashMap<Mount> {
        let mounted = |ends: [(Entity, Option<Isometry3d>); 2]| {
            let is_fixed = |entity| !self.kinds.get(entity).is_ok_and(|kind| !kind.is_static());
            let (body, frame) = ends[(0..2).find(|&end| is_fixed(ends[1 - end].0))?];
            Some((body, frame?))
        };
        let hinges = self.hinges.iter().filter_map(|joint| {
            let (body, frame) =
                mounted([(joint.body1, joint.local_frame1()), (joint.body2, joint.local_frame2())])?;
            Some((
                body,
                Mount::Hinge { point: frame.translation.into(), axis: frame.rotation * joint.hinge_axis },
            ))
        });
        let sliders = self.sliders.iter().filter_map(|joint| {
            let (body, frame) =
                mounted([(joint.body1, joint.local_frame1()), (joint.body2, joint.local_frame2())])?;
            Some((body, Mount::Slider { axis: frame.rotation * joint.slider_axis }))
        });
        hinges.chain(sliders).collect()
    }

    /// `None` for a body that no force can move.
    fn weigh(&self, entity: Entity, joints: &EntityHashMap<Mount>) -> Option<floe::Mass> {
        let (mass, centre, inertia, locks, gravity) = self.bodies.get(entity).ok()?;
        let (kilograms, mut locks) =
            (Some(mass.value()).filter(|mass| mass.is_normal())?, locks.copied().unwrap_or_default());
        let mut tensor = inertia.value().to_mat3();
        if !tensor.determinant().is_normal() {
            (tensor, locks) =
                (Mat3::IDENTITY * kilograms, locks.lock_rotation_x().lock_rotation_y().lock_rotation_z());
        }
        let mass =
            floe::Mass::new(kilograms, centre.0, tensor).gravity_scale(gravity.map_or(1.0, |scale| scale.0));
        Some(match joints.get(&entity) {
            Some(&Mount::Hinge { point, axis }) => mass.hinge(point, axis),
            Some(&Mount::Slider { axis }) => mass.slider(axis),
            None => mass
                .lock_translation(BVec3::new(
                    locks.is_translation_x_locked(),
                    locks.is_translation_y_locked(),
                    locks.is_translation_z_locked(),
                ))
                .lock_rotation(BVec3::new(
                    locks.is_rotation_x_locked(),
                    locks.is_rotation_y_locked(),
                    locks.is_rotation_z_locked(),
                )),
        })
    }
}

/// As a force, buoyancy meets gravity in each of Avian's substeps. It also wakes a sleeping body.
pub(super) fn push(
    mut impulses: MessageReader<WaterImpulse>,
    mut bodies: Query<(Forces, Option<(&Solid, &EngineShape)>, NameOrEntity)>,
    (waters, cadence): (Waters, Res<Cadence>),
    mut has_warned: Local<bool>,
) {
    let seconds = cadence.step_seconds();
    for impulse in impulses.read() {
        let Ok((mut forces, solid, name)) = bodies.get_mut(impulse.entity) else { continue };
        forces.apply_force(impulse.linear / seconds);
        forces.apply_torque(impulse.angular / seconds);
        let liquid = waters.get(impulse.water).map_or(0.0, |floe| {
            let settings = floe.world().settings();
            settings.liquids.iter().map(|liquid| liquid.density).fold(settings.density, f32::min)
        });
        let density = solid.and_then(|(solid, shape)| Some(solid.options.mass?.kilograms() / shape.volume));
        if let Some(density) = density.filter(|&density| density < SUSPECT_DENSITY * liquid)
            && !std::mem::replace(&mut *has_warned, true)
        {
            warn!(
                "{name} has a density of {density:.1} kg/m³ in a liquid of {liquid}, so it floats like a \
                 balloon. Avian's default density is 1: give it `ColliderDensity(500.0)` for wood, or a `Mass` \
                 in kg. Other such bodies are not reported."
            );
        }
    }
}
