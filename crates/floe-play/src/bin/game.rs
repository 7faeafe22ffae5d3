//! The game's command line.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, bail};
use bevy::prelude::*;
use clap::{Parser, Subcommand};
use floe_play::{
    game::{self, Level, Rehearsal},
    quality::Quality,
    window::parse_size,
};

/// A side-scrolling puzzle of water and frost.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A level's number, or a level file [default: all of the game's]
    #[arg(long, global = true)]
    level: Option<String>,
    /// [default: what suits the machine]
    #[arg(long, global = true)]
    quality: Option<Quality>,
    /// The picture's size in pixels
    #[arg(long, global = true, default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand)]
enum Task {
    /// Play each level's solution on the CPU, with no picture, and print where the hero goes
    Check,
    /// Play each level's solution offscreen, and save frames
    Record {
        /// The folder for the frames
        out: PathBuf,
        /// Ticks between frames, at 64 ticks a second
        #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..))]
        every: u32,
    },
    /// Play each level's solution offscreen in real time, and print the frame times
    Bench,
}

fn levels(choice: Option<&str>) -> anyhow::Result<Vec<Level>> {
    let all = Level::built_in();
    let Some(choice) = choice else { return Ok(all) };
    let Ok(number) = choice.parse::<usize>() else { return Ok(vec![Level::open(choice.as_ref())?]) };
    let level =
        all.get(number.wrapping_sub(1)).with_context(|| format!("the levels are 1 to {}", all.len()))?;
    Ok(vec![level.clone()])
}

fn check(level: Level, quality: Quality) -> anyhow::Result<()> {
    println!("{} at {quality:?}", level.name());
    let mut rehearsal = Rehearsal::new(level, quality);
    while rehearsal.is_running() {
        rehearsal.advance(0.5);
        println!("{rehearsal}");
    }
    if !rehearsal.reached_exit() {
        bail!("the solution did not reach the exit");
    }
    Ok(())
}

fn run(Arguments { level, quality, size, task }: Arguments) -> anyhow::Result<()> {
    let levels = levels(level.as_deref())?;
    match task {
        None => game::play(levels, quality, size),
        Some(Task::Check) => {
            levels.into_iter().try_for_each(|level| check(level, quality.unwrap_or(Quality::Low)))
        }
        Some(Task::Record { out, every }) => game::record(levels, quality, size, &out, every),
        Some(Task::Bench) => game::bench(levels, quality, size),
    }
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
