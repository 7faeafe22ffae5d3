//! What the water tells a game.

use std::fmt::Display;

use bevy::{ecs::system::SystemParam, prelude::*};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Splash>()
        .add_message::<WaterBoiled>()
        .add_message::<SensorMessage>()
        .add_message::<IceMessage>()
        .add_message::<IceBroke>()
        .add_message::<WaterImpulse>()
        .add_message::<WaterSaved>()
        .add_message::<WaterUnloaded>()
        .add_message::<WaterRestarted>()
        .add_message::<WaterError>();
}

/// Water was struck hard, or a body went through its surface. A long splash gives one in each tick, and a wide one several.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splash {
    /// Its middle, m.
    pub position: Vec3,
    /// Its strength, J.
    pub energy: f32,
    /// The moving collider, body or piece of ice that made it, if one did.
    pub body: Option<Entity>,
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// Liquid boiled away as steam. A patch gives one in each tick that it loses some, and a wide one several.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterBoiled {
    /// The middle of where it did, m.
    pub position: Vec3,
    /// How much liquid, m³.
    pub volume: f32,
    /// Its [number](crate::WaterSettings::liquid_name).
    pub liquid: u8,
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// Water came to or went from the [`WaterSensor`](crate::WaterSensor) of an entity.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SensorMessage {
    /// It now holds four particles or more.
    Entered(Entity),
    /// It holds none any more.
    Left(Entity),
}

/// What became of an entity with an [`IcePiece`](crate::IcePiece).
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IceMessage {
    /// It was spawned.
    Formed(Entity),
    /// It grew, shrank, came loose or froze fast.
    Changed(Entity),
    /// It melted or joined another, and is despawned.
    Gone(Entity),
}

/// Ice has cracked into floes.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct IceBroke {
    /// The middle of what broke, m.
    pub position: Vec3,
    /// How far that reaches from there, m.
    pub radius: f32,
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// One water's push on a free body or a free piece of ice in one fixed tick. Avian's bodies get it applied.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterImpulse {
    /// The body.
    pub entity: Entity,
    /// At its centre of mass, N s.
    pub linear: Vec3,
    /// About its centre of mass, N m s.
    pub angular: Vec3,
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// The answer to [`Floe::save`](crate::Floe::save).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WaterSaved {
    /// Keep it for [`Floe::restore`](crate::Floe::restore), or write it to a file.
    pub snapshot: floe::Snapshot,
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// Names one call of a water's [`Floe::unload`](crate::Floe::unload).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionId(pub(crate) u64);

/// The answer to [`Floe::unload`](crate::Floe::unload). A reset, a rebuild or a restore cancels those that are on their way.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WaterUnloaded {
    /// What that call returned.
    pub id: RegionId,
    /// Keep it for [`Floe::load`](crate::Floe::load), as it is or as bytes. No later snapshot holds it.
    pub region: floe::Region,
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// A water has been built, rebuilt or reset, and starts from nothing at the next tick.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaterRestarted {
    /// The [`Extra`](crate::Extra) water that it comes from, or `None` for the main one.
    pub water: Option<Entity>,
}

/// Something was refused, and has been left out. It is logged too.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaterError {
    /// The entity at fault, if there is one. For a fault of an [`Extra`](crate::Extra) water itself, that is the water.
    pub entity: Option<Entity>,
    /// What is wrong, and what would be right.
    pub message: String,
}

/// Logs faults and sends them as messages.
#[derive(SystemParam)]
pub(crate) struct Faults<'w, 's> {
    writer: MessageWriter<'w, WaterError>,
    names: Query<'w, 's, NameOrEntity>,
}

impl Faults<'_, '_> {
    pub fn report(&mut self, entity: Option<Entity>, cause: impl Display) {
        let message = cause.to_string();
        match entity.and_then(|entity| self.names.get(entity).ok()) {
            Some(name) => error!("{name}: {message}"),
            None => error!("{message}"),
        }
        self.writer.write(WaterError { entity, message });
    }

    /// Reports a fault, if there is one. Returns the value otherwise.
    pub fn check<T>(&mut self, entity: Option<Entity>, outcome: Result<T, impl Display>) -> Option<T> {
        outcome.map_err(|cause| self.report(entity, cause)).ok()
    }

    /// For what is tried at every tick: reports only the first of a run of faults.
    pub fn check_once(
        &mut self,
        entity: Option<Entity>,
        outcome: Result<(), impl Display>,
        is_faulty: &mut bool,
    ) {
        let was_faulty = std::mem::replace(is_faulty, outcome.is_err());
        if !was_faulty {
            self.check(entity, outcome);
        }
    }
}
