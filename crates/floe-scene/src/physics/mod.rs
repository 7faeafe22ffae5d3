//! Free bodies and pieces of ice, which Rapier moves and the water pushes.

mod convert;
mod ice;
mod mass;
mod rig;
mod saved;
mod shapes;

use crate::Scene;
use crate::error::Result;
use crate::object::{Body, Collider, JointKind, Object};
use convert::{from_pose, from_vector, to_pose, to_vector};
use floe::{BodyId, Key, Mass, PieceId, Pose, World};
use glam::{Mat3, Vec3};
use ice::Ice;
use rapier3d::prelude::{MassProperties, PhysicsWorld, RigidBodyHandle};
use shapes::Shapes;
use std::collections::BTreeMap;

/// A body is given up this far under the lowest thing in the scene, as water is, m.
const FALL_ALLOWED: f32 = 25.0;
/// Or this far outside the scene in any direction, m.
const STRAYING_ALLOWED: f32 = 1000.0;

/// A scene's colliders in Rapier. Objects are named by their index in the scene.
pub(crate) struct Physics {
    rapier: PhysicsWorld,
    handles: Vec<Option<RigidBodyHandle>>,
    free: BTreeMap<Key, RigidBodyHandle>,
    ice: BTreeMap<PieceId, Ice>,
    /// The lowest and highest corners of where bodies may be, m.
    range: (Vec3, Vec3),
    /// Tells whether a saved Rapier world was made from the same colliders, by the same Rapier.
    fingerprint: u32,
}

impl Physics {
    /// The colliders that exist at a tick, with free bodies where the scene puts them.
    pub fn new(scene: &Scene, tick: u64) -> Result<Self> {
        let (rapier, handles) = rig::build(scene)?;
        let free = scene.free_bodies().filter_map(|(index, it)| Some((it.key, handles[index]?))).collect();
        let mut physics = Self {
            fingerprint: saved::fingerprint(&rapier),
            rapier,
            handles,
            free,
            ice: BTreeMap::new(),
            range: range(scene),
        };
        for (index, object) in scene.objects.iter().enumerate() {
            if object.schedule.contains(tick) {
                physics.enter(index, object, tick);
            } else {
                physics.leave(index);
            }
        }
        Ok(physics)
    }

    /// Makes a body for a free one that is about to become the scene's last object.
    pub fn push(&mut self, object: &Object, keys: &Collider, spacing: f32) -> Result<()> {
        let handle = rig::add_collider(&mut self.rapier, &mut Shapes::new(spacing), (object, keys), spacing)?;
        self.handles.push(Some(handle));
        self.free.insert(object.key, handle);
        // The scene alone no longer makes this Rapier world.
        self.fingerprint = saved::ALTERED;
        Ok(())
    }

    /// Undoes a [`push`](Self::push). Later objects move up.
    pub fn remove(&mut self, index: usize, key: Key) {
        self.free.remove(&key);
        if let Some(handle) = self.handles.remove(index) {
            self.unweld(handle);
            self.rapier.remove_body(handle);
        }
    }

    /// Returns whether there is such a free body.
    pub fn set_velocity(&mut self, key: Key, velocity: Vec3) -> bool {
        self.free
            .get(&key)
            .map(|&handle| self.rapier.bodies[handle].set_linvel(to_vector(velocity), true))
            .is_some()
    }

    /// Brings an object into being, with the pose and the velocity that the scene gives it.
    pub fn enter(&mut self, index: usize, object: &Object, tick: u64) {
        let Some(handle) = self.handles[index] else { return };
        let body = &mut self.rapier.bodies[handle];
        body.set_enabled(true);
        body.set_position(to_pose(object.path.pose_at(tick)), true);
        if let Some(keys) = object.body() {
            body.set_linvel(to_vector(keys.velocity * Vec3::from(!keys.locked_position)), true);
            body.set_angvel(to_vector(keys.spin * Vec3::from(!keys.locked_rotation)), true);
        }
    }

    pub fn leave(&mut self, index: usize) {
        if let Some(handle) = self.handles[index] {
            self.unweld(handle);
            self.rapier.bodies[handle].set_enabled(false);
        }
    }

    /// Where a collider is, if it exists.
    pub fn pose(&self, index: usize) -> Option<Pose> {
        let body = &self.rapier.bodies[self.handles[index]?];
        body.is_enabled().then(|| from_pose(body.position()))
    }

