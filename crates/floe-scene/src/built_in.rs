//! The scenes that are compiled in.

use crate::error::{Place, Result, closest};
use crate::{Scene, parse, text};
use std::path::Path;

/// A scene that needs no file.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    name: &'static str,
    text: &'static str,
}

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../scenes/", $name, ".toml")) }),*]
    };
}

impl BuiltIn {
    /// Every built-in scene.
    pub const ALL: &'static [Self] = built_in![
        "dam_break",
        "pillars",
        "fountain",
        "cascade",
        "bucket",
        "crates",
        "water_wheel",
        "whirlpool",
        "frozen_wave",
        "raft",
        "ice_dam",
        "thin_ice",
        "wave_pool",
        "honey",
        "oil_and_water",
        "lava",
        "drops"
    ];

    /// The built-in scene of that name.
    pub fn named(name: &str) -> Result<Self> {
        Self::ALL.iter().find(|scene| scene.name == name).copied().ok_or_else(|| {
            let names = Self::ALL.iter().map(Self::name);
            let advice = match closest(name, names.clone()) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("they are {}", names.collect::<Vec<_>>().join(", ")),
            };
            Place::file(name).error(format!("no such built-in scene; {advice}"))
        })
    }

    /// Its name, such as `dam_break`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line that says what it shows.
    pub fn about(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Its scene file.
    pub fn text(&self) -> &'static str {
        self.text
    }

    /// Reads it.
    pub fn scene(&self) -> Result<Scene> {
        parse::scene(self.text, Place::file(self.name), Path::new(""), &text::read_file)
    }
}
