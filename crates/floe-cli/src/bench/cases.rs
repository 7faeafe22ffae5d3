//! What a tick and a picture of a scene cost.

use anyhow::Result;
use floe::World;
use floe_scene::Scene;

use super::{Bench, Table};
use crate::simulation::{Simulation, Summary};

/// A GPU's clocks and a driver's caches come up to speed in a run of this many simulated seconds.
const WARM_UP_SECONDS: f64 = 0.25;

impl Bench<'_> {
    pub fn tick(&self) -> Result<Table> {
        let summary = self.time(&self.scene, |_| Ok(()))?;
        // Timing the stages slows them, so the total comes from a run of its own.
        let mut profiled = self.start(&self.scene)?;
        profiled.water.set_profiling(true);
        profiled.play(|_, _| Ok(()))?;
        let ticks = profiled.tick() as f64;
        let stages = profiled.water.stage_times().into_iter();

        let mut table = Table::default();
        table.count("particles", summary.particles).number("ms_per_tick", summary.ms_per_tick());
        table
            .number("substeps", summary.substeps)
            .number("compression_percent", 100.0 * summary.mean_compression);
        table.number("memory_mib", summary.memory_bytes as f64 / f64::from(1 << 20));
        table.count("bytes_per_particle", summary.memory_bytes / u64::from(summary.capacity));
        table
            .group("stage_ms", stages.map(|(name, time)| (name, 1e3 * time.as_secs_f64() / ticks)).collect());
        Ok(table)
    }

    pub fn start(&self, scene: &Scene) -> Result<Simulation> {
        Simulation::start(scene.clone(), self.backend.clone(), self.seconds)
    }

    /// A run after a warm-up. `prepare` adds what a scene file cannot.
    pub fn time(&self, scene: &Scene, prepare: impl Fn(&mut World) -> floe::Result<()>) -> Result<Summary> {
        let run = |seconds| {
            let mut simulation = Simulation::start(scene.clone(), self.backend.clone(), seconds)?;
            prepare(simulation.water.world_mut())?;
            simulation.play(|_, _| Ok(()))?;
            simulation.summary()
        };
        run(WARM_UP_SECONDS.min(self.seconds))?;
        run(self.seconds)
    }
}
