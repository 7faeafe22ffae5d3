//! `floe bench`.

mod cases;
mod cost;
mod drawing;
mod extras;
mod level;
mod resting;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use floe_scene::Scene;

use self::table::Table;
use crate::backend::{Backend, Choice};
use crate::interrupt;
use crate::render::PictureOptions;
use crate::simulation::seconds;

#[derive(clap::Args)]
pub struct Options {
    /// What to time [default: all but level and scale]
    #[arg(value_enum, value_name = "CASE")]
    cases: Vec<Case>,
    /// Where to simulate
    #[arg(long, value_enum, default_value = "auto")]
    backend: Choice,
    /// The scene of the `tick` and `render` cases
    #[arg(long, default_value = "dam_break")]
    scene: PathBuf,
    /// The distance between particles, in metres [default: the scene's; half of that on a hardware GPU]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    spacing: Option<f32>,
    /// The time that each run simulates
    #[arg(long, value_name = "S", default_value_t = 2.0, value_parser = seconds, allow_negative_numbers = true)]
    seconds: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "The picture of the render case")]
    picture: PictureOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Case {
    /// A tick of the scene, in all and by stage, with compression and memory
    Tick,
    /// A picture of the scene, by pass
    Render,
    /// 1,000 colliders of which few touch water, against those few
    Colliders,
    /// 64 floating bodies and 64 queries, against none
    Bodies,
    /// Baking a mesh of 100,000 triangles
    Bake,
    /// Heat and ice, idle and at work, and freezing everything at once
    Ice,
    /// A dam break of four thin liquids, against one
    Liquids,
    /// A pool that sleeps, and one that is partly paused
    Sleep,
    /// A tick and a picture of 18 pools with a tap in one, against that one alone
    Level,
    /// The dam break with 8 and with 70 times the particles: 10 million on a hardware GPU
    Scale,
}

/// What every case starts from.
struct Bench<'a> {
    backend: Backend,
    scene: Scene,
    seconds: f64,
    picture: &'a PictureOptions,
}

pub fn run(options: &Options) -> Result<()> {
    anyhow::ensure!(options.seconds >= 0.05, "--seconds must be at least 0.05, to have ticks to time");
    let (scene, backend) = (Scene::open(&options.scene)?, Backend::open(options.backend)?);
    let spacing =
        options.spacing.unwrap_or(scene.spacing() / if backend.is_hardware_gpu() { 2.0 } else { 1.0 });
    let scene = scene.with_spacing(spacing);
    let bench = Bench { backend, scene, seconds: options.seconds, picture: &options.picture };

    let mut heading = Table::default();
    heading.text("backend", bench.backend.name()).text("adapter", bench.backend.adapter());
    heading
        .text("scene", options.scene.display())
        .number("spacing", spacing)
        .number("seconds", bench.seconds);
    let mut all = Table::default();
    let mut report = |table: Table| {
        let printed = if options.json { Ok(()) } else { crate::print(&table.to_string()) };
        all.append(table);
        printed
    };
    report(heading)?;
    let is_wanted = |case: &&Case| {
        options.cases.contains(case) || options.cases.is_empty() && ![Case::Level, Case::Scale].contains(case)
    };
    for case in Case::value_variants().iter().filter(is_wanted) {
        let figures = match case {
            Case::Tick => bench.tick(),
            Case::Render => bench.render(),
            Case::Colliders => bench.colliders(),
            Case::Bodies => bench.bodies(),
            Case::Bake => bench.bake(),
            Case::Ice => bench.ice(),
            Case::Liquids => bench.liquids(),
            Case::Sleep => bench.sleep(),
            Case::Level => bench.level(),
            Case::Scale => bench.scale(),
        };
        // A case that was cut short has no figures worth showing.
        if interrupt::has_come() {
            break;
        }
        let mut table = Table::default();
        table.group(case.to_possible_value().unwrap_or_default().get_name(), figures?);
        report(table)?;
        if options.json {
            // These figures are not printed yet.
            interrupt::defer();
        }
    }
    if options.json {
        crate::print(&format!("{}\n", serde_json::to_string_pretty(&all)?))?;
    }
    Ok(())
}
