//! The liquids of a world.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, check_range, check_temperature};

/// The most liquids in one world, the main one included.
pub const MAX_LIQUIDS: usize = 16;

/// A liquid, and the solid that it freezes to.
///
/// A world's main liquid has number 0, and is described by its [`Settings`](crate::Settings). The others are listed in
/// [`Settings::liquids`](crate::Settings::liquids), and are numbered from 1.
///
/// ```
/// use floe::{Liquid, Shape, Water};
/// # let mut world = floe::World::builder(0.1).build()?;
/// let mut brine = Liquid::water().named("brine").mixing_with("water");
/// brine.density = 1200.0;
/// world.add_liquid(brine)?;
/// world.add_liquid(Liquid::lava())?;
/// world.add_water(&Water::new(Shape::Sphere { radius: 0.3 }).liquid("lava"))?;
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default)]
#[non_exhaustive]
pub struct Liquid {
    /// What water, emitters, drains and queries call it.
    pub name: String,
    /// kg/m³, from 1 to 100,000.
    pub density: f32,
    /// Pa s; see [`Settings::viscosity`](crate::Settings::viscosity).
    pub viscosity: f32,
    /// N/m; see [`Settings::surface_tension`](crate::Settings::surface_tension).
    pub surface_tension: f32,
    /// See [`Settings::cohesion`](crate::Settings::cohesion).
    pub cohesion: f32,
    /// See [`Settings::wall_friction`](crate::Settings::wall_friction).
    pub wall_friction: f32,
    /// See [`Settings::wall_bounce`](crate::Settings::wall_bounce).
    pub wall_bounce: f32,
    /// The density of its solid, kg/m³, from 1 to 100,000.
    pub ice_density: f32,
    /// The bending stress at which its solid breaks, Pa, from 1,000 up.
    pub ice_strength: f32,
    /// m²/s; see [`Settings::conduction`](crate::Settings::conduction).
    pub conduction: f32,
    /// °C, from -273.15 to 10,000.
    pub freezing_point: f32,
    /// °C, above the freezing point; infinite for one that never boils.
    pub boiling_point: f32,
    /// The heat that warms a kilogram by a degree, J/(kg K), from 100 to 100,000.
    pub heat_capacity: f32,
    /// The heat that melts a kilogram, J/kg, from 1,000 to 10,000,000.
    pub heat_of_fusion: f32,
    /// The heat that boils a kilogram away, J/kg, from 1,000 to 100,000,000.
    pub heat_of_vaporisation: f32,
    /// What it is placed and poured at unless told otherwise, °C. `None` is 10 °C if it is liquid then, and
    /// otherwise 10 degrees within its range.
    pub temperature: Option<f32>,
    /// The names of the liquids that it mixes with; either of two may name the other. It keeps apart from the rest.
    pub mixes_with: Vec<String>,
}

impl Default for Liquid {
    fn default() -> Self {
        Self::water()
    }
}

