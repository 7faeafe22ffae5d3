//! The part of a tick that a program adds.

use std::{mem, ops::Range, sync::Arc};

use bytemuck::{bytes_of, cast_slice, pod_collect_to_vec};

use super::{
    GpuProgram, Solver,
    kernels::Bindings,
    memory::{self, Frame, Source},
};
use crate::{
    custom::{
        Additions, Inputs, Over, Program, Shared, When,
        addition::rows_of,
        sums::{FIRST_ADDED, Results},
    },
    device::UNIFORM_STRIDE,
    dispatch::groups_for,
    error::Result,
    params::Params,
};

/// Which of so many frames the stages of a kind read. Floe's own kernels read the first.
pub fn frame_numbers(when: When, frames: usize) -> Range<usize> {
    match when {
        When::Spawn => 0..1,
        When::Tick => 1..2,
        When::Substep => 2..frames,
    }
}

/// The frames of a tick, each where a binding may start.
fn frames(frame: Frame, inputs: &Inputs, params: &Params, substeps: u32) -> Vec<u8> {
    let stepped = inputs.program.stages_at(When::Substep).next().map_or(0, |_| substeps);
    let moments = [(When::Spawn, 0), (When::Tick, substeps)]
        .into_iter()
        .chain((0..stepped).map(|n| (When::Substep, n)));
    let (&Inputs { gravity, spacing, rest_density, liquid_count, usual_temperature, .. }, stiffness) =
        (inputs, inputs.stiffness(params));
    let mut bytes = Vec::new();
    for (when, substep) in moments {
        let ((time, seconds), seed) =
            (inputs.clock(when, substep, params), Shared::seed(params.tick, substep, 0));
        bytes.extend(bytes_of(&Frame {
            gravity,
            time,
            seconds,
            seed,
            spacing,
            rest_density,
            stiffness,
            substep,
            liquid_count,
            usual_temperature,
            ..frame
        }));
        bytes.resize(bytes.len().next_multiple_of(UNIFORM_STRIDE as usize), 0);
    }
    bytes
}

impl GpuProgram {
    /// Makes room for a tick's stages, and sends them their inputs and the rows of the particles that arrive with any.
    pub fn prepare(
        &mut self,
        solver: Solver,
        encoder: &mut wgpu::CommandEncoder,
        inputs: Option<&Inputs>,
        (params, substeps, arriving): (&Params, u32, &[f32]),
    ) -> Result<()> {
        self.adopt(solver, encoder)?;
        self.restored = None;
        let (Some(memory), Some(inputs)) = (&mut self.memory, inputs) else { return Ok(()) };
        memory.write_rows(solver.device, encoder, params.first_woken, arriving)?;
        let first_blank = params.first_woken + arriving.len() as u32 / memory.frame.row_width;
        let frames = frames(Frame { first_blank, ..memory.frame }, inputs, params, substeps);
        let has_grown = solver.device.reserve(encoder, &mut memory.frames, frames.len() as u64)?;
        let parameters = memory::parameters(inputs);
        let mut writes =
            vec![(&memory.frames, 0, &frames[..]), (&memory.parameters, 0, cast_slice(&parameters))];
        let sent = mem::replace(&mut self.arrays_sent, inputs.arrays.clone());
        let address = |items: &Option<Arc<_>>| items.as_ref().map(Arc::as_ptr);
        for (index, array) in inputs.program.arrays.iter().enumerate() {
            if sent.get(index).map(address) != Some(address(&inputs.arrays[index])) {
                let start = 4 * (memory.layout.arrays + array.offset) as u64;
                writes.push((&memory.store, start, cast_slice(inputs.items(index))));
            }
        }
        solver.device.write(encoder, &writes)?;
        encoder.clear_buffer(&memory.sums, 0, Some(8 * inputs.program.reported_sums() as u64));
        // The tick ends by gathering the rows into the spare ones.
        mem::swap(&mut memory.frame.rows, &mut memory.frame.spare_rows);
        if has_grown {
            self.bind(solver)?;
        }
        Ok(())
    }

