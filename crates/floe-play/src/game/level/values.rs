//! Numbers that are checked as they are read, so that a refusal names its line.

use bevy::prelude::*;
use serde::Deserialize;

/// How far from the origin anything in a level may lie, in metres.
pub const EXTENT: f32 = 200.0;

/// `[x, y]` in metres.
#[derive(Clone, Copy, Debug, Deref, Deserialize)]
#[serde(try_from = "[f32; 2]")]
pub struct Point(pub Vec2);

impl TryFrom<[f32; 2]> for Point {
    type Error = String;

    fn try_from(point: [f32; 2]) -> Result<Self, String> {
        if point.iter().all(|metres| metres.abs() <= EXTENT) {
            Ok(Self(point.into()))
        } else {
            Err(format!("a place must lie within {EXTENT} m of the origin"))
        }
    }
}

/// `[left, bottom, right, top]` in metres.
#[derive(Clone, Copy, Debug, Deref, Deserialize, PartialEq)]
#[serde(try_from = "[f32; 4]")]
pub struct Area(pub Rect);

impl TryFrom<[f32; 4]> for Area {
    type Error = String;

    fn try_from([left, bottom, right, top]: [f32; 4]) -> Result<Self, String> {
        let (min, max) = (*Point::try_from([left, bottom])?, *Point::try_from([right, top])?);
        if (max - min).min_element() < 0.049 {
            return Err("an area is [left, bottom, right, top], at least 0.05 m wide and high".into());
        }
        Ok(Self(Rect { min, max }))
    }
}

/// A length, time, flow or count that is above zero and of a sane size.
#[derive(Clone, Copy, Debug, Deref, Deserialize)]
#[serde(try_from = "f32")]
pub struct Size(pub f32);

impl TryFrom<f32> for Size {
    type Error = &'static str;

    fn try_from(size: f32) -> Result<Self, Self::Error> {
        if (0.05..=60.0).contains(&size) { Ok(Self(size)) } else { Err("this must be from 0.05 to 60") }
    }
}

/// The top of a slope: two places, the left one first.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "[Point; 2]")]
pub struct Incline {
    pub left: Vec2,
    pub right: Vec2,
}

impl TryFrom<[Point; 2]> for Incline {
    type Error = &'static str;

    fn try_from([Point(a), Point(b)]: [Point; 2]) -> Result<Self, Self::Error> {
        if (a - b).abs().min_element() < 0.049 {
            return Err("the ends of a slope must be at least 0.05 m apart in both x and y");
        }
        Ok(if a.x < b.x { Self { left: a, right: b } } else { Self { left: b, right: a } })
    }
}

impl Incline {
    pub fn bounds(self) -> Rect {
        Rect::from_corners(self.left, self.right)
    }

    pub fn height_at(self, x: f32) -> f32 {
        x.remap(self.left.x, self.right.x, self.left.y, self.right.y)
    }

    /// The unit vector up or down it, to the right.
    pub fn along(self) -> Vec2 {
        (self.right - self.left).normalize()
    }
}

/// A temperature in °C.
#[derive(Clone, Copy, Debug, Deref, Deserialize)]
#[serde(try_from = "f32")]
pub struct Celsius(pub f32);

impl TryFrom<f32> for Celsius {
    type Error = &'static str;

    fn try_from(degrees: f32) -> Result<Self, Self::Error> {
        let is_sane = (-200.0..=2000.0).contains(&degrees);
        if is_sane { Ok(Self(degrees)) } else { Err("a temperature must be from -200 to 2000 °C") }
    }
}
