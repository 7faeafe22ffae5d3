//! Custom attributes: those that a source gives its water, and their sums.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};
use floe::{Answer, custom::Value};

use super::{
    placement::Placement,
    queries::{self, Question},
    shaping::Shaping,
};
use crate::{
    dormant::once_used,
    schedules::{Phase, Run},
};

pub(super) fn plugin(app: &mut App) {
    let is_used = once_used::<WaterAttributes>(app);
    app.register_type::<WaterAttributes>()
        .register_type::<WaterSum>()
        .add_plugins(queries::ask::<WaterSum>)
        .add_observer(forget)
        .add_systems(Run::Send, note.in_set(Phase::Ask).run_if(is_used));
}

/// Values of the [program's](crate::WaterProgram) attributes, for what the entity's [`Water`](crate::Water) or emitter gives.
///
/// While the program lacks one, the source sends a [`WaterError`](crate::WaterError) and waits.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_floe::prelude::*;
///
/// fn spring(mut commands: Commands, mut program: ResMut<WaterProgram>) {
///     program.attribute("salt", 0.0);
///     commands.spawn((WaterEmitter::nozzle(0.1, 0.02), WaterAttributes::default().with("salt", 0.03)));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct WaterAttributes(Vec<(String, Vec<f32>)>);

impl WaterAttributes {
    /// The same with one more value.
    pub fn with(mut self, name: impl Into<String>, value: impl Value) -> Self {
        self.set(name, value);
        self
    }

    /// Sets or changes a value. An emitter gives it from the next tick on.
    pub fn set(&mut self, name: impl Into<String>, value: impl Value) {
        let name = name.into();
        self.0.retain(|(own, _)| *own != name);
        self.0.push((name, value.floats().to_vec()));
    }
}

fn note(mut sources: Query<(&WaterAttributes, &mut Placement)>) {
    for (attributes, mut placement) in &mut sources {
        if placement.attributes != attributes.0 {
            placement.attributes.clone_from(&attributes.0);
        }
    }
}

fn forget(removed: On<Remove, WaterAttributes>, mut placed: Query<&mut Placement, Allow<Disabled>>) {
    if let Ok(mut placement) = placed.get_mut(removed.entity) {
        placement.attributes.clear();
    }
}

/// Adds up one of the [program's](crate::WaterProgram) attributes over the particles inside the entity's
/// [shape](crate::WaterShape), liquid and solid.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
#[require(Shaping)]
pub struct WaterSum {
    /// The attribute's name.
    pub attribute: String,
    sum: Vec<f64>,
}

impl WaterSum {
    /// The sum of the attribute of this name.
    pub fn new(attribute: impl Into<String>) -> Self {
        Self { attribute: attribute.into(), sum: Vec::new() }
    }

    /// One for each of the attribute's numbers; none until the first answer. Each particle counts once, and has a
    /// volume of one spacing cubed.
    pub fn sum(&self) -> &[f64] {
        &self.sum
    }
}

impl Question for WaterSum {
    const NTH: u64 = 5;

    fn query(&self, placement: &Placement, spacing: f32) -> Option<floe::Query> {
        Some(floe::Query::volume(placement.shape_for(spacing)?.clone()).sum(&self.attribute))
    }

    fn answered(&self, answer: &Answer) -> Self {
        Self { attribute: self.attribute.clone(), sum: answer.sum().unwrap_or_default().to_vec() }
    }
}
