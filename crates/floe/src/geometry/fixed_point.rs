//! Fixed-point positions, which are as exact a kilometre out as at the origin.

use std::ops::RangeInclusive;

use glam::{DVec3, I64Vec3, IVec3, IVec4, Vec3, Vec3A, Vec4};

use super::Bounds;
use crate::error::{Error, Result};

/// Converts between metres, spacings and the integer units in which positions are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    spacing: f32,
    units_per_spacing: f32,
}

impl Scale {
    pub const SPACINGS: RangeInclusive<f32> = 0.001..=10.0;

    /// Water that strays further along an axis is removed. Any two places within it differ by less
    /// than an `i32` holds.
    pub const EDGE: i32 = (1 << 30) - (1 << 20);

    /// Takes the finest unit that reaches a kilometre, within 2¹² to 2¹⁶ units a spacing.
    pub fn new(spacing: f32) -> Self {
        let reaches = |bits: &i32| Self::EDGE as f32 / (1 << bits) as f32 * spacing >= 1100.0;
        let bits = (12..=16).rev().find(reaches).unwrap_or(12);
        Self { spacing, units_per_spacing: (1 << bits) as f32 }
    }

    /// m.
    pub fn spacing(self) -> f32 {
        self.spacing
    }

    pub fn units_per_spacing(self) -> f32 {
        self.units_per_spacing
    }

    fn units_per_metre(self) -> f64 {
        f64::from(self.units_per_spacing) / f64::from(self.spacing)
    }

    /// A length in spacings, in units.
    pub fn units(self, spacings: f32) -> i32 {
        (spacings * self.units_per_spacing) as i32
    }

    /// Saturates beyond the range of the units.
    pub fn to_units(self, metres: Vec3) -> IVec3 {
        (metres.as_dvec3() * self.units_per_metre()).round().as_ivec3()
    }

    /// For what lies beyond the edge of the world.
    pub fn to_wide_units(self, metres: DVec3) -> I64Vec3 {
        (metres * self.units_per_metre()).round().as_i64vec3()
    }

    /// A position of another scale.
    pub fn convert(self, position: IVec3, from: Self) -> IVec3 {
        (position.as_dvec3() * (self.units_per_metre() / from.units_per_metre())).round().as_ivec3()
    }

    pub fn height(self, metres: f32) -> i32 {
        self.to_units(Vec3::Y * metres).y
    }

    pub fn to_metres(self, units: IVec3) -> Vec3 {
        (units.as_dvec3() / self.units_per_metre()).as_vec3()
    }

    pub fn bounds(self, min: Vec3, max: Vec3) -> Bounds {
        Bounds { min: self.to_units(min), max: self.to_units(max) }
    }

    /// From `from` to `to`, in spacings.
    #[inline]
    pub fn between(self, from: IVec3, to: IVec3) -> Vec3 {
        to.wrapping_sub(from).as_vec3() * self.units_per_spacing.recip()
    }

    /// `position`, moved by a step in spacings.
    #[inline(always)]
    pub fn moved(self, position: IVec3, step: impl Into<Vec3A>) -> IVec3 {
        position.wrapping_add(rounded((step.into() * self.units_per_spacing).extend(0.0)).truncate())
    }

    /// Refuses a box, in m, that reaches past the edge of the world.
    pub fn check_holds(self, min: Vec3, max: Vec3) -> Result<()> {
        let edge = self.to_metres(IVec3::splat(Self::EDGE)).x;
        let farthest = min.abs().max(max.abs()).max_element();
        if farthest <= edge {
            return Ok(());
        }
        let wanted = format!("within {edge:.0} m of the origin along each axis at this spacing");
        Err(Error::invalid("position", format_args!("{farthest} m out"), wanted))
    }
}

/// The nearest integers, wrapped to 32 bits. The sum leaves them in its low bits, which unlike a cast is done in
/// vector registers, and unlike `round` needs no call into the maths library.
#[inline(always)]
pub fn rounded(values: Vec4) -> IVec4 {
    const ONES_AT_THE_END: f64 = (3_u64 << 51) as f64;
    let round = |value: f32| (f64::from(value) + ONES_AT_THE_END).to_bits() as i32;
    IVec4::new(round(values.x), round(values.y), round(values.z), round(values.w))
}
