//! The custom attributes of particles that no backend holds.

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
    pub fn width(&self) -> usize {
        self.fields.iter().map(|(_, width)| width).sum()
    }

    pub fn row(&self, index: usize) -> &[f32] {
        let width = self.width();
        &self.rows[index * width..][..width]
    }

    /// Each particle's value of the attribute of this name, if there is one.
    pub fn values(&self, name: &str) -> Option<(usize, impl Iterator<Item = &[f32]>)> {
        let index = self.fields.iter().position(|(own, _)| own == name)?;
        let (offset, width): (usize, _) =
            (self.fields[..index].iter().map(|(_, width)| width).sum(), self.fields[index].1);
        Some((width, self.rows.chunks_exact(self.width()).map(move |row| &row[offset..][..width])))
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
