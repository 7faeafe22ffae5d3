//! Attributes and channels by name, as a snapshot keeps them.

use glam::UVec3;

use super::{Field, Program};
use crate::{
    error::{Error, Result},
    particles::Extras,
};

/// The values of one attribute, in the order of the particles, or of one channel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub name: String,
    pub width: usize,
    /// Zero for an attribute.
    pub cells: UVec3,
    pub values: Vec<f32>,
}

impl Stored {
    pub fn new(field: &Field, cells: UVec3, values: Vec<f32>) -> Self {
        Self { name: field.name.clone(), width: field.width(), cells, values }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Saved {
    pub attributes: Vec<Stored>,
    pub channels: Vec<Stored>,
}

impl Saved {
    /// The values of an attribute of this name and width.
    pub fn attribute(&self, field: &Field) -> Option<&[f32]> {
        find(&self.attributes, field, UVec3::ZERO)
    }

    /// The values of a channel of this name, width and number of cells, or else its initial ones.
    pub fn channel(&self, program: &Program, channel: usize) -> Vec<f32> {
        let field = &program.channels[channel];
        let saved = find(&self.channels, field, program.home_of(channel).cells());
        saved.map_or_else(|| field.initial.repeat(field.count), <[f32]>::to_vec)
    }

    /// The attributes of so many particles, as rows.
    pub fn extras(&self, particles: usize) -> Extras {
        let row = |index: usize| {
            self.attributes.iter().flat_map(move |it| &it.values[index * it.width..][..it.width])
        };
        let fields = self.attributes.iter().map(|stored| (stored.name.clone(), stored.width)).collect();
        Extras { fields, rows: (0..particles).flat_map(row).copied().collect() }
    }

    /// Drops what was read from slots past the last particle.
    pub fn truncate(&mut self, particles: usize) {
        self.attributes.iter_mut().for_each(|stored| stored.values.truncate(particles * stored.width));
    }

    /// Refuses values that no world could have had along with this many particles.
    pub fn check(&self, particles: usize) -> Result<()> {
        let cells = |stored: &Stored| stored.cells.to_array().map(u128::from).iter().product();
        let attributes = self.attributes.iter().map(|stored| (stored, particles as u128));
        for (stored, count) in attributes.chain(self.channels.iter().map(|stored| (stored, cells(stored)))) {
            let is_whole = (1..=64).contains(&stored.width)
                && count * stored.width as u128 == stored.values.len() as u128;
            if !is_whole || !stored.values.iter().all(|number| number.is_finite()) {
                return Err(Error::program(&stored.name, "is cut short or not finite"));
            }
        }
        Ok(())
    }
}

fn find<'a>(all: &'a [Stored], field: &Field, cells: UVec3) -> Option<&'a [f32]> {
    let is_it =
        |stored: &&Stored| (&stored.name, stored.width, stored.cells) == (&field.name, field.width(), cells);
    all.iter().find(is_it).map(|stored| &stored.values[..])
}
