//! A liquid as the solver takes it: plain numbers, found by its number.
//!
//! A particle's *heat* is its enthalpy, in degrees of its liquid. That is its temperature while it is liquid. Below comes
//! a plateau of latent heat, and then the solid, which takes half as much for each degree. It freezes at the bottom of the
//! plateau and melts at the top, so its phase cannot flicker.

use bytemuck::{Pod, Zeroable};

use crate::{
    liquid::{LiquidSet, MAX_LIQUIDS},
    settings::Settings,
};

/// The heat of a particle that has boiled away. The next tick drops it.
pub const STEAM: f32 = 1e5;

/// A solid that melts under this *thaws*, °C: a melting spell or a crack turns it liquid. Stone does not.
pub const ROOM_TEMPERATURE: f32 = 20.0;

/// Stands for a boiling point that is never reached, since a GPU may not have infinities.
const NEVER_BOILS: f32 = STEAM / 2.0;

/// A liquid is placed at this by default, °C, or at least this many degrees within its range.
const USUAL_TEMPERATURE: f32 = 10.0;

/// Where a liquid changes phase, °C, and the latent heats of that over its heat capacity, K.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Phases {
    pub freezing_point: f32,
    pub boiling_point: f32,
    pub fusion: f32,
    pub vaporisation: f32,
}

/// By the liquids' numbers.
pub type PhaseTable = [Phases; MAX_LIQUIDS];

impl Default for Phases {
    fn default() -> Self {
        Self { freezing_point: 0.0, boiling_point: 100.0, fusion: 80.0, vaporisation: 540.0 }
    }
}

impl Phases {
    /// What is hotter than the boiling point has heat to spare, which boils a share of it.
    #[inline]
    pub fn heat_at(&self, celsius: f32) -> f32 {
        if celsius >= self.freezing_point { celsius } else { self.solid_heat_at(celsius) }
    }

    /// That of the solid, which is no warmer than the freezing point.
    #[inline]
    pub fn solid_heat_at(&self, celsius: f32) -> f32 {
        (celsius.min(self.freezing_point) + self.freezing_point) / 2.0 - self.fusion
    }

    #[inline(always)]
    pub fn temperature_of(&self, heat: f32) -> f32 {
        heat.max(self.freezing_point).min(self.boiling_point) + 2.0 * (heat - self.frozen_heat()).min(0.0)
    }

    /// The bottom of the plateau.
    #[inline(always)]
    pub fn frozen_heat(&self) -> f32 {
        self.freezing_point - self.fusion
    }

    #[inline]
    pub fn thaws(&self) -> bool {
        self.freezing_point < ROOM_TEMPERATURE
    }
}

/// The numbers of a [`Liquid`](crate::Liquid), in its units.
#[derive(Clone, Copy, Debug)]
pub struct Substance {
    pub density: f32,
    pub viscosity: f32,
    pub surface_tension: f32,
    pub cohesion: f32,
    pub wall_friction: f32,
    pub wall_bounce: f32,
    pub ice_density: f32,
    pub ice_strength: f32,
    pub conduction: f32,
    pub heat_capacity: f32,
    pub temperature: f32,
    pub phases: Phases,
}

/// Of a `Liquid` or of `Settings`, which have these fields alike.
macro_rules! substance {
    ($of:expr) => {{
        let (of, margin) = ($of, USUAL_TEMPERATURE.min(($of.boiling_point - $of.freezing_point) / 2.0));
        let usual = match USUAL_TEMPERATURE {
            usual if usual <= of.freezing_point => of.freezing_point + margin,
            usual if usual >= of.boiling_point => of.boiling_point - margin,
            usual => usual,
        };
        Substance {
            density: of.density,
            viscosity: of.viscosity,
            surface_tension: of.surface_tension,
            cohesion: of.cohesion,
            wall_friction: of.wall_friction,
            wall_bounce: of.wall_bounce,
            ice_density: of.ice_density,
            ice_strength: of.ice_strength,
            conduction: of.conduction,
            heat_capacity: of.heat_capacity,
            temperature: of.temperature.unwrap_or(usual),
            phases: Phases {
                freezing_point: of.freezing_point,
                boiling_point: of.boiling_point.min(NEVER_BOILS),
                fusion: of.heat_of_fusion / of.heat_capacity,
                vaporisation: of.heat_of_vaporisation / of.heat_capacity,
            },
        }
    }};
}

impl Settings {
    /// A number that no liquid has any more stands for the main one.
    pub(crate) fn substance(&self, number: impl Into<usize>) -> Substance {
        self.liquids
            .get(number.into().wrapping_sub(1))
            .map_or_else(|| substance!(self), |liquid| substance!(liquid))
    }

    pub(crate) fn substances(&self) -> [Substance; MAX_LIQUIDS] {
        std::array::from_fn(|number| self.substance(number))
    }

    pub(crate) fn phases(&self) -> PhaseTable {
        self.substances().map(|it| it.phases)
    }

    /// All that there are.
    pub(crate) fn liquid_set(&self) -> LiquidSet {
        LiquidSet((2 << self.liquids.len()) - 1)
    }

    /// The least and the most of something over some liquids.
    pub(crate) fn range(&self, liquids: LiquidSet, value: impl Fn(Substance) -> f32) -> [f32; 2] {
        liquids.range(|number| value(self.substance(number)))
    }

    /// The number of the liquid that a source names, if that is there; the main one's if it names none.
    pub(crate) fn number_of(&self, name: &Option<String>) -> crate::error::Result<u8> {
        name.as_deref().map_or(Ok(0), |name| self.liquid_number(name))
    }

    /// The liquids that a drain or a query leaves alone, if it picks the one of this name.
    pub(crate) fn all_but(&self, name: &Option<String>) -> LiquidSet {
        let picked = name.as_deref().map(|name| self.liquid_number(name).map_or(0, |it| LiquidSet::of(it).0));
        LiquidSet(picked.map_or(0, |picked| LiquidSet::ALL.0 & !picked))
    }
}
