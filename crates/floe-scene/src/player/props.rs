//! Free bodies that a host throws into a scene as it plays.

use super::Player;
use crate::error::Result;
use crate::object::{Body, Collider, Object, Role, Surface, Weight};
use crate::physics::Physics;
use crate::timeline::{Path, Placement, Schedule};
use floe::{Key, Pose, Shape, World};
use glam::{BVec3, DVec3, EulerRot, Vec3};

/// The scene's own objects have the keys from here up.
const FIRST_OWN_KEY: u64 = 1 << 63;

impl Player {
    /// Adds a free body of a `density` in kg/m³, which meets the water, the ice and the scene's solids. Its key must be
    /// below 2⁶³, and replaces any such body that has it. A resumed player has none of these bodies.
    pub fn add_body(
        &mut self,
        world: &mut World,
        key: u64,
        shape: Shape,
        pose: Pose,
        density: f32,
    ) -> Result<()> {
        let place = self.scene.spacing_place.whole_file();
        if self.scene.has_hosted_bodies || key >= FIRST_OWN_KEY {
            return Err(place
                .error("a body can be added only under a key below 2⁶³, and where the player moves bodies"));
        } else if !(density > 0.0 && density.is_finite()) {
            return Err(
                place.error(format!("a body's density is {density}, but must be finite and above zero"))
            );
        }
        // The world checks the shape and the pose before Rapier sees them.
        let mut trial = self.scene.world(0)?;
        trial
            .set_collider(key, floe::Collider::new(shape.clone()).at(pose))
            .map_err(|cause| place.error(cause))?;
        self.remove_body(world, key);

        let (z, y, x) = pose.rotation.normalize().to_euler(EulerRot::ZYX);
        let degrees = DVec3::from_array([x, y, z].map(|angle| f64::from(angle).to_degrees()));
        let keys = collider(density);
        let object = Object {
            place,
            key: key.into(),
            schedule: Schedule::always(),
            path: Path::fixed(Placement { position: pose.position, degrees }),
            shape,
            role: Role::Collider(keys.clone()),
            liquid: None,
            attributes: Vec::new(),
        };
        let physics = match &mut self.physics {
            Some(physics) => physics,
            none => none.insert(Physics::new(&self.scene, self.ticks as u64)?),
        };
        physics.push(&object, &keys, self.scene.spacing)?;
        self.scene.objects.push(object);
        self.set(self.scene.objects.len() - 1, pose, world).inspect_err(|_| _ = self.remove_body(world, key))
    }

    /// Takes out a body that was [added](Self::add_body). Returns whether there was one.
    pub fn remove_body(&mut self, world: &mut World, key: u64) -> bool {
        let is_it = |object: &Object| object.key == Key::from(key) && key < FIRST_OWN_KEY;
        let Some(index) = self.scene.objects.iter().position(is_it) else { return false };
        self.scene.objects.remove(index).remove(world);
        self.physics.iter_mut().for_each(|physics| physics.remove(index, key.into()));
        true
    }

    /// Sets the velocity of any free body, m/s. Returns false if there is none under this key, or the velocity is not
    /// finite.
    pub fn set_velocity(&mut self, key: impl Into<Key>, velocity: Vec3) -> bool {
        let key = key.into();
        velocity.is_finite() && self.physics.iter_mut().any(|physics| physics.set_velocity(key, velocity))
    }
}

fn collider(density: f32) -> Collider {
    let body = Body {
        weight: Weight::Density(density),
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
        locked_position: BVec3::FALSE,
        locked_rotation: BVec3::FALSE,
        joint: None,
    };
    Collider {
        name: None,
        hollow: false,
        open_top: false,
        layers: u32::MAX,
        visible: true,
        temperature: None,
        anchors_ice: true,
        surface: Surface { friction: 0.5, bounce: 0.0 },
        body: Some(body),
    }
}
