//! Runs a program's closures, and keeps its attributes and channels. Its twin is `gpu/custom`.

mod cells;
mod particles;

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64},
    },
};

use glam::UVec3;
use rayon::prelude::*;

use super::{
    CpuWater,
    arrays::{Arrays, CHUNK, fit},
};
use crate::{
    DrawParticle, Result,
    custom::{
        Field, Map, Over, Program, Saved, Stored, Surroundings, When,
        sums::{PUSHED, Results},
    },
    profile::Profile,
    solver::{
        Tally,
        state::{DEAD, ORIGIN, RIGID},
    },
    world::Plan,
};

#[derive(Default)]
pub struct Custom {
    /// The program that the rows and cells are laid out for.
    program: Arc<Program>,
    /// A snapshot's values wait here until the next tick, for whichever program is set by then.
    restored: Option<Arc<Saved>>,
    /// Each particle's attributes. While a tick runs, they keep the order in which it began.
    rows: Vec<f32>,
    /// The values of all channels.
    cells: Vec<f32>,
    deposits: Vec<AtomicI64>,
    is_touched: Vec<AtomicBool>,
    sums: Vec<i64>,
    scratch: particles::Scratch,
    /// The first new particle of this tick, and how many substeps it has had.
    first_arrival: usize,
    substep: u32,
}

impl Custom {
    pub fn restored(saved: &Arc<Saved>) -> Self {
        Self { restored: Some(saved.clone()), ..Self::default() }
    }

    /// The values as they are between ticks.
    pub fn save(&self) -> Arc<Saved> {
        let program = &self.program;
        if self.restored.is_some() || program.is_empty() {
            return self.restored.clone().unwrap_or_default();
        }
        let attribute = |field: &Field| {
            let values = self.rows.chunks_exact(program.row_width()).flat_map(|row| &row[field.range()]);
            Stored::new(field, UVec3::ZERO, values.copied().collect())
        };
        let channel = |(index, field): (usize, &Field)| {
            Stored::new(field, program.home_of(index).cells(), self.cells[field.range()].into())
        };
        Arc::new(Saved {
            attributes: program.attributes.iter().map(attribute).collect(),
            channels: program.channels.iter().enumerate().map(channel).collect(),
        })
    }

    /// Lays the values of this many particles out for another program.
    fn adopt(&mut self, program: &Arc<Program>, particles: usize) {
        let saved = self.save();
        let mut rows = program.initial_row().repeat(particles);
        for field in &program.attributes {
            let values = saved.attribute(field).unwrap_or_default().chunks_exact(field.width());
            for (row, value) in rows.chunks_exact_mut(program.row_width()).zip(values) {
                row[field.range()].copy_from_slice(value);
            }
        }
        let channels = 0..program.channels.len();
        *self = Self {
            program: program.clone(),
            rows,
            cells: channels.clone().flat_map(|channel| saved.channel(program, channel)).collect(),
            deposits: (0..Field::end(&program.channels)).map(|_| AtomicI64::new(0)).collect(),
            is_touched: channels.map(|_| AtomicBool::new(false)).collect(),
            ..Self::default()
        };
    }

    /// Gives new particles their attributes, and marks those that were removed for the sort to drop.
    pub fn begin(&mut self, arrays: &mut Arrays, plan: &Plan, tally: &mut Tally) {
        let Some(inputs) = &plan.custom else {
            if self.restored.is_some() || !self.program.is_empty() {
                *self = Self::default();
            }
            return;
        };
        let (program, held) = (&inputs.program, arrays.places.len() - plan.arrivals.len());
        if !Arc::ptr_eq(program, &self.program) {
            self.adopt(program, held);
        }
        (self.first_arrival, self.substep) = (held, 0);
        self.rows.extend(program.initial_row().repeat(plan.arrivals.len()));
        for (row, place) in self.rows.chunks_exact_mut(program.row_width()).zip(&mut arrays.places) {
            if mem::take(&mut row[0]) != 0.0 && place.extra & RIGID == 0 {
                place.extra |= DEAD;
                tally.drained += 1;
            }
        }
        self.sums = vec![0; program.reported_sums()];
        for (index, field) in program.channels.iter().enumerate() {
            if program.home_of(index).is_cleared && !inputs.is_settling {
                let cells = self.cells[field.range()].chunks_exact_mut(field.width());
                cells.for_each(|cell| cell.copy_from_slice(&field.initial));
            }
        }
    }

