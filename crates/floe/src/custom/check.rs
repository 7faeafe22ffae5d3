//! Finds what is wrong with a program's declarations.

use std::collections::BTreeSet;

use super::{Entry, Field, Grid, Over, Program, When};
use crate::error::{Error, FARTHEST, Result};

const MAX_ATTRIBUTE_NUMBERS: usize = 64;
const MAX_OF_A_KIND: usize = 256;
const MAX_ARRAY_NUMBERS: usize = 1 << 22;
const MAX_CHANNEL_NUMBERS: usize = 1 << 23;

/// The widest textures that every device has.
const WIDEST_PLANE: u32 = 8192;
const WIDEST_VOLUME: u32 = 2048;

/// The members that WGSL's `Particle`, `Neighbour` and `Cell` have in any program.
const BUILT_IN: &[&str] = &[
    "position",
    "velocity",
    "temperature",
    "previous_position",
    "density",
    "pressure",
    "id",
    "frozen",
    "offset",
    "distance",
    "weight",
    "gradient",
    "index",
];

impl Program {
    /// Refuses names that cannot be used, values that are not finite, and sizes past the limits. With
    /// the `gpu` feature it also checks the WGSL, for which it needs no device.
    pub fn check(&self) -> Result<()> {
        self.check_declarations()?;
        #[cfg(feature = "gpu")]
        super::gpu::check(self)?;
        Ok(())
    }

    pub(crate) fn check_declarations(&self) -> Result<()> {
        self.check_names()?;
        for attribute in &self.attributes {
            check_value(&attribute.name, &attribute.initial, MAX_ATTRIBUTE_NUMBERS)?;
        }
        for parameter in &self.parameters {
            check_value(parameter.name(), parameter.initial(), 4)?;
            let is_usable = |(min, max): (f32, f32)| min < max && (max - min).is_finite();
            if !parameter.range().is_none_or(|range| is_usable(range.into_inner())) {
                return Err(Error::program(parameter.name(), "needs a finite range that rises"));
            }
        }
        for field in self.arrays.iter().chain(&self.totals).chain(&self.channels) {
            check_value(&field.name, &field.initial, 4)?;
        }
        self.arrays.iter().zip(&self.items).try_for_each(|(array, items)| check_items(array, items))?;
        self.grids.iter().try_for_each(|(name, grid)| check_grid(name, grid))?;
        if let Some(lost) = self.homes.iter().position(|grid| grid.0 >= self.grids.len()) {
            return Err(Error::program(&self.channels[lost].name, "is on a grid of another program"));
        }
        for (fields, kind, limit) in [
            (&self.attributes[1..], "attributes", MAX_ATTRIBUTE_NUMBERS),
            (&self.arrays, "arrays", MAX_ARRAY_NUMBERS),
            (&self.channels, "channels", MAX_CHANNEL_NUMBERS),
        ] {
            if let Some(field) = fields.iter().find(|field| field.range().end - fields[0].offset > limit) {
                let why = format!("does not fit: all {kind} together may have {limit} numbers");
                return Err(Error::program(&field.name, why));
            }
        }
        if self.tint.is_some_and(|tint| self.attributes.get(tint).is_none_or(|tint| tint.width() != 4)) {
            return Err(Error::program("tint", "is an attribute of another program"));
        }
        self.stages.iter().try_for_each(|stage| self.check_stage(stage))
    }

