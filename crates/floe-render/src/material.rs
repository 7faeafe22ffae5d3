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
    /// Whether the liquid hides what is in it. It then shows its [`color`](Self::color) in place of its
    /// absorption and scattering.
    pub opaque: bool,
    /// The share of red, green and blue light that an opaque liquid or the solid gives back, each from 0 to 1.
    /// Ice takes this colour only where the look has other materials too.
    pub color: Vec3,
    /// From 0 to 1: how far an opaque liquid is a mirror.
    pub metallic: f32,
    /// The red light that an opaque liquid or the solid gives off at 1,200 °C, in the units of the
    /// [`Lighting`](crate::Lighting). It glows from 480 °C, in the colours of a black body. 0 is never.
    pub glow: f32,
    /// The temperatures, °C, at which an opaque liquid starts to crust over, and at which only cracks are left.
    pub crust: Option<(f32, f32)>,
    /// What its frozen particles look like.
    pub solid: SolidLook,
}

/// What a liquid looks like once it has frozen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum SolidLook {
    /// Cloudy, with cracks inside and frost on top.
    #[default]
    Ice,
    /// Opaque and rough, with cracks that glow while it is hot.
    Stone,
    /// Opaque and smooth, with soft shading and a dull sheen.
    Wax,
    /// A dull mirror.
    Metal,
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
        opaque: false,
        color: Vec3::ONE,
        metallic: 0.0,
        glow: 0.0,
        crust: None,
        solid: SolidLook::Ice,
    };

    /// The same as [`CLEAR`](Self::CLEAR).
    pub const WATER: Self = Self::CLEAR;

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
        color: Vec3::new(0.35, 0.8, 0.12),
        ..Self::CLEAR
    };

    /// Amber and smooth, with no foam.
    pub const HONEY: Self = Self {
        absorption: Vec3::new(0.5, 7.0, 45.0),
        scattering: Vec3::new(3.0, 1.8, 0.3),
        refractive_index: 1.49,
        roughness: 0.08,
        color: Vec3::new(0.9, 0.42, 0.05),
        ..Self::SLIME
    };

    /// Golden and glossy, with no foam. It sets to a pale fat.
    pub const OIL: Self = Self {
        absorption: Vec3::new(0.5, 1.5, 24.0),
        scattering: Vec3::new(1.7, 1.15, 0.05),
        refractive_index: 1.47,
        roughness: 0.04,
        ripples: 0.3,
        color: Vec3::new(0.8, 0.66, 0.25),
        solid: SolidLook::Wax,
        ..Self::SLIME
    };

    /// It glows by its temperature, crusts over as it cools, and sets to dark stone.
    pub const LAVA: Self = Self {
        absorption: Vec3::splat(400.0),
        scattering: Vec3::splat(20.0),
        refractive_index: 1.22,
        roughness: 0.4,
        opaque: true,
        color: Vec3::new(0.06, 0.053, 0.05),
        glow: 3.0,
        crust: Some((1250.0, 950.0)),
        solid: SolidLook::Stone,
        ..Self::SLIME
    };

    /// A liquid mirror.
    pub const MERCURY: Self = Self {
        refractive_index: 1.6,
        roughness: 0.04,
        ripples: 0.5,
        color: Vec3::new(0.76, 0.76, 0.75),
        metallic: 1.0,
        glow: 0.0,
        crust: None,
        solid: SolidLook::Metal,
        ..Self::LAVA
    };

    /// Cloudy and red while it is molten, and opaque once it has set.
    pub const WAX: Self = Self {
        absorption: Vec3::new(0.8, 22.0, 26.0),
        scattering: Vec3::new(7.0, 1.6, 1.2),
        refractive_index: 1.44,
        roughness: 0.08,
        color: Vec3::new(0.72, 0.13, 0.1),
        solid: SolidLook::Wax,
        ..Self::SLIME
    };

    /// Each preset with its name. Those of [`floe`]'s liquids are among them.
    pub const PRESETS: &[(&str, Self)] = &[
        ("water", Self::WATER),
        ("clear", Self::CLEAR),
        ("sea", Self::SEA),
        ("murky", Self::MURKY),
        ("slime", Self::SLIME),
        ("honey", Self::HONEY),
        ("oil", Self::OIL),
        ("lava", Self::LAVA),
        ("mercury", Self::MERCURY),
        ("wax", Self::WAX),
    ];

    /// The preset of this name, such as `"lava"`.
    pub fn preset(name: &str) -> Option<Self> {
        Self::PRESETS.iter().find(|(known, _)| *known == name).map(|&(_, material)| material)
    }

    /// Whether the shaders for one clear liquid and its ice can draw it.
    pub(crate) fn is_plain(&self) -> bool {
        !self.opaque && self.solid == SolidLook::Ice
    }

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
        let shares = self.color.cmpge(Vec3::ZERO) & self.color.cmple(Vec3::ONE);
        require(shares.all(), "the material's colour", "from 0 to 1", self.color)?;
        let metallic = self.metallic;
        require((0.0..=1.0).contains(&metallic), "the material's metallic", "from 0 to 1", metallic)?;
        let cools =
            self.crust.is_none_or(|(starts, closes)| starts > closes && (starts - closes).is_finite());
        require(cools, "the material's crust", "two finite temperatures, the higher first", self.crust)?;
        require_amount("the material's glow", self.glow)?;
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
