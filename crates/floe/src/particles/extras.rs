//! The custom attributes of particles that no backend holds.

use std::{collections::BTreeMap, ops::Range};

use crate::error::{Error, Result};

/// They go by name, so that they outlast a program.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Each attribute's name, and how many numbers it has.
    pub fields: Vec<(String, usize)>,
    /// A row for each particle.
    pub rows: Vec<f32>,
}

impl Extras {
    /// The same values, by name, for so many particles.
    pub fn repeated(values: &BTreeMap<String, Vec<f32>>, particles: usize) -> Self {
        let fields = values.iter().map(|(name, value)| (name.clone(), value.len())).collect();
        Self { fields, rows: Vec::from_iter(values.values().flatten().copied()).repeat(particles) }
    }

    /// How many particles have a row.
    pub fn count(&self) -> usize {
        self.rows.len() / self.width().max(1)
    }

    pub fn width(&self) -> usize {
        self.fields.iter().map(|(_, width)| width).sum()
    }

    pub fn row(&self, index: usize) -> &[f32] {
        let width = self.width();
        &self.rows[index * width..][..width]
    }

    /// Each particle's value of the attribute of this name, if there is one.
    pub fn values(&self, name: &str) -> Option<(usize, impl Iterator<Item = &[f32]>)> {
        let columns = self.columns(name)?;
        Some((columns.len(), self.rows.chunks_exact(self.width()).map(move |row| &row[columns.clone()])))
    }

    /// Where in a row that attribute is.
    pub fn columns(&self, name: &str) -> Option<Range<usize>> {
        let index = self.fields.iter().position(|(own, _)| own == name)?;
        let offset: usize = self.fields[..index].iter().map(|(_, width)| width).sum();
        Some(offset..offset + self.fields[index].1)
    }

    /// Those of some of the particles.
    pub fn picked(&self, indices: impl Iterator<Item = usize>) -> Self {
        let mut rows = Vec::new();
        if !self.fields.is_empty() {
            indices.for_each(|index| rows.extend(self.row(index)));
        }
        Self { fields: self.fields.clone(), rows }
    }

    /// Refuses values that so many particles could not have had.
    pub fn check(&self, particles: usize) -> Result<()> {
        let is_sound = self.fields.iter().all(|(_, width)| (1..=64).contains(width))
            && self.rows.len() == particles * self.width()
            && self.rows.iter().all(|number| number.is_finite());
        is_sound.then_some(()).ok_or_else(|| Error::invalid("attributes", "cut short or not finite", "whole"))
    }
}