    /// Each name, with its kind and its number among those.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, &'static str, usize)> {
        fn of(fields: &[Field]) -> Vec<&str> {
            fields.iter().map(|field| field.name.as_str()).collect()
        }
        let kinds = [
            ("attributes", of(&self.attributes[1..])),
            ("parameters", self.parameters().map(|parameter| parameter.name()).collect()),
            ("arrays", of(&self.arrays)),
            ("totals", of(&self.totals)),
            ("grids", self.grids.iter().map(|(name, _)| name.as_str()).collect()),
            ("channels", of(&self.channels)),
            ("stages", self.stages().collect()),
        ];
        kinds
            .into_iter()
            .flat_map(|(kind, names)| names.into_iter().zip(0..).map(move |(name, n)| (name, kind, n)))
    }

    fn check_names(&self) -> Result<()> {
        let mut seen = BTreeSet::new();
        for (name, kind, number) in self.names() {
            let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            let why = if !is_word {
                "cannot be a name: use letters, digits and `_`, and start with a letter".into()
            } else if name == "floe" || name.starts_with("floe_") {
                "cannot be a name: those that start with `floe_` are Floe's own".into()
            } else if matches!(kind, "attributes" | "channels") && BUILT_IN.contains(&name) {
                "is built in; choose another name".into()
            } else if !seen.insert(name) {
                "is declared twice; each name may be used once in a program".into()
            } else if number >= MAX_OF_A_KIND {
                format!("is one too many: a program may have {MAX_OF_A_KIND} {kind}")
            } else {
                continue;
            };
            return Err(Error::program(name, why));
        }
        Ok(())
    }

    fn check_stage(&self, stage: &Entry) -> Result<()> {
        let why = match stage.over {
            _ if stage.wgsl.is_none() && !stage.has_closure() => "has no code; give it WGSL or a closure",
            Over::Cells(grid, _) if grid.0 >= self.grids.len() => "runs on a grid of another program",
            Over::Cells(..) if stage.when == When::Spawn => {
                "runs for cells, which do not spawn; run it each substep or each tick"
            }
            _ => return Ok(()),
        };
        Err(Error::program(&stage.name, why))
    }

    pub(crate) fn check_for_cpu(&self) -> Result<()> {
        let why = "is a stage with no Rust closure, so the CPU backend cannot run it; use the GPU backend";
        let lacking = self.stages.iter().find(|stage| !stage.has_closure());
        lacking.map_or(Ok(()), |stage| Err(Error::program(&stage.name, why)))
    }
}

pub(super) fn check_value(name: &str, value: &[f32], widest: usize) -> Result<()> {
    if !(1..=widest).contains(&value.len()) {
        return Err(Error::program(name, format!("has {} numbers, but may have 1 to {widest}", value.len())));
    }
    if !value.iter().all(|number| number.is_finite()) {
        return Err(Error::program(name, format!("is {value:?}, but must be finite")));
    }
    Ok(())
}

pub(super) fn check_items(array: &Field, numbers: &[f32]) -> Result<()> {
    let (width, room) = (array.width(), array.count);
    let why = if !numbers.iter().all(|number| number.is_finite()) {
        format!("must hold finite items of width {width}")
    } else if numbers.len() > width * room {
        format!("has room for {room} items, not {}", numbers.len() / width)
    } else {
        return Ok(());
    };
    Err(Error::program(&array.name, why))
}

pub(super) fn check_grid(name: &str, grid: &Grid) -> Result<()> {
    let widest = if grid.is_plane() { WIDEST_PLANE } else { WIDEST_VOLUME };
    let why = if !grid.size().to_array().iter().all(|size| (1e-6..=FARTHEST).contains(size)) {
        format!("must have a size from 0.000001 to {FARTHEST} m along each side")
    } else if grid.cells().min_element() == 0 || grid.cells().max_element() > widest {
        format!("must have 1 to {widest} cells along each side")
    } else if grid.cell_count() > MAX_CHANNEL_NUMBERS {
        format!("has {} cells, but may have {MAX_CHANNEL_NUMBERS}", grid.cell_count())
    } else if let Err(cause) = grid.pose().check() {
        format!("cannot be placed: {cause}")
    } else {
        return Ok(());
    };
    Err(Error::program(name, why))
}

pub(super) fn index_of<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str>) -> Result<usize> {
    let names: Vec<_> = names.collect();
    names.iter().position(|it| *it == name).ok_or_else(|| {
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        Error::program(name, format!("is no {kind} of the program, which has {known}"))
    })
}

pub(super) fn check_width(name: &str, given: usize, declared: usize) -> Result<()> {
    if given == declared {
        return Ok(());
    }
    Err(Error::program(name, format!("was declared with a width of {declared}, not {given}")))
}
