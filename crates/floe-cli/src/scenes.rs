//! `floe scenes`.

use anyhow::Result;
use floe_scene::BuiltIn;

#[derive(clap::Args)]
pub struct Options {
    /// The scene to print
    name: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(name) = &options.name {
        return crate::print(BuiltIn::named(name)?.text());
    }
    let width = BuiltIn::ALL.iter().map(|scene| scene.name().len()).max().unwrap_or(0);
    let lines = BuiltIn::ALL.iter().map(|scene| format!("{:width$}  {}\n", scene.name(), scene.about()));
    crate::print(&lines.collect::<String>())
}
