//! What a game sets while a program runs, and what it reads back.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec3, Vec4};

use super::{
    Additions, Field, Grid, Inputs, Installed, MAX_ACCELERATION, Map, Program, Value,
    check::{check_grid, check_items, check_value, check_width, index_of},
    sums::Results,
    value::Floats,
};
use crate::{
    config::Config,
    error::{Result, check_range},
    geometry::Pose,
    settings::Settings,
};

/// What the game has set and the stages have reported, by name, so that it outlasts a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProgramState {
    pub parameters: BTreeMap<String, Vec<f32>>,
    /// Each with the width of its items.
    pub arrays: BTreeMap<String, (usize, Arc<Vec<f32>>)>,
    pub poses: BTreeMap<String, (Vec3, Quat)>,
    /// How long all ticks so far have lasted, s. Their length may have changed on the way.
    pub seconds: f64,
    /// Its faults are those of all ticks so far.
    pub results: Results,
    /// What stages have added, until the next tick that pours.
    pub added: Vec<Additions>,
}

impl ProgramState {
    pub fn take_in(&mut self, results: &Results) {
        self.results.totals.clone_from(&results.totals);
        self.results.strongest =
            if results.strongest > 0.0 { results.strongest.min(MAX_ACCELERATION) } else { 0.0 };
        for (stage, &count) in &results.faults {
            let sum = self.results.faults.entry(stage.clone()).or_default();
            *sum = sum.saturating_add(count);
        }
    }

    /// What a reset leaves.
    pub fn without_history(&self) -> Self {
        Self { seconds: 0.0, results: Results::default(), added: Vec::new(), ..self.clone() }
    }

    /// Refuses values that no world could have had.
    pub fn check(&self) -> Result<()> {
        self.parameters.iter().try_for_each(|(name, value)| check_value(name, value, 4))?;
        self.poses.values().try_for_each(|&(position, rotation)| Pose::new(position, rotation).check())?;
        self.added.iter().try_for_each(Additions::check)?;
        check_range("seconds", self.seconds, 0.0..=1e18, "s")?;
        check_range("acceleration", self.results.strongest, 0.0..=MAX_ACCELERATION, "m/s²")
    }

    /// Forgets what was set for anything whose declaration has changed, so that an edit shows.
    pub fn follow_edits(&mut self, old: &Program, new: &Program) {
        for parameter in &old.parameters {
            if !new
                .parameters()
                .any(|it| (it.name(), it.initial()) == (parameter.name(), parameter.initial()))
            {
                self.parameters.remove(parameter.name());
            }
        }
        for (array, items) in old.arrays.iter().zip(&old.items) {
            if !new.arrays.iter().zip(&new.items).any(|(it, its)| it.name == array.name && its == items) {
                self.arrays.remove(&array.name);
            }
        }
        for (name, grid) in &old.grids {
            if !new.grids.iter().any(|(its_name, it)| its_name == name && it.pose() == grid.pose()) {
                self.poses.remove(name);
            }
        }
        if !old.is_empty() {
            self.results.faults.clear();
        }
    }

    pub fn set_parameter(&mut self, program: &Program, name: &str, value: &[f32]) -> Result<()> {
        let index = index_of("parameter", name, program.parameters().map(|it| it.name()))?;
        check_width(name, value.len(), program.parameters[index].initial().len())?;
        check_value(name, value, 4)?;
        self.parameters.insert(name.into(), value.into());
        Ok(())
    }

    pub fn parameter<'a>(&'a self, program: &'a Program, name: &str) -> Option<&'a [f32]> {
        let initial = program.parameters().find(|it| it.name() == name)?.initial();
        let set = self.parameters.get(name).filter(|set| set.len() == initial.len());
        Some(set.map_or(initial, Vec::as_slice))
    }

    pub fn set_array(&mut self, program: &Program, name: &str, items: &[impl Value]) -> Result<()> {
        let array =
            &program.arrays[index_of("array", name, program.arrays.iter().map(|it| it.name.as_str()))?];
        items.iter().try_for_each(|item| check_width(name, item.floats().len(), array.width()))?;
        let numbers: Vec<f32> = items.iter().flat_map(Floats::floats).copied().collect();
        check_items(array, &numbers)?;
        self.arrays.insert(name.into(), (array.width(), Arc::new(numbers)));
        Ok(())
    }

    pub fn move_grid(&mut self, program: &Program, name: &str, pose: Pose) -> Result<()> {
        let index = index_of("grid", name, program.grids.iter().map(|(name, _)| name.as_str()))?;
        check_grid(name, &program.grids[index].1.at(pose))?;
        self.poses.insert(name.into(), (pose.position, pose.rotation));
        Ok(())
    }

    /// Moves the grids and the added particles by so many metres.
    pub fn shift(&mut self, program: &Program, metres: Vec3) {
        self.added = self.added.drain(..).map(|added| added.moved(metres)).collect();
        for (name, grid) in &program.grids {
            self.poses.entry(name.clone()).or_insert((grid.pose().position, grid.pose().rotation)).0 +=
                metres;
        }
    }

    fn placed_grid(&self, program: &Program, index: usize) -> Grid {
        let (name, grid) = &program.grids[index];
        let declared = (grid.pose().position, grid.pose().rotation);
        let (position, rotation) = self.poses.get(name).copied().unwrap_or(declared);
        grid.at(Pose::new(position, rotation.normalize()))
    }

    /// The index of a channel, and a map for it that has no values yet.
    pub fn blank_map(&self, program: &Program, name: &str) -> Result<(usize, Map)> {
        let index = index_of("channel", name, program.channels())?;
        let (grid, width) =
            (self.placed_grid(program, program.homes[index].0), program.channels[index].width());
        Ok((index, Map { grid, width, values: Vec::new() }))
    }

    /// Moves the stages' clock past the next tick, and returns their inputs if there is a program.
    pub fn next_inputs(
        &mut self,
        installed: &Installed,
        config: &Config,
        settings: &Settings,
        is_settling: bool,
    ) -> Option<Inputs> {
        let start = self.seconds;
        if !is_settling {
            self.seconds += f64::from(config.tick_seconds);
        }
        let program = Some(&installed.program).filter(|program| !program.is_empty())?;
        let value = |name| Vec4::from_floats(self.parameter(program, name).unwrap_or_default());
        let items = |array: &Field| {
            let (width, numbers) = self.arrays.get(&array.name)?;
            (*width == array.width() && check_items(array, numbers).is_ok()).then(|| numbers.clone())
        };
        Some(Inputs {
            program: program.clone(),
            labels: installed.labels.clone(),
            parameters: program.parameters().map(|parameter| value(parameter.name())).collect(),
            arrays: program.arrays.iter().map(items).collect(),
            grids: (0..program.grids.len()).map(|index| self.placed_grid(program, index)).collect(),
            is_settling,
            start,
            spacing: config.spacing(),
            rest_density: settings.density,
            usual_temperature: settings.substance(0_u8).temperature,
            liquid_count: settings.liquid_names().count() as u32,
            liquids: program
                .liquids
                .iter()
                .map(|name| settings.liquid_number(name).unwrap_or(u8::MAX))
                .collect(),
            gravity: settings.gravity,
        })
    }
}
