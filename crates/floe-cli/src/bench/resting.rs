//! What sleep and pauses save.

use std::time::Instant;

use anyhow::Result;
use floe_scene::{BuiltIn, Scene};

use super::{Bench, Table};
use crate::{interrupt, progress::seconds_at, simulation::Simulation};

/// The dam break's water, level in its tank.
const POOL: &str = "spacing = 0.05
[[collider]]\nbox = [4, 3, 1.5]\nposition = [2, 1.5, 0.75]\nhollow = true
[[water]]\nbox = [4, 0.375, 1.5]\nposition = [2, 0.1875, 0.75]\n";

const MAX_SETTLING_SECONDS: f64 = 60.0;

/// Sleeping water is timed for this many times as long as the rest, so that some naps end.
const RESTING_RUNS: f64 = 15.0;

/// Water leaves the backend within this many ticks before a report says so.
const FALLING_TICKS: usize = 8;

impl Bench<'_> {
    pub fn sleep(&self) -> Result<Table> {
        let scene = |text: &str| Scene::parse(text).map(|scene| scene.with_spacing(self.scene.spacing()));
        let moving = self.time(&scene(BuiltIn::named("dam_break")?.text())?, |_| Ok(()))?.ms_per_tick();
        let mut table = Table::default();
        table.number("dam_break_ms", moving);

        let awake = format!("{POOL}[solver]\nsleep = false\n");
        let paused = format!("{awake}[[pause]]\nbox = [3, 3, 1.5]\nposition = [2.5, 1.5, 0.75]\n");
        for (name, text) in [("pool_kept_awake_ms", &awake), ("three_quarters_paused_ms", &paused)] {
            table.number(name, self.time(&scene(text)?, |_| Ok(()))?.ms_per_tick());
        }
        let warm_floor = "[[collider]]\nbox = [1, 1, 1]\nposition = [2, -0.5, 0.75]\ntemperature = 20\n";
        for (name, text) in [("asleep", POOL.into()), ("asleep_with_heat", format!("{POOL}{warm_floor}"))] {
            table.group(name, self.asleep(scene(&text)?, moving)?);
        }
        Ok(table)
    }

    fn asleep(&self, scene: Scene, moving_ms: f64) -> Result<Table> {
        let mut simulation = Simulation::start(scene, self.backend.clone(), MAX_SETTLING_SECONDS)?;
        let is_asleep = |simulation: &Simulation| simulation.water.world().report().is_asleep();
        let mut falling = [0.0_f64; FALLING_TICKS];
        while !is_asleep(&simulation) && simulation.tick() < simulation.last_tick() && !interrupt::has_come()
        {
            falling[simulation.tick() as usize % FALLING_TICKS] = whole_tick_ms(&mut simulation)?;
        }
        let mut table = Table::default();
        match is_asleep(&simulation) {
            true => table.number("after_seconds", seconds_at(simulation.tick())),
            false => table.text("after_seconds", "never"),
        };
        simulation.pause()?;
        let (start, ticks) = (Instant::now(), (RESTING_RUNS * self.seconds / seconds_at(1)).round());
        (0..ticks as u64).take_while(|_| !interrupt::has_come()).try_for_each(|_| simulation.step())?;
        simulation.pause()?;
        let ms = 1e3 * start.elapsed().as_secs_f64() / ticks;
        table.number("ms_per_tick", ms).number("percent_of_dam_break", 100.0 * ms / moving_ms);
        simulation.water.world_mut().wake_all();
        table.number("longest_tick_falling_asleep_ms", falling.into_iter().fold(0.0, f64::max));
        table.number("tick_waking_ms", whole_tick_ms(&mut simulation)?);
        Ok(table)
    }
}

/// From its start until its report is back.
fn whole_tick_ms(simulation: &mut Simulation) -> Result<f64> {
    let start = Instant::now();
    simulation.step()?;
    simulation.pause()?;
    Ok(1e3 * start.elapsed().as_secs_f64())
}
