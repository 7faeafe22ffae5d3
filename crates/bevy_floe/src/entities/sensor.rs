//! The component that measures the water in a shape, and tells when it comes and goes.

use bevy::prelude::*;
use floe::{Answer, MAX_LIQUIDS, Shape};

use super::{
    placement::{Placement, Solidity},
    queries::{self, Question, Surrounded},
    shaping::Shaping,
};
use crate::{
    messages::SensorMessage,
    schedules::{Phase, Run},
    simulation::waters::Waters,
};

pub(super) fn plugin(app: &mut App) {
    app.register_type::<WaterSensor>()
        .add_plugins(queries::ask::<WaterSensor>)
        .add_systems(Run::Send, weigh.in_set(Phase::Ask).after(queries::note_solidity))
        .add_systems(Run::Receive, announce.in_set(Phase::React));
}

/// The shape whose volume a sensor knows.
#[derive(Component, Default)]
struct Weighed(Option<Shape>);

fn weigh(waters: Waters, mut sensors: Query<(&Placement, &mut WaterSensor, &mut Weighed)>) {
    for (placement, mut sensor, mut weighed) in &mut sensors {
        let Some(floe) = waters.get(placement.water()) else { continue };
        if placement.solidity == Solidity::Solid && weighed.0 != placement.shape {
            weighed.0.clone_from(&placement.shape);
            let mass = weighed.0.as_ref().and_then(|shape| shape.solid_mass(1.0, floe.world().spacing()));
            sensor.bulk = mass.map_or(0.0, |mass| mass.kilograms());
        }
    }
}

/// Sensors keep their own wetness, so that their messages still alternate across a reset or restore.
fn announce(
    waters: Waters,
    mut sensors: Query<(Entity, &mut WaterSensor, &Placement)>,
    mut changes: MessageWriter<SensorMessage>,
) {
    for (entity, mut sensor, placement) in &mut sensors {
        let particle = waters.get(placement.water()).map_or(0.0, |floe| floe.world().spacing().powi(3));
        let is_wet = sensor.water > particle * if sensor.is_wet { 0.5 } else { 3.5 };
        if sensor.is_wet != is_wet {
            sensor.is_wet = is_wet;
            changes.write(if is_wet { SensorMessage::Entered(entity) } else { SensorMessage::Left(entity) });
        }
    }
}

/// Measures what is inside the entity's [shape](crate::WaterShape), and sends [`SensorMessage`]s.
///
/// No water is inside a solid, such as a character. There it measures the water that the solid displaces, and the current around it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping, Surrounded, Weighed)]
pub struct WaterSensor {
    water: f32,
    ice: f32,
    velocity: Vec3,
    is_wet: bool,
    #[reflect(default)]
    liquids: [f32; MAX_LIQUIDS],
    #[reflect(default)]
    solids: [f32; MAX_LIQUIDS],
    /// The volume of the entity, if it is a solid.
    #[reflect(ignore)]
    bulk: f32,
}

impl WaterSensor {
    /// The liquid of all kinds inside, m³.
    pub fn water(&self) -> f32 {
        self.water
    }

    /// The ice and other solids inside, m³.
    pub fn ice(&self) -> f32 {
        self.ice
    }

    /// How much of the liquid of this [number](floe::Settings::liquid_number) is inside, m³. On a solid, all that it
    /// displaces counts as the liquid that most of it is in.
    pub fn liquid(&self, number: u8) -> f32 {
        self.liquids.get(usize::from(number)).copied().unwrap_or(0.0)
    }

    /// How much of that liquid's solid is inside, m³.
    pub fn solid(&self, number: u8) -> f32 {
        self.solids.get(usize::from(number)).copied().unwrap_or(0.0)
    }

    /// The liquid's mean velocity, m/s.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Whether four particles of liquid have come in, and not all have left since.
    pub fn is_wet(&self) -> bool {
        self.is_wet
    }
}

impl Question for WaterSensor {
    const NTH: u64 = 0;

    fn query(&self, placement: &Placement, spacing: f32) -> Option<floe::Query> {
        let is_solid = placement.solidity == Solidity::Solid;
        placement.shape_for(spacing).cloned().map(|shape| {
            if is_solid { floe::Query::immersion(placement.key) } else { floe::Query::volume(shape) }
        })
    }

    fn answered(&self, answer: &Answer) -> Self {
        let mut next = Self { is_wet: self.is_wet, bulk: self.bulk, ..default() };
        if let Some(floe::Volume { water, ice, velocity, liquids, solids, .. }) = answer.volume() {
            next = Self { water, ice, velocity, liquids, solids, ..next };
        } else if let Some(immersion) = answer.immersion() {
            (next.water, next.velocity) = (immersion.share * self.bulk, immersion.current);
            next.liquids[usize::from(immersion.liquid.unwrap_or(0))] = next.water;
        }
        next
    }
}
