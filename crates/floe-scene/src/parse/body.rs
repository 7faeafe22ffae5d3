//! The keys that make a collider a free body, and those that hold it.

use super::value::{Limits, Table, Value};
use crate::error::Result;
use crate::object::{Body, Joint, JointKind, Surface, Weight};
use glam::{BVec3, Vec3};

pub(super) const BODY_KEYS: &[&str] = &["density", "mass", "velocity", "spin", "lock", "hinge", "slider"];
pub(super) const SURFACE_KEYS: &[&str] = &["friction", "bounce"];

pub(super) fn surface(table: &Table) -> Result<Surface> {
    let share = Limits { wanted: "from 0 to 1", allows: |x| (0.0..=1.0).contains(&x) };
    Ok(Surface {
        friction: table.number("friction", Limits::NOT_NEGATIVE)?.unwrap_or(0.5),
        bounce: table.number("bounce", share)?.unwrap_or(0.0),
    })
}

pub(super) fn body(table: &Table) -> Result<Option<Body>> {
    let density = Limits { wanted: "of kg/m³ from 1 to 100000", allows: |x| (1.0..=1e5).contains(&x) };
    let weight = if let Some(density) = table.number("density", density)? {
        table.refuse(&["mass"], "and `density` exclude each other; keep one")?;
        Weight::Density(density)
    } else if let Some(mass) = table.number("mass", Limits::POSITIVE)? {
        Weight::Mass(mass)
    } else {
        return table.refuse(BODY_KEYS, "is for a free body; give the collider a `density`").map(|()| None);
    };
    table
        .refuse(&["path"], "is for a collider without `density` or `mass`: a free body finds its own way")?;

    let lock = table.read("lock", |value| value.table(&[&["position", "rotation"]]))?;
    let locked =
        |key| lock.as_ref().map_or(Ok(None), |lock| lock.read(key, axes)).map(Option::unwrap_or_default);
    let speed = Limits { wanted: "from -1000 to 1000", allows: |x| x.abs() <= 1e3 };
    let spin = Limits { wanted: "from -36000 to 36000", allows: |x| x.abs() <= 36e3 };
    Ok(Some(Body {
        weight,
        velocity: table.read("velocity", |value| value.vector(speed))?.unwrap_or_default(),
        spin: table.read("spin", |value| value.vector(spin))?.unwrap_or_default().map(f32::to_radians),
        locked_position: locked("position")?,
        locked_rotation: locked("rotation")?,
        joint: joint(table)?,
    }))
}

fn axes(value: Value) -> Result<BVec3> {
    let letters = value.text()?.to_lowercase();
    if !letters.chars().all(|letter| "xyz".contains(letter)) {
        return Err(value.must_be("letters of axes, such as \"z\" or \"xy\""));
    }
    Ok(['x', 'y', 'z'].map(|axis| letters.contains(axis)).into())
}

fn joint(body: &Table) -> Result<Option<Joint>> {
    const KEYS: &[&str] = &["axis", "limits", "damping", "to"];
    let (kind, table) = match (body.get("hinge"), body.get("slider")) {
        (None, None) => return Ok(None),
        (Some(hinge), None) => (JointKind::Hinge, hinge.table(&[KEYS, &["anchor"]])?),
        (None, Some(slider)) => (JointKind::Slider, slider.table(&[KEYS])?),
        (Some(_), Some(slider)) => return Err(slider.error("and `hinge` exclude each other; keep one")),
    };
    body.refuse(&["lock"], "cannot be combined with a hinge or a slider, which leaves one way to move")?;
    let limits = table.read("limits", |value| match (kind, value.numbers("[low, high]", Limits::ANY)?) {
        (_, [low, high]) if low > 0.0 || high < 0.0 => {
            Err(value.must_be("[low, high] with 0, where the body starts, between them"))
        }
        (JointKind::Hinge, [low, high]) if low < -180.0 || high > 180.0 => {
            Err(value.must_be("angles from -180 to 180"))
        }
        (JointKind::Hinge, angles) => Ok(angles.map(|angle| angle.to_radians() as f32)),
        (JointKind::Slider, lengths) => Ok(lengths.map(|length| length as f32)),
    })?;
    let anchor: Option<Vec3> = table.vector("anchor")?;
    Ok(Some(Joint {
        kind,
        axis: table.require("axis", "[0, 0, 1]")?.direction()?,
        anchor,
        limits,
        damping: table.number("damping", Limits::NOT_NEGATIVE)?.unwrap_or(0.0),
        to: table.read("to", |value| Ok((value.text()?.to_string(), value.place())))?,
    }))
}
