//! The `floe` command: runs, renders and times water scenes.

mod atomic_write;
mod backend;
mod bench;
mod interrupt;
mod outputs;
mod progress;
mod render;
mod run;
mod scenes;
mod simulation;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs, renders and times water scenes.
#[derive(Parser)]
#[command(name = "floe", version, after_help = "To start: floe render dam_break --out water.gif")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scene, and write its particles as files
    Run(run::Options),
    /// Simulate a scene, and draw it as a picture or a film
    Render(render::Options),
    /// Time the simulation and the drawing
    Bench(bench::Options),
    /// List the built-in scenes, or print one as a starting point
    Scenes(scenes::Options),
}

fn main() -> ExitCode {
    // Mesa's device-selection layer looks for a display, and prints errors where there is none.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let arguments = Arguments::parse();
    interrupt::listen();
    let outcome = match arguments.command {
        Command::Run(options) => run::run(&options),
        Command::Render(options) => render::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Scenes(options) => scenes::run(&options),
    };
    match outcome {
        Ok(()) if interrupt::has_come() => ExitCode::from(interrupt::EXIT_CODE),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(cause).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}
