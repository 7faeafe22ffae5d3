//! The things that a level lists.

use bevy::prelude::*;
use serde::Deserialize;

use super::values::{Area, Celsius, Incline, Point, Size};
use crate::game::conditions::Condition;

/// How thick a timber slope is, in metres.
pub const CHUTE_THICKNESS: f32 = 0.2;

/// The time of day and the weather.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    #[default]
    Morning,
    Sunset,
    Winter,
    Night,
    Embers,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    Rock(Area),
    Masonry(Area),
    Timber(Area),
}

impl Ground {
    pub fn area(self) -> Rect {
        let (Self::Rock(area) | Self::Masonry(area) | Self::Timber(area)) = self;
        *area
    }
}

/// A wedge of rock or masonry whose base is level with its lower end, or a timber chute.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slope {
    Rock(Incline),
    Masonry(Incline),
    Timber(Incline),
}

impl Slope {
    pub fn incline(self) -> Incline {
        let (Self::Rock(incline) | Self::Masonry(incline) | Self::Timber(incline)) = self;
        incline
    }

    /// Its corners, seen from the side.
    pub fn outline(self) -> Vec<Vec2> {
        let Incline { left, right } = self.incline();
        if let Self::Timber(incline) = self {
            let down = -incline.along().perp() * CHUTE_THICKNESS;
            return vec![left, right, right + down, left + down];
        }
        vec![left, right, if left.y < right.y { right.with_y(left.y) } else { left.with_y(right.y) }]
    }

    /// Whether a point is inside a wedge.
    pub fn buries(self, point: Vec2) -> bool {
        let (Self::Rock(incline) | Self::Masonry(incline)) = self else { return false };
        incline.bounds().contains(point) && point.y < incline.height_at(point.x)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drain {
    pub area: Area,
    /// The one liquid that it takes.
    pub only: Option<String>,
    /// With none, it is always open.
    pub worked_by: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeatSource {
    pub area: Area,
    pub temperature: Celsius,
    /// 1/s.
    pub rate: Option<Size>,
    /// With none, it is always on.
    pub worked_by: Option<String>,
}

/// A ball of stone.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boulder {
    /// Its centre.
    pub at: Point,
    pub radius: Size,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pool {
    pub area: Area,
    #[serde(default = "water")]
    pub liquid: String,
    #[serde(default)]
    pub frozen: bool,
}

fn water() -> String {
    "water".into()
}

fn oil() -> String {
    "oil".into()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lamp {
    pub name: String,
    /// Its basin.
    pub area: Area,
    #[serde(default = "oil")]
    pub fuel: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Raft {
    pub area: Area,
    /// It rises and rocks, but does not drift.
    #[serde(default)]
    pub moored: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lever {
    pub name: String,
    pub at: Point,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tap {
    pub at: Point,
    /// m³/s.
    pub flow: Size,
    #[serde(default = "water")]
    pub liquid: String,
    pub worked_by: String,
    /// The tap rests while this basin is full.
    pub fills: Area,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub area: Area,
    /// Metres.
    pub lift: Size,
    pub worked_by: String,
    #[serde(default)]
    pub barred: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    pub name: String,
    pub at: Point,
    pub radius: Size,
    /// How many turns wind its gate right up.
    pub turns: Size,
}

/// Masonry behind the lane. It is only drawn.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    pub area: Area,
    #[serde(default)]
    pub arches: Vec<Area>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prop {
    Lantern(Point),
    Sconce(Point),
    Banner(Point),
    Tree(Point),
    Mushrooms(Point),
    Crystals(Point),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    pub text: String,
    /// Shown once the hero is past this x.
    pub past: Option<f32>,
    /// Shown once this lever, wheel or lamp has been worked.
    pub after: Option<String>,
    /// Shown while all of these hold,
    #[serde(default)]
    pub when: Vec<Condition>,
    /// and none of these.
    #[serde(default)]
    pub unless: Vec<Condition>,
}
