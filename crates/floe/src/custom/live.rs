//! The program in a world: what the game sets while it runs, and what it reads back.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, PoisonError},
};

use glam::{IVec3, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{
    Field, Grid, Map, Program, STRONGEST, Value, When,
    check::{check_grid, check_items, check_value},
    sums::Results,
    value::Floats,
};
use crate::{
    Pose, World,
    error::{Error, Result, check_range},
    solver::{Bounds, Params, Scale},
};

/// The backend that owns a world, as far as it decides which programs can run.
#[derive(Debug, Default)]
pub(crate) enum Target {
    #[default]
    Unknown,
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(wgpu::Device),
}

/// A world's program.
#[derive(Debug, Default)]
pub(crate) struct Installed {
    pub target: Target,
    pub program: Arc<Program>,
    /// The stages' names, for profiles.
    pub labels: Arc<[&'static str]>,
    /// Whether stages may move particles or look for colliders far from the water.
    roams: bool,
    #[cfg(feature = "gpu")]
    pub pipelines: Arc<[crate::gpu::custom::Pipeline]>,
}

impl Installed {
    /// The region in which the level matters, when the water alone can reach `reachable`.
    pub fn reach(&self, reachable: Bounds) -> Bounds {
        let edge = IVec3::splat(Scale::EDGE);
        if self.roams { Bounds { low: -edge, high: edge } } else { reachable }
    }
}

/// What the game has set and the stages have reported, by name, so that it outlasts a program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Remembered {
    parameters: BTreeMap<String, Vec<f32>>,
    /// Each with the width of its items.
    arrays: BTreeMap<String, (usize, Arc<Vec<f32>>)>,
    poses: BTreeMap<String, (Vec3, Quat)>,
    /// How long all ticks so far have lasted, s. Their length may have changed on the way.
    seconds: f64,
    /// Its faults are those of all ticks so far.
    pub results: Results,
}

impl Remembered {
    pub fn take_in(&mut self, results: &Results) {
        self.results.totals.clone_from(&results.totals);
        self.results.strongest = if results.strongest > 0.0 { results.strongest.min(STRONGEST) } else { 0.0 };
        for (stage, &count) in &results.faults {
            let sum = self.results.faults.entry(stage.clone()).or_default();
            *sum = sum.saturating_add(count);
        }
    }

    /// What a reset leaves.
    pub fn settings(&self) -> Self {
        Self { seconds: 0.0, results: Results::default(), ..self.clone() }
    }

    /// Refuses values that no world could have had.
    pub fn check(&self) -> Result<()> {
        self.parameters.iter().try_for_each(|(name, value)| check_value(name, value, 4))?;
        self.poses.values().try_for_each(|&(position, rotation)| Pose::new(position, rotation).check())?;
        check_range("seconds", self.seconds, 0.0..=1e18, "s")?;
        check_range("acceleration", self.results.strongest, 0.0..=STRONGEST, "m/s²")
    }

    /// Forgets what was set for anything whose declaration has changed, so that an edit shows.
    fn follow_edits(&mut self, old: &Program, new: &Program) {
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
}

/// All that the stages of one tick read, apart from the water.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub program: Arc<Program>,
    pub labels: Arc<[&'static str]>,
    pub parameters: Vec<Vec4>,
    /// `None` where an array has its initial items.
    pub arrays: Vec<Option<Arc<Vec<f32>>>>,
    pub grids: Vec<Grid>,
    pub is_settling: bool,
    /// When the tick starts, s.
    pub start: f64,
    /// m.
    pub spacing: f32,
    /// kg/m³.
    pub rest_density: f32,
    /// m/s².
    pub gravity: Vec3,
}

impl Inputs {
    pub fn items(&self, array: usize) -> &[f32] {
        self.arrays[array].as_deref().unwrap_or(&self.program.items[array])
    }

    /// Only new particles get their stages while the water settles.
    pub fn runs(&self, when: When) -> bool {
        when == When::Spawn || !self.is_settling
    }

    /// The time at which stages see the water, and the time that they act for; s.
    pub fn clock(&self, when: When, substep: u32, params: &Params) -> (f32, f32) {
        let (since, seconds) = match when {
            When::Spawn => (0.0, params.tick_seconds),
            When::Substep => (substep as f32 * params.dt, params.dt),
            When::Tick => (params.tick_seconds, params.tick_seconds),
        };
        ((self.start + f64::from(since)) as f32, seconds)
    }

    /// The pressure at a compression of one, Pa.
    pub fn stiffness(&self, params: &Params) -> f32 {
        self.rest_density * params.pressure_kick / params.dt * self.spacing.powi(2)
    }
}

impl World {
    /// Starts a program of [custom stages](crate::custom), in place of any other, from the next tick on.
    ///
    /// Attributes and channels keep their values where their names and sizes are as before. So do
    /// parameters, arrays and grids' poses, unless they are declared with other values. If the program
    /// is refused, the last one goes on running. On a GPU this compiles each stage.
    pub fn set_program(&mut self, program: Program) -> Result<()> {
        let roams = match &self.custom.target {
            Target::Unknown => program.check().map(|()| !program.stages.is_empty())?,
            Target::Cpu => {
                program.check_for_cpu()?;
                program.check_declarations()?;
                !program.stages.is_empty()
            }
            #[cfg(feature = "gpu")]
            Target::Gpu(device) => {
                program.check_declarations()?;
                self.custom.pipelines = crate::gpu::custom::compile(device, &program, self.capacity())?;
                self.custom.pipelines.iter().any(|pipeline| pipeline.needs.roams)
            }
        };
        self.progress.custom.follow_edits(&self.custom.program, &program);
        self.custom.labels = program.stages().map(label).collect();
        (self.custom.program, self.custom.roams) = (Arc::new(program), roams);
        Ok(())
    }

    /// The program in use. It is empty until one is set.
    pub fn program(&self) -> &Program {
        &self.custom.program
    }

    /// Changes a parameter from the next tick on.
    pub fn set_parameter(&mut self, name: &str, value: impl Value) -> Result<()> {
        let program = self.program();
        let declared = program.parameters
            [index_of("parameter", name, program.parameters().map(|it| it.name()))?]
        .initial()
        .len();
        check_width(name, value.floats().len(), declared)?;
        check_value(name, value.floats(), 4)?;
        self.progress.custom.parameters.insert(name.into(), value.floats().into());
        Ok(())
    }

    /// The numbers of a parameter, if there is one of this name.
    pub fn parameter(&self, name: &str) -> Option<&[f32]> {
        let initial = self.program().parameters().find(|it| it.name() == name)?.initial();
        let set = self.progress.custom.parameters.get(name).filter(|set| set.len() == initial.len());
        Some(set.map_or(initial, Vec::as_slice))
    }

    /// Replaces the items of an array from the next tick on.
    pub fn set_array(&mut self, name: &str, items: &[impl Value]) -> Result<()> {
        let arrays = &self.program().arrays;
        let array = &arrays[index_of("array", name, arrays.iter().map(|it| it.name.as_str()))?];
        items.iter().try_for_each(|item| check_width(name, item.floats().len(), array.width()))?;
        let numbers: Vec<f32> = items.iter().flat_map(Floats::floats).copied().collect();
        check_items(array, &numbers)?;
        let set = (array.width(), Arc::new(numbers));
        self.progress.custom.arrays.insert(name.into(), set);
        Ok(())
    }

    /// Places a grid from the next tick on. Its cells take their values along.
    pub fn move_grid(&mut self, name: &str, pose: impl Into<Pose>) -> Result<()> {
        let (grids, pose) = (&self.program().grids, pose.into());
        let index = index_of("grid", name, grids.iter().map(|(name, _)| name.as_str()))?;
        check_grid(name, &grids[index].1.at(pose))?;
        self.progress.custom.poses.insert(name.into(), (pose.position, pose.rotation));
        Ok(())
    }

    /// The numbers of a total at the end of the [report](Self::report)'s tick, if that tick had it.
    pub fn total(&self, name: &str) -> Option<&[f64]> {
        self.progress.custom.results.totals.get(name).map(Vec::as_slice)
    }

    /// The stages that have yielded numbers that are not finite, each with how often, up to the
    /// [report](Self::report)'s tick. Those numbers were dropped.
    pub fn stage_faults(&self) -> impl Iterator<Item = (&str, u64)> {
        self.progress.custom.results.faults.iter().map(|(stage, &count)| (stage.as_str(), count))
    }

    fn placed_grid(&self, index: usize) -> Grid {
        let (name, grid) = &self.program().grids[index];
        let moved = self.progress.custom.poses.get(name).copied();
        let (position, rotation) = moved.unwrap_or((grid.pose().position, grid.pose().rotation));
        grid.at(Pose::new(position, rotation.normalize()))
    }

    /// The index of a channel, and a map for it that has no values yet.
    pub(crate) fn blank_map(&self, name: &str) -> Result<(usize, Map)> {
        let program = self.program();
        let index = index_of("channel", name, program.channels())?;
        let (grid, width) = (self.placed_grid(program.homes[index].0), program.channels[index].width());
        Ok((index, Map { grid, width, values: Vec::new() }))
    }

    /// Moves the stages' clock past the next tick, and returns their inputs if there is a program.
    pub(crate) fn custom_inputs(&mut self) -> Option<Inputs> {
        let start = self.progress.custom.seconds;
        if !self.is_settling() {
            self.progress.custom.seconds += f64::from(self.tick_seconds());
        }
        let program = Some(&self.custom.program).filter(|program| !program.is_empty())?;
        let value = |name| Vec4::from_floats(self.parameter(name).unwrap_or_default());
        let items = |array: &Field| {
            let (width, numbers) = self.progress.custom.arrays.get(&array.name)?;
            (*width == array.width() && check_items(array, numbers).is_ok()).then(|| numbers.clone())
        };
        Some(Inputs {
            program: program.clone(),
            labels: self.custom.labels.clone(),
            parameters: program.parameters().map(|parameter| value(parameter.name())).collect(),
            arrays: program.arrays.iter().map(items).collect(),
            grids: (0..program.grids.len()).map(|index| self.placed_grid(index)).collect(),
            is_settling: self.is_settling(),
            start,
            spacing: self.spacing(),
            rest_density: self.settings().density,
            gravity: self.settings().gravity,
        })
    }
}

fn index_of<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str>) -> Result<usize> {
    let names: Vec<_> = names.collect();
    names.iter().position(|it| *it == name).ok_or_else(|| {
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        Error::program(name, format!("is no {kind} of the program, which has {known}"))
    })
}

fn check_width(name: &str, given: usize, declared: usize) -> Result<()> {
    if given == declared {
        return Ok(());
    }
    Err(Error::program(name, format!("was declared with a width of {declared}, not {given}")))
}

/// Profiles keep names for good, so each distinct one is leaked once.
fn label(name: &str) -> &'static str {
    static LABELS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut labels = LABELS.lock().unwrap_or_else(PoisonError::into_inner);
    labels.get(name).copied().unwrap_or_else(|| {
        let leaked = &*String::from(name).leak();
        labels.insert(leaked);
        leaked
    })
}
