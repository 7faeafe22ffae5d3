//! The `[[water]]`, `[[collider]]`, `[[emitter]]` and `[[drain]]` tables.

use super::motion::{self, MOTION_KEYS, PLACEMENT_KEYS};
use super::settings;
use super::shape::{SHAPE_KEYS, Shapes};
use super::value::{Limits, Table};
use crate::error::Result;
use crate::object::{Collider, Emitter, Fill, Object, Outlet, Part, Role};
use crate::timeline::{Placement, first_tick_from};
use floe::{Pose, Shape};
use glam::Vec3;
use std::collections::HashSet;

const DEFAULT_TEMPERATURE: f32 = 10.0;

/// A kind of object: its table, the keys that only it has, and their reader.
type Kind = (&'static str, &'static [&'static str], fn(&Table, &mut Shapes) -> Result<(Vec<Part>, Role)>);

const KINDS: &[Kind] = &[
    ("collider", &["parts", "name", "hollow", "open_top", "layers", "visible"], collider),
    ("emitter", &["flow", "radius", "direction", "velocity", "temperature"], emitter),
    ("drain", &["parts"], |table, shapes| Ok((shapes.parts(table)?, Role::Drain))),
];

pub(super) fn fills(root: &Table, shapes: &mut Shapes) -> Result<Vec<Fill>> {
    let keys = [SHAPE_KEYS, PLACEMENT_KEYS, &["scale", "parts", "velocity", "temperature", "at"]];
    let fill = |table: Table| {
        let seconds = table.read("at", |value| value.precise_number(Limits::NOT_NEGATIVE))?;
        Ok(Fill {
            tick: first_tick_from(seconds.unwrap_or(0.0)),
            parts: shapes.parts(&table)?,
            pose: motion::placement(&table, Placement::default())?.pose(),
            velocity: table.vector("velocity")?.unwrap_or_default(),
            temperature: temperature(&table)?,
            place: table.place,
        })
    };
    root.tables("water", &keys)?.into_iter().map(fill).collect()
}

pub(super) fn objects(root: &Table, shapes: &mut Shapes) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    let mut names = HashSet::new();
    for (kind, own_keys, read) in KINDS {
        for table in root.tables(kind, &[SHAPE_KEYS, PLACEMENT_KEYS, &["scale"], MOTION_KEYS, own_keys])? {
            if let Some(name) = table.get("name")
                && !names.insert(name.text()?)
            {
                return Err(name.must_be("one that nothing else in the scene has"));
            }
            let (parts, role) = read(&table, shapes)?;
            let (schedule, path) = (motion::schedule(&table)?, motion::path(&table)?);
            objects.push(Object { place: table.place, schedule, path, parts, role });
        }
    }
    Ok(objects)
}

fn collider(table: &Table, shapes: &mut Shapes) -> Result<(Vec<Part>, Role)> {
    let open_top = table.flag("open_top")?.unwrap_or(false);
    let hollow = table.flag("hollow")?.unwrap_or(open_top);
    if hollow {
        table.refuse(&["parts"], "cannot be hollow; build the container's walls from solid parts")?;
    } else if open_top {
        table.refuse(&["open_top"], "makes a container, so `hollow` cannot be false")?;
    }
    let collider = Collider {
        name: table.read("name", |value| value.text().map(String::from))?,
        hollow,
        open_top,
        layers: table.read("layers", settings::layers)?,
        visible: table.flag("visible")?.unwrap_or(true),
    };
    Ok((shapes.parts(table)?, Role::Collider(collider)))
}

fn emitter(table: &Table, shapes: &mut Shapes) -> Result<(Vec<Part>, Role)> {
    let (parts, outlet) = if SHAPE_KEYS.iter().any(|key| table.get(key).is_some()) {
        table
            .refuse(&["radius", "direction"], "is for a nozzle; an emitter with a shape takes `velocity`")?;
        (shapes.parts(table)?, Outlet::Volume { velocity: table.vector("velocity")?.unwrap_or_default() })
    } else {
        table.refuse(
            &["velocity"],
            "is for an emitter with a shape; `flow` and `radius` set a nozzle's speed",
        )?;
        table.refuse(&["scale"], "is for an emitter with a shape; `radius` sets a nozzle's size")?;
        let radius = table.require("radius", "0.1")?.number(Limits::POSITIVE)?;
        let direction = table.read("direction", |value| {
            value.vector(Limits::ANY)?.try_normalize().ok_or_else(|| value.must_be("a vector of some length"))
        })?;
        let ball = Part { shape: Shape::Sphere { radius }, offset: Pose::IDENTITY };
        (vec![ball], Outlet::Nozzle { radius, direction: direction.unwrap_or(Vec3::NEG_Y) })
    };
    let flow = table.require("flow", "0.05")?.number(Limits::NOT_NEGATIVE)?;
    Ok((parts, Role::Emitter(Emitter { flow, temperature: temperature(table)?, outlet })))
}

fn temperature(table: &Table) -> Result<f32> {
    let limits = Limits { wanted: "of °C from -273.15 to 10000", allows: |x| (-273.15..=1e4).contains(&x) };
    Ok(table.number("temperature", limits)?.unwrap_or(DEFAULT_TEMPERATURE))
}
