//! The tables that become a [`Program`]. The simulation owns its rules, and its verdict is given a line.

use super::motion::{self, PLACEMENT_KEYS};
use super::value::{Limits, Table, Value};
use crate::error::{Result, closest};
use crate::object::Given;
use crate::stages::Stages;
use crate::text::{self, Files};
use crate::timeline::Placement;
use floe::Settings;
use floe::custom::{CellStage, Grid, GridId, Program, Stage, Wgsl, When};
use glam::{UVec2, UVec3, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::path::Path;

pub(super) const TABLES: &[&str] = &["attributes", "parameters", "arrays", "totals", "grid", "stage"];

const MAX_WGSL_BYTES: u64 = 1 << 20;

pub(super) fn read(
    root: &Table,
    liquid: Option<&Table>,
    settings: &Settings,
    folder: (&Path, Files),
) -> Result<Stages> {
    let file = root.place.whole_file();
    let mut stages = Stages { program: Program::new(), file, places: HashMap::new(), wetness: None };
    settings.liquid_names().for_each(|name| _ = stages.program.liquid(name));
    stages.attributes(root, liquid.and_then(|liquid| liquid.get("tint")))?;
    for (name, value) in stages.declared(root, "parameters", "{ strength = 2 }")? {
        parameter(&mut stages.program, name, value)?;
    }
    for (name, value) in stages.declared(root, "arrays", "{ spots = [[0, 1], [2, 3]] }")? {
        array(&mut stages.program, name, value)?;
    }
    for (name, value) in stages.declared(root, "totals", "{ count = 0 }")? {
        stages.program.total(name, numbers(value)?);
    }
    let keys = [&["name", "size", "cells", "channels", "cleared", "wetness"], PLACEMENT_KEYS];
    let grids = root.tables("grid", &keys)?.iter().map(|it| stages.grid(it)).collect::<Result<Vec<_>>>()?;
    for table in root.tables("stage", &[&["name", "when", "file", "wgsl", "grid", "allows_sleep"]])? {
        stages.stage(&table, &grids, folder)?;
    }
    stages.program.check().map_err(|cause| stages.blame(cause))?;
    Ok(stages)
}

/// The `attributes` of water or of an emitter.
pub(super) fn given(table: &Table, program: &Program) -> Result<Given> {
    let entries = table.read("attributes", |value| value.entries("{ age = 1 }"))?.unwrap_or_default();
    let entry = |(name, value): (&str, Value)| {
        let Some((_, initial)) = program.attributes().find(|(own, _)| *own == name) else {
            let advice = closest(name, program.attributes().map(|(own, _)| own));
            let advice =
                advice.map_or("declare it under [attributes]".into(), |it| format!("did you mean `{it}`?"));
            return Err(value.error(format!("is no attribute; {advice}")));
        };
        match numbers(value)? {
            numbers if numbers.len() == initial.len() => Ok((name.into(), numbers)),
            _ if initial.len() == 1 => Err(value.must_be("one number, as under [attributes]")),
            _ => Err(value.must_be(format!("{} numbers, as under [attributes]", initial.len()))),
        }
    };
    entries.into_iter().map(entry).collect()
}

/// A number, or a list of them.
fn numbers(value: Value) -> Result<Vec<f32>> {
    match value.as_items() {
        Some(items) => items.map(|item| item.number(Limits::ANY)).collect(),
        None if value.as_number().is_some() => Ok(vec![value.number(Limits::ANY)?]),
        None => Err(value.must_be("a number or a list of numbers")),
    }
}

/// What a value names, among things of one kind.
fn named<'a, T>(value: Value, kind: &str, known: &'a [(&str, T)]) -> Result<&'a T> {
    let name = value.text()?;
    known.iter().find(|(it, _)| *it == name).map(|(_, found)| found).ok_or_else(|| {
        let advice =
            closest(name, known.iter().map(|(it, _)| *it)).map(|it| format!("; did you mean `{it}`?"));
        value.error(format!("names `{name}`, which is no {kind}{}", advice.unwrap_or_default()))
    })
}

fn parameter(program: &mut Program, name: &str, value: Value) -> Result<()> {
    if !value.is_table() {
        program.parameter(name, numbers(value)?);
        return Ok(());
    }
    let table = value.table(&[&["value", "range"]])?;
    let parameter = program.parameter(name, numbers(table.require("value", "2")?)?);
    if let Some([low, high]) = table.read("range", |range| range.numbers("[low, high]", Limits::ANY))? {
        program.set_range(parameter, low as f32..=high as f32);
    }
    Ok(())
}

