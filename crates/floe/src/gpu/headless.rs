//! The GPU backend as [`Headless`] drives it: this is the one place that submits and waits.

use std::{
    collections::VecDeque,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::mpsc,
    time::{Duration, Instant},
};

use super::{
    Gpu, GpuWater, Step, buffers::bytes, download::Downloads, failure::check_alive, rows::Rows,
    timer::SendEarly,
};
use crate::{
    DrawParticle, Error, Headless, Particle, Result, Snapshot, World, custom::Map, headless::Backend,
};

/// A wait spins for this long first, since a thread that has slept takes a good part of a tick to get going.
const SPIN: Duration = Duration::from_millis(1);

struct Driven {
    water: GpuWater,
    gpu: Gpu,
    /// Brings particles back.
    bulk: Downloads,
    /// The ticks that may not have reported, oldest first.
    submitted: VecDeque<wgpu::SubmissionIndex>,
}

impl Headless {
    /// Simulates this world on a GPU.
    pub fn gpu(world: World, gpu: &Gpu) -> Result<Self> {
        let water = GpuWater::new(world, gpu.device(), gpu.queue())?;
        gpu.check()?;
        Ok(Self(Box::new(Driven {
            bulk: water.downloads.for_bulk(),
            water,
            gpu: gpu.clone(),
            submitted: VecDeque::new(),
        })))
    }
}

impl Driven {
    fn submit<T>(
        &mut self,
        record: impl FnOnce(&mut GpuWater, &mut wgpu::CommandEncoder) -> T,
    ) -> (T, wgpu::SubmissionIndex) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let result = record(&mut self.water, &mut encoder);
        (result, self.gpu.queue().submit([encoder.finish()]))
    }

    /// Waits for a submission, or for all of them.
    fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    fn poll(&self, how: wgpu::PollType) -> Result<()> {
        check_alive(self.gpu.device())?;
        // wgpu panics if the device is lost meanwhile.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| self.gpu.device().poll(how)));
        self.gpu.check()?;
        let polled = polled.unwrap_or_else(|other| panic::resume_unwind(other));
        polled.map_err(|cause| Error::Device(cause.to_string()))?;
        self.water.downloads.check(self.gpu.device())
    }

    /// Waits until `ready` has a value. Another thread that polls the same device may be the one that
    /// runs the callbacks, so they can lag the end of a wait.
    fn until<T>(&mut self, mut ready: impl FnMut(&mut GpuWater) -> Option<T>) -> Result<T> {
        let start = Instant::now();
        loop {
            if let Some(value) = ready(&mut self.water) {
                return Ok(value);
            }
            // A software driver needs the core. A wait with a timeout can panic if other threads poll.
            if !self.gpu.is_software() && start.elapsed() < SPIN {
                self.poll(wgpu::PollType::Poll)?;
            } else {
                let oldest = self.submitted.pop_front();
                self.wait_for(oldest)?;
            }
        }
    }
}

impl Backend for Driven {
    fn world(&self) -> &World {
        self.water.world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.water.world_mut()
    }

    fn step(&mut self) -> Result<()> {
        // An idle device starts on the first window while the rest is recorded.
        let (gpu, is_idle) = (self.gpu.clone(), self.water.world.progress.has_reported());
        let mut send = |encoder: &mut wgpu::CommandEncoder| {
            let recorded = mem::replace(encoder, gpu.device().create_command_encoder(&Default::default()));
            gpu.queue().submit([recorded.finish()]);
        };
        let early: Option<SendEarly> = is_idle.then_some(&mut send);
        let (step, submission) = self.submit(|water, encoder| water.step_with(encoder, early));
        debug_assert!(!matches!(step, Ok(Step::NotReady)), "each step ends ready for the next");
        let _ = step?;
        self.submitted.push_back(submission);
        self.until(|water| water.world.catch_up_waiting().then_some(()))?;
        self.submitted.drain(..self.submitted.len().saturating_sub(self.water.world.report_lag() as usize));
        self.gpu.check()
    }

    fn preload(&mut self) -> Result<()> {
        self.submit(GpuWater::preload).0?;
        self.wait_for(None)
    }

    fn wait(&mut self) -> Result<()> {
        self.water.world.progress.ice.wait(u64::MAX);
        self.until(|water| water.world.progress.is_complete().then_some(()))
    }

    fn particles(&mut self) -> Result<Vec<Particle>> {
        let (bulk, (sender, receiver)) = (self.bulk.clone(), mpsc::channel());
        self.submit(|water, encoder| {
            let scale = water.world.scale;
            bulk.read(&water.device, encoder, Rows::reads(&water.buffers, water.held), move |rows| {
                sender.send(Rows::read(rows, |record| record.to_particle(scale))).ok();
            });
        });
        let mut particles = self.until(|_| receiver.try_recv().ok())?;
        particles.extend(self.world().particles(&[]));
        Ok(particles)
    }

    fn draw_particles(&mut self) -> Result<Vec<DrawParticle>> {
        let (bulk, (sender, receiver)) = (self.bulk.clone(), mpsc::channel());
        self.submit(|water, encoder| {
            let (buffer, at_most) = water.draw_buffer(encoder, 1.0);
            let reads = [(buffer, DrawParticle::HEADER_BYTES + bytes::<DrawParticle>(at_most.into()))];
            bulk.read(&water.device, encoder, reads, move |[bytes]| {
                let mut particles =
                    bytemuck::pod_collect_to_vec(&bytes[DrawParticle::HEADER_BYTES as usize..]);
                particles.truncate(bytemuck::pod_read_unaligned::<u32>(&bytes[..4]) as usize);
                sender.send(particles).ok();
            });
        });
        self.until(|_| receiver.try_recv().ok())
    }

    fn draw_buffer(&mut self) -> Option<(wgpu::Buffer, u32)> {
        let (filled, _) = self.submit(|water, encoder| {
            let (buffer, at_most) = water.draw_buffer(encoder, 1.0);
            (buffer.clone(), at_most)
        });
        Some(filled)
    }

    fn channel(&mut self, name: &str) -> Result<Map> {
        let mut pending = self.submit(|water, encoder| water.request_channel(encoder, name)).0?;
        self.until(|_| pending.take())
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let (mut pending, _) = self.submit(|water, encoder| water.request_snapshot(encoder));
        self.water.world.progress.ice.wait(u64::MAX);
        self.until(|_| pending.take())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.submit(|water, encoder| water.restore(encoder, snapshot)).0
    }

    fn reset(&mut self) {
        self.water.reset();
    }

    fn memory_bytes(&self) -> u64 {
        self.water.memory_bytes()
    }

    fn set_profiling(&mut self, on: bool) {
        self.water.set_profiling(on);
    }

    fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.water.stage_times()
    }
}
