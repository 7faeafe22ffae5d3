//! The part of a tick that a program adds.

use std::{mem, num::NonZero, sync::Arc};

use bytemuck::{bytes_of, cast_slice};

use super::{
    Custom, FRAME, Pipeline,
    memory::{self, Frame, Memory, Source, Span},
    shader::constants,
};
use crate::{
    DrawParticle, Result,
    custom::{Inputs, Over, Surroundings, When},
    gpu::{
        GpuWater,
        buffers::{Buffers, UNIFORM_STRIDE, reserve},
        kernel::{Bound, Kernel},
        stages::{NEIGHBOURS, OBSTACLES, THERMAL, WALL_DENSITY},
        timer::Recorder,
    },
    world::Plan,
};

/// The text of the kernels for rows, density, moved particles, tints and channels.
pub fn files() -> [String; 5] {
    let files: [&[&str]; 5] = [
        &[THERMAL, FRAME, include_str!("rows.wgsl")],
        &[OBSTACLES, WALL_DENSITY, NEIGHBOURS, FRAME, include_str!("measure.wgsl")],
        &[OBSTACLES, WALL_DENSITY, include_str!("rewall.wgsl")],
        &[DrawParticle::WGSL, FRAME, include_str!("tint.wgsl")],
        &[&constants(), FRAME, include_str!("settle.wgsl")],
    ];
    files.map(|files| files.concat())
}

/// Floe's own kernels, which serve any program.
pub struct Kernels {
    admit: Kernel,
    gather: Kernel,
    view: Kernel,
    measure: Kernel,
    rewall: Kernel,
    tint: Kernel,
    settle: Kernel,
}

pub struct Bindings {
    admit: Bound,
    gather: Bound,
    view: Bound,
    measure: Bound,
    rewall: Bound,
    pub tint: Bound,
    /// One for each span.
    settle: Vec<Bound>,
    pipelines: Arc<[Pipeline]>,
    groups: Vec<wgpu::BindGroup>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device) -> Self {
        let [rows, measure, rewall, tint, settle] = files();
        let kernel = |entry, text: &str| Kernel::new(device, entry, &[text]);
        Self {
            admit: kernel("admit", &rows),
            gather: kernel("gather", &rows),
            view: kernel("view", &rows),
            measure: kernel("measure", &measure),
            rewall: kernel("rewall", &rewall),
            tint: kernel("tint", &tint),
            settle: kernel("settle", &settle),
        }
    }

    pub fn bind(
        &self,
        device: &wgpu::Device,
        buffers: &Buffers,
        memory: &Memory,
        pipelines: &Arc<[Pipeline]>,
    ) -> Bindings {
        let buffer = |name: &str| match name {
            "frame" => &memory.frames,
            "span" => &memory.spans,
            "store" => &memory.store,
            "custom_sums" => &memory.sums,
            "parameters" => &memory.parameters,
            _ => buffers.named(name),
        };
        let bind = |kernel: &Kernel, span: usize| {
            kernel.bind(device, |name| {
                let (offset, size) = match name {
                    "frame" => (0, size_of::<Frame>()),
                    "span" => (span as u64 * UNIFORM_STRIDE, size_of::<Span>()),
                    _ => (0, 0),
                };
                let size = NonZero::new(size as u64);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: buffer(name), offset, size })
            })
        };
        let spans = Source::Itself.span(memory.program.channels.len());
        Bindings {
            admit: bind(&self.admit, 0),
            gather: bind(&self.gather, 0),
            view: bind(&self.view, 0),
            measure: bind(&self.measure, 0),
            rewall: bind(&self.rewall, 0),
            tint: bind(&self.tint, 0),
            settle: (0..spans).map(|span| bind(&self.settle, span)).collect(),
            pipelines: pipelines.clone(),
            groups: pipelines.iter().map(|pipeline| pipeline.bind(device, buffer)).collect(),
        }
    }
}

impl GpuWater {
    /// Makes room for the planned tick's stages, and sends them their inputs.
    pub(in crate::gpu) fn prepare_custom(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.adopt_program(encoder)?;
        let Self { custom, device, plan, .. } = self;
        custom.restored = None;
        let (Some(memory), Some(inputs)) = (&mut custom.memory, &plan.custom) else { return Ok(()) };
        let frames = frames(memory.frame, inputs, plan);
        let has_grown = reserve(device, encoder, &mut memory.frames, frames.len() as u64)?;
        let parameters = memory::parameters(inputs);
        let mut writes =
            vec![(&memory.frames, 0, &frames[..]), (&memory.parameters, 0, cast_slice(&parameters))];
        let sent = mem::replace(&mut custom.arrays_sent, inputs.arrays.clone());
        let address = |items: &Option<Arc<_>>| items.as_ref().map(Arc::as_ptr);
        for (index, array) in inputs.program.arrays.iter().enumerate() {
            if sent.get(index).map(address) != Some(address(&inputs.arrays[index])) {
                let start = 4 * (memory.layout.arrays + array.offset) as u64;
                writes.push((&memory.store, start, cast_slice(inputs.items(index))));
            }
        }
        self.uploads.write(device, encoder, &writes)?;
        encoder.clear_buffer(&memory.sums, 0, Some(8 * inputs.program.reported_sums() as u64));
        // The tick ends by gathering the rows into the spare ones.
        mem::swap(&mut memory.frame.rows, &mut memory.frame.spare_rows);
        if has_grown {
            self.bind_custom();
        }
        Ok(())
    }
}

