//! The GPU backend: compute shaders on a host's device. [`stages`] says what each stage of a tick dispatches.

mod buffers;
mod drawing;
mod features;
mod kernels;
#[cfg(test)]
mod layouts;
mod pipelines;
mod recorder;
mod rows;
mod slots;
mod stages;
#[cfg(test)]
mod tests;
mod tick;

use std::{sync::Arc, time::Duration};

use buffers::Buffers;
use drawing::AllDrawn;
use pipelines::Pipelines;
pub(super) use recorder::Parts;
use recorder::Timer;
use slots::Slots;

use super::Step;
use crate::{
    custom::{
        PendingChannel, Target,
        gpu::{GpuProgram, Solver},
    },
    device::Device,
    error::Result,
    particles::Particle,
    pending::Pending,
    snapshot::Snapshot,
    step::Plan,
    world::World,
};

/// A snapshot on its way back from a GPU.
pub type PendingSnapshot = Pending<Snapshot>;

/// Water simulated on a host's wgpu device.
///
/// It only records into the encoders that it is given, and never submits, polls or waits. Submit
/// every such encoder, in order. The same device and build repeat bit for bit.
pub struct GpuWater {
    world: World,
    plan: Plan,
    device: Device,
    queue: wgpu::Queue,
    buffers: Buffers,
    slots: Slots,
    all_drawn: AllDrawn,
    pipelines: Pipelines,
    program: GpuProgram,
    timer: Option<Timer>,
    /// The most blocks in a list of neighbours.
    list_blocks: u32,
    /// The slots that hold a particle or are marked empty.
    held: u32,
    /// How many of the particles that wait for the first tick are in their slots already.
    preloaded: u32,
    /// How many words of which generation of baked meshes the device has.
    meshes_sent: (usize, u64),
}

impl GpuWater {
    /// Compiles the kernels and takes the memory for the world's awake capacity, about 500 bytes a particle.
    /// WebGPU's default limits allow 762,600 of those.
    pub fn new(world: World, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let mut water = Self::uncompiled(world, device, queue)?;
        water.pipelines.compile_all()?;
        Ok(water)
    }

    pub(super) fn uncompiled(mut world: World, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let raw = device;
        let device = Device::new(raw)?;
        let buffers = Buffers::new(&device, world.awake_capacity())?;
        world.level.custom.target = Target::Gpu(raw.clone());
        world.set_program(world.program().clone())?;
        Ok(Self {
            plan: Plan::new(world.config.scale),
            list_blocks: buffers::list_blocks(raw, world.awake_capacity()),
            world,
            device,
            queue: queue.clone(),
            buffers,
            slots: Slots::new(),
            all_drawn: AllDrawn::default(),
            pipelines: Pipelines::new(raw),
            program: GpuProgram::default(),
            timer: None,
            held: 0,
            preloaded: 0,
            meshes_sent: (0, 0),
        })
    }

    /// The world that it simulates.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change before the next tick.
    pub fn world_mut(&mut self) -> &mut World {
        self.all_drawn.take_back();
        &mut self.world
    }

    /// Takes in the report that is due, and says whether the next step can run. Ask before stepping
    /// a physics engine, so that the two stay in step.
    ///
    /// It also holds when no report will ever come, so that the step gives the error.
    pub fn is_ready(&mut self) -> bool {
        self.can_record() || self.device.check_alive().and(self.device.check_complete()).is_err()
    }

    /// Fails once the driver has refused one of the solver's kernels.
    pub(super) fn check_kernels(&self) -> Result<()> {
        Ok(self.pipelines.check()?)
    }

    pub(super) fn share_compiled(&self) -> f32 {
        self.pipelines.share_compiled()
    }

    fn can_record(&mut self) -> bool {
        self.world.retire() & !self.is_compiling()
    }

    /// Has the kernels compiled that the world needs as it stands. Returns whether any is still to come.
    pub(super) fn is_compiling(&mut self) -> bool {
        self.pipelines.order(|feature| feature.is_used(&self.world))
    }

    pub(super) fn compile_ahead(&mut self) -> bool {
        self.pipelines.order(|_| true)
    }

