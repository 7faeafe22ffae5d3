//! What a tick adds up over its particles.

use bytemuck::{Pod, Zeroable};
use glam::IVec3;

use super::Attributes;
use crate::{geometry::Bounds, liquid::LiquidSet, params::Params};

/// Integer sums and extremes only, so that the order of adding does not matter.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Statistics {
    pub min: IVec3,
    pub particles: u32,
    pub max: IVec3,
    pub drained: u32,
    /// Emitted particles that found their place taken.
    pub rejected: u32,
    /// The sum of compressions outside rigid ice, times [`Self::COMPRESSION_SCALE`].
    pub compression: u32,
    /// The sum of squared compressions, times [`Self::SQUARE_SCALE`].
    pub compression_squared: u32,
    pub max_speed: f32,
    /// How many particles may be due to join or leave rigid ice, and how many did. If the readback has
    /// no room for the first number, all wait.
    pub changes_due: u32,
    pub changes: u32,
    pub frozen: u32,
    /// Liquid only.
    pub paused: u32,
    /// The sum of speeds over that of sound, squared; times [`Self::SQUARE_SCALE`], and at most [`Self::MAX_TERM`] each.
    pub square_mach: u32,
    /// Eased particles that are so compressed that an emitter beside them would hold back.
    pub crowded: u32,
    /// The sum of each particle's [hash](super::Record::hash).
    pub hash: u32,
    /// Those of the `paused` that doze.
    pub dozing: u32,
    /// On a GPU: the cells of the census, and the particles collected. Either may be more than there was room for.
    pub cells: u32,
    pub collected: u32,
    /// Steam that has left.
    pub evaporated: u32,
    /// The liquids of which some is not rigid.
    pub flowing: LiquidSet,
}

impl Default for Statistics {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Statistics {
    /// As fine as the most particles at the highest compression allow.
    pub const COMPRESSION_SCALE: f32 = 1024.0;
    pub const SQUARE_SCALE: f32 = 4096.0;
    pub const DISPLACEMENT_SCALE: f32 = 8.0;
    /// No particle adds more to a sum of squares, so that 32 bits hold that of the most particles.
    pub const MAX_TERM: f32 = 255.0;

    pub const EMPTY: Self = Self {
        min: IVec3::MAX,
        particles: 0,
        max: IVec3::MIN,
        drained: 0,
        rejected: 0,
        compression: 0,
        compression_squared: 0,
        max_speed: 0.0,
        changes_due: 0,
        changes: 0,
        frozen: 0,
        paused: 0,
        square_mach: 0,
        crowded: 0,
        hash: 0,
        dozing: 0,
        cells: 0,
        collected: 0,
        evaporated: 0,
        flowing: LiquidSet(0),
    };

    /// Joins what is counted before the heat stage.
    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            particles: self.particles + other.particles,
            max: self.max.max(other.max),
            drained: self.drained + other.drained,
            rejected: self.rejected + other.rejected,
            evaporated: self.evaporated + other.evaporated,
            flowing: self.flowing.join(other.flowing),
            compression: self.compression + other.compression,
            compression_squared: self.compression_squared + other.compression_squared,
            max_speed: self.max_speed.max(other.max_speed),
            crowded: self.crowded + other.crowded,
            hash: self.hash.wrapping_add(other.hash),
            dozing: self.dozing + other.dozing,
            paused: self.paused + other.paused,
            square_mach: self.square_mach + other.square_mach,
            ..self
        }
    }

    /// Added to a particle's terms, so that those finer than the scale still add up.
    #[inline(always)]
    pub fn dither(own: &Attributes) -> f32 {
        (own.id.wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32
    }

    /// How far a particle has gone to get to a position, squared, in units of what calm water does; times
    /// [`Self::DISPLACEMENT_SCALE`].
    #[inline(always)]
    pub fn displacement_term(position: IVec3, own: &Attributes, params: &Params) -> u32 {
        let travel = position.wrapping_sub(own.previous).as_vec3() * params.spacings_per_unit;
        let term = travel.length_squared() * params.displacement_scale * Self::DISPLACEMENT_SCALE;
        (term.min(Self::MAX_TERM) + Self::dither(own)) as u32
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min, max: self.max }
    }

    /// How many particles could flow. Among very few, means would be noise.
    fn flowing(&self) -> f32 {
        let still = self.frozen.saturating_add(self.paused);
        self.particles.saturating_sub(still).max(self.particles / 16).max(1) as f32
    }

    pub fn mean_compression(&self) -> f32 {
        self.compression as f32 / Self::COMPRESSION_SCALE / self.flowing()
    }

    /// The mean square of the speed over that of sound.
    pub fn mean_square_mach(&self) -> f32 {
        self.square_mach as f32 / Self::SQUARE_SCALE / self.flowing()
    }

    /// The mean in which each particle counts by its own compression: it sees a deep well in a
    /// wide, shallow lake.
    pub fn weighted_compression(&self) -> f32 {
        let sum = self.compression as f32 / Self::COMPRESSION_SCALE;
        // A handful of particles in a collision says nothing about depth.
        self.compression_squared as f32 / Self::SQUARE_SCALE / (sum + 2.0)
    }
}
