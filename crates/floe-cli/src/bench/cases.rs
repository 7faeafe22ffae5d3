//! What a tick and a picture of a scene cost.

use anyhow::Result;
use floe::World;
use floe_scene::Scene;

use super::{Bench, Table};
use crate::simulation::{Simulation, Summary};

/// A driver's caches fill in a run of this many simulated seconds.
const WARM_UP_SECONDS: f64 = 0.25;

/// A run on a GPU is so short that one hiccup shows, so the median of these counts.
const GPU_TURNS: usize = 5;

/// Adds to a world what a scene file cannot.
pub type Prepare = fn(&mut World) -> floe::Result<()>;

impl Bench<'_> {
    pub fn tick(&self) -> Result<Table> {
        let summary = self.time(&self.scene, |_| Ok(()))?;
        let stages = self.stage_ms(&self.scene, |_| Ok(()))?;

        let mut table = Table::default();
        table.count("particles", summary.particles).number("ms_per_tick", summary.ms_per_tick());
        table
            .number("substeps", summary.substeps)
            .number("compression_percent", 100.0 * summary.mean_compression);
        table.number("memory_mib", summary.memory_bytes as f64 / f64::from(1 << 20));
        table.count("bytes_per_particle", summary.memory_bytes / u64::from(summary.capacity));
        table.group("stage_ms", stages.into_iter().collect());
        Ok(table)
    }

    /// The larger dam break has the same spacing, and so the same liquid, in a tank 2.06 times the size.
    pub fn scale(&self) -> Result<Table> {
        let (mut table, mut costs) = (Table::default(), Vec::new());
        for (name, size) in [("small", 1.0), ("large", 2.06)] {
            let block = |lengths: [f32; 3]| {
                format!(
                    "box = {:?}\nposition = {:?}",
                    lengths.map(|it| it * size),
                    lengths.map(|it| it * size / 2.0)
                )
            };
            let (tank, water) = (block([4.0, 3.0, 1.5]), block([1.0, 1.5, 1.5]));
            let text = format!("spacing = 1\n[[collider]]\n{tank}\nhollow = true\n[[water]]\n{water}");
            let mut simulation =
                self.start(&Scene::parse(&text)?.with_spacing(self.scene.spacing() / 2.0))?;
            simulation.play(|_, _| Ok(()))?;
            let summary = simulation.summary()?;
            let nanoseconds = 1e6 * summary.ms_per_tick() / summary.substeps / f64::from(summary.particles);
            let mut figures = Table::default();
            figures.count("particles", summary.particles).number("ms_per_tick", summary.ms_per_tick());
            figures.number("substeps", summary.substeps).number("ns_per_particle_substep", nanoseconds);
            figures.number("compression_percent", 100.0 * summary.mean_compression);
            figures.number("memory_mib", summary.memory_bytes as f64 / f64::from(1 << 20));
            table.group(name, figures);
            costs.push(nanoseconds);
        }
        table.number("large_over_small", costs[1] / costs[0]);
        Ok(table)
    }

    /// Timing the stages slows them, so they get a run of their own.
    pub fn stage_ms(&self, scene: &Scene, prepare: Prepare) -> Result<Vec<(&'static str, f64)>> {
        let mut simulation = self.start(scene)?;
        prepare(simulation.water.world_mut())?;
        simulation.water.set_profiling(true);
        simulation.play(|_, _| Ok(()))?;
        let ticks = simulation.tick() as f64;
        let stages = simulation.water.stage_times().into_iter();
        Ok(stages.map(|(name, time)| (name, 1e3 * time.as_secs_f64() / ticks)).collect())
    }

    pub fn start(&self, scene: &Scene) -> Result<Simulation> {
        Simulation::start(scene.clone(), self.backend.reopened()?, self.seconds)
    }

    /// A run after a warm-up.
    pub fn time(&self, scene: &Scene, prepare: Prepare) -> Result<Summary> {
        let run = |seconds| {
            let mut simulation = Simulation::start(scene.clone(), self.backend.reopened()?, seconds)?;
            prepare(simulation.water.world_mut())?;
            simulation.play(|_, _| Ok(()))?;
            simulation.summary()
        };
        run(WARM_UP_SECONDS.min(self.seconds))?;
        let turns = if self.backend.is_hardware_gpu() { GPU_TURNS } else { 1 };
        let mut runs = (0..turns).map(|_| run(self.seconds)).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.stepping_seconds.total_cmp(&b.stepping_seconds));
        Ok(runs.swap_remove(turns / 2))
    }
}
