//! The numbers that a world is built with, and those that follow from them and its settings.

use glam::Vec3;

use crate::{
    geometry::Scale,
    liquid::{LiquidSet, MAX_LIQUIDS},
    settings::Settings,
};

/// A particle's origin has 24 bits.
pub const MAX_CAPACITY: u32 = 16_000_000;

/// What a [`WorldBuilder`](crate::WorldBuilder) chose.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub scale: Scale,
    pub capacity: u32,
    /// The most that a backend holds at one time.
    pub awake_capacity: u32,
    pub tick_seconds: f32,
    pub report_lag: u32,
    /// J.
    pub splash_threshold: Option<f32>,
}

/// What turns the solver's sums into SI.
#[derive(Clone, Copy)]
pub struct Conditions {
    /// m.
    pub spacing: f32,
    pub tick_seconds: f32,
    /// From a push to the host's feeling it, s.
    pub delay: f32,
    /// That of the main liquid, kg, and each liquid's over that.
    pub particle_mass: f32,
    pub densities: Densities,
    /// m/s².
    pub gravity: Vec3,
}

#[derive(Clone, Copy)]
pub struct Densities([f32; MAX_LIQUIDS]);

impl Conditions {
    /// The mass of a particle of the heaviest of some liquids, kg.
    pub fn heaviest(&self, liquids: LiquidSet) -> f32 {
        self.particle_mass * liquids.range(|number| self.densities.0[number])[1]
    }
}

impl Config {
    /// m.
    pub fn spacing(&self) -> f32 {
        self.scale.spacing()
    }

    pub fn conditions(&self, settings: &Settings) -> Conditions {
        Conditions {
            spacing: self.spacing(),
            tick_seconds: self.tick_seconds,
            delay: (self.report_lag + 1) as f32 * self.tick_seconds,
            particle_mass: settings.density * self.spacing().powi(3),
            densities: Densities(settings.substances().map(|it| it.density / settings.density)),
            gravity: settings.gravity,
        }
    }
}
