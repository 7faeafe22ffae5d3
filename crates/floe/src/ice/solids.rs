//! What the solid of each liquid weighs and bears.

use crate::{geometry::Scale, liquid::MAX_LIQUIDS, settings::Settings};

#[derive(Clone, Copy, Debug)]
pub struct Solids {
    /// Of a particle, kg.
    pub masses: [f32; MAX_LIQUIDS],
    /// Pa.
    pub strengths: [f32; MAX_LIQUIDS],
}

impl Solids {
    pub fn new(settings: &Settings, scale: Scale) -> Self {
        let all = settings.substances();
        Self {
            masses: all.map(|it| it.ice_density * scale.spacing().powi(3)),
            strengths: all.map(|it| it.ice_strength),
        }
    }

    pub fn mass(&self, liquid: u8) -> f32 {
        self.masses[usize::from(liquid)]
    }

    pub fn strength(&self, liquid: u8) -> f32 {
        self.strengths[usize::from(liquid)]
    }
}
