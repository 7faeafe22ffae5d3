//! Attributes that water and emitters give the particles that they make.

use std::collections::BTreeMap;

use super::{
    Program, Value,
    check::{check_value, check_width},
};
use crate::{
    error::Result,
    particles::Extras,
    sources::{Emitter, Water, spawn_queue::Given},
};

impl Water {
    /// Starts its particles with this value of a [custom attribute](Program::attribute), which the world's program
    /// must have. Spawn stages run after that.
    pub fn attribute(mut self, name: impl Into<String>, value: impl Value) -> Self {
        self.attributes.insert(name.into(), value.floats().into());
        self
    }
}

impl Emitter {
    /// Starts its particles with this value of a [custom attribute](Program::attribute), which the world's program
    /// must have. Spawn stages run after that.
    pub fn attribute(mut self, name: impl Into<String>, value: impl Value) -> Self {
        self.attributes.insert(name.into(), value.floats().into());
        self
    }
}

impl Program {
    /// Refuses values that its attributes cannot take.
    pub(crate) fn check_given(&self, values: &BTreeMap<String, Vec<f32>>) -> Result<()> {
        values.iter().try_for_each(|(name, value)| {
            check_width(name, value.len(), self.attribute_named(name)?.width())?;
            check_value(name, value, value.len())
        })
    }

    /// Adds the rows of so many new particles, unless none of them is given anything.
    pub(crate) fn add_new_rows(&self, given: &[Given], particles: usize, rows: &mut Vec<f32>) {
        let mut end = 0;
        for run in given {
            self.add_rows(&Extras::default(), run.first - end, rows);
            self.add_rows(&run.extras, run.extras.count(), rows);
            end = run.range().end;
        }
        if end > 0 {
            self.add_rows(&Extras::default(), particles - end, rows);
        }
    }
}
