//! What a feature adds to a tick, both flat out and in a game.

use std::time::{Duration, Instant};

use anyhow::Result;
use floe_scene::Scene;

use super::{Bench, Table, cases::Prepare};
use crate::{interrupt, simulation::Simulation};

/// Times are means for a tick.
pub struct Cost {
    particles: u32,
    substeps: f64,
    /// With each tick started as soon as it can be, so the slowest of host, device and ice's worker.
    back_to_back_ms: f64,
    /// At a game's pace, with the physics engine's step.
    calling_thread_ms: f64,
    worker_late_ms: f64,
    stage_ms: Vec<(&'static str, f64)>,
}

impl Bench<'_> {
    pub fn cost(&self, scene: &Scene, prepare: Prepare) -> Result<Cost> {
        let summary = self.time(scene, prepare)?;
        let stage_ms = self.stage_ms(scene, prepare)?;
        let mut paced = self.start(scene)?;
        prepare(paced.water.world_mut())?;
        let (mut calling_ms, mut late_ms) = (0.0, 0.0);
        while paced.tick() < paced.last_tick() && !interrupt::has_come() {
            let (calling, late) = paced_step(&mut paced)?;
            (calling_ms, late_ms) = (calling_ms + calling, late_ms + late);
        }
        Ok(Cost {
            particles: summary.particles,
            substeps: summary.substeps,
            back_to_back_ms: summary.ms_per_tick(),
            calling_thread_ms: calling_ms / paced.last_tick() as f64,
            worker_late_ms: late_ms / paced.last_tick() as f64,
            stage_ms,
        })
    }
}

/// Runs a tick, and lets the rest of its time pass as a game would. A game is told "not ready" while the
/// ice's worker is late, where the command waits; so this gives the ms of the calls, and of that wait.
pub fn paced_step(simulation: &mut Simulation) -> Result<(f64, f64)> {
    let (start, waited) = (Instant::now(), simulation.water.ice_wait());
    simulation.step()?;
    let (taken, late) = (start.elapsed(), simulation.water.ice_wait() - waited);
    std::thread::sleep(
        Duration::from_secs_f32(simulation.water.world().tick_seconds()).saturating_sub(taken),
    );
    Ok((1e3 * (taken - late).as_secs_f64(), 1e3 * late.as_secs_f64()))
}

impl Cost {
    fn stages_ms(&self) -> f64 {
        self.stage_ms.iter().map(|(_, ms)| ms).sum()
    }

    /// Its figures beside those of a run without the feature.
    pub fn over(&self, plain: &Self) -> Table {
        let compare = |figure: fn(&Self) -> f64| {
            let mut table = Table::default();
            table.number("without", figure(plain)).number("with", figure(self));
            table.number("added_percent", 100.0 * (figure(self) / figure(plain) - 1.0));
            table
        };
        let mut table = Table::default();
        table.count("particles", self.particles).group("substeps", compare(|cost| cost.substeps));
        table.group("back_to_back_ms", compare(|cost| cost.back_to_back_ms));
        table.group("calling_thread_ms", compare(|cost| cost.calling_thread_ms));
        table.number("worker_late_ms", self.worker_late_ms);
        table.group("stages_ms", compare(Self::stages_ms));
        table.group("stage_ms", self.stage_ms.iter().copied().collect());
        table
    }
}
