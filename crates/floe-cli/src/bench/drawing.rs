//! The cost of drawing the water.

use std::time::Instant;

use anyhow::Result;
use floe_render::studio::Camera;
use glam::Vec3;

use super::{Bench, Table};
use crate::render::Painter;
use crate::simulation::Simulation;

/// A software driver draws this many pictures, spread over the run. A GPU draws every tick.
const SOFTWARE_PICTURES: u64 = 4;
/// What a game would do itself.
const HOST_PASSES: [&str; 2] = ["backdrop", "tone map"];

/// One way of drawing the run, and what it has cost.
struct Take {
    painter: Painter,
    wall_seconds: f64,
    passes: Vec<(&'static str, f64)>,
    /// The water's milliseconds on the device, in each picture.
    water: Vec<f64>,
}

impl Take {
    fn new(painter: Painter) -> Self {
        Self { painter, wall_seconds: 0.0, passes: Vec::new(), water: Vec::new() }
    }

    fn draw(&mut self, simulation: &Simulation) -> Result<()> {
        let start = Instant::now();
        self.painter.draw(simulation)?;
        // The first picture also compiles shaders.
        if simulation.tick() > 0 {
            self.wall_seconds += start.elapsed().as_secs_f64();
            let mut passes = self.painter.pass_times();
            passes.retain(|(name, _)| !HOST_PASSES.contains(name));
            self.water.push(passes.iter().map(|(_, ms)| ms).sum());
            self.passes.extend(passes);
        }
        Ok(())
    }

    fn water_ms(&self) -> Table {
        let mut table = Table::default();
        table.number("mean", self.water.iter().sum::<f64>() / self.water.len() as f64);
        table.number("worst", self.water.iter().copied().fold(0.0, f64::max));
        table
    }
}

/// Straight down on the thickest water, from so near that it fills the picture.
fn close_up(simulation: &mut Simulation) -> Result<Camera> {
    let spacing = simulation.water.world().spacing();
    let mut places: Vec<Vec3> = simulation.water.draw_particles()?.iter().map(|it| it.position).collect();
    let mut median = |axis: usize| {
        places.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        places.get(places.len() / 2).map_or(0.0, |place| place[axis])
    };
    let middle = Vec3::new(median(0), median(1), median(2));
    let top = (2.0 * middle.y - places.iter().fold(middle.y, |low, place| low.min(place.y))).max(middle.y);
    Ok(Camera::perspective(middle.with_y(top + 20.0 * spacing), middle, 45.0))
}

impl Bench<'_> {
    pub fn render(&self) -> Result<Table> {
        let mut table = Table::default();
        if let Err(cause) = floe::Gpu::open(true) {
            table.text("skipped", cause);
            return Ok(table);
        }
        let mut simulation = self.start(&self.scene)?;
        let painter = || Painter::new(&simulation, self.picture);
        let mut plain = Take::new(painter()?.without_multisampling());
        let mut filling = Take::new(painter()?.without_multisampling());
        let mut multisampled = Take::new(painter()?);
        let interval =
            if plain.painter.is_software() { (simulation.last_tick() / SOFTWARE_PICTURES).max(1) } else { 1 };
        simulation.play(|simulation, _| {
            let is_drawn = simulation.tick().is_multiple_of(interval);
            if is_drawn {
                simulation.pause()?;
                filling.painter.camera = Some(close_up(simulation)?);
            }
            for take in [&mut plain, &mut filling, &mut multisampled] {
                take.painter.follow(simulation)?;
                if is_drawn {
                    take.draw(simulation)?;
                }
            }
            Ok(())
        })?;

        let ((width, height), pictures) = (self.picture.size, plain.water.len() as f64);
        table.text("adapter", plain.painter.adapter()).text("size", format_args!("{width}x{height}"));
        table.number("ms_with_read_back", 1e3 * multisampled.wall_seconds / pictures);
        if !plain.passes.is_empty() {
            table.group("water_ms", plain.water_ms()).group("filling_the_screen_ms", filling.water_ms());
            table.group("with_4x_msaa_ms", multisampled.water_ms());
            table
                .group("pass_ms", plain.passes.into_iter().map(|(name, ms)| (name, ms / pictures)).collect());
        }
        Ok(table)
    }
}
