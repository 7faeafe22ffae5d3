//! What the rest of a level adds to the one pool that moves and is seen.

use std::time::Instant;

use anyhow::Result;
use floe_scene::Scene;

use super::{
    Bench, Table,
    drawing::{HOST_PASSES, WARM_UP_PICTURES},
};
use crate::{interrupt, progress::seconds_at, render::Painter, simulation::Simulation};

const POOLS: u32 = 18;

/// The pools have this long to fall asleep and give up their memory before they are timed, s.
const CALMING_SECONDS: f64 = 24.0;

/// Pools of 4 × 1 × 3 m, 8 m apart. A tap runs into the first, and the camera sees only that one.
fn pools(count: u32) -> String {
    let pool = |index: u32| {
        let (x, z) = (8 * (index % 6), 8 * (index / 6));
        format!(
            "[[collider]]\nbox = [4, 2, 3]\nposition = [{x}, 1, {z}]\nopen_top = true
            [[water]]\nbox = [4, 1, 3]\nposition = [{x}, 0.5, {z}]\n"
        )
    };
    let busy = "spacing = 1\nseconds = 60\n[camera]\nposition = [3, 3, 5]\ntarget = [0, 1, 0]
        [[emitter]]\nposition = [0, 2, 0]\nradius = 0.15\nflow = 0.1
        [[drain]]\nbox = [1, 1, 1]\nposition = [1.5, 1.5, 1]\n";
    std::iter::once(busy.into()).chain((0..count).map(pool)).collect()
}

/// In ms.
struct Cost {
    tick: f64,
    picture: Option<f64>,
}

impl Bench<'_> {
    pub fn level(&self) -> Result<Table> {
        let mut table = Table::default();
        let alone = self.late_cost(1, "alone", &mut table)?;
        let level = self.late_cost(POOLS, "level", &mut table)?;
        table.number("tick_ratio", level.tick / alone.tick);
        if let Some((level, alone)) = level.picture.zip(alone.picture) {
            table.number("picture_ratio", level / alone);
        }
        Ok(table)
    }

    fn late_cost(&self, count: u32, name: &str, table: &mut Table) -> Result<Cost> {
        let scene = Scene::parse(&pools(count))?.with_spacing(2.0 * self.scene.spacing());
        let mut simulation = Simulation::start(scene, self.backend.reopened()?, CALMING_SECONDS)?;
        simulation.play(|_, _| Ok(()))?;
        let (start, ticks) = (Instant::now(), (self.seconds / seconds_at(1)).round());
        (0..ticks as u64).take_while(|_| !interrupt::has_come()).try_for_each(|_| simulation.step())?;
        let report = simulation.pause()?;
        let tick = 1e3 * start.elapsed().as_secs_f64() / ticks;
        let picture = self.backend.is_hardware_gpu().then(|| self.picture_ms(&mut simulation)).transpose()?;

        let mut figures = Table::default();
        figures
            .count("particles", report.particles())
            .count("sleeping", report.sleeping())
            .number("ms_per_tick", tick);
        picture.into_iter().for_each(|ms| _ = figures.number("ms_per_picture", ms));
        figures.number("memory_mib", simulation.water.memory_bytes() as f64 / f64::from(1 << 20));
        table.group(name, figures);
        Ok(Cost { tick, picture })
    }

    /// The mean of as many pictures as come before them to warm up.
    fn picture_ms(&self, simulation: &mut Simulation) -> Result<f64> {
        let (mut painter, mut sum) = (Painter::new(simulation, self.picture)?, 0.0);
        painter.set_multisampled(false);
        for picture in 0..2 * WARM_UP_PICTURES {
            simulation.step()?;
            painter.follow(simulation)?;
            let passes =
                painter.time(simulation)?.into_iter().filter(|(name, _)| !HOST_PASSES.contains(name));
            sum += passes.filter(|_| picture >= WARM_UP_PICTURES).map(|(_, ms)| ms).sum::<f64>();
        }
        Ok(sum / f64::from(WARM_UP_PICTURES))
    }
}
