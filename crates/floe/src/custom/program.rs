//! What a program declares.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use glam::Vec4;

use super::{
    Array, Attribute, CellStage, Channel, Entry, Grid, GridId, LiquidId, Parameter, Stage, Total, Value,
    Wgsl, When, check::index_of,
};
use crate::{error::Result, particles::Extras};

/// A named value, and where it starts among the numbers of its kind.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub initial: Vec<f32>,
    pub offset: usize,
    /// How many values of this width it has room for.
    pub count: usize,
}

impl Field {
    pub fn width(&self) -> usize {
        self.initial.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset.saturating_add(self.width().saturating_mul(self.count))
    }

    /// How many numbers these fields take.
    pub fn end(fields: &[Self]) -> usize {
        fields.last().map_or(0, |field| field.range().end)
    }

    fn append(fields: &mut Vec<Self>, name: String, initial: &[f32], count: usize) -> usize {
        fields.push(Self { name, initial: initial.into(), offset: Self::end(fields), count });
        fields.len() - 1
    }
}

/// A parameter as it was declared.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterInfo {
    name: String,
    initial: Vec<f32>,
    range: Option<RangeInclusive<f32>>,
}

impl ParameterInfo {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its value until the game sets another.
    pub fn initial(&self) -> &[f32] {
        &self.initial
    }

    /// The range that a slider for it should have, if one was given.
    pub fn range(&self) -> Option<RangeInclusive<f32>> {
        self.range.clone()
    }
}

/// Stages, and all that they use.
///
/// Each name is a WGSL identifier, used once in the program. Declaring never fails: faults are
/// found by [`check`](Self::check) and by [`World::set_program`](crate::World::set_program).
#[derive(Clone, Debug)]
pub struct Program {
    /// The first has no name, and marks the particles that a stage has removed.
    pub(crate) attributes: Vec<Field>,
    pub(crate) parameters: Vec<ParameterInfo>,
    pub(crate) arrays: Vec<Field>,
    /// The initial items of each array.
    pub(crate) items: Vec<Vec<f32>>,
    pub(crate) totals: Vec<Field>,
    pub(crate) grids: Vec<(String, Grid)>,
    pub(crate) channels: Vec<Field>,
    /// The grid of each channel.
    pub(crate) homes: Vec<GridId>,
    pub(crate) stages: Vec<Entry>,
    pub(crate) tint: Option<usize>,
    /// The names of the liquids whose numbers stages may ask for.
    pub(crate) liquids: Vec<String>,
}

impl Default for Program {
    fn default() -> Self {
        Self::new()
    }
}

impl Program {
    /// A program that does nothing, and costs nothing.
    pub fn new() -> Self {
        Self {
            attributes: vec![Field { name: String::new(), initial: vec![0.0], offset: 0, count: 1 }],
            parameters: Vec::new(),
            arrays: Vec::new(),
            items: Vec::new(),
            totals: Vec::new(),
            grids: Vec::new(),
            channels: Vec::new(),
            homes: Vec::new(),
            stages: Vec::new(),
            tint: None,
            liquids: Vec::new(),
        }
    }

    /// Gives each particle a value, which is `initial` when it is new. All attributes together may
    /// have 64 numbers.
    pub fn attribute<T: Value>(&mut self, name: impl Into<String>, initial: T) -> Attribute<T> {
        Attribute::new(Field::append(&mut self.attributes, name.into(), initial.floats(), 1))
    }

    /// Hands an attribute to renderers as each particle's [tint](crate::DrawParticle::tint).
    pub fn set_tint(&mut self, attribute: Attribute<Vec4>) {
        self.tint = Some(attribute.0);
    }

    /// Adds a parameter of up to four numbers; see [`World::set_parameter`](crate::World::set_parameter).
    pub fn parameter<T: Value>(&mut self, name: impl Into<String>, initial: T) -> Parameter<T> {
        self.parameters.push(ParameterInfo {
            name: name.into(),
            initial: initial.floats().into(),
            range: None,
        });
        Parameter::new(self.parameters.len() - 1)
    }

    /// Tells editors which values of a parameter make sense. It does not limit what can be set.
    pub fn set_range<T>(&mut self, parameter: Parameter<T>, range: RangeInclusive<f32>) {
        if let Some(parameter) = self.parameters.get_mut(parameter.0) {
            parameter.range = Some(range);
        }
    }

    /// Adds an array with room for `capacity` items of up to four numbers each; see
    /// [`World::set_array`](crate::World::set_array).
    pub fn array<T: Value>(&mut self, name: impl Into<String>, items: &[T], capacity: u32) -> Array<T> {
        let width = T::WIDTH.or(items.first().map(|item| item.floats().len())).unwrap_or(1);
        // An item of another width is kept as one that `check` refuses.
        let whole =
            |item: &T| if item.floats().len() == width { item.floats().into() } else { vec![f32::NAN] };
        self.items.push(items.iter().flat_map(whole).collect());
        Array::new(Field::append(&mut self.arrays, name.into(), &vec![0.0; width], capacity as usize))
    }

    /// Adds a total of up to four numbers, which each tick starts at `start`; see
    /// [`World::total`](crate::World::total).
    pub fn total<T: Value>(&mut self, name: impl Into<String>, start: T) -> Total<T> {
        Total::new(Field::append(&mut self.totals, name.into(), start.floats(), 1))
    }