impl Liquid {
    /// The names of the [presets](Self::preset).
    pub const PRESETS: [&'static str; 7] = ["water", "oil", "honey", "slime", "lava", "mercury", "wax"];

    /// The preset of this name, if there is one.
    pub fn preset(name: &str) -> Option<Self> {
        let all = [Self::water, Self::oil, Self::honey, Self::slime, Self::lava, Self::mercury, Self::wax];
        Self::PRESETS.iter().position(|&own| own == name).map(|index| all[index]())
    }

    /// What a world's main liquid is by default.
    pub fn water() -> Self {
        Self {
            name: "water".into(),
            density: 1000.0,
            viscosity: 0.001,
            surface_tension: 0.072,
            cohesion: 1.0,
            wall_friction: 0.002,
            wall_bounce: 0.0,
            ice_density: 917.0,
            ice_strength: 2e6,
            conduction: 1e-4,
            freezing_point: 0.0,
            boiling_point: 100.0,
            heat_capacity: 4200.0,
            heat_of_fusion: 336e3,
            heat_of_vaporisation: 2268e3,
            temperature: None,
            mixes_with: Vec::new(),
        }
    }

    /// Lamp oil. It floats on water, and stays liquid in a frost of -20 °C.
    pub fn oil() -> Self {
        Self {
            density: 800.0,
            viscosity: 0.05,
            surface_tension: 0.03,
            ice_density: 850.0,
            ice_strength: 2e5,
            freezing_point: -40.0,
            boiling_point: 250.0,
            heat_capacity: 2000.0,
            heat_of_fusion: 200e3,
            heat_of_vaporisation: 300e3,
            ..Self::water().named("oil")
        }
    }

    /// Thick, and heavier than water.
    pub fn honey() -> Self {
        Self {
            density: 1400.0,
            viscosity: 50.0,
            cohesion: 1.5,
            ice_density: 1400.0,
            freezing_point: -45.0,
            boiling_point: 120.0,
            heat_capacity: 2500.0,
            heat_of_fusion: 100e3,
            ..Self::water().named("honey")
        }
    }

    /// It clings together in blobs, and sinks slowly in water.
    pub fn slime() -> Self {
        Self {
            density: 1100.0,
            viscosity: 10.0,
            cohesion: 4.0,
            ice_density: 1050.0,
            ..Self::water().named("slime")
        }
    }

    /// Basalt at 1,100 °C, which sets to stone at 700.
    pub fn lava() -> Self {
        Self {
            density: 2600.0,
            viscosity: 100.0,
            surface_tension: 0.35,
            ice_density: 2600.0,
            ice_strength: 1.5e7,
            freezing_point: 700.0,
            boiling_point: 3000.0,
            heat_capacity: 1200.0,
            heat_of_fusion: 400e3,
            heat_of_vaporisation: 10e6,
            temperature: Some(1100.0),
            ..Self::water().named("lava")
        }
    }

    /// So dense that iron floats on it.
    pub fn mercury() -> Self {
        Self {
            density: 13_500.0,
            viscosity: 0.0015,
            surface_tension: 0.49,
            cohesion: 2.0,
            ice_density: 14_200.0,
            conduction: 1e-3,
            freezing_point: -39.0,
            boiling_point: 357.0,
            heat_capacity: 140.0,
            heat_of_fusion: 11.4e3,
            heat_of_vaporisation: 295e3,
            ..Self::water().named("mercury")
        }
    }

    /// Paraffin at 80 °C, which sets at 60 and floats either way.
    pub fn wax() -> Self {
        Self {
            density: 800.0,
            viscosity: 0.01,
            surface_tension: 0.03,
            ice_density: 900.0,
            ice_strength: 1e6,
            freezing_point: 60.0,
            boiling_point: 370.0,
            heat_capacity: 2500.0,
            heat_of_fusion: 200e3,
            heat_of_vaporisation: 300e3,
            temperature: Some(80.0),
            ..Self::water().named("wax")
        }
    }

    /// The same under another name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Has it [mix with](Self::mixes_with) one more liquid.
    pub fn mixing_with(mut self, name: impl Into<String>) -> Self {
        self.mixes_with.push(name.into());
        self
    }

    /// Refuses values past their limits.
    pub(crate) fn check(&self) -> Result<()> {
        check_range("density", self.density, 1.0..=1e5, "kg/m³")?;
        check_range("viscosity", self.viscosity, 0.0..=1000.0, "Pa s")?;
        check_range("surface_tension", self.surface_tension, 0.0..=1000.0, "N/m")?;
        check_range("cohesion", self.cohesion, 0.0..=10.0, "")?;
        check_range("wall_friction", self.wall_friction, 0.0..=1.0, "")?;
        check_range("wall_bounce", self.wall_bounce, 0.0..=1.0, "")?;
        check_range("ice_density", self.ice_density, 1.0..=1e5, "kg/m³")?;
        check_range("ice_strength", self.ice_strength, 1e3..=f32::INFINITY, "Pa")?;
        check_range("conduction", self.conduction, 0.0..=1.0, "m²/s")?;
        check_range("freezing_point", self.freezing_point, -273.15..=10_000.0, "°C")?;
        check_range("boiling_point", self.boiling_point, self.freezing_point + 1.0..=f32::INFINITY, "°C")?;
        check_range("heat_capacity", self.heat_capacity, 100.0..=1e5, "J/(kg K)")?;
        check_range("heat_of_fusion", self.heat_of_fusion, 1e3..=1e7, "J/kg")?;
        check_range("heat_of_vaporisation", self.heat_of_vaporisation, 1e3..=1e8, "J/kg")?;
        self.temperature.map_or(Ok(()), check_temperature)
    }
}

/// The number of the liquid of this name, among these in order. Of two with one name, the later counts.
pub(crate) fn number_among<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<u8> {
    let found = (0..).zip(names.clone()).filter(|&(_, own)| own == name).last();
    found.map(|(number, _)| number).ok_or_else(|| {
        let likeness =
            |own: &&str| (strsim::jaro_winkler(&name.to_lowercase(), &own.to_lowercase()) * 1e3) as u32;
        let advice = match names.clone().max_by_key(likeness).filter(|own| likeness(own) > 800) {
            Some(own) => format!("did you mean `{own}`?"),
            None if Liquid::PRESETS.contains(&name) => "add that preset to the liquids first".into(),
            None => format!("there is only `{}`", Vec::from_iter(names).join("`, `")),
        };
        Error::UnknownLiquid { name: name.into(), advice }
    })
}

/// Some of a world's liquids, as a bit for each number.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct LiquidSet(pub u32);

impl LiquidSet {
    pub const ALL: Self = Self((1 << MAX_LIQUIDS) - 1);

    #[inline(always)]
    pub fn of(liquid: u8) -> Self {
        Self(1 << liquid)
    }

    #[inline(always)]
    pub fn has(self, liquid: u8) -> bool {
        self.0 >> liquid & 1 != 0
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Their numbers. An empty set stands for the main liquid.
    pub fn numbers(self) -> impl Iterator<Item = usize> + Clone {
        let without_first = |&left: &u32| Some(left & (left - 1)).filter(|&left| left != 0);
        std::iter::successors(Some((self.0 & Self::ALL.0).max(1)), without_first)
            .map(|left| left.trailing_zeros() as usize)
    }

    /// The least and the most of something over them.
    pub fn range(self, value: impl Fn(usize) -> f32) -> [f32; 2] {
        self.numbers().map(value).fold([f32::MAX, f32::MIN], |[min, max], it| [min.min(it), max.max(it)])
    }
}
