//! Custom stages.

use super::World;
use crate::{
    custom::{Map, Program, Value},
    error::Result,
    geometry::Pose,
};

impl World {
    /// Starts a program of [custom stages](crate::custom), in place of any other, from the next tick on.
    ///
    /// Attributes and channels keep their values where their names and sizes are as before. So do
    /// parameters, arrays and grids' poses, unless they are declared with other values. If the program
    /// is refused, the last one goes on running. On a GPU this compiles each stage.
    pub fn set_program(&mut self, program: Program) -> Result<()> {
        program.liquids.iter().try_for_each(|name| self.settings().liquid_number(name).map(drop))?;
        let last = self.level.custom.install(program, self.config.awake_capacity)?;
        self.state.custom.follow_edits(&last, &self.level.custom.program);
        Ok(())
    }

    /// The program in use. It is empty until one is set.
    pub fn program(&self) -> &Program {
        &self.level.custom.program
    }

    /// Changes a parameter from the next tick on.
    pub fn set_parameter(&mut self, name: &str, value: impl Value) -> Result<()> {
        self.state.custom.set_parameter(&self.level.custom.program, name, value.floats())
    }

    /// The numbers of a parameter, if there is one of this name.
    pub fn parameter(&self, name: &str) -> Option<&[f32]> {
        self.state.custom.parameter(self.program(), name)
    }

    /// Replaces the items of an array from the next tick on.
    pub fn set_array(&mut self, name: &str, items: &[impl Value]) -> Result<()> {
        self.state.custom.set_array(&self.level.custom.program, name, items)
    }

    /// Places a grid from the next tick on. Its cells take their values along.
    pub fn move_grid(&mut self, name: &str, pose: impl Into<Pose>) -> Result<()> {
        self.state.custom.move_grid(&self.level.custom.program, name, pose.into())
    }

    /// The numbers of a total at the end of the [report](Self::report)'s tick, if that tick had it.
    pub fn total(&self, name: &str) -> Option<&[f64]> {
        self.state.custom.results.totals.get(name).map(Vec::as_slice)
    }

    /// The stages that have yielded numbers that are not finite, a liquid that the world has not, or too many particles at
    /// once; each with how often, up to the [report](Self::report)'s tick. All that was dropped.
    pub fn stage_faults(&self) -> impl Iterator<Item = (&str, u64)> {
        self.state.custom.results.faults.iter().map(|(stage, &count)| (stage.as_str(), count))
    }

    pub(crate) fn blank_map(&self, name: &str) -> Result<(usize, Map)> {
        self.state.custom.blank_map(self.program(), name)
    }
}
