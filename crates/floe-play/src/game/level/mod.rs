//! The level format. `docs/game.md` describes every key.

mod check;
mod liquids;
mod parts;
mod values;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use bevy::prelude::*;
use serde::Deserialize;

pub(super) use self::{parts::*, values::*};
use super::{
    conditions::Condition,
    reload::{Stamp, stamp},
    script::Step,
    spells::Spell,
};

/// How far the world reaches to each side of the plane that the hero walks in, in metres.
pub(super) const LANE: f32 = 0.6;

const BUILT_IN: [&str; 7] = [
    include_str!("../../../levels/1_dry_well.toml"),
    include_str!("../../../levels/2_sluice.toml"),
    include_str!("../../../levels/3_ice_dam.toml"),
    include_str!("../../../levels/4_mill.toml"),
    include_str!("../../../levels/5_thin_ice.toml"),
    include_str!("../../../levels/6_lamplighter.toml"),
    include_str!("../../../levels/7_ember_road.toml"),
];

/// One level, as read from its file.
#[derive(Clone, Debug, Deserialize, Resource)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub(super) name: String,
    #[serde(default)]
    pub(super) mood: Mood,
    pub(super) start: Point,
    pub(super) exit: Point,
    /// The camera shows nothing outside it, and the hero stays inside it.
    pub(super) bounds: Area,
    #[serde(default = "usual_view_height")]
    pub(super) view_height: Size,
    #[serde(default)]
    pub(super) checkpoints: Vec<Point>,
    #[serde(default)]
    pub(super) ground: Vec<Ground>,
    #[serde(default)]
    pub(super) slopes: Vec<Slope>,
    #[serde(default)]
    pub(super) drains: Vec<Drain>,
    #[serde(default)]
    pub(super) heat: Vec<HeatSource>,
    #[serde(default)]
    pub(super) boulders: Vec<Boulder>,
    #[serde(default)]
    pub(super) lamps: Vec<Lamp>,
    #[serde(default)]
    liquids: BTreeMap<String, liquids::Recipe>,
    /// All but water, in the order of their numbers.
    #[serde(skip)]
    pub(super) other_liquids: Vec<floe::Liquid>,
    /// The bending stress at which ice breaks, in Pa.
    pub(super) ice_strength: Option<f32>,
    /// Those that work here.
    #[serde(default = "all_spells")]
    pub(super) spells: Vec<Spell>,
    #[serde(default)]
    pub(super) water: Vec<Pool>,
    #[serde(default)]
    pub(super) levers: Vec<Lever>,
    #[serde(default)]
    pub(super) taps: Vec<Tap>,
    #[serde(default)]
    pub(super) gates: Vec<Gate>,
    #[serde(default)]
    pub(super) wheels: Vec<Wheel>,
    #[serde(default)]
    pub(super) crates: Vec<Area>,
    #[serde(default)]
    pub(super) rafts: Vec<Raft>,
    #[serde(default)]
    pub(super) walls: Vec<Wall>,
    #[serde(default)]
    pub(super) props: Vec<Prop>,
    #[serde(default)]
    pub(super) hints: Vec<Hint>,
    #[serde(default)]
    pub(super) solution: Vec<Step>,
    /// The file that it was read from, and how that was then.
    #[serde(skip)]
    pub(super) file: Option<(PathBuf, Stamp)>,
}

fn all_spells() -> Vec<Spell> {
    vec![Spell::Frost, Spell::Fire]
}

fn usual_view_height() -> Size {
    Size(5.8)
}

impl Level {
    /// The game's own levels, in order.
    pub fn built_in() -> Vec<Self> {
        BUILT_IN.map(|text| Self::parse(text).expect("the built-in levels are valid")).into()
    }

    /// Reads a level file. A game that plays it reads it again whenever it is saved.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            // A pipe or a device may never end.
            ensure!(std::fs::metadata(path)?.is_file(), "it is not a regular file");
            let file = Some((path.into(), stamp(path)));
            Ok(Self { file, ..Self::parse(&std::fs::read_to_string(path)?)? })
        };
        read().with_context(|| format!("cannot open the level {}", path.display()))
    }

    /// Reads a level from TOML.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut level: Self = toml::from_str(text.trim_start_matches('\u{feff}'))?;
        level.check()?;
        level.mix_liquids()?;
        Ok(level)
    }

    /// The name that the player sees.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All that its hints and its solution ask about.
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let awaited = self.solution.iter().filter_map(|step| match step {
            Step::WaitUntil(condition) => Some(condition),
            _ => None,
        });
        self.hints.iter().flat_map(|hint| hint.when.iter().chain(&hint.unless)).chain(awaited)
    }

    /// The names of the levers, the wheels and the lamps.
    pub(super) fn drives(&self) -> impl Iterator<Item = &str> {
        let levers = self.levers.iter().map(|lever| lever.name.as_str());
        let wheels = self.wheels.iter().map(|wheel| wheel.name.as_str());
        levers.chain(wheels).chain(self.lamps.iter().map(|lamp| lamp.name.as_str()))
    }

    /// The place of a name among [`Self::drives`].
    pub(super) fn drive(&self, name: &str) -> Option<usize> {
        self.drives().position(|drive| drive == name)
    }

    /// The cubic metres in all pools and full basins.
    pub(super) fn max_water(&self) -> f32 {
        let areas = self.water.iter().map(|pool| pool.area).chain(self.taps.iter().map(|tap| tap.fills));
        areas.map(|area| area.size().element_product() * 2.0 * LANE).sum()
    }
}
