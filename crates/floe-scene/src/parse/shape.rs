//! The keys that give a shape.

use super::motion::{self, PLACEMENT_KEYS};
use super::value::{Limits, Table, Value};
use crate::Model;
use crate::error::Result;
use crate::text::Files;
use crate::timeline::Placement;
use floe::{Compound, Shape};
use glam::{DVec2, Vec3};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

pub(super) const SHAPE_KEYS: &[&str] = &["box", "sphere", "cylinder", "capsule", "mesh", "height_field"];

/// Reads shapes. Instances of a model at one scale share a mesh, which is then baked once.
pub(super) struct Shapes<'a> {
    folder: &'a Path,
    files: Files<'a>,
    models: HashMap<PathBuf, Model>,
    meshes: HashMap<(PathBuf, [u32; 3]), Shape>,
}

impl<'a> Shapes<'a> {
    pub fn new(folder: &'a Path, files: Files<'a>) -> Self {
        Self { folder, files, models: HashMap::new(), meshes: HashMap::new() }
    }

    /// The table's one shape, or its `parts`.
    pub fn read(&mut self, table: &Table) -> Result<Shape> {
        self.read_scaled(table, 1.0)
    }

    fn read_scaled(&mut self, table: &Table, factor: f32) -> Result<Shape> {
        let Some(list) = table.get("parts") else {
            return self.shape(table, factor * scale(table)?);
        };
        table.refuse(SHAPE_KEYS, "and `parts` exclude each other; make it one of the parts")?;
        let whole = factor * table.number("scale", Limits::POSITIVE)?.unwrap_or(1.0);
        let mut parts = Vec::new();
        for part in list.tables(&[SHAPE_KEYS, PLACEMENT_KEYS, &["scale", "parts"]])? {
            let mut offset = motion::placement(&part, Placement::default())?.pose();
            offset.position *= whole;
            parts.push((self.read_scaled(&part, whole)?, offset));
        }
        Compound::new(parts).map(Shape::Compound).map_err(|cause| list.place().error(cause))
    }

    fn shape(&mut self, table: &Table, scale: Vec3) -> Result<Shape> {
        let (key, value) = table.one_of(SHAPE_KEYS, "shape")?;
        let size = scale.abs();
        let (round, even) = (size.x == size.z, size == Vec3::splat(size.x));
        // A round shape that is stretched out of round has no formula for its distance.
        let model = match key {
            "box" => return Ok(Shape::Cuboid { size: value.vector(Limits::POSITIVE)? * size }),
            "sphere" => match value.number(Limits::POSITIVE)? {
                radius if even => return Ok(Shape::Sphere { radius: radius * size.x }),
                radius => Model::capsule(radius, 0.0),
            },
            "cylinder" => match radius_and_height(value)? {
                (r, h) if round => return Ok(Shape::Cylinder { radius: r * size.x, height: h * size.y }),
                (radius, height) => Model::cylinder(radius, height),
            },
            "capsule" => match radius_and_height(value)? {
                (r, h) if even => return Ok(Shape::Capsule { radius: r * size.x, height: h * size.y }),
                (radius, height) => Model::capsule(radius, height),
            },
            "height_field" => height_field(value)?,
            _ => return self.mesh_file(value, scale),
        };
        to_shape(&model, scale, value)
    }

    fn mesh_file(&mut self, value: Value, scale: Vec3) -> Result<Shape> {
        let name = value.legible_text()?;
        // In double quotes, the \t of "models\tank.obj" is a tab.
        if name.contains(char::is_control) {
            return Err(value.must_be("a path written with / or in 'single quotes'"));
        }
        let path = self.folder.join(name.replace('\\', "/"));
        let slot = match self.meshes.entry((path.clone(), scale.to_array().map(f32::to_bits))) {
            Entry::Occupied(shape) => return Ok(shape.get().clone()),
            Entry::Vacant(slot) => slot,
        };
        let model = match self.models.entry(path) {
            Entry::Occupied(model) => model.into_mut(),
            Entry::Vacant(slot) => {
                let model = Model::load_from(slot.key(), self.files).map_err(|cause| value.error(cause))?;
                slot.insert(model)
            }
        };
        Ok(slot.insert(to_shape(model, scale, value)?).clone())
    }
}

fn to_shape(model: &Model, scale: Vec3, value: Value) -> Result<Shape> {
    model.mesh(scale).map(Shape::Mesh).map_err(|cause| value.error(format!("cannot be used: {cause}")))
}

/// One factor or three; a negative one mirrors.
fn scale(table: &Table) -> Result<Vec3> {
    let limits = Limits { wanted: "of size 1e-6 to 1e6", allows: |x| (1e-6..=1e6).contains(&x.abs()) };
    let scale = table.read("scale", |value| match value.as_items() {
        Some(_) => value.vector(limits),
        None => value.number(limits).map(Vec3::splat),
    })?;
    Ok(scale.unwrap_or(Vec3::ONE))
}

fn radius_and_height(value: Value) -> Result<(f32, f32)> {
    let table = value.table(&[&["radius", "height"]])?;
    let length = |key| table.require(key, "0.5")?.number(Limits::POSITIVE);
    Ok((length("radius")?, length("height")?))
}

fn height_field(value: Value) -> Result<Model> {
    const EXAMPLE: &str = "[[0, 0.2], [0.1, 0.3]]";
    let table = value.table(&[&["size", "heights", "bottom"]])?;
    let size = DVec2::from(table.require("size", "[4, 2]")?.numbers("[x, z]", Limits::POSITIVE)?).as_vec2();
    let heights = table.require("heights", EXAMPLE)?;
    let mut rows: Vec<Vec<f32>> = Vec::new();
    for row in heights.items(EXAMPLE)? {
        let numbers =
            row.items(EXAMPLE)?.map(|height| height.number(Limits::ANY)).collect::<Result<Vec<_>>>()?;
        if let Some(first) = rows.first().filter(|first| first.len() != numbers.len()) {
            return Err(row.must_be(format!("rows of {} numbers, like its first", first.len())));
        }
        rows.push(numbers);
    }
    if rows.len() < 2 || rows[0].len() < 2 {
        return Err(heights.must_be("at least two rows of at least two numbers"));
    }
    let lowest = rows.iter().flatten().copied().fold(f32::INFINITY, f32::min);
    let bottom = table.read("bottom", |value| match value.number(Limits::ANY)? {
        bottom if bottom < lowest => Ok(bottom),
        _ => Err(value.must_be(format!("below the lowest height, {lowest}"))),
    })?;
    Ok(Model::height_field(size, &rows, bottom.unwrap_or(lowest - 0.1 * size.min_element())))
}
