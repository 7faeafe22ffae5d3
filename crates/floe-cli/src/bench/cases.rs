//! What the benchmark measures.

use anyhow::Result;
use floe_scene::{BuiltIn, Scene};

use super::{Bench, Table};
use crate::simulation::{Simulation, Summary};

/// A GPU's clocks and a driver's caches come up to speed in a run of this many simulated seconds.
const WARM_UP_SECONDS: f64 = 0.25;

impl Bench<'_> {
    pub fn tick(&self) -> Result<Table> {
        let summary = self.time(&self.scene)?;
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

    pub fn colliders(&self) -> Result<Table> {
        let pebble =
            |x: f32, z: f32| format!("[[collider]]\nbox = [0.2, 0.2, 0.2]\nposition = [{x}, 0.1, {z}]\n");
        let few: String =
            (0..7).map(|at| pebble(1.5 + 0.3 * at as f32, 0.4 + 0.7 * (at % 2) as f32)).collect();
        let dry = (0..992).map(|at| pebble((at % 32) as f32 * 0.5 - 6.0, (at / 32) as f32 * 0.5 + 2.0));
        let many = few.clone() + &dry.collect::<String>();
        let (few, many) = (self.time(&self.dam_break_with(&few)?)?, self.time(&self.dam_break_with(&many)?)?);
        Ok(compare(("ms_with_8", &few), ("ms_with_1000", &many)))
    }

    /// The dam break with more tables.
    fn dam_break_with(&self, tables: &str) -> Result<Scene> {
        let text = format!("{}\n{tables}", BuiltIn::named("dam_break")?.text());
        Ok(Scene::parse(&text)?.with_spacing(self.scene.spacing()))
    }

    pub(super) fn start(&self, scene: &Scene) -> Result<Simulation> {
        Simulation::start(scene.clone(), self.backend.clone(), self.seconds)
    }

    fn time(&self, scene: &Scene) -> Result<Summary> {
        let warm_up = WARM_UP_SECONDS.min(self.seconds);
        Simulation::start(scene.clone(), self.backend.clone(), warm_up)?.play(|_, _| Ok(()))?;
        let mut simulation = self.start(scene)?;
        simulation.play(|_, _| Ok(()))?;
        simulation.summary()
    }
}

/// The ms per tick of two runs, and what the second adds.
fn compare(plain: (&str, &Summary), loaded: (&str, &Summary)) -> Table {
    let (before, after) = (plain.1.ms_per_tick(), loaded.1.ms_per_tick());
    let mut table = Table::default();
    table.count("particles", loaded.1.particles).number(plain.0, before).number(loaded.0, after);
    table.number("added_percent", 100.0 * (after / before - 1.0));
    table
}
