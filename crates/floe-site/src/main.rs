//! Builds the demo page, and the game if asked, into a static folder, and serves that.

mod build;
mod serve;

use std::path::PathBuf;

use clap::Parser;

/// Builds Floe's demo page into a static folder, and serves it to this computer.
#[derive(Parser)]
#[command(bin_name = "scripts/web")]
struct Arguments {
    /// Build the game too, which takes about 25 processor-minutes the first time
    #[arg(long)]
    game: bool,
    /// The folder to fill
    #[arg(long, value_name = "FOLDER", default_value = "site")]
    out: PathBuf,
    /// The port to serve on; 0 takes any that is free
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Only build
    #[arg(long, conflicts_with = "port")]
    no_serve: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments { game, out, port, no_serve } = Arguments::parse();
    // A port that is taken should fail before the build does its minutes.
    let server = (!no_serve).then(|| serve::listen(port)).transpose()?;
    let files = build::site(&out, game)?;
    eprintln!("The site is in {}", out.display());
    server.map_or(Ok(()), |server| serve::run(&server, &out, &files))
}
