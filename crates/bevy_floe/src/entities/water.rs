//! Where water comes from.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use floe::{Emitter, Key};

use super::{
    placement::Placement,
    roles::{self, Role},
    shaping::Shaping,
};
use crate::{
    messages::Faults,
    schedules::{Phase, Run},
    simulation::{Floe, per_water::WaterId, waters::Waters},
};

/// What a `temperature` field holds until it is set, °C.
const TEMPERATURE: f32 = 10.0;

/// `None` for one that has been set neither by its method nor through its field.
fn chosen(celsius: f32, is_set: bool) -> Option<f32> {
    (is_set || celsius != TEMPERATURE).then_some(celsius)
}

pub(super) fn plugin(app: &mut App) {
    app.register_type::<Water>()
        .register_type::<WaterEmitter>()
        .add_plugins(roles::plugin::<WaterEmitter>)
        .add_systems(Run::Send, (ask_for_shapes.in_set(Phase::Describe), fill.in_set(Phase::Fill)));
}

/// Fills the entity's [shape](crate::WaterShape) with water or its [`WaterLiquid`](crate::WaterLiquid), except where solids
/// or other water are.
///
/// It does so once, and again after a reset or when it is inserted anew. The water then belongs to the
/// world: it neither follows the entity nor goes with it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping, FilledIn)]
#[component(on_insert = forget_filling)]
#[non_exhaustive]
pub struct Water {
    /// In the world, m/s.
    pub velocity: Vec3,
    /// °C. Below its freezing point it is solid. Left at its default of 10, it stands for the
    /// [liquid's own](floe::Liquid::temperature).
    pub temperature: f32,
    #[reflect(default)]
    is_temperature_set: bool,
    /// Whether it has filled its shape before it was spawned, as in a chunk of a level that comes back with its
    /// [region](crate::Floe::load). It then fills only after a reset.
    #[reflect(default)]
    pub has_filled: bool,
}

impl Default for Water {
    fn default() -> Self {
        Self { velocity: Vec3::ZERO, temperature: TEMPERATURE, is_temperature_set: false, has_filled: false }
    }
}

impl Water {
    /// Sets its velocity, m/s.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Sets its temperature, °C.
    pub fn temperature(self, celsius: f32) -> Self {
        Self { temperature: celsius, is_temperature_set: true, ..self }
    }

    /// Sets whether it has filled its shape before.
    pub fn has_filled(self, has_filled: bool) -> Self {
        Self { has_filled, ..self }
    }
}

#[derive(Component, Default)]
pub(crate) struct FilledIn {
    /// The water that a `Water` last filled its shape with, and that water's epoch then.
    last: Option<(WaterId, u32)>,
    lacks_liquid: bool,
}

impl FilledIn {
    pub fn is_in(&self, floe: &Floe) -> bool {
        self.last
            .as_ref()
            .is_some_and(|(water, epoch)| water == floe.id() && *epoch == floe.lifecycle().epoch())
    }

    pub fn mark(&mut self, floe: &Floe) {
        self.last = Some((floe.id().clone(), floe.lifecycle().epoch()));
    }
}

fn forget_filling(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut filled) = world.get_mut::<FilledIn>(context.entity) {
        *filled = default();
    }
}

pub(crate) fn fill(
    mut waters: Waters,
    mut placed: Query<(Entity, &Water, &Placement, &Shaping, &mut FilledIn)>,
    mut faults: Faults,
) {
    for floe in waters.working().filter(|floe| !floe.is_loading()) {
        let own = placed.iter_mut().filter(|(_, _, placement, ..)| placement.water() == floe.entity());
        let mut due: Vec<_> = own.filter(|(.., filled)| !filled.is_in(floe)).collect();
        // Where shapes overlap, the first one wins: let that not depend on archetypes.
        due.sort_by_key(|(_, _, placement, ..)| placement.key);
        for (entity, water, placement, shaping, mut filled) in due {
            if water.has_filled && filled.last.is_none() {
                filled.mark(floe);
                continue;
            }
            let Some(shape) = placement.shape_for(floe.world().spacing()).filter(|_| !shaping.is_pending())
            else {
                continue;
            };
            let found = placement.liquid().map_or(Ok(0), |name| floe.world().settings().liquid_number(name));
            faults.check_once(Some(entity), found.map(drop), &mut filled.lacks_liquid);
            if filled.lacks_liquid {
                continue;
            }
            let celsius = chosen(water.temperature, water.is_temperature_set);
            let water = floe::Water::new(shape.clone()).velocity(water.velocity);
            let water = celsius.into_iter().fold(water, floe::Water::temperature);
            let water = placement.liquid().into_iter().fold(water, floe::Water::liquid);
            faults.check(Some(entity), floe.world_mut().add_water(&water.at(placement.pose)));
            filled.mark(floe);
        }
    }
}

/// A steady source of water or of its [`WaterLiquid`](crate::WaterLiquid): a jet, or a spring that fills the entity's
/// [shape](crate::WaterShape).
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Placement)]
#[non_exhaustive]
pub struct WaterEmitter {
    /// m³/s; 0 is off.
    pub flow: f32,
    /// The radius of a jet, m. Its speed is the flow over its area.
    pub nozzle: Option<f32>,
    /// Where a jet points, in the entity's own frame; down by default.
    pub direction: Vec3,
    /// A velocity in the world that the water gets on top of any jet and of the entity's own motion, m/s.
    pub velocity: Vec3,
    /// °C. Left at its default of 10, it stands for the [liquid's own](floe::Liquid::temperature).
    pub temperature: f32,
    #[reflect(default)]
    is_temperature_set: bool,
}

impl WaterEmitter {
    /// A round jet: radius in m, flow in m³/s.
    pub fn nozzle(radius: f32, flow: f32) -> Self {
        Self { nozzle: Some(radius), ..Self::volume(flow) }
    }

    /// Up to `flow` m³/s, wherever the entity's shape is free of solids. Water that is there makes room.
    pub fn volume(flow: f32) -> Self {
        Self {
            flow,
            nozzle: None,
            direction: Vec3::NEG_Y,
            velocity: Vec3::ZERO,
            temperature: TEMPERATURE,
            is_temperature_set: false,
        }
    }

    /// Aims the jet.
    pub fn toward(self, direction: Vec3) -> Self {
        Self { direction, ..self }
    }

    /// Sets the added velocity, m/s.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Sets the temperature, °C.
    pub fn temperature(self, celsius: f32) -> Self {
        Self { temperature: celsius, is_temperature_set: true, ..self }
    }
}

fn ask_for_shapes(mut commands: Commands, emitters: Query<(Entity, &WaterEmitter), Without<Shaping>>) {
    for (entity, _) in emitters.iter().filter(|(_, emitter)| emitter.nozzle.is_none()) {
        commands.entity(entity).try_insert(Shaping::default());
    }
}

impl Role for WaterEmitter {
    fn set(&self, at: &Placement, world: &mut floe::World) -> Option<floe::Result<()>> {
        let emitter = match self.nozzle {
            Some(radius) => Emitter::nozzle(radius, self.flow).toward(at.direction(self.direction)),
            None => Emitter::volume(at.shape_for(world.spacing())?.clone(), self.flow),
        };
        let celsius = chosen(self.temperature, self.is_temperature_set);
        let emitter = celsius.into_iter().fold(emitter.velocity(self.velocity), Emitter::temperature);
        Some(world.set_emitter(at.key, at.liquid().into_iter().fold(emitter.at(at.pose), Emitter::liquid)))
    }

    fn remove(key: Key, world: &mut floe::World) {
        world.remove_emitter(key);
    }
}
