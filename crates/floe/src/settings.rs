//! The properties of the liquid and the limits on its motion.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::error::{FARTHEST, Result, check_range, check_vector};

/// Settings that may change between any two ticks. None depends on the spacing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// Gravity, m/s²; at most 1,000 in size.
    pub gravity: Vec3,
    /// Rest density, kg/m³, from 1 to 100,000. The default is 1,000.
    pub density: f32,
    /// Dynamic viscosity, Pa s, from 0 to 1,000. Water is 0.001, honey 10. Thick liquids cost more.
    pub viscosity: f32,
    /// Surface tension, N/m, from 0 to 1,000. Water is 0.072; games exaggerate it. It adds to
    /// `cohesion`, and costs time from `density × gravity × spacing² / 16` up: 1.5 N/m at a spacing of 0.05 m.
    pub surface_tension: f32,
    /// How well the liquid holds together in the air and clings to walls, from 0 to 10. At 0 a splash
    /// is mist; the default of 1 gives water's sheets and drops at any spacing; from 4 up it is slime.
    pub cohesion: f32,
    /// The density of ice, kg/m³, from 1 to 100,000. The default is 917; games lower it so that a raft
    /// carries a player. Freezing keeps volume and velocity, so this changes only mass.
    pub ice_density: f32,
    /// The bending stress at which ice breaks, Pa, from 1,000 up; infinite for ice that only
    /// [`World::shatter`](crate::World::shatter) breaks. The default is 2,000,000, that of clear lake ice.
    pub ice_strength: f32,
    /// How fast heat spreads through water and ice, m²/s, from 0 to 1. The default of 0.0001 is far
    /// above nature's, and lets a raft last minutes. It acts up to `spacing² / tick / 20`.
    pub conduction: f32,
    /// The temperature that the air pulls the surface toward, °C. With `None`, the default, it does not.
    pub air_temperature: Option<f32>,
    /// The mean compression to aim for, from 0.001 to 0.1; the default is 0.01. Violent flow, which
    /// hides it, gets up to twice as much. Four times as much halves the substeps, and makes the water
    /// springier.
    pub compression: f32,
    /// No particle moves faster, m/s, from 0.01 to 1,000. The default is 40.
    pub max_speed: f32,
    /// Pressure, viscosity and surface tension together accelerate no particle more than this, m/s²,
    /// from 1 up. The default is beyond reach; a low one softens splashes and loses momentum.
    pub max_acceleration: f32,
    /// Drag along walls on top of viscosity: shear stress over density times speed squared, from 0
    /// to 1. The default of 0.002 is a smooth wall.
    pub wall_friction: f32,
    /// The share of its speed with which a drop leaves a wall that it hits, from 0 (the default) to 1.
    /// Drops slower than `√(g × spacing)` stay, and so does crushed water.
    pub wall_bounce: f32,
    /// The water meets a collider when their layers share a bit. The default is all.
    pub layers: u32,
    /// Water below this height, in m, is removed and counts as drained. `None` is 25 m under the
    /// lowest thing that the world has held.
    pub kill_height: Option<f32>,
    /// Whether water that has come to rest skips its ticks until it is disturbed. The default is true.
    pub sleep: bool,
    /// Whether a coarse grid carries the bulk of the pressure. The default is true. Without it, deep water
    /// takes more substeps and is less liquid, and there is no suction. Weightless water gets no grid.
    pub coarse_pressure: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            density: 1000.0,
            viscosity: 0.001,
            surface_tension: 0.072,
            cohesion: 1.0,
            ice_density: 917.0,
            ice_strength: 2e6,
            conduction: 1e-4,
            air_temperature: None,
            compression: 0.01,
            max_speed: 40.0,
            max_acceleration: 1e9,
            wall_friction: 0.002,
            wall_bounce: 0.0,
            layers: u32::MAX,
            kill_height: None,
            sleep: true,
            coarse_pressure: true,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        check_vector("gravity", self.gravity, 1000.0, "m/s²")?;
        check_range("density", self.density, 1.0..=1e5, "kg/m³")?;
        check_range("viscosity", self.viscosity, 0.0..=1000.0, "Pa s")?;
        check_range("surface_tension", self.surface_tension, 0.0..=1000.0, "N/m")?;
        check_range("cohesion", self.cohesion, 0.0..=10.0, "")?;
        check_range("ice_density", self.ice_density, 1.0..=1e5, "kg/m³")?;
        check_range("ice_strength", self.ice_strength, 1e3..=f32::INFINITY, "Pa")?;
        check_range("conduction", self.conduction, 0.0..=1.0, "m²/s")?;
        check_range("air_temperature", self.air_temperature.unwrap_or(0.0), -273.15..=10_000.0, "°C")?;
        check_range("compression", self.compression, 0.001..=0.1, "")?;
        check_range("max_speed", self.max_speed, 0.01..=1000.0, "m/s")?;
        check_range("max_acceleration", self.max_acceleration, 1.0..=1e9, "m/s²")?;
        check_range("wall_friction", self.wall_friction, 0.0..=1.0, "")?;
        check_range("wall_bounce", self.wall_bounce, 0.0..=1.0, "")?;
        check_range("kill_height", self.kill_height.unwrap_or(0.0), -FARTHEST..=FARTHEST, "m")
    }
}
