//! What a plan holds of a program.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{Grid, Program, When};
use crate::params::Params;

/// All that the stages of one tick read, apart from the water.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub program: Arc<Program>,
    pub labels: Arc<[&'static str]>,
    pub parameters: Vec<Vec4>,
    /// `None` where an array has its initial items.
    pub arrays: Vec<Option<Arc<Vec<f32>>>>,
    pub grids: Vec<Grid>,
    pub is_settling: bool,
    /// When the tick starts, s.
    pub start: f64,
    /// m.
    pub spacing: f32,
    /// Of the main liquid: kg/m³, and °C.
    pub rest_density: f32,
    pub usual_temperature: f32,
    /// How many liquids the world has, and the number of each that the program names. One that is gone has none of them.
    pub liquid_count: u32,
    pub liquids: Vec<u8>,
    /// m/s².
    pub gravity: Vec3,
}

impl Inputs {
    pub fn items(&self, array: usize) -> &[f32] {
        self.arrays[array].as_deref().unwrap_or(&self.program.items[array])
    }

    /// Only new particles get their stages while the water settles.
    pub fn runs(&self, when: When) -> bool {
        when == When::Spawn || !self.is_settling
    }

    /// The time at which stages see the water, and the time that they act for; s.
    pub fn clock(&self, when: When, substep: u32, params: &Params) -> (f32, f32) {
        let (since, seconds) = match when {
            When::Spawn => (0.0, params.tick_seconds),
            When::Substep => (substep as f32 * params.dt, params.dt),
            When::Tick => (params.tick_seconds, params.tick_seconds),
        };
        ((self.start + f64::from(since)) as f32, seconds)
    }

    /// The main liquid's pressure at a compression of one, Pa.
    pub fn stiffness(&self, params: &Params) -> f32 {
        self.rest_density * params.pressure_kick / params.dt * self.spacing.powi(2)
    }
}
