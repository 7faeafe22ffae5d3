//! Either backend behind one type, for programs that have no frame loop.

use std::time::Duration;

use crate::{DrawParticle, Particle, Report, Result, Snapshot, World, custom::Map};

/// What [`Headless`] needs of a backend.
pub(crate) trait Backend: Send {
    fn world(&self) -> &World;
    fn world_mut(&mut self) -> &mut World;
    fn step(&mut self) -> Result<()>;
    /// Takes in the water that waits for the first tick.
    fn preload(&mut self) -> Result<()> {
        Ok(())
    }
    /// Waits until all ticks have run.
    fn wait(&mut self) -> Result<()>;
    fn particles(&mut self) -> Result<Vec<Particle>>;
    fn draw_particles(&mut self) -> Result<Vec<DrawParticle>>;
    #[cfg(feature = "gpu")]
    fn draw_buffer(&mut self) -> Option<(wgpu::Buffer, u32)> {
        None
    }
    fn channel(&mut self, name: &str) -> Result<Map>;
    fn snapshot(&mut self) -> Result<Snapshot>;
    fn restore(&mut self, snapshot: &Snapshot) -> Result<()>;
    fn reset(&mut self);
    fn memory_bytes(&self) -> u64;
    fn set_profiling(&mut self, on: bool);
    fn stage_times(&self) -> Vec<(&'static str, Duration)>;
}

/// Water on either backend, with calls that wait for the GPU: for tools, servers and tests.
pub struct Headless(pub(crate) Box<dyn Backend>);

impl Headless {
    /// The world that it simulates.
    pub fn world(&self) -> &World {
        self.0.world()
    }

    /// The world, to change before the next tick.
    pub fn world_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }

    /// Starts one tick, and waits only for the report that is then due.
    pub fn step(&mut self) -> Result<()> {
        self.0.step()
    }

    /// Loads a level: sends its water to the device, and runs the steps that [`World::settle`] asked for.
    pub fn settle(&mut self) -> Result<()> {
        self.0.preload()?;
        while self.world().is_settling() {
            self.step()?;
        }
        Ok(())
    }

    /// Waits until every tick has run, and returns the report of the last. This changes nothing.
    pub fn finish(&mut self) -> Result<Report> {
        self.0.wait()?;
        Ok(self.world().progress.newest_report(self.world().spacing()))
    }

    /// Every particle, in no useful order, with any water that was added since the last tick.
    pub fn particles(&mut self) -> Result<Vec<Particle>> {
        self.0.particles()
    }

    /// The particles at the end of the last tick, for a renderer.
    pub fn draw_particles(&mut self) -> Result<Vec<DrawParticle>> {
        self.0.draw_particles()
    }

    /// On the GPU, the same as a [draw buffer](DrawParticle) with an upper bound on its count.
    #[cfg(feature = "gpu")]
    pub fn draw_buffer(&mut self) -> Option<(wgpu::Buffer, u32)> {
        self.0.draw_buffer()
    }

    /// A [channel](crate::custom::Program::channel) as the last tick left it.
    pub fn channel(&mut self, name: &str) -> Result<Map> {
        self.0.channel(name)
    }

    /// The water and all that the world remembers.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.0.snapshot()
    }

    /// Goes back to a snapshot from either backend. The colliders, emitters and drains stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.0.restore(snapshot)
    }

    /// Removes all water and sets the clock to zero. The settings and the level stay.
    pub fn reset(&mut self) {
        self.0.reset();
    }

    /// The memory that the backend holds, in bytes.
    pub fn memory_bytes(&self) -> u64 {
        self.0.memory_bytes()
    }

    /// Starts timing each stage from zero, or stops. Timing slows a GPU a little.
    pub fn set_profiling(&mut self, on: bool) {
        self.0.set_profiling(on);
    }

    /// The time that each stage has taken since profiling began; call [`finish`](Self::finish) first.
    /// It is empty on a GPU that has no timestamps.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.0.stage_times()
    }

    /// How long its steps have waited in all for ice to be regrouped, where a game's would have been
    /// "not ready".
    pub fn ice_wait(&self) -> Duration {
        self.world().ice_wait
    }
}
