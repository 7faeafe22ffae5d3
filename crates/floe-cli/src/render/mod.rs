//! `floe render`.

mod film;
mod gif;
mod mp4;
mod options;
mod palette;
mod picture;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use floe_scene::TICKS_PER_SECOND;

use self::film::{Film, Format};
pub use self::options::PictureOptions;
pub use self::picture::Painter;
use crate::simulation::SceneOptions;
use crate::{interrupt, say};

/// Foam is gone after this long, so a single picture needs no more history.
const FOAM_TICKS: u64 = 4 * TICKS_PER_SECOND as u64;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    scene: SceneOptions,
    /// A .png for the last frame, a .gif, an .mp4, or a folder for PNG frames
    #[arg(long, value_name = "FILE", default_value = "water.gif")]
    out: PathBuf,
    /// Frames per second; it must divide 60
    #[arg(long, default_value_t = 30, value_parser = frame_rate)]
    fps: u32,
    #[command(flatten)]
    picture: PictureOptions,
}

fn frame_rate(text: &str) -> Result<u32, &'static str> {
    let rate = text.parse().ok().filter(|&rate| TICKS_PER_SECOND.is_multiple_of(rate));
    rate.ok_or("it must divide 60, as 15, 20, 30 and 60 do")
}

pub fn run(options: &Options) -> Result<()> {
    let started = Instant::now();
    let (scene, size) = (options.scene.read()?, options.picture.size);
    let ticks_per_frame = u64::from(TICKS_PER_SECOND / options.fps);
    let length = || options.scene.ticks(&scene).div_ceil(ticks_per_frame) + 1;
    let format = Format::choose(&options.out, &options.scene.inputs(&scene), size, options.fps, length)?;
    let mut simulation = options.scene.start(scene)?;
    let mut painter = Painter::new(&simulation, &options.picture)?;

    interrupt::defer();
    let mut film = Film::start(format, &options.out, size, options.fps)?;
    let (first_tick, mut frames) = (simulation.tick(), 0);
    simulation.play(|simulation, is_last| {
        let is_on_beat = (simulation.tick() - first_tick).is_multiple_of(ticks_per_frame);
        if is_last || !film.is_still() || simulation.tick() + FOAM_TICKS >= simulation.last_tick() {
            painter.follow(simulation)?;
        }
        if is_last || is_on_beat && !film.is_still() {
            film.add(&painter.draw(simulation)?)?;
            frames += 1;
        }
        Ok(())
    })?;
    film.finish()?;

    simulation.summary()?.tell();
    say(format_args!(
        "Wrote {frames} {} to {} in {:.1} s, drawn by {}.",
        if frames == 1 { "frame" } else { "frames" },
        options.out.display(),
        started.elapsed().as_secs_f64(),
        painter.adapter()
    ));
    Ok(())
}
