//! What to draw, and how much to spend on it.

use glam::Vec3;

use crate::Material;
use crate::error::{Error, require};

/// As many as a [`floe::DrawParticle`] can tell apart.
pub(crate) const MAX_LIQUIDS: usize = 16;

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
    /// The surface, the particles, or the surface's data.
    pub view: View,
    /// What colours the particles when they are drawn one by one.
    pub particle_color: ParticleColor,
    /// The simulation's gravity, m/s². Spray falls by it, and it says which way is up.
    pub gravity: Vec3,
    /// Whether the particles' [tints](floe::DrawParticle::tint) colour the water and the ice. It costs a pass.
    pub tinted: bool,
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
        self.liquids.iter().flatten().try_for_each(Material::check)?;
        self.material.check()
    }
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum View {
    /// The shaded water surface.
    #[default]
    Surface,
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
    /// Light smoothing; no foam, shadow, caustics or reflection of the scene.
    Low,
    /// Everything, with less foam, a coarser shadow and shorter searches.
    Medium,
    /// Everything.
    #[default]
    High,
}

/// What a [`Quality`] buys.
pub(crate) struct Budget {
    pub smoothing_rounds: u32,
    pub refraction_steps: u32,
    pub reflection_steps: u32,
    /// The largest side of the sun's map, in texels.
    pub sun_map_side: u32,
    pub foam_specks: u32,
}

impl Quality {
    pub(crate) fn budget(self) -> Budget {
        let (smoothing_rounds, refraction_steps, reflection_steps, sun_map_side, foam_specks) = match self {
            Self::Low => (4, 3, 0, 0, 0),
            Self::Medium => (5, 5, 10, 512, 1 << 17),
            Self::High => (7, 8, 16, 1024, 1 << 19),
        };
        Budget { smoothing_rounds, refraction_steps, reflection_steps, sun_map_side, foam_specks }
    }
}
