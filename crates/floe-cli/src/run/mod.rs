//! `floe run`.

mod bodies;
mod frames;
mod ply;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::bodies::BodyLog;
use self::frames::Frames;
use crate::atomic_write::{AtomicWrite, cannot_write};
use crate::outputs::{self, Folder, Kind};
use crate::simulation::{SceneOptions, Summary};
use crate::{interrupt, say};

const SUMMARY: Kind = Kind { name: "summary.json", mark: b"\"stepping_seconds\"" };
const KINDS: [&[Kind]; 2] = [&[frames::PARTICLES, bodies::BODIES, SUMMARY], frames::SURFACES.as_flattened()];

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    scene: SceneOptions,
    /// The folder for the particle files, bodies.csv and summary.json
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Ticks between particle files; 60 ticks make a second
    #[arg(long, value_name = "TICKS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// With each particle file, also write the surface of the water and of the ice as meshes
    #[arg(long, requires = "out")]
    mesh: bool,
    /// Write the final state, for --resume
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let scene = options.scene.read()?;
    let inputs = options.scene.inputs(&scene);
    let folder =
        options.out.as_deref().map(|path| Folder::open(path, &KINDS.concat(), &inputs)).transpose()?;
    if let Some(path) = &options.save {
        let is_clear = folder.as_ref().is_none_or(|folder| !folder.clashes_with(path));
        ensure!(is_clear, "{}: --out needs that name; give --save another", cannot_write(path));
        outputs::check_file(path, &inputs)?;
    }
    let mut simulation = options.scene.start(scene)?;

    interrupt::defer();
    let first_tick = simulation.tick();
    let mut output = None;
    if let Some(folder) = &folder {
        let mut bodies = BodyLog::open(&folder.path);
        bodies.keep_before(frames::make_way(folder, &mut simulation)?);
        output = Some((Frames::new(&folder.path, options.mesh), bodies));
    }
    simulation.play(|simulation, is_last| {
        let Some((frames, bodies)) = &mut output else { return Ok(()) };
        let tick = simulation.tick();
        bodies.note(tick, &simulation.player);
        if tick == first_tick || tick.is_multiple_of(options.every) || is_last {
            frames.add(simulation)?;
            bodies.flush()?;
        }
        Ok(())
    })?;
    let frames = output.map_or(Ok(0), |(frames, _)| frames.finish())?;

    let summary = simulation.summary()?;
    summary.tell();
    if let Some(path) = &options.save {
        simulation.snapshot()?.save(path)?;
        say(format_args!("Saved the state to {}.", path.display()));
    }
    if let Some(folder) = &options.out {
        write_summary(&summary, folder)?;
        let files = if frames == 1 { "file" } else { "files" };
        say(format_args!("Wrote {frames} particle {files} to {}.", folder.display()));
    }
    Ok(())
}

fn write_summary(summary: &Summary, folder: &Path) -> Result<()> {
    let text = serde_json::to_string_pretty(summary)?;
    AtomicWrite::new(&folder.join(SUMMARY.name))?.write(|file| Ok(writeln!(file, "{text}")?))
}
