//! The host's lights, sky and fog.

use glam::{Mat3, Mat4, Vec3};

use crate::error::{Error, require, require_amount, require_color, require_positive};

/// The light that falls on the water.
///
/// Colours are linear RGB in the units of the host's colour texture: a light's colour is what a white,
/// matte surface that faces it would show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lighting {
    /// The direction towards the sun, of any length.
    pub to_sun: Vec3,
    /// The sun's colour. Black turns it off.
    pub sun: Vec3,
    /// Light from everywhere else: what a white, matte surface in shade would show.
    pub ambient: Vec3,
    /// Adds this many times the top of the environment map's coarsest level to the ambient light: 1
    /// for a prefiltered map that lights the scene, and 0, the default, for a mere backdrop.
    pub ambient_from_map: f32,
    /// What the water reflects where the scene is not on screen.
    pub environment: Environment,
    /// Things that are more than about this high above the water, m, give way to the environment in its
    /// reflection. The default is true to life; less keeps water bright between tall, dark walls.
    pub reflected_height: f32,
    /// Lamps and torches; at most [`MOST_POINT_LIGHTS`](Self::MOST_POINT_LIGHTS).
    pub point_lights: Vec<PointLight>,
    /// The colour that things fade to in fog.
    pub fog_color: Vec3,
    /// The fog's density, 1/m. 0 is no fog.
    pub fog_density: f32,
    /// How the fog grows with distance.
    pub fog_falloff: FogFalloff,
    /// The most that the fog hides, from 0 to 1.
    pub fog_opacity: f32,
    /// Where the water casts its shadow and caustics. `None` casts neither.
    pub shadow_area: Option<ShadowArea>,
    /// The host's shadow map of the sun. With it, the host's solids shade the water, its foam and its
    /// ice, and keep caustics out of their shadows.
    pub sun_shadows: Option<SunShadows>,
}

/// A host's cascaded shadow map.
#[derive(Clone, Debug)]
pub struct SunShadows {
    pub(crate) view: wgpu::TextureView,
    pub(crate) cascades: Vec<(u32, Mat4)>,
}

impl SunShadows {
    /// The most cascades that are read.
    pub const MOST_CASCADES: usize = 4;

    /// A 2D array view of a depth texture, with each cascade's layer in it and its orthographic matrix
    /// from the world to clip space, finest first. Depth may be reversed.
    pub fn new(view: wgpu::TextureView, cascades: impl IntoIterator<Item = (u32, Mat4)>) -> Self {
        Self { view, cascades: cascades.into_iter().take(Self::MOST_CASCADES).collect() }
    }

    fn check(&self) -> Result<(), Error> {
        let map = self.view.texture();
        let is_readable = map.format().has_depth_aspect()
            && map.sample_count() == 1
            && map.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        require(is_readable, "the shadow map", "a depth texture with TEXTURE_BINDING usage", map.format())?;
        self.cascades.iter().try_for_each(|(layer, matrix)| {
            require(*layer < map.depth_or_array_layers(), "a cascade's layer", "in the shadow map", layer)?;
            let is_usable = matrix.is_finite() && matrix.row(0).truncate() != Vec3::ZERO;
            require(is_usable, "a cascade's matrix", "finite and orthographic", matrix)
        })
    }
}

/// The share of the water that fog hides at a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FogFalloff {
    /// `1 - exp(-density × distance)`.
    #[default]
    Exponential,
    /// `1 - exp(-(density × distance)²)`.
    ExponentialSquared,
    /// `density × (distance - start)`, from 0 to 1.
    Linear {
        /// Where the fog begins, m.
        start: f32,
    },
}

/// The surroundings, as seen from the water.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Environment {
    /// A plain sky.
    Gradient {
        /// The colour straight up.
        zenith: Vec3,
        /// The colour at the horizon.
        horizon: Vec3,
        /// The colour straight down.
        ground: Vec3,
    },
    /// An environment map.
    CubeMap {
        /// A cube view of a filterable colour texture.
        view: wgpu::TextureView,
        /// Multiplies the map's colours.
        intensity: f32,
        /// Takes a world direction to the one that is looked up: it turns the map, or flips its z.
        map_from_world: Mat3,
    },
}

