//! The driver with calls that wait, for programs that have no frame loop.

#[cfg(feature = "gpu")]
mod submitter;

use std::time::Duration;

#[cfg(feature = "gpu")]
use submitter::Submitter;

use super::{Driver, Step};
use crate::{
    custom::Map,
    error::Result,
    particles::{DrawParticle, Particle},
    snapshot::Snapshot,
    step::Report,
    world::World,
};

/// Water on either backend, with calls that wait for the GPU: for tools, servers and tests.
pub struct Headless {
    driver: Driver,
    #[cfg(feature = "gpu")]
    submitter: Option<Submitter>,
}

impl Headless {
    /// Simulates this world on the CPU.
    #[cfg(feature = "cpu")]
    pub fn cpu(world: World) -> Self {
        Self {
            driver: Driver::cpu(world),
            #[cfg(feature = "gpu")]
            submitter: None,
        }
    }

    /// Simulates this world on a GPU.
    #[cfg(feature = "gpu")]
    pub fn gpu(world: World, gpu: &crate::device::Gpu) -> Result<Self> {
        crate::device::Gpu::check_may_wait()?;
        let driver = super::GpuWater::new(world, gpu.device(), gpu.queue())?.into();
        gpu.check()?;
        Ok(Self { driver, submitter: Some(Submitter::new(gpu)) })
    }

    /// Submits what has been recorded, and waits until `ready` has a value.
    fn until<T>(&mut self, mut ready: impl FnMut(&mut Driver) -> Option<T>) -> Result<T> {
        #[cfg(feature = "gpu")]
        if let Some(submitter) = &mut self.submitter {
            return submitter.until(&mut self.driver, ready);
        }
        Ok(ready(&mut self.driver).expect("the CPU has only the ice to wait for"))
    }

    fn start_step(&mut self) -> Result<Step> {
        #[cfg(feature = "gpu")]
        if let Some(submitter) = &mut self.submitter {
            return submitter.step(&mut self.driver);
        }
        self.driver.step()
    }

    /// The world that it simulates.
    pub fn world(&self) -> &World {
        self.driver.world()
    }

    /// The world, to change before the next tick.
    pub fn world_mut(&mut self) -> &mut World {
        self.driver.world_mut()
    }

    /// Starts one tick, and waits only for the report that is then due.
    pub fn step(&mut self) -> Result<()> {
        let step = self.start_step()?;
        debug_assert_eq!(step, Step::Recorded, "each step ends ready for the next");
        self.until(|driver| {
            driver.world_mut().wait_for_ice();
            driver.world_mut().retire().then_some(())
        })
    }

    /// Loads a level: sends its water to the device, and runs the steps that [`World::settle`] asked for.
    pub fn settle(&mut self) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(submitter) = &mut self.submitter {
            submitter.preload(&mut self.driver)?;
        }
        while self.world().is_settling() {
            self.step()?;
        }
        Ok(())
    }

    /// Waits until every tick has run, and returns the report of the last. This changes nothing.
    pub fn finish(&mut self) -> Result<Report> {
        #[cfg(feature = "gpu")]
        if self.submitter.is_some() {
            self.world().state.ice.wait(u64::MAX);
        }
        self.until(|driver| driver.world().state.has_reported().then_some(()))?;
        Ok(self.world().state.newest_report(self.world().spacing()))
    }

    /// Every particle, in no useful order, with any water that was added since the last tick.
    pub fn particles(&mut self) -> Result<Vec<Particle>> {
        let mut pending = self.driver.request_particles();
        self.until(|_| pending.take())
    }

    /// The particles at the end of the last tick, for a renderer.
    pub fn draw_particles(&mut self) -> Result<Vec<DrawParticle>> {
        let mut pending = self.driver.request_draw_particles(1.0);
        self.until(|_| pending.take())
    }

    /// On the GPU, the same as a [draw buffer](DrawParticle) with an upper bound on its count.
    #[cfg(feature = "gpu")]
    pub fn draw_buffer(&mut self) -> Option<(wgpu::Buffer, u32)> {
        self.filled(true)
    }

    /// The same without the [sleeping water](World::sleeping_water).
    #[cfg(feature = "gpu")]
    pub fn awake_buffer(&mut self) -> Option<(wgpu::Buffer, u32)> {
        self.filled(false)
    }

    /// On the CPU, the particles without the [sleeping water](World::sleeping_water).
    #[cfg(feature = "cpu")]
    pub fn draw_awake(&self) -> Option<Vec<DrawParticle>> {
        let mut particles = Vec::new();
        self.driver.as_cpu()?.draw_awake(1.0, &mut particles);
        Some(particles)
    }

    #[cfg(feature = "gpu")]
    fn filled(&mut self, has_sleeping: bool) -> Option<(wgpu::Buffer, u32)> {
        let (water, encoder) = self.driver.as_gpu()?;
        let (buffer, at_most) =
            if has_sleeping { water.draw_buffer(encoder, 1.0) } else { water.awake_buffer(encoder, 1.0) };
        let filled = (buffer.clone(), at_most);
        self.submitter.as_ref()?.submit(&mut self.driver);
        Some(filled)
    }

    /// A [channel](crate::custom::Program::channel) as the last tick left it.
    pub fn channel(&mut self, name: &str) -> Result<Map> {
        let mut pending = self.driver.request_channel(name)?;
        self.until(|_| pending.take())
    }

    /// The water and all that the world remembers.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut pending = self.driver.request_snapshot();
        self.world().state.ice.wait(u64::MAX);
        self.until(|_| pending.take())
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.driver.restore(snapshot)?;
        self.until(|_| Some(()))
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        self.driver.reset();
    }

    /// Whether a thread may spin where it would otherwise sleep; not by default. That takes a core, and shortens
    /// ticks of about a millisecond. On the CPU see [`CpuWater::set_spinning`](crate::CpuWater::set_spinning); on a
    /// GPU, each wait polls for up to 4 ms first.
    pub fn set_spinning(&mut self, on: bool) {
        #[cfg(feature = "cpu")]
        self.driver.set_spinning(on);
        #[cfg(feature = "gpu")]
        if let Some(submitter) = &mut self.submitter {
            submitter.is_spinning = on;
        }
    }

    /// The memory that the backend holds, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        self.driver.memory_bytes()
    }

    /// Starts timing each stage from zero, or stops. Timing slows a GPU a little.
    pub fn set_profiling(&mut self, on: bool) {
        self.driver.set_profiling(on);
    }

    /// The time that each stage has taken since profiling began; call [`finish`](Self::finish) first.
    /// It is empty on a GPU that has no timestamps.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.driver.stage_times()
    }

    /// How long its steps have waited in all for the pieces of ice to be found, where a [`Driver`]'s would not
    /// have been ready.
    pub fn ice_wait(&self) -> Duration {
        self.world().ice_wait
    }
}