    pub fn has_strayed(&self, pose: Pose) -> bool {
        !(pose.position.cmpge(self.range.0) & pose.position.cmple(self.range.1)).all()
    }

    /// What the water must know of a free body.
    pub fn mass(&self, scene: &Scene, index: usize) -> Option<Mass> {
        let object = &scene.objects[index];
        let keys = object.body()?;
        let mass = to_mass(self.rapier.bodies[self.handles[index]?].mass_properties().local_mprops);

        // A joint on something that moves leaves the body more than one way to go.
        let is_fixed =
            |mount: usize| scene.objects[mount].body().is_none() && !scene.objects[mount].path.moves();
        let Some(joint) = keys.joint.as_ref().filter(|joint| scene.mount(joint).is_none_or(is_fixed)) else {
            return Some(mass.lock_translation(keys.locked_position).lock_rotation(keys.locked_rotation));
        };
        let start = object.path.pose_at(0);
        let to_own = start.rotation.conjugate();
        let anchor = joint.anchor.map_or(Vec3::ZERO, |anchor| to_own * (anchor - start.position));
        Some(match joint.kind {
            JointKind::Hinge => mass.hinge(anchor, to_own * joint.axis),
            JointKind::Slider => mass.slider(to_own * joint.axis),
        })
    }

    /// Runs the world's coming tick, which ends at the scene's tick `until`, under the impulses that its water has given.
    pub fn step(&mut self, scene: &Scene, world: &mut World, until: f64) -> Result<()> {
        for (_, body) in self.rapier.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            body.reset_forces(false);
            body.reset_torques(false);
        }
        // As a force, buoyancy meets gravity in each of Rapier's substeps.
        let per_second = world.tick_seconds().recip();
        for impulse in world.take_impulses() {
            let handle = match impulse.body {
                BodyId::Collider(key) => self.free.get(&key).copied(),
                BodyId::Ice(id) => self.ice_body(id),
                _ => None,
            };
            if let Some(body) = handle.and_then(|handle| self.rapier.bodies.get_mut(handle)) {
                body.add_force(to_vector(impulse.linear * per_second), true);
                body.add_torque(to_vector(impulse.angular * per_second), true);
            }
        }
        for (object, handle) in scene.objects.iter().zip(&self.handles) {
            if let Some(handle) = handle.filter(|_| object.path.moves()) {
                let pose = object.path.pose_after(until);
                self.rapier.bodies[handle].set_next_kinematic_position(to_pose(pose));
            }
        }
        self.rapier.gravity = to_vector(world.settings().gravity);
        self.rapier.integration_parameters.dt = world.tick_seconds();
        self.switch_joints();
        self.rapier.step();
        self.load_ice(world)
            .and_then(|()| self.move_ice(world))
            .map_err(|cause| scene.spacing_place.whole_file().error(cause))
    }

    /// Rapier panics on the joint of a body that was switched off before its first step.
    fn switch_joints(&mut self) {
        let PhysicsWorld { bodies, impulse_joints, .. } = &mut self.rapier;
        let wrong = impulse_joints.iter().filter_map(|(handle, joint)| {
            let is_wanted = bodies[joint.body1()].is_enabled() && bodies[joint.body2()].is_enabled();
            (joint.data.is_enabled() != is_wanted).then_some((handle, is_wanted))
        });
        for (handle, is_wanted) in wrong.collect::<Vec<_>>() {
            if let Some(joint) = impulse_joints.get_mut(handle, true) {
                joint.data.set_enabled(is_wanted);
            }
        }
    }
}

/// The mass of a collider that is a free body.
pub(crate) fn mass_of(object: &Object, keys: &Collider, body: &Body, spacing: f32) -> Result<Mass> {
    rig::weigh(object, keys, body, spacing).map(to_mass)
}

fn to_mass(own: MassProperties) -> Mass {
    let inertia = Mat3::from_cols_array(&own.reconstruct_inertia_matrix().to_cols_array());
    Mass::new(own.mass(), from_vector(own.local_com), inertia)
}

fn range(scene: &Scene) -> (Vec3, Vec3) {
    let objects = scene.objects.iter().flat_map(|it| it.path.corners().map(|pose| it.shape.bounds(pose)));
    let all = objects.chain(scene.fills.iter().map(|fill| fill.shape.bounds(fill.pose)));
    let (low, high) = all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    ((low - STRAYING_ALLOWED).with_y(low.y - FALL_ALLOWED), high + STRAYING_ALLOWED)
}
