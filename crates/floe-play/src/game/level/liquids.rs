//! The liquids that a level names.

use anyhow::{Context, ensure};
use bevy::prelude::*;
use floe::Liquid;
use serde::Deserialize;

use super::Level;
use crate::game::conditions::Condition;

/// A liquid that is poured hotter than this burns the hero, in °C.
const SCALDING: f32 = 100.0;

/// A liquid of the level's own: a preset, with changes. The units are those of [`Liquid`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// By default, the one of the liquid's name, or else water.
    preset: Option<String>,
    density: Option<f32>,
    viscosity: Option<f32>,
    freezing_point: Option<f32>,
    boiling_point: Option<f32>,
    conduction: Option<f32>,
    temperature: Option<f32>,
}

impl Recipe {
    fn liquid(&self, name: &str) -> anyhow::Result<Liquid> {
        let mut liquid = match &self.preset {
            Some(preset) => Liquid::preset(preset).with_context(|| {
                format!("`{preset}` is no preset; there are `{}`", Liquid::PRESETS.join("`, `"))
            })?,
            None => Liquid::preset(name).unwrap_or_default(),
        };
        for (field, value) in [
            (&mut liquid.density, self.density),
            (&mut liquid.viscosity, self.viscosity),
            (&mut liquid.freezing_point, self.freezing_point),
            (&mut liquid.boiling_point, self.boiling_point),
            (&mut liquid.conduction, self.conduction),
        ] {
            *field = value.unwrap_or(*field);
        }
        liquid.temperature = self.temperature.or(liquid.temperature);
        Ok(liquid.named(name))
    }
}

impl Level {
    /// Works out its settings. A preset needs no recipe to be named.
    pub(super) fn mix_liquids(&mut self) -> anyhow::Result<()> {
        ensure!(
            !self.liquids.contains_key("water"),
            "`water` cannot be changed: give your liquid another name"
        );
        let named = (self.water.iter().map(|pool| &pool.liquid))
            .chain(self.taps.iter().map(|tap| &tap.liquid))
            .chain(self.drains.iter().filter_map(|drain| drain.only.as_ref()))
            .chain(self.lamps.iter().map(|lamp| &lamp.fuel))
            .chain(self.conditions().filter_map(Condition::liquid));
        let named = Vec::from_iter(named.cloned());
        for name in named.iter().filter(|name| *name != "water" && Liquid::preset(name).is_some()) {
            self.liquids.entry(name.clone()).or_default();
        }
        // The world refuses what it would refuse in the game.
        let mut world = floe::World::builder(0.1).build()?;
        for (name, recipe) in &self.liquids {
            let mut add = || anyhow::Ok(world.add_liquid(recipe.liquid(name)?)?);
            add().map_err(|cause| anyhow::anyhow!("the liquid `{name}`: {cause}"))?;
        }
        // A slip in a preset's name should get that name as its suggestion.
        let mut known = world.settings().clone();
        known.liquids.extend(Liquid::PRESETS.into_iter().filter_map(Liquid::preset));
        for name in &named {
            known.liquid_number(name)?;
        }
        self.other_liquids.clone_from(&world.settings().liquids);
        Ok(())
    }

    /// One beside water.
    pub(in crate::game) fn liquid(&self, name: &str) -> Option<&Liquid> {
        self.other_liquids.iter().find(|liquid| liquid.name == name)
    }

    /// The name of the preset that a liquid is made from.
    pub(in crate::game) fn preset_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.liquids.get(name).and_then(|recipe| recipe.preset.as_deref()).unwrap_or(name)
    }

    /// Those that burn the hero, each with its temperature in °C.
    pub(in crate::game) fn scalding_liquids(&self) -> impl Iterator<Item = (&str, f32)> {
        let all = self.other_liquids.iter().filter_map(|it| Some((it.name.as_str(), it.temperature?)));
        all.filter(|&(_, celsius)| celsius > SCALDING)
    }
}
