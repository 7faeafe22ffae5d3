//! Liquids.

use crate::{
    liquid::LiquidSet,
    snapshot::convert::{Stores, stored},
};

stored! {
    struct Liquid = crate::liquid::Liquid {
        name: String => name,
        density: f32 => density,
        viscosity: f32 => viscosity,
        surface_tension: f32 => surface_tension,
        cohesion: f32 => cohesion,
        wall_friction: f32 => wall_friction,
        wall_bounce: f32 => wall_bounce,
        ice_density: f32 => ice_density,
        ice_strength: f32 => ice_strength,
        conduction: f32 => conduction,
        freezing_point: f32 => freezing_point,
        boiling_point: f32 => boiling_point,
        heat_capacity: f32 => heat_capacity,
        heat_of_fusion: f32 => heat_of_fusion,
        heat_of_vaporisation: f32 => heat_of_vaporisation,
        temperature: Option<f32> => temperature,
        mixes_with: Vec<String> => mixes_with,
    }
}

stored! {
    struct Phases = crate::substance::Phases {
        freezing_point: f32 => freezing_point,
        boiling_point: f32 => boiling_point,
        fusion: f32 => fusion,
        vaporisation: f32 => vaporisation,
    }
}

impl Stores<LiquidSet> for u32 {
    fn save(liquids: &LiquidSet) -> Self {
        liquids.0
    }

    fn load(self) -> LiquidSet {
        LiquidSet(self & LiquidSet::ALL.0)
    }
}

/// These three are what version 1 took water to have.
pub fn heat_capacity() -> f32 {
    4200.0
}

pub fn heat_of_fusion() -> f32 {
    80.0 * heat_capacity()
}

pub fn heat_of_vaporisation() -> f32 {
    540.0 * heat_capacity()
}