    /// Records one tick.
    ///
    /// After an error, or if an encoder was dropped, the water is lost and every step fails until a
    /// [`restore`](Self::restore) or a [`reset`](Self::reset). If the device is lost too, restore on a new one.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Step> {
        self.step_with(encoder, Parts { work: &mut 0, is_idle: false, hand_on: None })
    }

    pub(super) fn step_with(&mut self, encoder: &mut wgpu::CommandEncoder, parts: Parts) -> Result<Step> {
        self.device.check()?;
        if self.device.check_complete().is_err() || !self.can_record() {
            // A lost device sends no more reports, and drops what it was given.
            return self.device.check_alive().and(self.device.check_complete()).map(|()| Step::NotReady);
        }
        self.check_kernels()?;
        self.world.level.custom.check_pipelines()?;
        let Self { world, plan, slots, device, buffers, all_drawn, .. } = self;
        let most = world.awake_capacity();
        self.preloaded *= u32::from(world.state.spawned.is_as_sent);
        all_drawn.take_back();
        world.plan(plan, &mut |wanted| slots.reserve(device, buffers, wanted, most).is_ok());
        self.record_tick(encoder, parts).inspect_err(|cause| self.device.note_incomplete(cause))?;
        self.world.retire();
        Ok(Step::Recorded)
    }

    /// Sends the water and the program of a world that has none on the device yet, which spares its first tick that.
    pub(super) fn preload(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        if self.held == 0 {
            self.fit_slots(encoder, self.world.state.max_awake())?;
            self.warm_up(encoder)?;
            let (program, solver, _) = self.program();
            program.adopt(solver, encoder)?;
            self.world.state.spawned.is_as_sent = true;
            let records = self.world.state.spawned.records();
            self.preloaded = records.len() as u32;
            rows::write(
                &self.device,
                encoder,
                &self.buffers,
                (self.preloaded, |index| records[index]),
                0..self.preloaded,
            )?;
        }
        Ok(())
    }

    pub(super) fn device(&self) -> &Device {
        &self.device
    }

    /// The program's memory, and what it needs of the rest.
    fn program(&mut self) -> (&mut GpuProgram, Solver<'_>, &Plan) {
        let Self { program, device, buffers, world, plan, held, pipelines, .. } = self;
        (
            program,
            Solver {
                device,
                buffers,
                installed: &world.level.custom,
                kernels: pipelines.for_programs(),
                capacity: buffers.capacity() as u32,
                held: *held,
            },
            plan,
        )
    }

    pub(super) fn request_particles(&self, encoder: &mut wgpu::CommandEncoder) -> Pending<Vec<Particle>> {
        let (scale, queued) = (self.world.config.scale, Vec::from_iter(self.world.host_particles()));
        let ((pending, deliver), shift) = (Pending::channel(), self.world.state.streaming.shift);
        let phases = self.world.settings().phases();
        self.device.read_bulk(encoder, rows::runs(&self.buffers, 0..self.held), move |rows| {
            let mut particles = rows::read(rows, |record| record.moved(shift).to_particle(scale, &phases));
            particles.extend(queued);
            deliver(particles);
        });
        pending
    }

    /// Copies a [channel](crate::custom::Program::channel) into a 2D or 3D `Rgba16Float` texture, a texel
    /// for each cell, as it is at this point of the encoder. Missing numbers are 0, and a missing alpha 1.
    ///
    /// The texture can be sampled and copied from. It is the same one until the grid's size changes.
    pub fn channel_texture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &str,
    ) -> Result<wgpu::Texture> {
        let (channel, (program, solver, _)) = (self.world.blank_map(name)?, self.program());
        program.channel_texture(solver, encoder, channel)
    }

    /// Starts to read a [channel](crate::custom::Program::channel) back, as it is at this point of the encoder.
    pub fn request_channel(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &str,
    ) -> Result<PendingChannel> {
        let (channel, (program, solver, _)) = (self.world.blank_map(name)?, self.program());
        program.request_channel(solver, encoder, channel)
    }

    /// Starts a snapshot of the water as it is at this point of the encoder.
    pub fn request_snapshot(&self, encoder: &mut wgpu::CommandEncoder) -> PendingSnapshot {
        let (mut snapshot, custom) =
            (Some(self.world.start_snapshot()), self.program.save(&self.device, encoder, self.held));
        let (mut records, deliver) = Pending::channel();
        self.device.read(encoder, rows::runs(&self.buffers, 0..self.held), |rows| {
            deliver(rows::read(rows, |record| record))
        });
        Pending::new(move || {
            let custom =
                custom.get().filter(|_| snapshot.as_ref().is_some_and(|it| it.state.is_complete()))?;
            let (records, mut snapshot, mut custom) = (records.take()?, snapshot.take()?, custom.clone());
            custom.truncate(records.len());
            (snapshot.records, snapshot.custom) = (records, Arc::new(custom));
            Some(snapshot)
        })
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, snapshot: &Snapshot) -> Result<()> {
        let snapshot = &*self.world_mut().restore(snapshot)?;
        self.recover();
        self.device.expect_submission(encoder);
        self.upload_snapshot(encoder, snapshot).inspect_err(|cause| self.device.note_incomplete(cause))
    }

    /// If some work never reached the device, takes nothing for granted that was sent before.
    fn recover(&mut self) {
        if self.device.take_incomplete() {
            (self.meshes_sent, self.program) = Default::default();
            self.pipelines.unbind();
        }
    }

    fn upload_snapshot(&mut self, encoder: &mut wgpu::CommandEncoder, snapshot: &Snapshot) -> Result<()> {
        let held = self.world.state.max_particles().max(snapshot.records.len() as u32);
        (self.held, self.preloaded) = (0, 0);
        self.fit_slots(encoder, held)?;
        self.held = held;
        rows::write(
            &self.device,
            encoder,
            &self.buffers,
            (snapshot.records.len() as u32, |index| snapshot.records[index]),
            0..self.held,
        )?;
        let (program, solver, _) = self.program();
        program.restore(solver, encoder, &snapshot.custom)
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        self.world_mut().reset();
        self.recover();
        self.program.reset();
        (self.held, self.preloaded) = (0, 0);
    }

    /// The device memory that it holds, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        self.buffers.bytes() + self.program.bytes() + self.all_drawn.bytes()
    }

    /// Starts timing each stage from zero, or stops. It needs a device with `TIMESTAMP_QUERY`, and
    /// slows it a little.
    pub fn set_profiling(&mut self, on: bool) {
        self.timer = on.then(|| Timer::new(&self.device.raw, &self.queue)).flatten();
    }

    /// The time that each stage has taken since profiling began, in the ticks that have reported.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.timer.as_ref().map(Timer::totals).unwrap_or_default()
    }
}
