//! The keys that say where an object is, and when.

use super::value::{Limits, Table, Value};
use crate::error::Result;
use crate::timeline::{Path, Placement, Schedule};

pub(super) const PLACEMENT_KEYS: &[&str] = &["position", "rotation"];
pub(super) const MOTION_KEYS: &[&str] = &["path", "loop", "on"];

/// `position` and `rotation`; one that is left out is taken from `fallback`.
pub(super) fn placement(table: &Table, fallback: Placement) -> Result<Placement> {
    let degrees = table.read("rotation", |value| value.numbers("[x, y, z] in degrees", Limits::ANY))?;
    Ok(Placement {
        position: table.vector("position")?.unwrap_or(fallback.position),
        degrees: degrees.map_or(fallback.degrees, Into::into),
    })
}

pub(super) fn path(table: &Table) -> Result<Path> {
    let own = placement(table, Placement::default())?;
    let mut points: Vec<(f64, Placement)> = Vec::new();
    for point in table.tables("path", &[&["time"], PLACEMENT_KEYS])? {
        let value = point.require("time", "1.5")?;
        let time = value.precise_number(Limits::NOT_NEGATIVE)?;
        if let Some((before, _)) = points.last().filter(|(before, _)| *before >= time) {
            return Err(value.must_be(format!("later than the {before} of the point before")));
        }
        points.push((time, placement(&point, own)?));
    }
    let looping = table.flag("loop")?.unwrap_or(false);
    if looping && !is_closed(&points) {
        table.refuse(&["loop"], "needs a `path` of two or more points that ends where it starts")?;
    }
    Ok(if points.is_empty() { Path::fixed(own) } else { Path::through(points, looping) })
}

/// A loop that does not close would jump, and hurl the water.
fn is_closed(points: &[(f64, Placement)]) -> bool {
    let [(_, first), .., (_, last)] = points else { return false };
    let (first, last) = (first.pose(), last.pose());
    first.position.abs_diff_eq(last.position, 1e-4) && first.rotation.dot(last.rotation).abs() > 1.0 - 1e-6
}

pub(super) fn schedule(table: &Table) -> Result<Schedule> {
    let Some(value) = table.get("on") else { return Ok(Schedule::always()) };
    let span = |item: Value| match item.as_numbers() {
        Some([from, to]) if 0.0 <= from && from < to => Ok((from, to)),
        Some(_) => Err(item.must_be("spans [from, to] with `from` at least 0 and `to` later")),
        None => Err(value.must_be("a list of spans in seconds, such as [[0, 2], [4, 6]]")),
    };
    value.items("[[0, 2], [4, 6]]")?.map(span).collect::<Result<Vec<_>>>().map(Schedule::from_seconds)
}