/// A small light that makes glints and lights foam and cloudy water.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    pub(crate) position: Vec3,
    pub(crate) color: Vec3,
}

impl PointLight {
    /// A light at `position`, in m, that has `color` at 1 m and falls with the square of distance.
    pub fn new(position: Vec3, color: Vec3) -> Self {
        Self { position, color }
    }
}

/// A ball around the water whose shadow and caustics are wanted. It may hold a whole level: the sun's view of
/// a large one is fitted to the water that each camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowArea {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
    pub(crate) height: f32,
}

impl ShadowArea {
    /// The ball at `centre` with `radius`, both in m.
    pub fn new(centre: Vec3, radius: f32) -> Self {
        Self { centre, radius, height: 0.0 }
    }

    /// Says how far water may be above the ground that its shadow falls on, m. Without it, a shadow fades out
    /// 400 spacings or 20 m beyond its water. With more than is needed, less water is culled.
    pub fn height(self, height: f32) -> Self {
        Self { height, ..self }
    }
}

impl Default for Lighting {
    /// A sunny day in which a white wall in the sun is a little over 1.
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(-0.4, 0.8, -0.45),
            sun: Vec3::new(1.0, 0.95, 0.85),
            ambient: Vec3::new(0.3, 0.35, 0.42),
            ambient_from_map: 0.0,
            environment: Environment::Gradient {
                zenith: Vec3::new(0.2, 0.4, 0.8),
                horizon: Vec3::new(0.8, 0.9, 1.0),
                ground: Vec3::splat(0.2),
            },
            reflected_height: 1e6,
            point_lights: Vec::new(),
            fog_color: Vec3::splat(0.7),
            fog_density: 0.0,
            fog_falloff: FogFalloff::default(),
            fog_opacity: 1.0,
            shadow_area: None,
            sun_shadows: None,
        }
    }
}

impl Lighting {
    /// The most point lights that can shine on the water at once.
    pub const MOST_POINT_LIGHTS: usize = 16;

    pub(crate) fn check(&self) -> Result<(), Error> {
        let aimed = self.to_sun.try_normalize().is_some();
        require(aimed, "the direction to the sun", "finite and not zero", self.to_sun)?;
        require_color("the sun's colour", self.sun)?;
        require_color("the ambient colour", self.ambient)?;
        require_amount("the map's share of the ambient light", self.ambient_from_map)?;
        require_color("the fog's colour", self.fog_color)?;
        require_amount("the fog's density", self.fog_density)?;
        require(
            (0.0..=1.0).contains(&self.fog_opacity),
            "the fog's opacity",
            "from 0 to 1",
            self.fog_opacity,
        )?;
        if let FogFalloff::Linear { start } = self.fog_falloff {
            require(start.is_finite(), "the fog's start", "finite", start)?;
        }
        require_positive("the reflected height", self.reflected_height)?;
        let lights = self.point_lights.len();
        require(lights <= Self::MOST_POINT_LIGHTS, "the number of point lights", "at most 16", lights)?;
        for light in &self.point_lights {
            require(light.position.is_finite(), "a point light's position", "finite", light.position)?;
            require_color("a point light's colour", light.color)?;
        }
        if let Some(area) = self.shadow_area {
            require(area.centre.is_finite(), "the shadow area's centre", "finite", area.centre)?;
            require_positive("the shadow area's radius", area.radius)?;
            require_amount("the shadow area's height", area.height)?;
        }
        self.sun_shadows.as_ref().map_or(Ok(()), SunShadows::check)?;
        match &self.environment {
            Environment::Gradient { zenith, horizon, ground } => {
                [zenith, horizon, ground].into_iter().try_for_each(|c| require_color("a sky colour", *c))
            }
            Environment::CubeMap { view, intensity, map_from_world } => {
                require(
                    map_from_world.is_finite(),
                    "the environment map's matrix",
                    "finite",
                    map_from_world,
                )?;
                let map = view.texture();
                let cube = map.depth_or_array_layers() >= 6
                    && map.width() == map.height()
                    && map.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
                require(cube, "the environment map", "a cube with TEXTURE_BINDING usage", map.size())?;
                require_amount("the environment map's intensity", *intensity)
            }
        }
    }
}
