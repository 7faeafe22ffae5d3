//! `floe run`.

mod bodies;
mod ply;

use std::path::{Path, PathBuf};

use anyhow::Result;
use floe_export::SurfaceMesh;

use self::bodies::BodyLog;
use crate::draft::Draft;
use crate::say;
use crate::simulation::{SceneOptions, Simulation, Summary};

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
    let mut simulation = options.scene.open()?;
    // A path that cannot be written should fail now, not after the work.
    options.save.as_deref().map(Draft::new).transpose()?;

    let (first_tick, mut frames) = (simulation.tick(), 0);
    let mut output = options.out.as_deref().map(|folder| (folder, BodyLog::open(folder, first_tick)));
    simulation.play(|simulation, is_last| {
        let Some((folder, bodies)) = &mut output else { return Ok(()) };
        let tick = simulation.tick();
        bodies.note(tick, &simulation.player);
        if tick == first_tick || tick.is_multiple_of(options.every) || is_last {
            write_particles(simulation, folder, options.mesh)?;
            bodies.flush()?;
            frames += 1;
        }
        Ok(())
    })?;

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

fn write_particles(simulation: &mut Simulation, folder: &Path, with_meshes: bool) -> Result<()> {
    simulation.pause()?;
    let particles = simulation.water.particles()?;
    let draft = |name: &str| Draft::new(&folder.join(format!("{name}_{:06}.ply", simulation.tick())));
    draft("particles")?.write(|file| Ok(ply::write(&particles, file)?))?;
    if with_meshes {
        for (name, frozen) in [("water", false), ("ice", true)] {
            let places: Vec<_> =
                particles.iter().filter(|it| it.frozen == frozen).map(|it| it.position).collect();
            if !(frozen && places.is_empty()) {
                let mesh = SurfaceMesh::around(&places, simulation.water.world().spacing())?;
                draft(name)?.write(|file| Ok(mesh.write_ply(file)?))?;
            }
        }
    }
    Ok(())
}

fn write_summary(summary: &Summary, folder: &Path) -> Result<()> {
    let text = serde_json::to_string_pretty(summary)?;
    Draft::new(&folder.join("summary.json"))?.write(|file| Ok(writeln!(file, "{text}")?))
}
