//! The properties of the liquid and the limits on its motion.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, FARTHEST, Result, check_range, check_vector},
    liquid::{Liquid, MAX_LIQUIDS, number_among},
};

const MAIN_NAME: &str = "water";

/// Settings that may change between any two ticks. None depends on the spacing.
///
/// Those that a [`Liquid`] has too describe the main liquid, which has number 0 and the name "water".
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
    /// above nature's, and lets a raft last minutes. It acts up to `spacing² / tick / 20`. From 100 °C up
    /// it grows with the cube of the absolute temperature, as radiation does.
    pub conduction: f32,
    /// °C, from -273.15 to 10,000; 0 by default.
    pub freezing_point: f32,
    /// °C; 100 by default, and infinite for a liquid that never boils.
    pub boiling_point: f32,
    /// See [`Liquid::heat_capacity`].
    pub heat_capacity: f32,
    /// See [`Liquid::heat_of_fusion`].
    pub heat_of_fusion: f32,
    /// See [`Liquid::heat_of_vaporisation`].
    pub heat_of_vaporisation: f32,
    /// See [`Liquid::temperature`].
    pub temperature: Option<f32>,
    /// The other liquids, at most 15. They are numbered from 1 in this order, and particles keep their numbers, so add new
    /// ones at the end.
    pub liquids: Vec<Liquid>,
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

/// Makes a `Liquid` or `Settings` from the fields that they share, and these others.
macro_rules! with_liquid_of {
    ($from:expr => $to:ident { $($rest:tt)* }) => {
        with_liquid_of!(
            $from, $to, [$($rest)*], density, viscosity, surface_tension, cohesion, wall_friction, wall_bounce, ice_density,
            ice_strength, conduction, freezing_point, boiling_point, heat_capacity, heat_of_fusion, heat_of_vaporisation,
            temperature
        )
    };
    ($from:expr, $to:ident, [$($rest:tt)*], $($field:ident),+) => {
        $to { $($field: $from.$field,)+ $($rest)* }
    };
}

impl Default for Settings {
    fn default() -> Self {
        let water = Liquid::water();
        with_liquid_of!(water => Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            liquids: Vec::new(),
            air_temperature: None,
            compression: 0.01,
            max_speed: 40.0,
            max_acceleration: 1e9,
            layers: u32::MAX,
            kill_height: None,
            sleep: true,
            coarse_pressure: true,
        })
    }
}

impl Settings {
    /// The main liquid.
    pub fn main_liquid(&self) -> Liquid {
        with_liquid_of!(self => Liquid { name: MAIN_NAME.into(), mixes_with: Vec::new() })
    }

    /// Gives the main liquid the numbers of another. It keeps its name.
    pub fn set_main_liquid(&mut self, liquid: &Liquid) {
        *self = with_liquid_of!(liquid => Self { ..self.clone() });
    }

    /// The names of all liquids, in order of their numbers.
    pub fn liquid_names(&self) -> impl Iterator<Item = &str> + Clone {
        [MAIN_NAME].into_iter().chain(self.liquids.iter().map(|liquid| liquid.name.as_str()))
    }

    /// The number of the liquid of this name. "water" is the main one, unless another is called so.
    pub fn liquid_number(&self, name: &str) -> Result<u8> {
        number_among(name, self.liquid_names())
    }

    fn check_liquids(&self) -> Result<()> {
        check_range("liquids", self.liquids.len(), 0..=MAX_LIQUIDS - 1, "beside the main one")?;
        self.main_liquid().check()?;
        for (number, liquid) in (1..).zip(&self.liquids) {
            let name = &liquid.name;
            if name.is_empty() || name.contains(char::is_control) || self.liquid_number(name)? != number {
                return Err(Error::invalid(
                    "name",
                    format_args!("{name:?}"),
                    "one line that no other liquid has",
                ));
            }
            liquid.check().map_err(|error| match error {
                Error::Invalid { name: key, value, wanted } => {
                    Error::Invalid { name: key, value: format!("{value} for `{name}`"), wanted }
                }
                other => other,
            })?;
            liquid.mixes_with.iter().try_for_each(|other| self.liquid_number(other).map(drop))?;
        }
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_vector("gravity", self.gravity, 1000.0, "m/s²")?;
        self.check_liquids()?;
        check_range("air_temperature", self.air_temperature.unwrap_or(0.0), -273.15..=10_000.0, "°C")?;
        check_range("compression", self.compression, 0.001..=0.1, "")?;
        check_range("max_speed", self.max_speed, 0.01..=1000.0, "m/s")?;
        check_range("max_acceleration", self.max_acceleration, 1.0..=1e9, "m/s²")?;
        check_range("kill_height", self.kill_height.unwrap_or(0.0), -FARTHEST..=FARTHEST, "m")
    }
}
