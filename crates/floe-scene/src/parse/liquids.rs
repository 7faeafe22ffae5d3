//! The tables `[liquid]` and `[liquids.NAME]`.

use super::settings::{SHARED_KEYS, try_out};
use super::value::{Limits, Table, Value};
use crate::error::Result;
use floe::{Liquid, Settings};

pub(super) const KEYS: &[&str] = &[
    "preset",
    "density",
    "viscosity",
    "surface_tension",
    "cohesion",
    "wall_friction",
    "wall_bounce",
    "look",
    "ice_density",
    "ice_strength",
    "ice_friction",
    "conduction",
    "freezing_point",
    "boiling_point",
    "heat_capacity",
    "heat_of_fusion",
    "heat_of_vaporisation",
    "temperature",
];

type Setter = fn(&mut Liquid, Value) -> Result<()>;

const SETTERS: &[(&str, Setter)] = &[
    ("density", |l, v| v.number(Limits::POSITIVE).map(|x| l.density = x)),
    ("viscosity", |l, v| v.number(Limits::NOT_NEGATIVE).map(|x| l.viscosity = x)),
    ("surface_tension", |l, v| v.number(Limits::NOT_NEGATIVE).map(|x| l.surface_tension = x)),
    ("cohesion", |l, v| v.number(Limits::NOT_NEGATIVE).map(|x| l.cohesion = x)),
    ("wall_friction", |l, v| v.number(Limits::NOT_NEGATIVE).map(|x| l.wall_friction = x)),
    ("wall_bounce", |l, v| v.number(Limits::NOT_NEGATIVE).map(|x| l.wall_bounce = x)),
    ("ice_density", |l, v| v.number(Limits::POSITIVE).map(|x| l.ice_density = x)),
    ("ice_strength", |l, v| endless(v, "Pa").map(|x| l.ice_strength = x)),
    ("conduction", |l, v| v.number(Limits::NOT_NEGATIVE).map(|x| l.conduction = x)),
    // Each is tried as it is set, so the other point makes way.
    ("freezing_point", |l, v| {
        let celsius = v.number(Limits::CELSIUS)?;
        if l.boiling_point < celsius + 1.0 {
            l.boiling_point = f32::INFINITY;
        }
        l.freezing_point = celsius;
        Ok(())
    }),
    ("boiling_point", |l, v| endless(v, "°C").map(|x| l.boiling_point = x)),
    ("heat_capacity", |l, v| v.number(Limits::POSITIVE).map(|x| l.heat_capacity = x)),
    ("heat_of_fusion", |l, v| v.number(Limits::POSITIVE).map(|x| l.heat_of_fusion = x)),
    ("heat_of_vaporisation", |l, v| v.number(Limits::POSITIVE).map(|x| l.heat_of_vaporisation = x)),
    ("temperature", |l, v| v.number(Limits::CELSIUS).map(|x| l.temperature = Some(x))),
];

fn endless(value: Value, unit: &str) -> Result<f32> {
    value
        .as_number()
        .map(|x| x as f32)
        .ok_or_else(|| value.must_be(format_args!("a number of {unit}, or inf")))
}

/// Each `[liquids.NAME]` with its name, in the file's order.
pub(super) fn tables<'a>(root: &Table<'a>) -> Result<Vec<(&'a str, Value<'a>, Table<'a>)>> {
    let entries =
        root.read("liquids", |value| value.entries("{ oil = { density = 800 } }"))?.unwrap_or_default();
    let read = |(name, value): (&'a str, Value<'a>)| {
        let table = value.table(&[KEYS, SHARED_KEYS, &["mixes_with"]])?;
        table.refuse(SHARED_KEYS, "holds for all liquids, so it goes under [liquid]")?;
        Ok((name, value, table))
    };
    entries.into_iter().map(read).collect()
}

pub(super) fn read(root: &Table, main: Option<&Table>, settings: &mut Settings) -> Result<()> {
    if let Some(table) = main {
        settings.set_main_liquid(&liquid(table)?);
    }
    let tables = tables(root)?;
    for (name, value, table) in &tables {
        settings.liquids.push(liquid(table)?.named(*name));
        try_out(*value, |world| world.set_settings(settings.clone()))?;
    }
    for (index, (.., table)) in tables.iter().enumerate() {
        let others = table
            .read("mixes_with", |list| list.items("[\"water\"]")?.map(|it| name(it, settings)).collect())?;
        settings.liquids[index].mixes_with = others.unwrap_or_default();
    }
    Ok(())
}

/// The name of the preset that a table starts from.
pub(super) fn preset(table: &Table) -> Result<Option<&'static str>> {
    table.read("preset", |value| value.choice(&Liquid::PRESETS.map(|name| (name, name))))
}

fn liquid(table: &Table) -> Result<Liquid> {
    let mut liquid = preset(table)?.and_then(Liquid::preset).unwrap_or_default();
    for (value, set) in SETTERS.iter().filter_map(|(key, set)| Some((table.get(key)?, set))) {
        set(&mut liquid, value)?;
        let mut settings = Settings::default();
        settings.set_main_liquid(&liquid);
        try_out(value, |world| world.set_settings(settings))?;
    }
    Ok(liquid)
}

/// That of a liquid which the settings have.
fn name(value: Value, settings: &Settings) -> Result<String> {
    let name = value.text()?;
    settings.liquid_number(name).map(|_| name.into()).map_err(|cause| match Liquid::preset(name) {
        Some(_) => value
            .place()
            .error(format!("there is no liquid `{name}`; add [liquids.{name}] with `preset = \"{name}\"`")),
        None => value.place().error(cause),
    })
}

/// What the key `liquid` of a table names.
pub(super) fn named(table: &Table, settings: &Settings) -> Result<Option<String>> {
    table.read("liquid", |value| name(value, settings))
}
