//! The tables of which a scene may have many, such as `[[water]]` and `[[collider]]`.

use super::body::{self, BODY_KEYS, SURFACE_KEYS};
use super::motion::{self, MOTION_KEYS, PLACEMENT_KEYS};
use super::shape::{SHAPE_KEYS, Shapes};
use super::value::{Limits, Table, Value};
use super::{liquids, settings};
use crate::error::{Result, closest};
use crate::object::{Blast, Collider, Emitter, Fill, Object, Outlet, Pull, Role};
use crate::timeline::{Placement, first_tick_from};
use floe::{Key, Settings, Shape};
use glam::Vec3;
use std::collections::HashSet;

/// A kind of object: its table, the keys that only it has, and their reader.
type Kind =
    (&'static str, &'static [&'static [&'static str]], fn(&Table, &mut Shapes) -> Result<(Shape, Role)>);

const PULLS: &[&str] = &["push", "attract", "swirl"];

const KINDS: &[Kind] = &[
    (
        "collider",
        &[
            &["name", "hollow", "open_top", "layers", "visible", "temperature", "anchors_ice"],
            BODY_KEYS,
            SURFACE_KEYS,
        ],
        collider,
    ),
    ("emitter", &[&["flow", "radius", "direction", "velocity", "temperature", "liquid"]], emitter),
    ("drain", &[&["liquid"]], |table, shapes| Ok((shapes.read(table)?, Role::Drain))),
    ("pause", &[], |table, shapes| Ok((shapes.read(table)?, Role::Pause))),
    ("heat", &[&["temperature", "rate"]], heat),
    ("force", &[PULLS], force),
];

pub(super) fn fills(root: &Table, shapes: &mut Shapes, settings: &Settings) -> Result<Vec<Fill>> {
    let keys = [SHAPE_KEYS, PLACEMENT_KEYS, &["scale", "parts", "velocity", "temperature", "liquid", "at"]];
    let fill = |table: Table| {
        Ok(Fill {
            tick: tick(&table)?,
            shape: shapes.read(&table)?,
            pose: motion::placement(&table, Placement::default())?.pose(),
            velocity: table.vector("velocity")?.unwrap_or_default(),
            temperature: temperature(&table)?,
            liquid: liquids::named(&table, settings)?,
            place: table.place,
        })
    };
    root.tables("water", &keys)?.into_iter().map(fill).collect()
}

pub(super) fn blasts(root: &Table) -> Result<Vec<Blast>> {
    let blast = |table: Table| {
        Ok(Blast {
            tick: tick(&table)?,
            position: table.vector("position")?.unwrap_or_default(),
            radius: table.require("radius", "0.5")?.number(Limits::POSITIVE)?,
            speed: table.require("speed", "8")?.number(Limits::ANY)?,
            place: table.place,
        })
    };
    root.tables("blast", &[&["at", "position", "radius", "speed"]])?.into_iter().map(blast).collect()
}

/// The tick that `at` names.
fn tick(table: &Table) -> Result<u64> {
    Ok(table.read("at", |value| value.precise_number(Limits::NOT_NEGATIVE))?.map_or(0, first_tick_from))
}

pub(super) fn objects(root: &Table, shapes: &mut Shapes, settings: &Settings) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    let mut names = HashSet::new();
    for (kind, own_keys, read) in KINDS {
        let mut unnamed = [0; 2];
        for table in root.tables(
            kind,
            &[SHAPE_KEYS, PLACEMENT_KEYS, &["scale", "parts"], MOTION_KEYS, &own_keys.concat()],
        )? {
            if let Some(name) = table.get("name")
                && !names.insert(name.text()?)
            {
                return Err(name.must_be("one that nothing else in the scene has"));
            }
            let (shape, role) = read(&table, shapes)?;
            let (schedule, path) = (motion::schedule(&table)?, motion::path(&table)?);
            let is_free = matches!(&role, Role::Collider(collider) if collider.body.is_some());
            let label = table.read("name", name)?.unwrap_or_else(|| {
                unnamed[usize::from(is_free)] += 1;
                format!("\n{is_free} {}", unnamed[usize::from(is_free)])
            });
            let liquid = liquids::named(&table, settings)?;
            objects.push(Object {
                key: key(&label),
                place: table.place,
                schedule,
                path,
                shape,
                role,
                liquid,
            });
        }
    }
    objects.iter().try_for_each(|object| check_mount(object, &objects))?;
    Ok(objects)
}

