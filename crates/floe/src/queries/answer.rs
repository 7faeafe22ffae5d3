//! What queries find.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    key::{BodyId, Key},
    liquid::MAX_LIQUIDS,
};

/// What a query found at the end of one tick. Only the part that was asked for is there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub(crate) tick: u64,
    pub(crate) heights: Vec<Column>,
    pub(crate) volume: Option<Volume>,
    pub(crate) hit: Option<Hit>,
    pub(crate) immersion: Option<Immersion>,
    pub(crate) noise: Option<Noise>,
    /// Whether the last event of a volume was that water entered.
    pub(crate) is_wet: bool,
    /// For an immersion: the mean level that pressure has told of, in m, and over how many seconds.
    pub(crate) surface: Option<(f32, f32)>,
}

impl Answer {
    /// How many ticks had run when this was measured.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The columns of [`Query::heights`](super::Query::heights): a row along +x, then the next along +z.
    pub fn heights(&self) -> &[Column] {
        &self.heights
    }

    /// What is inside the shape of [`Query::volume`](super::Query::volume).
    pub fn volume(&self) -> Option<Volume> {
        self.volume
    }

    /// Where [`Query::ray`](super::Query::ray) first meets water or ice, if it does.
    pub fn hit(&self) -> Option<Hit> {
        self.hit
    }

    /// How deep the collider of [`Query::immersion`](super::Query::immersion) is.
    pub fn immersion(&self) -> Option<Immersion> {
        self.immersion
    }

    /// What [`Query::noise`](super::Query::noise) hears.
    pub fn noise(&self) -> Option<Noise> {
        self.noise
    }
}

/// The top of what stands in one column. Heights are the world's y, in m.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Column {
    /// The top of the liquid, if there is any but spray.
    pub water: Option<f32>,
    /// The top of the ice, if there is any.
    pub ice: Option<f32>,
}

/// What is inside a shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Volume {
    /// Liquid of all kinds, m³.
    pub water: f32,
    /// Ice and other solids, m³.
    pub ice: f32,
    /// The liquid's mean velocity, m/s; zero if there is none.
    pub velocity: Vec3,
    /// How much there is of each liquid, by its [number](crate::Settings::liquid_number), m³.
    #[serde(default)]
    pub liquids: [f32; MAX_LIQUIDS],
    /// The same of each one's solid.
    #[serde(default)]
    pub solids: [f32; MAX_LIQUIDS],
}

/// Where a ray meets water or ice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// From the ray's start, m; zero if it starts inside.
    pub distance: f32,
    /// In the world, m.
    pub position: Vec3,
    /// Whether it met ice first.
    pub is_ice: bool,
    /// The [number](crate::Settings::liquid_number) of the liquid that it met, or that the ice froze from.
    #[serde(default)]
    pub liquid: u8,
}

/// How far a collider or a shape is under the water around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Immersion {
    /// From its lowest point up to the surface, m; at most its height.
    pub depth: f32,
    /// That depth over its height, from 0 to 1.
    pub share: f32,
    /// From its lowest point up to the surface however far that is, m. Under a ceiling, it is up to the level of the
    /// open water that presses on it.
    #[serde(default)]
    pub full_depth: f32,
    /// The mean velocity of the water around it, m/s; zero if there is none.
    #[serde(default)]
    pub current: Vec3,
    /// The [number](crate::Settings::liquid_number) of the liquid that most of that is, if there is any.
    #[serde(default)]
    pub liquid: Option<u8>,
}

/// How loud the water is near a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Noise {
    /// The rate at which it takes blows, W, over the last tenth of a second. Those further off count for less. Still water gives 0.
    pub power: f32,
    /// Where that comes from on average, m.
    pub position: Vec3,
}

/// Something that happened in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// A volume query has come to hold liquid: four particles or more, so that spray does not count.
    #[non_exhaustive]
    Entered {
        /// The query.
        key: Key,
        /// How many ticks had run.
        tick: u64,
    },
    /// A volume query that water had entered holds none any more.
    #[non_exhaustive]
    Left {
        /// The query.
        key: Key,
        /// How many ticks had run.
        tick: u64,
    },
    /// Water was struck hard, or a body went through its surface. A long splash gives one in each tick, and a wide one several.
    #[non_exhaustive]
    Splash {
        /// Its middle, m.
        position: Vec3,
        /// Its strength: the energy of the water's sudden change of velocity, J.
        energy: f32,
        /// The moving collider or piece of ice that made it, if one did.
        #[serde(default)]
        body: Option<BodyId>,
        /// How many ticks had run.
        tick: u64,
    },
    /// Liquid boiled away. A wide patch gives several in a tick.
    #[non_exhaustive]
    Boiled {
        /// The middle of where it did, m.
        position: Vec3,
        /// How much liquid, m³.
        volume: f32,
        /// Its [number](crate::Settings::liquid_number).
        liquid: u8,
        /// How many ticks had run.
        tick: u64,
    },
}
