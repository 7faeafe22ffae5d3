//! Puts a scene's objects into a world, and takes them out.

use crate::error::Result;
use crate::object::{Object, Outlet, Pull, Role};
use floe::{Collider, Drain, Emitter, Force, Key, Mass, Pose, World};

/// Keys from here up are the scene's.
const FIRST_KEY: u64 = 1 << 63;

impl Object {
    /// The key of the object with this index in the scene.
    pub fn key(index: usize) -> Key {
        Key::new(FIRST_KEY + index as u64)
    }

    pub fn index(key: Key) -> Option<usize> {
        key.get().checked_sub(FIRST_KEY)?.try_into().ok()
    }

    pub fn set(&self, index: usize, pose: Pose, mass: Option<Mass>, world: &mut World) -> Result<()> {
        let (key, shape) = (Self::key(index), self.shape.clone());
        let outcome = match &self.role {
            Role::Collider(keys) => {
                let mut collider = Collider::new(shape).at(pose).layers(keys.layers);
                if let Some(mass) = mass {
                    collider = collider.mass(mass);
                }
                world.set_collider(key, collider.hollow(keys.hollow).open_top(keys.open_top))
            }
            Role::Emitter(keys) => {
                let emitter = match keys.outlet {
                    Outlet::Nozzle { radius, direction } => {
                        Emitter::nozzle(radius, keys.flow).toward(direction)
                    }
                    Outlet::Volume { velocity } => {
                        Emitter::volume(shape, keys.flow).velocity(pose.rotation * velocity)
                    }
                };
                world.set_emitter(key, emitter.at(pose).temperature(keys.temperature))
            }
            Role::Drain => world.set_drain(key, Drain::new(shape).at(pose)),
            Role::Force(pull) => {
                let force = match *pull {
                    Pull::Push(acceleration) => Force::push(shape, acceleration),
                    Pull::Attract(acceleration) => Force::attract(shape, acceleration),
                    Pull::Swirl(acceleration) => Force::swirl(shape, acceleration),
                };
                world.set_force(key, force.at(pose))
            }
        };
        outcome.map_err(|cause| self.place.error(cause))
    }

    pub fn remove(&self, index: usize, world: &mut World) {
        let key = Self::key(index);
        match self.role {
            Role::Collider(_) => world.remove_collider(key),
            Role::Emitter(_) => world.remove_emitter(key),
            Role::Drain => world.remove_drain(key),
            Role::Force(_) => world.remove_force(key),
        };
    }
}
