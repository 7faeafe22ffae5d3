//! What to draw, and how much to spend on it.

use floe::MAX_LIQUIDS;
use glam::Vec3;

use crate::Material;
use crate::error::{Error, require};

/// How the water is drawn, from every camera. Start from the default and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Look {
    /// The colour and shine of the main liquid, whose [number](floe::DrawParticle::liquid) is 0.
    pub material: Material,
    /// Those of the other liquids: `liquids[i]` is for number `i + 1`. One that has none looks like the main one.
    pub liquids: [Option<Material>; MAX_LIQUIDS - 1],
    /// How much time to spend.
    pub quality: Quality,
    /// Like a photograph, or like a cartoon.
    pub style: Style,
    /// The surface, the particles, or the surface's data.
    pub view: View,
    /// What colours the particles when they are drawn one by one.
    pub particle_color: ParticleColor,
    /// The simulation's gravity, m/s². Spray falls by it, and it says which way is up.
    pub gravity: Vec3,
    /// Whether the particles' [tints](floe::DrawParticle::tint) colour the water and the ice. It costs a pass.
    pub tinted: bool,
    /// How long what the water has touched looks wet, s, up to 600. With 0, nothing does.
    pub drying_seconds: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            material: Material::default(),
            liquids: [None; _],
            quality: Quality::default(),
            view: View::default(),
            particle_color: ParticleColor::default(),
            gravity: Vec3::new(0.0, -9.81, 0.0),
            tinted: false,
            style: Style::default(),
            drying_seconds: 6.0,
        }
    }
}

impl Look {
    /// The material that the liquid of this number is drawn with.
    pub fn material_of(&self, liquid: u8) -> Material {
        let own = liquid.checked_sub(1).and_then(|other| *self.liquids.get(usize::from(other))?);
        own.unwrap_or(self.material)
    }

    /// Whether it needs the shaders that are linked with the flag `BLEND`.
    pub(crate) fn is_blended(&self) -> bool {
        !self.material.is_plain() || self.liquids.iter().flatten().any(|other| *other != self.material)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (ParticleColor::Speed { low, high }
        | ParticleColor::Density { low, high }
        | ParticleColor::Temperature { low, high }) = self.particle_color;
        let ranged = low < high && (high - low).is_finite();
        require(ranged, "the particle colour's range", "finite, with low below high", self.particle_color)?;
        require(self.gravity.length().is_finite(), "gravity", "finite", self.gravity)?;
        require(
            (0.0..=600.0).contains(&self.drying_seconds),
            "the drying time",
            "from 0 to 600 s",
            self.drying_seconds,
        )?;
        self.liquids.iter().flatten().try_for_each(Material::check)?;
        self.material.check()
    }
}

/// How the surface of clear liquids is shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Style {
    /// It refracts and reflects.
    #[default]
    Realistic,
    /// Flat bands of the material's colour, an outline, and foam as shapes and lines.
    Toon,
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum View {
    /// The shaded water surface.
    #[default]
    Surface,
    /// Only ice, spray and steam. The host draws the liquids as a [mesh](crate::Renderer::mesh), with their shadow.
    Mesh,
    /// Each particle as a lit sphere, coloured by [`ParticleColor`].
    Particles,
    /// Each particle as an unlit disc, coloured by [`ParticleColor`].
    Sprites,
    /// The surface's depth, from white at the nearest water to dark grey at the farthest.
    Depth,
    /// The length of water along each ray, from black through blue to white at about 100 spacings.
    Thickness,
    /// The surface's world-space normal, as `0.5 + 0.5 n`.
    Normals,
}

impl View {
    pub(crate) fn is_shaded(self) -> bool {
        matches!(self, Self::Surface | Self::Mesh)
    }

    pub(crate) fn shows_spheres(self) -> bool {
        matches!(self, Self::Particles | Self::Sprites)
    }
}

/// What colours particles in [`View::Particles`] and [`View::Sprites`]: blue at `low`, red at `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum ParticleColor {
    /// Speed.
    Speed {
        /// m/s.
        low: f32,
        /// m/s.
        high: f32,
    },
    /// Density over rest density.
    Density {
        /// 1 is rest density.
        low: f32,
        /// 1 is rest density.
        high: f32,
    },
    /// Temperature.
    Temperature {
        /// °C.
        low: f32,
        /// °C.
        high: f32,
    },
}

impl Default for ParticleColor {
    fn default() -> Self {
        Self::Speed { low: 0.0, high: 5.0 }
    }
}

/// The dial between looks and milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Quality {
    /// Ellipsoids alone, at half the size of a picture of over 720 rows; no foam, wetness, shadow, caustics or reflection of the scene.
    Low,
    /// Less foam, a coarser shadow and shorter searches; no light shafts.
    Medium,
    /// Everything.
    #[default]
    High,
    /// Rays bend at up to eight surfaces after they have entered, with longer searches, more foam and finer caustics.
    Ultra,
}

/// What a [`Quality`] buys.
pub(crate) struct Budget {
    pub smoothing_rounds: u32,
    pub refraction_steps: u32,
    pub reflection_steps: u32,
    /// The largest side of the sun's map, in texels.
    pub sun_map_side: u32,
    pub foam_specks: u32,
    /// How often a ray may meet the field's surface after it has entered. With 0 there is no field.
    pub crossings: u32,
    pub shaft_steps: u32,
    pub wets: bool,
    /// A picture whose shorter side is longer than this is worked out at half its size.
    pub max_rows: u32,
}

impl Quality {
    pub(crate) fn budget(self) -> Budget {
        let pick = |values: [u32; 4]| values[self as usize];
        Budget {
            smoothing_rounds: pick([3, 4, 4, 7]),
            refraction_steps: pick([3, 4, 5, 12]),
            reflection_steps: pick([0, 8, 12, 32]),
            sun_map_side: pick([0, 512, 1024, 2048]),
            foam_specks: pick([0, 1 << 17, 1 << 19, 1 << 20]),
            crossings: pick([0, 2, 3, 8]),
            shaft_steps: pick([0, 0, 8, 24]),
            max_rows: pick([720, u32::MAX, u32::MAX, u32::MAX]),
            wets: self != Self::Low,
        }
    }
}
