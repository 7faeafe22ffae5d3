//! Shapes that act on the water inside them: on every water, unless they belong to one.

use bevy::prelude::*;
use floe::{Force, Key};

use super::{
    placement::Placement,
    roles::{self, Role},
    shaping::Shaping,
};

pub(super) fn plugin(app: &mut App) {
    app.register_type::<WaterDrain>().register_type::<Heat>().register_type::<WaterForce>();
    app.register_type::<WaterPause>().add_plugins((
        roles::plugin::<WaterPause>,
        roles::plugin::<WaterDrain>,
        roles::plugin::<Heat>,
        roles::plugin::<WaterForce>,
    ));
}

/// Removes the water inside the entity's [shape](crate::WaterShape), or only its [`WaterLiquid`](crate::WaterLiquid).
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping)]
pub struct WaterDrain;

impl Role for WaterDrain {
    const IS_SHARED: bool = true;

    fn set(&self, at: &Placement, world: &mut floe::World) -> Option<floe::Result<()>> {
        // A drain that acts on every water has nothing to take from one that lacks its liquid.
        if let Some(liquid) = &at.liquid
            && liquid.known_in > 0
            && world.settings().liquid_number(&liquid.name).is_err()
        {
            return None;
        }
        let drain = floe::Drain::new(at.shape_for(world.spacing())?.clone()).at(at.pose);
        Some(world.set_drain(at.key, at.liquid().into_iter().fold(drain, floe::Drain::only)))
    }

    fn remove(key: Key, world: &mut floe::World) {
        world.remove_drain(key);
    }
}

/// [Stops time](floe::Pause) for the water inside the entity's [shape](crate::WaterShape), which then costs
/// little: for what is off screen.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping)]
pub struct WaterPause;

impl Role for WaterPause {
    const IS_SHARED: bool = true;

    fn set(&self, at: &Placement, world: &mut floe::World) -> Option<floe::Result<()>> {
        Some(world.set_pause(at.key, floe::Pause::new(at.shape_for(world.spacing())?.clone()).at(at.pose)))
    }

    fn remove(key: Key, world: &mut floe::World) {
        world.remove_pause(key);
    }
}

/// Pulls the water and ice inside the entity's [shape](crate::WaterShape) toward a temperature.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Shaping)]
#[non_exhaustive]
pub struct Heat {
    /// °C.
    pub temperature: f32,
    /// 1/s. At the default of 24, -20 °C freezes water of 10 °C in 0.2 s. 0 is off.
    pub rate: f32,
}

impl Heat {
    /// A source at this temperature, °C.
    pub fn new(celsius: f32) -> Self {
        Self { temperature: celsius, rate: 24.0 }
    }

    /// Sets the rate, 1/s.
    pub fn rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }
}

impl Role for Heat {
    const IS_SHARED: bool = true;

    fn set(&self, at: &Placement, world: &mut floe::World) -> Option<floe::Result<()>> {
        let heat = floe::Heat::new(at.shape_for(world.spacing())?.clone(), self.temperature).rate(self.rate);
        Some(world.set_heat(at.key, heat.at(at.pose)))
    }

    fn remove(key: Key, world: &mut floe::World) {
        world.remove_heat(key);
    }
}

/// Accelerates the water inside the entity's [shape](crate::WaterShape), in m/s².
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Shaping)]
#[non_exhaustive]
pub enum WaterForce {
    /// Along a direction of the entity's own frame: a current, a fan or a pump.
    Push(Vec3),
    /// Toward the entity; a negative one repels.
    Attract(f32),
    /// Round the entity's y axis, anticlockwise from above.
    Swirl(f32),
}

impl Role for WaterForce {
    const IS_SHARED: bool = true;

    fn set(&self, at: &Placement, world: &mut floe::World) -> Option<floe::Result<()>> {
        let shape = at.shape_for(world.spacing())?.clone();
        let force = match *self {
            Self::Push(acceleration) => Force::push(shape, at.direction(acceleration)),
            Self::Attract(acceleration) => Force::attract(shape, acceleration),
            Self::Swirl(acceleration) => {
                Force::swirl(shape, acceleration * (at.scale().x * at.scale().z).signum())
            }
        };
        Some(world.set_force(at.key, force.at(at.pose)))
    }

    fn remove(key: Key, world: &mut floe::World) {
        world.remove_force(key);
    }
}