fn array(program: &mut Program, name: &str, value: Value) -> Result<()> {
    let table = value.is_table().then(|| value.table(&[&["items", "capacity"]])).transpose()?;
    let list = table.as_ref().map_or(Ok(value), |table| table.require("items", "[1, 2]"))?;
    let items = list.items("[[0, 1], [2, 3]]")?.map(numbers).collect::<Result<Vec<_>>>()?;
    let capacity =
        table.map_or(Ok(None), |it| it.read("capacity", |value| value.whole_number(1, u32::MAX)))?;
    program.array(name, &items, capacity.unwrap_or(items.len() as u32));
    Ok(())
}

impl Stages {
    /// The entries of a table of names, whose places it notes.
    fn declared<'a>(
        &mut self,
        table: &Table<'a>,
        key: &str,
        example: &str,
    ) -> Result<Vec<(&'a str, Value<'a>)>> {
        let entries = table.read(key, |value| value.entries(example))?.unwrap_or_default();
        self.places.extend(entries.iter().map(|(name, value)| (name.to_string(), value.place())));
        Ok(entries)
    }

    fn name<'a>(&mut self, table: &Table<'a>, example: &str) -> Result<&'a str> {
        let name = table.require("name", example)?;
        self.places.insert(name.text()?.into(), name.place());
        name.text()
    }

    fn attributes(&mut self, root: &Table, tint: Option<Value>) -> Result<()> {
        let mut colours = Vec::new();
        for (name, value) in self.declared(root, "attributes", "{ age = 0 }")? {
            match numbers(value)? {
                four if four.len() == 4 => {
                    colours.push((name, self.program.attribute(name, Vec4::from_slice(&four))))
                }
                other => _ = self.program.attribute(name, other),
            }
        }
        if let Some(tint) = tint {
            self.program.set_tint(*named(tint, "attribute of four numbers", &colours)?);
        }
        Ok(())
    }

    fn grid<'a>(&mut self, table: &Table<'a>) -> Result<(&'a str, GridId)> {
        let name = self.name(table, "\"ground\"")?;
        let (size, cells) = (table.require("size", "[4, 2]")?, table.require("cells", "[128, 64]")?);
        let counts =
            cells.items("[128, 64]")?.map(|it| it.whole_number(1, u32::MAX)).collect::<Result<Vec<_>>>()?;
        let grid = match (&numbers(size)?[..], &counts[..]) {
            (&[x, z], &[columns, rows]) => Grid::plane(Vec2::new(x, z), UVec2::new(columns, rows)),
            (&[x, y, z], &[columns, rows, layers]) => {
                Grid::volume(Vec3::new(x, y, z), UVec3::new(columns, rows, layers))
            }
            ([_, _] | [_, _, _], _) => return Err(cells.must_be("as many numbers as `size` has")),
            _ => return Err(size.must_be("[x, z] for a plane or [x, y, z] for a volume")),
        };
        let pose = motion::placement(table, Placement::default())?.pose();
        let id =
            self.program.grid(name, grid.at(pose).cleared_each_tick(table.flag("cleared")?.unwrap_or(false)));
        table.require("channels", "{ wet = 0 }")?;
        let mut channels = Vec::new();
        for (channel, value) in self.declared(table, "channels", "{ wet = 0 }")? {
            self.program.channel(id, channel, numbers(value)?);
            channels.push((channel, channel));
        }
        if let Some(wetness) = table.get("wetness") {
            if !grid.is_plane() || self.wetness.is_some() {
                return Err(wetness.error("may be on one grid only, which must be a plane"));
            }
            self.wetness = Some(named(wetness, "channel of this grid", &channels)?.to_string());
        }
        Ok((name, id))
    }

    fn stage(
        &mut self,
        table: &Table,
        grids: &[(&str, GridId)],
        (folder, files): (&Path, Files),
    ) -> Result<()> {
        let name = self.name(table, "\"swirl\"")?;
        let moments = [("spawn", When::Spawn), ("substep", When::Substep), ("tick", When::Tick)];
        let when = table.read("when", |value| value.choice(&moments))?.unwrap_or(When::Tick);
        let wgsl = match table.one_of(&["file", "wgsl"], "source")? {
            ("file", file) => {
                let path = folder.join(file.text()?.replace('\\', "/"));
                let bytes = files(&path, MAX_WGSL_BYTES).map_err(|cause| {
                    file.error(format!("{}: cannot read the stage: {cause}", path.display()))
                })?;
                Wgsl::new(path.to_string_lossy(), text::decode(&bytes))
            }
            (_, inline) => Wgsl::new(self.file.file_name(), inline.text()?)
                .starting_at(inline.first_line_of_text() as u32),
        };
        let stage = Stage::new(name, when).wgsl(wgsl.clone());
        match table.read("grid", |value| named(value, "grid", grids).copied())? {
            Some(grid) => self.program.add_cell_stage(CellStage::new(name, when, grid).wgsl(wgsl)),
            None => self
                .program
                .add_stage(stage.allows_sleep(table.flag("allows_sleep")?.unwrap_or(when == When::Spawn))),
        }
        Ok(())
    }
}