    /// Runs the stages that come before each substep. The first is also when new particles have their
    /// neighbours.
    pub fn substep(&mut self, arrays: &mut Arrays, plan: &Plan, profile: &mut Profile) {
        if self.substep == 0 && !plan.arrivals.is_empty() {
            self.run(When::Spawn, arrays, plan, profile);
        }
        self.run(When::Substep, arrays, plan, profile);
        self.substep += u32::from(plan.custom.is_some());
    }

    fn run(&mut self, when: When, arrays: &mut Arrays, plan: &Plan, profile: &mut Profile) {
        let Some(inputs) = plan.custom.as_ref().filter(|inputs| inputs.runs(when)) else { return };
        let (time, seconds) = inputs.clock(when, self.substep, &plan.params);
        for (index, stage) in inputs.program.stages_at(when) {
            profile.time(inputs.labels[index], || {
                let shared = Surroundings {
                    inputs,
                    params: &plan.params,
                    obstacles: &plan.obstacles,
                    cells: &self.cells,
                    deposits: &self.deposits,
                    is_touched: &self.is_touched,
                    time,
                    seconds,
                    seed: Surroundings::seed(plan.params.tick, self.substep, index),
                };
                let sums = match &stage.over {
                    Over::Particles(Some(code)) => {
                        let first = (when == When::Spawn).then_some(self.first_arrival);
                        self.scratch.run(&**code, index, first, &shared, arrays, &mut self.rows)
                    }
                    Over::Cells(grid, Some(code)) => {
                        let (values, sums) = cells::run(&**code, index, *grid, &shared);
                        cells::commit(&inputs.program, *grid, &values, &mut self.cells);
                        sums
                    }
                    _ => unreachable!("a step checks that each stage has a closure"),
                };
                self.sums = join(mem::take(&mut self.sums), sums);
                cells::deposit(&inputs.program, &mut self.is_touched, &mut self.deposits, &mut self.cells);
            });
        }
    }

    /// Runs the tick's own stages, and brings each particle's attributes to its new slot.
    pub fn finish(&mut self, arrays: &mut Arrays, plan: &Plan, profile: &mut Profile) -> Results {
        let Some(inputs) = &plan.custom else { return Results::default() };
        self.run(When::Tick, arrays, plan, profile);
        let (width, moved) = (inputs.program.row_width(), &mut self.scratch.rows);
        fit(moved, arrays.places.len() * width);
        profile.time("attributes", || {
            let rows = moved.par_chunks_exact_mut(width).zip(&arrays.places).with_min_len(8 * CHUNK);
            rows.for_each(|(row, place)| {
                row.copy_from_slice(&self.rows[(place.extra & ORIGIN) as usize * width..][..width]);
            });
        });
        mem::swap(&mut self.rows, moved);
        inputs.program.results(&self.sums)
    }

    /// Gives the drawn particles the tint that the world's program names.
    pub fn tint(&self, program: &Arc<Program>, drawn: &mut [DrawParticle]) {
        let Some(field) = program.tint.map(|tint| &program.attributes[tint]) else { return };
        let saved = (!Arc::ptr_eq(program, &self.program)).then(|| self.save());
        let (values, stride, offset) = match &saved {
            Some(saved) => (saved.attribute(field).unwrap_or_default(), 4, 0),
            None => (&self.rows[..], program.row_width(), field.offset),
        };
        for (particle, row) in drawn.iter_mut().zip(values.chunks_exact(stride)) {
            *particle = particle.with_tint(glam::Vec4::from_slice(&row[offset..]));
        }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.rows.capacity() + self.cells.len()) + 8 * self.deposits.len() + self.scratch.bytes()
    }
}

/// Joins two parts of the reported sums.
fn join(mut sums: Vec<i64>, others: Vec<i64>) -> Vec<i64> {
    // Floats that are not negative order as their bits do.
    let strongest = sums[PUSHED].max(others[PUSHED]);
    sums.iter_mut().zip(others).for_each(|(sum, other)| *sum = sum.wrapping_add(other));
    sums[PUSHED] = strongest;
    sums
}

impl CpuWater {
    /// A [channel](crate::custom::Program::channel) as the last tick left it.
    pub fn channel(&self, name: &str) -> Result<Map> {
        let ((index, map), program) = (self.world.blank_map(name)?, &self.world.custom.program);
        let values = match Arc::ptr_eq(program, &self.custom.program) {
            true => self.custom.cells[program.channels[index].range()].into(),
            false => self.custom.save().channel(program, index),
        };
        Ok(Map { values, ..map })
    }
}
