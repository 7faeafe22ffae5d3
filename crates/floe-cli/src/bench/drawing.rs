//! The cost of drawing the water.

use std::time::Instant;

use anyhow::Result;
use floe_render::studio::Camera;
use glam::Vec3;

use super::{Bench, Table};
use crate::render::Painter;
use crate::simulation::Simulation;

/// A software driver draws this many pictures, spread over the run. A GPU draws every tick.
const SOFTWARE_PICTURES: u64 = 3;
/// These compile the shaders, and bring a GPU's clock up.
pub(super) const WARM_UP_PICTURES: u32 = 60;
/// What a game would do itself.
pub(super) const HOST_PASSES: [&str; 2] = ["backdrop", "tone map"];
/// The close camera moves to the water this often.
const TICKS_PER_CLOSE_UP: u64 = 10;

#[derive(Clone, Copy, PartialEq)]
enum Setup {
    Plain,
    FillingTheScreen,
    Multisampled,
}

/// What the pictures of one run cost.
struct Take {
    adapter: String,
    /// The water's passes in each picture, with their milliseconds on the device.
    pictures: Vec<Vec<(&'static str, f64)>>,
    /// The wall time of the last picture, whole.
    ms_with_read_back: f64,
}

impl Take {
    fn water_ms(&self) -> Table {
        let totals = self.pictures.iter().map(|passes| passes.iter().map(|(_, ms)| ms).sum::<f64>());
        let mut table = Table::default();
        table.number("mean", totals.clone().sum::<f64>() / self.pictures.len() as f64);
        table.number("worst", totals.fold(0.0, f64::max));
        table
    }
}

/// Straight down on the middle of the water, from so near that it fills the picture.
fn close_up(simulation: &mut Simulation) -> Result<Camera> {
    simulation.pause()?;
    let spacing = simulation.water.world().spacing();
    let particles = simulation.water.draw_particles()?;
    let mut places: Vec<Vec3> =
        particles.iter().step_by(particles.len() / 2000 + 1).map(|it| it.position).collect();
    let mut median = |axis: usize| {
        places.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        places.get(places.len() / 2).map_or(0.0, |place| place[axis])
    };
    let middle = Vec3::new(median(0), median(1), median(2));
    let top = 2.0 * middle.y - places.iter().fold(middle.y, |low, place| low.min(place.y));
    Ok(Camera::perspective(middle.with_y(top + 20.0 * spacing), middle, 45.0))
}

impl Bench<'_> {
    pub fn render(&self) -> Result<Table> {
        let mut table = Table::default();
        if let Err(cause) = floe::Gpu::open(true) {
            table.text("skipped", cause);
            return Ok(table);
        }
        let (multisampled, (width, height)) = (self.take(Setup::Multisampled)?, self.picture.size);
        table.text("adapter", &multisampled.adapter).text("size", format_args!("{width}x{height}"));
        table.number("ms_with_read_back", multisampled.ms_with_read_back);
        if multisampled.pictures.iter().any(|passes| !passes.is_empty()) {
            let plain = self.take(Setup::Plain)?;
            table.group("water_ms", plain.water_ms());
            table.group("filling_the_screen_ms", self.take(Setup::FillingTheScreen)?.water_ms());
            table.group("with_4x_msaa_ms", multisampled.water_ms());
            let share = |&(name, ms): &(&'static str, f64)| (name, ms / plain.pictures.len() as f64);
            table.group("pass_ms", plain.pictures.iter().flatten().map(share).collect());
        }
        Ok(table)
    }

    fn take(&self, setup: Setup) -> Result<Take> {
        let mut simulation = self.start(&self.scene)?;
        let mut painter = Painter::new(&simulation, self.picture)?;
        painter.set_multisampled(setup == Setup::Multisampled);
        let (interval, warm_up) = match painter.is_software() {
            true => ((simulation.last_tick() / SOFTWARE_PICTURES).max(1), 1),
            false => (1, WARM_UP_PICTURES),
        };
        let mut pictures = Vec::new();
        simulation.play(|simulation, _| {
            let tick = simulation.tick();
            if setup == Setup::FillingTheScreen && tick.is_multiple_of(TICKS_PER_CLOSE_UP) {
                painter.camera = Some(close_up(simulation)?);
            }
            painter.follow(simulation)?;
            // Before its first tick the water is in main memory, and a device that waits for uploads lowers its clock.
            if tick == 1 {
                (0..warm_up).try_for_each(|_| painter.time(simulation).map(drop))?;
            }
            if tick > 0 && tick.is_multiple_of(interval) {
                let mut passes = painter.time(simulation)?;
                passes.retain(|(name, _)| !HOST_PASSES.contains(name));
                pictures.push(passes);
            }
            Ok(())
        })?;
        let start = Instant::now();
        painter.draw(&simulation)?;
        let ms_with_read_back = 1e3 * start.elapsed().as_secs_f64();
        Ok(Take { adapter: painter.adapter().into(), pictures, ms_with_read_back })
    }
}
