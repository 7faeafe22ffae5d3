//! How a liquid takes and bends light.

use glam::Vec3;

use crate::error::{Error, require, require_amount, require_color};

/// The look of a liquid. Start from a preset and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Material {
    /// Red, green and blue light absorbed, 1/m. This gives depth its colour.
    pub absorption: Vec3,
    /// Red, green and blue light scattered, 1/m. This makes the liquid cloudy.
    pub scattering: Vec3,
    /// Index of refraction, from 1 to 3.
    pub refractive_index: f32,
    /// From 0 to 1: how wide and dull glints are.
    pub roughness: f32,
    /// Strength of the ripples, finer than the particles, that are drawn on moving liquid. 0 is none.
    pub ripples: f32,
    /// How much foam, spray and bubbles churning liquid makes. 0 is none, and skips their passes.
    pub foam: f32,
    /// How dense a tint of full strength is, 1/m; see [`Look::tinted`](crate::Look::tinted).
    pub dye: f32,
}

impl Material {
    /// A swimming pool: clear, and turquoise from about a metre.
    pub const CLEAR: Self = Self {
        absorption: Vec3::new(2.3, 0.55, 0.26),
        scattering: Vec3::new(0.03, 0.13, 0.2),
        refractive_index: 1.333,
        roughness: 0.06,
        ripples: 1.0,
        foam: 1.0,
        dye: 25.0,
    };

    /// Deep blue-green, with plenty of foam.
    pub const SEA: Self = Self {
        absorption: Vec3::new(5.0, 1.9, 1.6),
        scattering: Vec3::new(0.04, 0.24, 0.3),
        ripples: 1.3,
        foam: 2.0,
        ..Self::CLEAR
    };

    /// A silty river, in which things vanish within half a metre.
    pub const MURKY: Self = Self {
        absorption: Vec3::new(2.6, 2.9, 5.0),
        scattering: Vec3::new(1.0, 0.85, 0.5),
        roughness: 0.1,
        foam: 0.6,
        ..Self::CLEAR
    };

    /// Bright green and smooth, with no foam.
    pub const SLIME: Self = Self {
        absorption: Vec3::new(6.0, 0.9, 14.0),
        scattering: Vec3::new(1.2, 1.8, 0.3),
        refractive_index: 1.42,
        roughness: 0.2,
        ripples: 0.0,
        foam: 0.0,
        ..Self::CLEAR
    };

    /// Amber and smooth, with no foam.
    pub const HONEY: Self = Self {
        absorption: Vec3::new(0.5, 7.0, 45.0),
        scattering: Vec3::new(3.0, 1.8, 0.3),
        refractive_index: 1.49,
        roughness: 0.08,
        ..Self::SLIME
    };

    pub(crate) fn check(&self) -> Result<(), Error> {
        require_color("the material's absorption", self.absorption)?;
        require_color("the material's scattering", self.scattering)?;
        let index = self.refractive_index;
        require((1.0..=3.0).contains(&index), "the material's refractive index", "from 1 to 3", index)?;
        require(
            (0.0..=1.0).contains(&self.roughness),
            "the material's roughness",
            "from 0 to 1",
            self.roughness,
        )?;
        require_amount("the material's ripples", self.ripples)?;
        require_amount("the material's dye", self.dye)?;
        require_amount("the material's foam", self.foam)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::CLEAR
    }
}
