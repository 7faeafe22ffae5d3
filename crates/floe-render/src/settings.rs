//! What to draw, and how much to spend on it.

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// What colours particles in [`View::Particles`] and [`View::Sprites`]: blue at `low`, red at `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub smoothing_rounds: usize,
    pub refraction_steps: u32,
    pub reflection_steps: u32,
    /// The largest side of the sun's map, in texels.
    pub sun_map_side: u32,
    pub foam_specks: u32,
}

impl Quality {
    pub(crate) fn budget(self) -> Budget {
        let (smoothing_rounds, refraction_steps, reflection_steps, sun_map_side, foam_specks) = match self {
            Self::Low => (2, 3, 0, 0, 0),
            Self::Medium => (3, 5, 8, 512, 1 << 17),
            Self::High => (3, 8, 14, 1024, 1 << 19),
        };
        Budget { smoothing_rounds, refraction_steps, reflection_steps, sun_map_side, foam_specks }
    }
}