    fn bindings(&self) -> &Bindings {
        self.bindings.as_ref().expect("a tick with a program has prepared it")
    }

    pub fn collect_attributes(&self, pass: &mut wgpu::ComputePass, rows: u32) {
        self.bindings().collect_attributes.dispatch(pass, groups_for(rows));
    }

    pub fn begin_attributes(&self, pass: &mut wgpu::ComputePass, inputs: &Inputs, slots: u32) {
        self.bindings().begin_attributes.dispatch(pass, groups_for(slots));
        for channel in 0..inputs.program.channels.len() {
            if inputs.program.home_of(channel).is_cleared && !inputs.is_settling {
                self.commit(pass, inputs, channel, Source::Initial);
            }
        }
    }

    /// Runs the stage of this index, after so many substeps.
    pub fn run(
        &self,
        pass: &mut wgpu::ComputePass,
        (index, substep): (usize, u32),
        inputs: &Inputs,
        slots: u32,
    ) {
        let (bindings, program, each_slot) = (self.bindings(), &inputs.program, groups_for(slots));
        let (stage, needs) = (&program.stages[index], &bindings.pipelines[index].needs);
        let kernel = &bindings.stages[index][if stage.when == When::Substep { substep as usize } else { 0 }];
        let grid = match stage.over {
            Over::Particles(_) => {
                if needs.density {
                    bindings.view_density.dispatch(pass, each_slot);
                }
                if needs.neighbours {
                    bindings.copy_view.dispatch(pass, each_slot);
                }
                kernel.dispatch(pass, each_slot);
                if needs.roams && stage.when != When::Tick {
                    bindings.refresh_moved.dispatch(pass, each_slot);
                }
                None
            }
            Over::Cells(grid, _) => {
                kernel.dispatch(pass, groups_for(inputs.grids[grid.0].cell_count() as u32));
                Some(grid)
            }
        };
        for (channel, &home) in program.homes.iter().enumerate() {
            if grid == Some(home) {
                self.commit(pass, inputs, channel, Source::Mirror);
            } else if needs.deposits.contains(&channel) {
                self.commit(pass, inputs, channel, Source::Itself);
            }
        }
    }

    pub fn gather_attributes(&self, pass: &mut wgpu::ComputePass, slots: u32) {
        self.bindings().gather_attributes.dispatch(pass, groups_for(slots));
    }

    pub fn sum_attributes(&self, pass: &mut wgpu::ComputePass, slots: u32) {
        self.bindings().sum_attributes.dispatch(pass, groups_for(slots));
    }

    fn commit(&self, pass: &mut wgpu::ComputePass, inputs: &Inputs, channel: usize, source: Source) {
        let numbers = inputs.program.channels[channel].range().len() as u32;
        self.bindings().commits[source.index(channel)].dispatch(pass, groups_for(numbers));
    }

    /// The sums that a tick reports, and its lists of added particles.
    pub fn reported(&self) -> Option<[crate::device::Read<'_>; 2]> {
        let memory = self.memory.as_ref()?;
        let sums = (&memory.sums, 0, 8 * memory.program.reported_sums() as u64);
        Some([sums, (&memory.store, 4 * u64::from(memory.frame.added), memory.added_bytes)])
    }
}

impl Program {
    /// From the bytes that were [reported](GpuProgram::reported).
    pub(crate) fn read_results(&self, sums: &[u8], added: &[u8]) -> Results {
        let (sums, row_bytes): (Vec<i64>, _) = (pod_collect_to_vec(sums), 4 * self.added_words());
        let list = |list: usize| {
            let (room, length) = (rows_of(list), sums[FIRST_ADDED + list] as usize);
            let bytes = added.get(room.start * row_bytes..room.end * row_bytes)?;
            bytes.get(..length * row_bytes).map(pod_collect_to_vec)
        };
        self.results(&sums, (sums[FIRST_ADDED] > 0).then(|| Additions::from_lists(self, list)))
    }
}
