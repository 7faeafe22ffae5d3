//! Water that has come to rest skips its ticks until something disturbs it, and so does water in a [`pause`].
//!
//! It sleeps as a whole. Were only its calm parts held still, they would stop a small wave as walls do.

pub mod pause;
mod surroundings;

pub use pause::Pause;
pub use surroundings::Surroundings;

use crate::{config::Config, geometry::Bounds, particles::Statistics, settings::Settings};

/// Calm water's rms speed, and that of its fastest particle, are under these shares of [`ripple_speed`]. With
/// less, the particles' own noise keeps it awake; with more, ripples stop in plain sight.
const CALM_RMS: f32 = 0.008;
const CALM_FASTEST: f32 = 0.2;

/// The water must be calm for a quarter of its slowest wave's period, within these bounds; s. With less, a
/// wave is caught as it turns; with more, still water costs its ticks for longer.
const CALM_SECONDS: [f32; 2] = [1.0, 10.0];

/// A free body wakes the water once it has moved this many spacings. With less, an engine's jitter wakes
/// it; with more, the body sinks into water that then bursts out.
const MAX_CREEP: f32 = 0.02;

/// Sleeping water that conducts heat runs one tick in this many, for the heat of them all. With fewer it
/// saves less, and with more ice grows in visible steps.
const HEAT_STRIDE: u32 = 8;

#[derive(Clone, Debug, Default)]
pub struct Sleep {
    /// For how long the reports have been calm.
    pub calm_seconds: f32,
    /// Of all that stood in the water in the last tick.
    pub fingerprint: u32,
    /// How far free bodies may have moved in the ticks skipped, in spacings.
    pub crept: f32,
    /// The ticks skipped since the last that ran, up to [`HEAT_STRIDE`].
    pub skipped: u32,
}

/// What becomes of a tick.
pub struct Decision {
    pub is_asleep: bool,
    pub is_skipped: bool,
    /// How many ticks' heat it carries, if it runs.
    pub heat_ticks: u32,
}

/// The speed at which a bump one spacing high flattens, m/s: as a wave, or by creeping if that is slower.
fn ripple_speed(settings: &Settings, spacing: f32) -> f32 {
    let head = settings.gravity.length() * spacing;
    head.sqrt().min(head * spacing * settings.density / settings.viscosity.max(1e-9))
}

/// One over the square of the spacings that calm water goes in a tick.
pub fn displacement_scale(config: &Config, settings: &Settings) -> f32 {
    let speed = CALM_RMS * ripple_speed(settings, config.spacing());
    (speed * config.tick_seconds / config.spacing()).max(1e-9).powi(-2)
}

/// A wave is slowest as it turns, and a long one takes long to turn.
fn calm_seconds_needed(water: Bounds, config: &Config, settings: &Settings) -> f32 {
    let size = config.scale.to_metres(water.size()) + config.spacing();
    let crossing = size.max_element() / (settings.gravity.length() * size.y).sqrt();
    (crossing / 2.0).clamp(CALM_SECONDS[0], CALM_SECONDS[1])
}

impl Sleep {
    /// Learns from a tick that ran.
    pub fn observe(&mut self, statistics: &Statistics, settings: &Settings, spacing: f32, tick_seconds: f32) {
        let is_calm = statistics.mean_square_displacement() < 1.0
            && statistics.max_speed * spacing < CALM_FASTEST * ripple_speed(settings, spacing);
        self.calm_seconds =
            if is_calm { self.calm_seconds + tick_seconds } else { self.calm_seconds.min(0.0) };
    }

    /// Keeps the water awake until it has been calm anew. The reports in flight know nothing of the cause.
    pub fn wake(&mut self, config: &Config, settings: &Settings) {
        self.calm_seconds = -config.conditions(settings).delay;
    }

    /// Decides on a tick, which `is_busy` if it has work that stillness does not end.
    pub fn decide(
        &mut self,
        around: &Surroundings,
        is_busy: bool,
        has_heat: bool,
        config: &Config,
        settings: &Settings,
    ) -> Decision {
        if !settings.sleep {
            *self = Self::default();
            return Decision { is_asleep: false, is_skipped: false, heat_ticks: 1 };
        }
        let fingerprint = around.fingerprint();
        let crept = self.crept + around.fastest_body() * config.tick_seconds;
        if fingerprint != self.fingerprint || crept > MAX_CREEP || is_busy || around.drives_water() {
            self.wake(config, settings);
        }
        let is_asleep = self.calm_seconds >= calm_seconds_needed(around.water, config, settings);
        let heat_ticks = self.skipped.min(HEAT_STRIDE - 1) + 1;
        let is_skipped = is_asleep && !(has_heat && heat_ticks == HEAT_STRIDE);
        self.fingerprint = fingerprint;
        (self.crept, self.skipped) = if is_skipped { (crept, heat_ticks) } else { (0.0, 0) };
        Decision { is_asleep, is_skipped, heat_ticks }
    }
}