    /// Lets stages find the [number](crate::Settings::liquid_number) of the liquid of this name, which the world must have:
    /// as `liquid_NAME()` in WGSL, with `_` for all but ASCII letters and digits, or by [`liquid_number`](super::Context::liquid_number).
    pub fn liquid(&mut self, name: impl Into<String>) -> LiquidId {
        let name = name.into();
        LiquidId(self.liquids.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.liquids.push(name);
            self.liquids.len() - 1
        }))
    }

    /// Adds a grid, with no channels yet.
    pub fn grid(&mut self, name: impl Into<String>, grid: Grid) -> GridId {
        self.grids.push((name.into(), grid));
        GridId(self.grids.len() - 1)
    }

    /// Gives each cell of a grid a value of up to four numbers.
    pub fn channel<T: Value>(&mut self, grid: GridId, name: impl Into<String>, initial: T) -> Channel<T> {
        let cells = self.grids.get(grid.0).map_or(0, |(_, grid)| grid.cell_count());
        self.homes.push(grid);
        Channel::new(Field::append(&mut self.channels, name.into(), initial.floats(), cells))
    }

    /// Adds a stage that runs for each particle, after those added so far.
    pub fn add_stage(&mut self, stage: Stage) {
        self.stages.push(stage.0);
    }

    /// Adds a stage that runs for each cell of a grid, after those added so far.
    pub fn add_cell_stage(&mut self, stage: CellStage) {
        self.stages.push(stage.0);
    }

    /// Gives new text to each stage whose WGSL is from the same file. Returns whether there was one.
    pub fn replace_wgsl(&mut self, wgsl: Wgsl) -> bool {
        let sources = self.stages.iter_mut().filter_map(|stage| stage.wgsl.as_mut());
        sources.filter(|old| old.file == wgsl.file).map(|old| *old = wgsl.clone()).count() > 0
    }

    /// The files that its WGSL is from, once each.
    pub fn wgsl_files(&self) -> impl Iterator<Item = &str> {
        let files = self.stages.iter().filter_map(|stage| Some(stage.wgsl.as_ref()?.file()));
        files.collect::<std::collections::BTreeSet<_>>().into_iter()
    }

    /// The names of its attributes, each with its initial value.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &[f32])> {
        self.attributes[1..].iter().map(|it| (it.name.as_str(), &it.initial[..]))
    }

    /// Its parameters.
    pub fn parameters(&self) -> impl Iterator<Item = &ParameterInfo> {
        self.parameters.iter()
    }

    /// The names of its totals.
    pub fn totals(&self) -> impl Iterator<Item = &str> {
        self.totals.iter().map(|total| total.name.as_str())
    }

    /// The names of its grids' channels.
    pub fn channels(&self) -> impl Iterator<Item = &str> {
        self.channels.iter().map(|channel| channel.name.as_str())
    }

    /// The names of its stages.
    pub fn stages(&self) -> impl Iterator<Item = &str> {
        self.stages.iter().map(|stage| stage.name.as_str())
    }

    /// Whether it [tints](Self::set_tint) the water.
    pub fn has_tint(&self) -> bool {
        self.tint.is_some()
    }

    /// Whether it has no stages, attributes or channels.
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty() && self.attributes.len() == 1 && self.channels.is_empty()
    }

    /// Whether each stage has a closure.
    pub fn runs_on_cpu(&self) -> bool {
        self.stages.iter().all(Entry::has_closure)
    }

    /// Whether each stage has WGSL.
    pub fn runs_on_gpu(&self) -> bool {
        self.stages.iter().all(|stage| stage.wgsl.is_some())
    }

    /// Whether all its stages [allow sleep](Stage::allows_sleep).
    pub fn allows_sleep(&self) -> bool {
        self.stages.iter().all(|stage| stage.allows_sleep)
    }

    pub(crate) fn attribute_named(&self, name: &str) -> Result<&Field> {
        index_of("attribute", name, self.attributes().map(|(name, _)| name))
            .map(|index| &self.attributes[1 + index])
    }

    /// Its attributes, with no rows yet.
    pub(crate) fn blank_extras(&self) -> Extras {
        Extras {
            fields: self.attributes.iter().map(|it| (it.name.clone(), it.width())).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds the rows of so many particles, with the values of their extras where those have the same names and widths.
    pub(crate) fn add_rows(&self, extras: &Extras, particles: usize, rows: &mut Vec<f32>) {
        let first = rows.len();
        rows.extend(self.initial_row().repeat(particles));
        for field in &self.attributes {
            if let Some((_, values)) = extras.values(&field.name).filter(|(width, _)| *width == field.width())
            {
                let own = rows[first..].chunks_exact_mut(self.row_width());
                own.zip(values).for_each(|(row, value)| row[field.range()].copy_from_slice(value));
            }
        }
    }

    /// The name and the initial value of the attribute that tints.
    pub(crate) fn tint_field(&self) -> Option<(Arc<str>, Vec4)> {
        self.tint
            .map(|tint| &self.attributes[tint])
            .map(|it| (it.name.as_str().into(), Vec4::from_slice(&it.initial)))
    }

    /// The numbers that each particle has.
    pub(crate) fn row_width(&self) -> usize {
        Field::end(&self.attributes)
    }

    pub(crate) fn initial_row(&self) -> Vec<f32> {
        self.attributes.iter().flat_map(|attribute| &attribute.initial).copied().collect()
    }

    pub(crate) fn home_of(&self, channel: usize) -> &Grid {
        &self.grids[self.homes[channel].0].1
    }

    /// The channels of a grid, with their indices.
    pub(crate) fn channels_of(&self, grid: GridId) -> impl Iterator<Item = (usize, &Field)> {
        self.channels.iter().enumerate().filter(move |&(index, _)| self.homes[index] == grid)
    }

    /// The stages that run at this point, with their indices.
    pub(crate) fn stages_at(&self, when: When) -> impl Iterator<Item = (usize, &Entry)> {
        self.stages.iter().enumerate().filter(move |(_, stage)| stage.when == when)
    }
}
