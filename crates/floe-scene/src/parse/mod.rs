//! From the text of a scene file to a [`Scene`].

mod body;
mod liquids;
mod motion;
mod objects;
mod settings;
mod shape;
mod stages;
mod value;

use crate::Scene;
use crate::camera::{CameraKeys, Lens};
use crate::error::{Place, Result};
use floe::World;
use shape::Shapes;
use std::cell::RefCell;
use std::path::Path;
use value::{Limits, Source, Table, Value};

/// The newest version of the format.
const VERSION: u32 = 1;
const DEFAULT_SECONDS: f64 = 10.0;

const TOP_KEYS: &[&str] = &[
    "version",
    "spacing",
    "seconds",
    "settle",
    "capacity",
    "awake_capacity",
    "gravity",
    "kill_height",
    "air_temperature",
];
const TABLES: &[&str] = &[
    "liquid", "liquids", "solver", "water", "collider", "emitter", "drain", "heat", "force", "blast",
    "pause", "camera",
];

/// Reads a scene whose models are found from `folder`.
pub(crate) fn scene(text: &str, file: Place, folder: &Path, files: crate::text::Files) -> Result<Scene> {
    let source = Source::new(text, file);
    let entries = source.parse()?;
    let root = Table::root(&source, &entries);
    root.read("version", version)?;
    root.refuse_other_keys(&[TOP_KEYS, TABLES, stages::TABLES])?;

    let spacing = root.require("spacing", "0.05")?;
    let liquid = settings::liquid(&root)?;
    let (paths, fingerprint) = (RefCell::new(Vec::new()), RefCell::new(fingerprint(text)));
    let files = &|path: &Path, max_bytes| {
        paths.borrow_mut().push(path.to_owned());
        files(path, max_bytes).inspect(|bytes| fingerprint.borrow_mut().update(bytes))
    };
    let (mut shapes, settings) = (Shapes::new(folder, files), settings::read(&root)?);
    let others = liquids::tables(&root)?;
    let all_liquids = || [liquid.as_ref()].into_iter().chain(others.iter().map(|(.., table)| Some(table)));
    let friction = |table: Option<&Table>| {
        table
            .map_or(Ok(None), |it| it.number("ice_friction", Limits::NOT_NEGATIVE))
            .map(|it| it.unwrap_or(0.5))
    };
    Ok(Scene {
        stages: stages::read(&root, liquid.as_ref(), (folder, files))?,
        spacing: spacing.number(Limits::POSITIVE)?,
        spacing_place: spacing.place(),
        seconds: root.read("seconds", |v| v.precise_number(Limits::NOT_NEGATIVE))?.unwrap_or(DEFAULT_SECONDS),
        settle_seconds: root.read("settle", settings::settle_seconds)?.unwrap_or(0.0),
        awake_capacity: root.read("awake_capacity", |value| value.whole_number(1, World::MAX_CAPACITY))?,
        capacity: root.read("capacity", |value| value.whole_number(1, World::MAX_CAPACITY))?,
        look: liquid.as_ref().map_or(Ok(None), settings::look)?.unwrap_or_default(),
        ice_frictions: all_liquids().map(friction).collect::<Result<_>>()?,
        fills: objects::fills(&root, &mut shapes, &settings)?,
        blasts: objects::blasts(&root)?,
        objects: objects::objects(&root, &mut shapes, &settings)?,
        settings,
        camera: root.read("camera", camera)?.unwrap_or_default(),
        has_hosted_bodies: false,
        files: paths.take(),
        fingerprint: fingerprint.take().finalize(),
    })
}

/// Of all that moves the water, however it is laid out or commented.
fn fingerprint(text: &str) -> crc32fast::Hasher {
    let mut table: toml::Table = text.parse().unwrap_or_default();
    table.retain(|key, _| !matches!(key, "seconds" | "camera" | "spacing"));
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(table.to_string().as_bytes());
    hasher
}

/// Where a key goes that is known, but not where it was found.
fn home_of(key: &str) -> Option<&'static str> {
    let homes = [
        (TOP_KEYS, "at the top of the file, before the first table"),
        (settings::SOLVER_KEYS, "under [solver]"),
        (
            &["viscosity", "surface_tension", "wall_friction", "wall_bounce", "look", "ice_density", "tint"],
            "under [liquid]",
        ),
    ];
    homes.into_iter().find(|(keys, _)| keys.contains(&key)).map(|(_, home)| home)
}

fn version(value: Value) -> Result<()> {
    match value.whole_number(1, u32::MAX)? {
        ..=VERSION => Ok(()),
        newer => Err(value.error(format!("is {newer}, but this Floe reads up to {VERSION}; update Floe"))),
    }
}

fn camera(value: Value) -> Result<CameraKeys> {
    let table = value.table(&[&["position", "target", "fov", "orthographic_height"]])?;
    let mut camera = CameraKeys {
        position: table.vector("position")?,
        target: table.vector("target")?,
        ..Default::default()
    };
    let angle = Limits { wanted: "of degrees from 1 to 179", allows: |x| (1.0..=179.0).contains(&x) };
    if let Some(fov) = table.number("fov", angle)? {
        table.refuse(&["orthographic_height"], "and `fov` exclude each other; keep one")?;
        camera.lens = Lens::Perspective { fov };
    } else if let Some(height) = table.number("orthographic_height", Limits::POSITIVE)? {
        camera.lens = Lens::Orthographic { height };
    }
    if camera.position == camera.target {
        table.refuse(&["target"], "must differ from the camera's `position`")?;
    }
    Ok(camera)
}
