//! Sources of heat and cold.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{conduction::MAX_CONDUCTION, heat::DEFAULT_RATE};
use crate::{
    error::{FARTHEST, Result, check_range, check_temperature},
    geometry::{Bounds, MeshStore, Pose, Primitive, Shape},
    key::Key,
    params::Params,
    settings::Settings,
    substance::Phases,
};

/// The rate at which the air pulls on the surface, 1/s. Far above nature's, so that a cold level shows.
const AIR_RATE: f32 = 1.0;

/// A readback has room for at least this many changes of phase, and for one in so many particles. With
/// less, a growing frost waits for room more often; with more, every tick copies more from the GPU.
const MIN_CHANGES: u32 = 4096;
const SHARE_OF_CHANGES: u32 = 16;

/// Pulls the water and ice inside a shape toward a temperature.
///
/// ```
/// use floe::{Heat, Shape, glam::vec3};
/// # let mut world = floe::World::builder(0.1).build()?;
/// let frost = Heat::new(Shape::Sphere { radius: 0.5 }, -20.0);
/// world.set_heat(0, frost.at(vec3(1.0, 0.5, 0.0)))?;
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    temperature: f32,
    rate: f32,
    /// As in a [`HeatZone`].
    kind: u32,
}

impl Heat {
    /// A source of this shape at the origin; °C.
    pub fn new(shape: Shape, celsius: f32) -> Self {
        Self {
            shape,
            pose: Pose::IDENTITY,
            temperature: celsius,
            rate: DEFAULT_RATE,
            kind: HeatZone::GRADUAL,
        }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// The degrees of heat that flow in a second for each degree of difference, up to 1,000,000.
    /// Freezing or melting water takes 80, and boiling it 540. At the default of 24, -20 °C freezes water of 10 °C in 0.2 s.
    pub fn rate(mut self, per_second: f32) -> Self {
        self.rate = per_second;
        self
    }

    /// One that sets the phase at once, within a shape.
    pub(crate) fn spell(kind: u32, shape: Shape, pose: Pose) -> Self {
        Self { kind, ..Self::new(shape, 0.0).at(pose) }
    }

    pub(crate) fn spell_everywhere(kind: u32) -> Self {
        Self::spell(kind, Shape::Cuboid { size: Vec3::splat(8.0 * FARTHEST) }, Pose::IDENTITY)
    }

    /// Its temperature and its rate.
    pub(crate) fn strength(&self) -> [f32; 2] {
        [self.temperature, self.rate]
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_temperature(self.temperature)?;
        check_range("rate", self.rate, 0.0..=1e6, "1/s")
    }
}

/// One primitive of a source of heat, as kernels see it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct HeatZone {
    pub zone: Primitive,
    pub kind: u32,
    /// °C.
    pub temperature: f32,
    /// Its rate times the tick.
    pub strength: f32,
    pub padding: u32,
}

impl HeatZone {
    /// It pulls toward its temperature, or sets the phase at once.
    pub const GRADUAL: u32 = 0;
    pub const FREEZES: u32 = 1;
    pub const MELTS: u32 = 2;

    pub fn is_spell(&self) -> bool {
        self.kind != Self::GRADUAL
    }
}

/// The sources that a host has set.
#[derive(Debug, Default)]
pub struct HeatSources {
    pub steady: BTreeMap<Key, Heat>,
    /// Freezing and melting for the next tick alone.
    pub spells: Vec<Heat>,
}

impl HeatSources {
    /// Adds those that reach into `region` to a tick's `zones`, and uses up the spells.
    pub fn gather(
        &mut self,
        region: Bounds,
        tick_seconds: f32,
        meshes: &mut MeshStore,
        zones: &mut Vec<HeatZone>,
    ) {
        for &Heat { ref shape, pose, temperature, rate, kind } in self.steady.values().chain(&self.spells) {
            meshes.zones(shape, pose, region, |zone| {
                zones.push(HeatZone { zone, kind, temperature, strength: rate * tick_seconds, padding: 0 });
            });
        }
        self.spells.clear();
    }
}

/// What the host knows of the water's heat.
#[derive(Clone, Debug, Default)]
pub struct HeatState {
    /// The temperature of all water so far, until heat has had to be simulated; °C.
    pub only_temperature: Option<f32>,
    /// Whether it has. It costs nothing until then.
    pub is_active: bool,
    /// Of all water and all sources so far, °C. Nothing boils at more than that.
    pub hottest: Option<f32>,
    /// How many particles were due to change phase in the last tick reported.
    pub changes_due: u32,
}

impl HeatState {
    /// Notes new water of this heat.
    pub fn note(&mut self, heat: f32, phases: &Phases) {
        let celsius = phases.temperature_of(heat).max(heat);
        self.hottest = Some(self.hottest.map_or(celsius, |hottest| hottest.max(celsius)));
        self.is_active |= *self.only_temperature.get_or_insert(celsius) != celsius
            || !(phases.freezing_point..=phases.boiling_point).contains(&heat);
    }

    /// Notes something that pulls the water toward a temperature in °C.
    pub fn note_source(&mut self, celsius: f32) {
        (self.is_active, self.hottest) =
            (true, Some(self.hottest.map_or(celsius, |hottest| hottest.max(celsius))));
    }

    /// How many changes of phase a tick needs room for, with these zones and this many new particles.
    ///
    /// Room for all would cost a long copy from the GPU in every tick, so a sudden great change that no
    /// spell announced waits until a report has told of it.
    pub fn max_changes(&self, zones: &[HeatZone], spawned: u32, slots: u32) -> u32 {
        let has_spell = zones.iter().any(HeatZone::is_spell);
        let expected =
            if has_spell { u32::MAX } else { self.changes_due.saturating_mul(2).saturating_add(spawned) };
        expected.max(MIN_CHANGES).max(slots / SHARE_OF_CHANGES).min(slots)
    }
}

/// The longest time whose heat one pass can carry, s.
pub fn longest_heat_step(settings: &Settings, spacing: f32) -> f32 {
    let [_, conduction] = settings.range(settings.liquid_set(), |it| it.conduction);
    (MAX_CONDUCTION * spacing.powi(2) / conduction).min(AIR_RATE.recip())
}

/// Fills in the parameters of a tick of so many seconds.
pub fn set_heat_params(params: &mut Params, settings: &Settings, spacing: f32, seconds: f32) {
    for (liquid, substance) in params.liquids.iter_mut().zip(settings.substances()) {
        liquid.phases = substance.phases;
        liquid.conduction = (substance.conduction * seconds / spacing.powi(2)).min(MAX_CONDUCTION);
        liquid.heat_capacity = liquid.density * (substance.heat_capacity / settings.heat_capacity);
    }
    params.air_temperature = settings.air_temperature.unwrap_or(0.0);
    params.air_strength = settings.air_temperature.map_or(0.0, |_| AIR_RATE * seconds);
}