/// Snapshots name things by key, so it comes from a label that most edits to a scene leave alone.
/// The hash is FNV-1a, with the top bit set to leave the lower keys to the host.
fn key(label: &str) -> Key {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Key::new(label.bytes().fold(0xcbf2_9ce4_8422_2325, mix) | 1 << 63)
}

/// A hinge or a slider may be mounted on any other collider.
fn check_mount(object: &Object, all: &[Object]) -> Result<()> {
    let Some((name, place)) = object.body().and_then(|body| body.joint.as_ref()?.to.as_ref()) else {
        return Ok(());
    };
    let others = || all.iter().filter_map(Object::name).filter(|&other| Some(other) != object.name());
    if others().any(|other| other == name) {
        return Ok(());
    }
    let advice =
        closest(name, others()).map(|other| format!("; did you mean \"{other}\"?")).unwrap_or_default();
    Err(place.error(format!("`to` must be the `name` of another collider, not \"{name}\"{advice}")))
}

fn collider(table: &Table, shapes: &mut Shapes) -> Result<(Shape, Role)> {
    let open_top = table.flag("open_top")?.unwrap_or(false);
    let hollow = table.flag("hollow")?.unwrap_or(open_top);
    if hollow {
        table.refuse(&["parts"], "cannot be hollow; build the container's walls from solid parts")?;
    } else if open_top {
        table.refuse(&["open_top"], "makes a container, so `hollow` cannot be false")?;
    }
    let collider = Collider {
        name: table.read("name", name)?,
        hollow,
        open_top,
        layers: table.read("layers", settings::layers)?.unwrap_or(u32::MAX),
        visible: table.flag("visible")?.unwrap_or(true),
        temperature: table.number("temperature", Limits::CELSIUS)?,
        anchors_ice: table.flag("anchors_ice")?.unwrap_or(true),
        surface: body::surface(table)?,
        body: body::body(table)?,
    };
    Ok((shapes.read(table)?, Role::Collider(collider)))
}

fn name(value: Value) -> Result<String> {
    let name =
        Some(value.legible_text()?).filter(|name| !name.is_empty() && !name.contains(char::is_control));
    name.map(String::from).ok_or_else(|| value.must_be("one line of text"))
}

fn emitter(table: &Table, shapes: &mut Shapes) -> Result<(Shape, Role)> {
    let (shape, outlet) = if SHAPE_KEYS.iter().chain(&["parts"]).any(|key| table.get(key).is_some()) {
        table
            .refuse(&["radius", "direction"], "is for a nozzle; an emitter with a shape takes `velocity`")?;
        (shapes.read(table)?, Outlet::Volume { velocity: table.vector("velocity")?.unwrap_or_default() })
    } else {
        table.refuse(
            &["velocity"],
            "is for an emitter with a shape; `flow` and `radius` set a nozzle's speed",
        )?;
        table.refuse(&["scale"], "is for an emitter with a shape; `radius` sets a nozzle's size")?;
        let radius = table.require("radius", "0.1")?.number(Limits::POSITIVE)?;
        let direction = table.read("direction", Value::direction)?;
        (Shape::Sphere { radius }, Outlet::Nozzle { radius, direction: direction.unwrap_or(Vec3::NEG_Y) })
    };
    let flow = table.require("flow", "0.05")?.number(Limits::NOT_NEGATIVE)?;
    Ok((shape, Role::Emitter(Emitter { flow, temperature: temperature(table)?, outlet })))
}

fn force(table: &Table, shapes: &mut Shapes) -> Result<(Shape, Role)> {
    let pull = match table.one_of(PULLS, "kind of force")? {
        ("push", value) => Pull::Push(value.vector(Limits::ANY)?),
        ("attract", value) => Pull::Attract(value.number(Limits::ANY)?),
        (_, value) => Pull::Swirl(value.number(Limits::ANY)?),
    };
    Ok((shapes.read(table)?, Role::Force(pull)))
}

fn heat(table: &Table, shapes: &mut Shapes) -> Result<(Shape, Role)> {
    let celsius = table.require("temperature", "-20")?.number(Limits::CELSIUS)?;
    Ok((shapes.read(table)?, Role::Heat(celsius, table.number("rate", Limits::NOT_NEGATIVE)?)))
}

fn temperature(table: &Table) -> Result<Option<f32>> {
    table.number("temperature", Limits::CELSIUS)
}
