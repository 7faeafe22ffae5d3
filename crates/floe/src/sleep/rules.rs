//! The distances and speeds by which water sleeps and wakes.

use glam::{IVec3, Vec3};

use super::{footprint::cell_bits, pools::CALM_RMS};
use crate::{
    config::Config,
    geometry::{Bounds, Scale},
    liquid::LiquidSet,
    settings::Settings,
};

/// A census is taken once in so many ticks: while any water sleeps or may be about to, and otherwise. With fewer, they
/// cost more; with more, water wakes for what is further off.
const CENSUS_TICKS: [u32; 2] = [4, 16];

/// Water or a solid within this many spacings wakes a sleeper. It is less than what makes one pool, or a pool would
/// wake the one beside it for nothing.
const TOUCH: f32 = 2.5;

/// Those of one tick, in SI units.
pub struct Rules {
    pub scale: Scale,
    /// See [`cell_bits`].
    pub bits: u32,
    pub tick_seconds: f32,
    pub report_lag: u32,
    pub gravity: Vec3,
    pub max_speed: f32,
    /// The speed at which a bump one spacing high flattens: as a wave, or by creeping if that is slower.
    pub flattening_speed: f32,
    /// The longest time whose heat one pass can carry.
    pub heat_step: f32,
}

impl Rules {
    pub fn new(config: &Config, settings: &Settings, flowing: LiquidSet) -> Self {
        let [_, viscosity] = settings.range(flowing, |it| it.viscosity.max(1e-9) / it.density);
        let (spacing, head) = (config.spacing(), settings.gravity.length() * config.spacing());
        Self {
            scale: config.scale,
            bits: cell_bits(config.scale),
            tick_seconds: config.tick_seconds,
            report_lag: config.report_lag,
            gravity: settings.gravity,
            max_speed: settings.max_speed,
            flattening_speed: head.sqrt().min(head * spacing / viscosity),
            heat_step: crate::thermal::longest_heat_step(settings, spacing),
        }
    }

    /// One over the square of the spacings that calm water goes in a tick.
    pub fn displacement_scale(&self) -> f32 {
        (CALM_RMS * self.flattening_speed * self.tick_seconds / self.scale.spacing()).max(1e-9).powi(-2)
    }

    /// A census is not taken before the water that dozed off by the last one has left.
    pub fn census_ticks(&self, is_watchful: bool) -> u32 {
        CENSUS_TICKS[usize::from(!is_watchful)].max(self.report_lag + 2)
    }

    /// All that touches what is in a box.
    pub fn around(&self, bounds: Bounds) -> Bounds {
        bounds.grown(self.scale.units(TOUCH))
    }

    /// All that water in a box may touch at this speed, before a census tells where it has gone.
    pub fn reach(&self, bounds: Bounds, speed: f32) -> Bounds {
        let seconds = (self.census_ticks(true) + self.report_lag + 1) as f32 * self.tick_seconds;
        let flung = self
            .around(bounds)
            .grown(self.scale.units(speed.min(self.max_speed) * seconds / self.scale.spacing()));
        // Water that lies still is borne by something.
        let is_borne = speed < self.flattening_speed.min(self.gravity.length() * self.tick_seconds);
        let fall = if is_borne {
            IVec3::ZERO
        } else {
            self.scale.to_units(self.gravity * (seconds * seconds / 2.0))
        };
        flung.join(flung.moved(fall))
    }
}
