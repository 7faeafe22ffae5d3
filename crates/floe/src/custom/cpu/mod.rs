//! Runs a program's closures, and keeps its attributes and channels.

mod cells;
mod particles;

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI32, AtomicI64},
    },
};

use glam::UVec3;
use rayon::prelude::*;

use super::{
    Field, Inputs, Over, Program, Saved, Shared, Stored, When,
    addition::AddedLists,
    sums::{PUSHED, Results},
};
use crate::{
    boundary::Walls,
    dispatch::{CHUNK, fit},
    neighbours::Lists,
    params::Params,
    particles::{DrawParticle, Extras, Kind, Particles, Position},
    queries::{Probe, probe::for_each_inside},
};

#[derive(Default)]
pub(crate) struct CpuProgram {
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
    added: AddedLists,
    scratch: particles::Scratch,
    /// The origin of this tick's first new particle.
    first_new: usize,
}

impl CpuProgram {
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

    /// Drops all values, for a tick that has no program.
    pub fn forget(&mut self) {
        if self.restored.is_some() || !self.program.is_empty() {
            *self = Self::default();
        }
    }

    /// Lays out the values of the particles that it `held`, and adds the rows of those that arrive with any.
    pub fn start(&mut self, program: &Arc<Program>, held: usize, arriving: &[f32]) {
        if !Arc::ptr_eq(program, &self.program) {
            self.adopt(program, held);
        }
        self.rows.extend(arriving);
    }

    /// The attributes of the particles in these slots, between ticks.
    pub fn extras(&self, slots: &[usize]) -> Extras {
        let width = self.program.row_width();
        let rows = slots.iter().flat_map(|slot| &self.rows[slot * width..][..width]);
        Extras { rows: rows.copied().collect(), ..self.program.blank_extras() }
    }

    /// Gives the particles that came without attributes the initial ones, and marks those that were removed for the sort to drop.
    pub fn begin_attributes(&mut self, inputs: &Inputs, positions: &mut [Position], spawned: usize) {
        let program = &inputs.program;
        self.first_new = positions.len() - spawned;
        let blank = positions.len() - self.rows.len() / program.row_width();
        self.rows.extend(program.initial_row().repeat(blank));
        for (row, own) in self.rows.chunks_exact_mut(program.row_width()).zip(positions) {
            if mem::take(&mut row[0]) != 0.0 && !own.tag.is_rigid() && !own.tag.is_dead() {
                own.tag = own.tag.with(Kind::Removed);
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

    /// Runs the stage of this index, after so many substeps.
    pub fn run(
        &mut self,
        (index, substep): (usize, u32),
        inputs: &Inputs,
        (params, walls): (&Params, Walls),
        water: (&mut Particles, &[Lists]),
    ) {
        let stage = &inputs.program.stages[index];
        let (time, seconds) = inputs.clock(stage.when, substep, params);
        let (cells, deposits, is_touched) = (&self.cells, &self.deposits, &self.is_touched);
        let seed = Shared::seed(params.tick, substep, index);
        let (added, stage_at) = (&self.added, (substep, index as u32));
        let shared = Shared {
            inputs,
            params,
            walls,
            cells,
            deposits,
            is_touched,
            added,
            stage_at,
            time,
            seconds,
            seed,
        };
        let sums = match &stage.over {
            Over::Particles(Some(code)) => {
                let first = (stage.when == When::Spawn).then_some(self.first_new);
                self.scratch.run(&**code, index, first, &shared, water, &mut self.rows)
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
    }

    /// Brings each particle's attributes to its new slot. Returns what the tick's stages have added up.
    pub fn gather_attributes(&mut self, positions: &[Position]) -> Results {
        let (width, moved) = (self.program.row_width(), &mut self.scratch.rows);
        fit(moved, positions.len() * width);
        let rows = moved.par_chunks_exact_mut(width).zip(positions).with_min_len(8 * CHUNK);
        rows.for_each(|(row, own)| row.copy_from_slice(&self.rows[own.tag.origin() * width..][..width]));
        mem::swap(&mut self.rows, moved);
        self.program.results(&self.sums, self.added.take(&self.program))
    }

    /// Adds each particle to the probes that sum an attribute, once the rows are in their new slots.
    pub fn sum_attributes(&self, probes: &[Probe], walls: Walls, particles: &Particles, words: &[AtomicI32]) {
        let summing = Vec::from_iter(probes.iter().copied().filter(|probe| probe.sum_width > 0));
        let width = self.program.row_width();
        for_each_inside(&summing, walls, particles, |probe, slot| {
            let value = &self.rows[slot * width + probe.sum_column as usize..][..probe.sum_width as usize];
            let own = (slot, particles.attributes[slot].liquid());
            probe.add_to_sum(own, value, &words[probe.first_word as usize..]);
        });
    }

    /// The values of a channel of the world's program.
    pub fn channel(&self, program: &Arc<Program>, index: usize) -> Vec<f32> {
        match Arc::ptr_eq(program, &self.program) {
            true => self.cells[program.channels[index].range()].into(),
            false => self.save().channel(program, index),
        }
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

    pub fn shrink(&mut self) {
        self.rows.shrink_to_fit();
        self.scratch = particles::Scratch::default();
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
