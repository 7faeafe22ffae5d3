//! Puts a scene's objects into a world, and takes them out.

use crate::error::Result;
use crate::object::{Object, Outlet, Pull, Role};
use floe::{Collider, Drain, Emitter, Force, Heat, Mass, Pause, Pose, World};

impl Object {
    pub fn set(&self, pose: Pose, mass: Option<Mass>, world: &mut World) -> Result<()> {
        let (key, shape) = (self.key, self.shape.clone());
        let outcome = match &self.role {
            Role::Collider(keys) => {
                let mut collider =
                    Collider::new(shape).at(pose).layers(keys.layers).anchors_ice(keys.anchors_ice);
                if let Some(celsius) = keys.temperature {
                    collider = collider.temperature(celsius);
                }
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
                let emitter = keys.temperature.into_iter().fold(emitter.at(pose), Emitter::temperature);
                world.set_emitter(key, self.liquid.iter().fold(emitter, Emitter::liquid))
            }
            Role::Drain => {
                world.set_drain(key, self.liquid.iter().fold(Drain::new(shape).at(pose), Drain::only))
            }
            Role::Pause => world.set_pause(key, Pause::new(shape).at(pose)),
            Role::Heat(celsius, rate) => {
                let heat = Heat::new(shape, *celsius).at(pose);
                world.set_heat(key, if let Some(rate) = *rate { heat.rate(rate) } else { heat })
            }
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

    pub fn remove(&self, world: &mut World) {
        let key = self.key;
        match self.role {
            Role::Collider(_) => world.remove_collider(key),
            Role::Emitter(_) => world.remove_emitter(key),
            Role::Drain => world.remove_drain(key),
            Role::Pause => world.remove_pause(key),
            Role::Heat(..) => world.remove_heat(key),
            Role::Force(_) => world.remove_force(key),
        };
    }
}
