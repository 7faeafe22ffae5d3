//! The keys that become [`Settings`].
//!
//! The simulation owns their limits, so each value is tried on a world and its verdict given a line.

use super::liquids;
use super::value::{Limits, Table, Value};
use crate::Look;
use crate::error::Result;
use floe::{Settings, World};

/// The keys of `[liquid]` that hold for all liquids.
pub(super) const SHARED_KEYS: &[&str] = &["layers", "tint"];
pub(super) const SOLVER_KEYS: &[&str] =
    &["compression", "max_speed", "max_acceleration", "sleep", "coarse_pressure"];

type Setter = fn(&mut Settings, Value) -> Result<()>;

const SETTERS: &[(&str, Setter)] = &[
    ("gravity", |s, v| v.vector(Limits::ANY).map(|x| s.gravity = x)),
    ("kill_height", |s, v| v.number(Limits::ANY).map(|x| s.kill_height = Some(x))),
    ("air_temperature", |s, v| v.number(Limits::CELSIUS).map(|x| s.air_temperature = Some(x))),
    ("layers", |s, v| layers(v).map(|x| s.layers = x)),
    ("compression", |s, v| v.number(Limits::POSITIVE).map(|x| s.compression = x)),
    ("max_speed", |s, v| v.number(Limits::POSITIVE).map(|x| s.max_speed = x)),
    ("max_acceleration", |s, v| v.number(Limits::POSITIVE).map(|x| s.max_acceleration = x)),
    ("sleep", |s, v| v.flag().map(|x| s.sleep = x)),
    ("coarse_pressure", |s, v| v.flag().map(|x| s.coarse_pressure = x)),
];

pub(super) fn liquid<'a>(root: &Table<'a>) -> Result<Option<Table<'a>>> {
    root.read("liquid", |value| value.table(&[liquids::KEYS, SHARED_KEYS]))
}

pub(super) fn read(root: &Table) -> Result<Settings> {
    let liquid = liquid(root)?;
    let solver = root.read("solver", |value| value.table(&[SOLVER_KEYS]))?;
    let mut settings = Settings::default();
    liquids::read(root, liquid.as_ref(), &mut settings)?;
    for table in [Some(root), liquid.as_ref(), solver.as_ref()].into_iter().flatten() {
        for (key, set) in SETTERS {
            if let Some(value) = table.get(key) {
                set(&mut settings, value)?;
                try_out(value, |world| world.set_settings(settings.clone()))?;
            }
        }
    }
    Ok(settings)
}

pub(super) fn look(liquid: &Table) -> Result<Option<Look>> {
    use Look::*;
    let looks = [("clear", Clear), ("sea", Sea), ("murky", Murky), ("slime", Slime), ("honey", Honey)];
    liquid.read("look", |value| value.choice(&looks))
}

pub(super) fn settle_seconds(value: Value) -> Result<f32> {
    let seconds = value.number(Limits::NOT_NEGATIVE)?;
    try_out(value, |world| world.settle(seconds)).map(|()| seconds)
}

/// A list of layer numbers, as a mask.
pub(super) fn layers(value: Value) -> Result<u32> {
    value.items("[0, 2]")?.try_fold(0, |mask, layer| Ok(mask | 1 << layer.whole_number(0, 31)?))
}

pub(super) fn try_out(value: Value, change: impl FnOnce(&mut World) -> floe::Result<()>) -> Result<()> {
    let outcome = World::builder(0.05).capacity(1).build().and_then(|mut world| change(&mut world));
    outcome.map_err(|cause| value.place().error(cause))
}
