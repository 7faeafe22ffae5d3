//! The GPU backend: WGSL compute shaders on a host's device. Each stage has a twin of the same name
//! in `cpu`, and `tick.rs` runs them.

mod buffers;
mod constants;
pub(crate) mod custom;
mod device;
mod download;
mod failure;
mod headless;
mod kernel;
#[cfg(test)]
mod layouts;
mod pending;
mod rows;
mod spares;
mod stages;
mod tick;
mod timer;
mod upload;

use std::time::Duration;

use buffers::Buffers;
use custom::Custom;
pub use device::Gpu;
use download::Downloads;
use kernel::Bound;
pub use pending::PendingSnapshot;
use rows::Rows;
use stages::{Kernels, Stages};
use timer::{SendEarly, Timer};
use upload::Uploads;

use crate::{DrawParticle, Result, Snapshot, World, world::Plan};

/// Whether a step ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// The tick is in the encoder.
    Recorded,
    /// The report that this tick needs has not come back, or the ice is still being regrouped, and nothing was done. Try again after the
    /// next submit or poll.
    NotReady,
}

/// Water simulated on a host's wgpu device.
///
/// It only records into the encoders that it is given, and never submits, polls or waits. Submit
/// every such encoder, in order. The same device and build repeat bit for bit.
pub struct GpuWater {
    world: World,
    plan: Plan,
    device: wgpu::Device,
    queue: wgpu::Queue,
    buffers: Buffers,
    kernels: Kernels,
    stages: Stages,
    /// Compiled when a liquid is first thick enough.
    thick: Vec<Bound>,
    custom: Custom,
    uploads: Uploads,
    downloads: Downloads,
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
    /// Compiles the kernels and takes the memory for the world's capacity, under 500 bytes a particle.
    /// WebGPU's default limits allow 645,277 particles.
    pub fn new(mut world: World, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let buffers = Buffers::new(device, world.capacity())?;
        let kernels = Kernels::new(device);
        Ok(Self {
            custom: Custom::new(&mut world, device)?,
            plan: Plan::new(&world),
            list_blocks: buffers::list_blocks(device, world.capacity()),
            world,
            device: device.clone(),
            queue: queue.clone(),
            stages: kernels.bind(device, &buffers),
            buffers,
            kernels,
            thick: Vec::new(),
            uploads: Uploads::new(device)?,
            downloads: Downloads::new(device),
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
        &mut self.world
    }

    /// Takes in the report that is due, and says whether the next step can run. Ask before stepping
    /// a physics engine, so that the two stay in step.
    pub fn is_ready(&mut self) -> bool {
        self.world.catch_up()
    }

    /// Records one tick. After an error the device is of no more use; restore a snapshot on a new one.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Step> {
        self.step_with(encoder, None)
    }

    fn step_with(&mut self, encoder: &mut wgpu::CommandEncoder, early: Option<SendEarly>) -> Result<Step> {
        self.downloads.check(&self.device)?;
        if !self.is_ready() {
            // A lost device sends no more reports.
            failure::check_alive(&self.device)?;
            return Ok(Step::NotReady);
        }
        self.world.plan(&mut self.plan);
        self.record_tick(encoder, early)?;
        self.world.catch_up();
        Ok(Step::Recorded)
    }

    /// Sends the water and the program of a world that has none on the device yet, which spares its first tick that.
    fn preload(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        if self.held == 0 {
            self.warm_up(encoder)?;
            self.adopt_program(encoder)?;
            self.preloaded = self.world.arrivals.len() as u32;
            Rows::write(&self.device, encoder, &self.buffers, &self.world.arrivals, 0..self.preloaded)?;
        }
        Ok(())
    }

    /// Fills the [draw buffer](DrawParticle) with the particles as they were `blend` of the way (0 to
    /// 1) through the last tick. Returns it, with an upper bound on its count.
    pub fn draw_buffer(&self, encoder: &mut wgpu::CommandEncoder, blend: f32) -> (&wgpu::Buffer, u32) {
        let scale = self.world.scale;
        let request = [blend, scale.spacing(), scale.spacing() / scale.units_per_spacing()].map(f32::to_bits);
        let request = [request[0], request[1], request[2], self.held];
        // A device that has failed draws nothing, and the next step says why.
        let writes = [(&self.buffers.request, 0, bytemuck::bytes_of(&request))];
        if self.uploads.write(&self.device, encoder, &writes).is_err() {
            return (&self.buffers.drawn, 0);
        }
        encoder.clear_buffer(&self.buffers.drawn, 0, Some(DrawParticle::HEADER_BYTES));
        self.stages.export_drawn.over(&mut encoder.begin_compute_pass(&Default::default()), self.held);
        self.tint_drawn(encoder);
        (&self.buffers.drawn, self.held)
    }

    /// Starts a snapshot of the water as it is at this point of the encoder.
    pub fn request_snapshot(&self, encoder: &mut wgpu::CommandEncoder) -> PendingSnapshot {
        let (pending, complete) = PendingSnapshot::new(self.world.memory(), self.save_custom(encoder));
        let reads = Rows::reads(&self.buffers, self.held);
        self.downloads.read(&self.device, encoder, reads, |rows| complete(Rows::read(rows, |record| record)));
        pending
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, snapshot: &Snapshot) -> Result<()> {
        self.world.recall(snapshot)?;
        self.preloaded = 0;
        self.held = self.world.progress.most_particles().max(snapshot.records().len() as u32);
        Rows::write(&self.device, encoder, &self.buffers, snapshot.records(), 0..self.held)?;
        self.restore_custom(encoder, &snapshot.memory().custom)
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        self.world.reset();
        self.custom.reset();
        (self.held, self.preloaded) = (0, 0);
    }

    /// The device memory that it holds, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        self.buffers.bytes() + self.custom.bytes()
    }

    /// Starts timing each stage from zero, or stops. It needs a device with `TIMESTAMP_QUERY`, and
    /// slows it a little.
    pub fn set_profiling(&mut self, on: bool) {
        self.timer = on.then(|| Timer::new(&self.device, &self.queue)).flatten();
    }

    /// The time that each stage has taken since profiling began, in the ticks that have reported.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.timer.as_ref().map(Timer::totals).unwrap_or_default()
    }
}