/// The number of the frame that stages read at a moment. Floe's own kernels read the first.
fn frame_number(when: When, substep: u32) -> u32 {
    match when {
        When::Spawn => 0,
        When::Tick => 1,
        When::Substep => 2 + substep,
    }
}

/// The frames of a tick, each where a binding may start.
fn frames(frame: Frame, inputs: &Inputs, plan: &Plan) -> Vec<u8> {
    let (params, substeps) = (&plan.params, plan.schedule.substeps);
    let stepped = inputs.program.stages_at(When::Substep).next().map_or(0, |_| substeps);
    let moments = [(When::Spawn, 0), (When::Tick, substeps)]
        .into_iter()
        .chain((0..stepped).map(|n| (When::Substep, n)));
    let mut bytes = vec![0; frame_number(When::Substep, stepped) as usize * UNIFORM_STRIDE as usize];
    for (when, substep) in moments {
        let ((time, seconds), seed) =
            (inputs.clock(when, substep, params), Surroundings::seed(params.tick, substep, 0));
        let Inputs { gravity, spacing, rest_density, .. } = *inputs;
        let frame = Frame {
            gravity,
            time,
            seconds,
            seed,
            spacing,
            rest_density,
            stiffness: inputs.stiffness(params),
            ..frame
        };
        let start = frame_number(when, substep) as usize * UNIFORM_STRIDE as usize;
        bytes[start..][..size_of::<Frame>()].copy_from_slice(bytes_of(&frame));
    }
    bytes
}

/// Records a tick's custom stages. Without a program it records nothing.
pub struct Recording<'a> {
    plan: &'a Plan,
    program: Option<(&'a Inputs, &'a Bindings)>,
    substep: u32,
}

impl Custom {
    pub fn recording<'a>(&'a self, plan: &'a Plan) -> Recording<'a> {
        Recording { plan, program: plan.custom.as_ref().zip(self.bindings.as_ref()), substep: 0 }
    }

    /// The buffer that begins with the sums that the tick reports, and their bytes.
    pub fn reported(&self) -> Option<(&wgpu::Buffer, u64)> {
        self.memory.as_ref().map(|memory| (&memory.sums, 8 * memory.program.reported_sums() as u64))
    }
}

impl Recording<'_> {
    /// Before the first sort.
    pub fn begin(&self, recorder: &mut Recorder) {
        let Some((inputs, bindings)) = self.program else { return };
        let pass = recorder.stage("attributes");
        bindings.admit.over(pass, self.plan.params.slots);
        for (channel, field) in inputs.program.channels.iter().enumerate() {
            if inputs.program.home_of(channel).is_cleared && !inputs.is_settling {
                bindings.settle[Source::Initial.span(channel)].over(pass, field.range().len() as u32);
            }
        }
    }

    /// Before each substep. The first is also when new particles have their neighbours.
    pub fn substep(&mut self, recorder: &mut Recorder) {
        if self.substep == 0 && !self.plan.arrivals.is_empty() {
            self.run(When::Spawn, recorder);
        }
        self.run(When::Substep, recorder);
        self.substep += 1;
    }

    /// After the last substep.
    pub fn finish(&self, recorder: &mut Recorder) {
        let Some((_, bindings)) = self.program else { return };
        self.run(When::Tick, recorder);
        bindings.gather.over(recorder.stage("attributes"), self.plan.params.slots);
    }

    fn run(&self, when: When, recorder: &mut Recorder) {
        let Some((inputs, bindings)) = self.program.filter(|(inputs, _)| inputs.runs(when)) else { return };
        let (program, slots) = (&inputs.program, self.plan.params.slots);
        for (index, stage) in program.stages_at(when) {
            let (pipeline, pass) = (&bindings.pipelines[index], recorder.stage(inputs.labels[index]));
            let (threads, grid) = match stage.over {
                Over::Particles(_) => (slots, None),
                Over::Cells(grid, _) => (inputs.grids[grid.0].cell_count() as u32, Some(grid)),
            };
            if grid.is_none() && pipeline.needs.density {
                bindings.measure.over(pass, slots);
            }
            if grid.is_none() && pipeline.needs.neighbours {
                bindings.view.over(pass, slots);
            }
            pipeline.run(pass, &bindings.groups[index], frame_number(when, self.substep), threads);
            if grid.is_none() && pipeline.needs.roams && when != When::Tick {
                bindings.rewall.over(pass, slots);
            }
            for (channel, field) in program.channels.iter().enumerate() {
                let source = match grid == Some(program.homes[channel]) {
                    true => Source::Mirror,
                    false if pipeline.needs.deposits.contains(&channel) => Source::Itself,
                    false => continue,
                };
                bindings.settle[source.span(channel)].over(pass, field.range().len() as u32);
            }
        }
    }
}
