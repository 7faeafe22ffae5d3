//! The sandbox's command line.

use std::{path::PathBuf, process::ExitCode};

use bevy::prelude::*;
use clap::{Parser, ValueEnum};
use floe_play::{
    quality::Quality,
    sandbox::{self, Detail, Workings},
    window::parse_size,
};

/// Opens a scene in a window, to stir, pour, freeze and tune. It reloads the scene and its stages when saved.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A scene file, or the name of a built-in scene
    #[arg(default_value = "crates")]
    scene: PathBuf,
    /// About how many particles to use [default: what suits the machine]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(100..=4_000_000))]
    particles: Option<u32>,
    /// The distance between particles, in metres
    #[arg(long, value_name = "M", conflicts_with = "particles", value_parser = parse_spacing)]
    spacing: Option<f32>,
    /// Where to simulate
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
    /// How well to draw [default: what suits the machine]
    #[arg(long)]
    quality: Option<Quality>,
    /// The window's size in pixels
    #[arg(long, default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// The folder for screenshots and saved states
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    /// A hardware GPU if there is one, else the CPU; for WGSL stages, any driver
    Auto,
    /// A GPU, or a software Vulkan driver
    Gpu,
    /// The CPU
    Cpu,
}

fn parse_spacing(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|metres| (0.001..=10.0).contains(metres)).ok_or("it must be from 0.001 to 10")
}

fn run(
    Arguments { scene, particles, spacing, backend, quality, size, out }: Arguments,
) -> anyhow::Result<()> {
    let detail = spacing.map(Detail::Spacing).or(particles.map(Detail::Particles)).unwrap_or(Detail::Suited);
    let backend = match backend {
        Backend::Auto => bevy_floe::Backend::Auto,
        Backend::Gpu => bevy_floe::Backend::Gpu,
        Backend::Cpu => bevy_floe::Backend::Cpu,
    };
    sandbox::open_window(Workings::new(&scene, detail, backend, out)?, quality, size)
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
