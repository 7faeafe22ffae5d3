//! The CPU backend as [`Headless`] drives it.

use std::time::Duration;

use super::CpuWater;
use crate::{DrawParticle, Headless, Particle, Result, Snapshot, World, custom::Map, headless::Backend};

impl Headless {
    /// Simulates this world on the CPU.
    pub fn cpu(world: World) -> Self {
        Self(Box::new(CpuWater::new(world)))
    }
}

impl Backend for CpuWater {
    fn world(&self) -> &World {
        self.world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.world_mut()
    }

    fn step(&mut self) -> Result<()> {
        self.step()
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn particles(&mut self) -> Result<Vec<Particle>> {
        Ok(CpuWater::particles(self))
    }

    fn draw_particles(&mut self) -> Result<Vec<DrawParticle>> {
        let mut particles = Vec::new();
        Self::draw_particles(self, 1.0, &mut particles);
        Ok(particles)
    }

    fn channel(&mut self, name: &str) -> Result<Map> {
        Self::channel(self, name)
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(Self::snapshot(self))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.restore(snapshot)
    }

    fn reset(&mut self) {
        self.reset();
    }

    fn memory_bytes(&self) -> u64 {
        self.memory_bytes()
    }

    fn set_profiling(&mut self, on: bool) {
        self.set_profiling(on);
    }

    fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.stage_times()
    }
}
