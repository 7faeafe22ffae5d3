//! Chooses stiffness and the number of substeps.
//!
//! Stiffness is a speed of sound. It is eased, never switched, because a sudden change would jolt
//! a calm pool; the number of substeps is whatever that speed and the fastest motion need.

use serde::{Deserialize, Serialize};

use super::{
    Tally,
    kernel::{ANTICIPATION, FASTEST_DAMPING},
    thick::Thick,
};
use crate::{Result, Settings, error::check_range};

/// Bounds the cost of a tick. Past it, water gets softer instead.
const MOST_SUBSTEPS: f32 = 256.0;

/// How many spacings sound may travel in a substep.
const SOUND_STEP: f32 = 1.3;

/// Lists of neighbours are made anew after this many substeps, or once the fastest water has gone
/// this many spacings. Staler ones pump energy into a splash.
const SUBSTEPS_PER_SEARCH: f32 = 5.0;
const TRAVEL_PER_SEARCH: f32 = 4.0;

/// Calms the particles' own noise; in units of the speed of sound times the spacing.
const LEAST_VISCOSITY: f32 = 0.0007;

/// Pressure beyond this many times what the water's own weight could give is taken for crushing, as
/// is a mean compression above [`CRUSHED`].
const MOST_HEADS: f32 = 3.0;
const CRUSHED: f32 = 0.04;

/// Compression shows in the level of a pool, but not in a splash. So water gets up to twice as much, as
/// its mean square speed nears this share of its pressure over density.
const VIOLENT: f32 = 0.25;

/// A tick of no more substeps than this is cheap, and gets no such leeway.
const FEW_SUBSTEPS: f32 = 5.0;

/// No mean compression above this is aimed for.
const SOFTEST: f32 = 0.1;

/// The time over which the pressure is averaged, s.
const LOAD_MEMORY: f32 = 0.15;

/// How many spacings sound may travel in a substep whose viscosity times length is `diffusion`.
///
/// Inertia is what keeps a stiff substep stable, and viscosity takes it away before pressure acts.
fn sound_step(diffusion: f32) -> f32 {
    let stiffest = |kept: f32| (1.0 + kept) / (1.0 + ANTICIPATION * (1.0 + kept));
    let kept = (1.0 - diffusion * FASTEST_DAMPING / 2.0).max(-0.4);
    SOUND_STEP * (stiffest(kept) / stiffest(1.0)).sqrt()
}

/// A time as the controller feels it. Big water bounces slowly, and stiffness that followed the
/// bounce would drive it.
fn felt(seconds: f32, spacing: f32) -> f32 {
    seconds / (spacing / 0.1).sqrt().max(1.0)
}

/// The controller's memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pace {
    /// Mean pressure over density, smoothed, m²/s².
    load: f32,
    /// The number of substeps that the stiffness is being eased toward.
    goal: f32,
    /// m/s; zero before the first tick.
    sound_speed: f32,
    /// The mean compression last reported.
    compression: f32,
    /// The mean square speed last reported, m²/s².
    churn: f32,
    /// The load from before any water was paused, which that water will need again.
    paused_load: f32,
}

/// What is known about the coming tick.
pub struct Demand {
    /// m/s.
    pub water_speed: f32,
    /// m/s.
    pub solid_speed: f32,
    /// The water's extent times the strongest acceleration on it, m²/s².
    pub head: f32,
    pub has_tentative: bool,
}

/// How one tick is divided.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub substeps: u32,
    /// How many times the particles are sorted and their neighbours listed.
    pub searches: u32,
    /// s.
    pub dt: f32,
    /// m/s.
    pub sound_speed: f32,
    /// The viscosity that the force stage applies, in spacings²/s.
    pub thin_viscosity: f32,
    /// Whether it is so thin that the last substep of each window applies all of that window's.
    pub thin_once: bool,
    /// The rest of the viscosity.
    pub thick: Thick,
}

impl Schedule {
    /// Whether the force stage applies viscosity when this many substeps of the window are left after it.
    pub fn is_viscous(&self, left: u32) -> bool {
        left == 0 || !self.thin_once
    }

    /// The number of substeps after each search.
    pub fn windows(&self) -> impl Iterator<Item = u32> + use<> {
        let Self { substeps, searches, .. } = *self;
        (0..searches).map(move |search| (substeps + search) / searches)
    }
}

impl Pace {
    /// Prepares for new water whose depth times gravity is `head`, m²/s².
    pub fn expect_head(&mut self, head: f32) {
        self.load = self.load.max(head / 2.0);
    }

    /// Learns from a tick that ran with this speed of sound in m/s.
    pub fn observe(&mut self, tally: &Tally, sound_speed: f32, spacing: f32, tick_seconds: f32) {
        let load = sound_speed.powi(2) * tally.mean_compression().max(0.2 * tally.weighted_compression());
        self.compression = tally.mean_compression();
        self.churn = sound_speed.powi(2) * tally.mean_churn();
        if tally.paused == 0 {
            self.paused_load = self.load;
        }
        let load = if tally.paused > 0 { load.max(self.paused_load) } else { load };
        self.load += (load - self.load) * (1.0 - (-felt(tick_seconds, spacing) / LOAD_MEMORY).exp());
    }

    pub fn check(&self) -> Result<()> {
        [self.load, self.churn, self.paused_load, self.goal, self.sound_speed]
            .into_iter()
            .try_for_each(|value| check_range("pace", value, 0.0..=1e20, ""))
    }

    pub fn schedule(
        &mut self,
        demand: Demand,
        settings: &Settings,
        spacing: f32,
        tick_seconds: f32,
        schedule: &mut Schedule,
    ) {
        // The speed that crosses one spacing a tick, and so the speed that each substep can carry.
        let stride = spacing / tick_seconds;
        let speed = demand.water_speed.max(2.0 * demand.solid_speed);
        let for_speed = (speed / stride).min(MOST_SUBSTEPS);

        let puddle = settings.gravity.length() * spacing;
        let skin = 2.0 * settings.surface_tension / (settings.density * spacing);
        // Solids that crush the water compress it however stiff it is, so that must not stiffen it.
        self.load = self.load.min(MOST_HEADS * (demand.head + demand.solid_speed.powi(2)));
        let is_crushed = self.compression > CRUSHED.max(4.0 * settings.compression);
        let for_impact = if is_crushed { 2.0 * demand.solid_speed / stride } else { for_speed };
        let load = self.load.max(puddle + skin);
        let sound_asked = (load / settings.compression).sqrt();
        let leeway = 1.0 + (self.churn / (VIOLENT * load).max(1e-9)).min(1.0);
        let sound_allowed = (load / (settings.compression * leeway).min(SOFTEST)).sqrt();
        let sound_needed = sound_allowed.max(sound_asked.min(FEW_SUBSTEPS * SOUND_STEP * stride));
        let viscosity = settings.viscosity / settings.density / spacing.powi(2);
        let longest = (SOUND_STEP * spacing / sound_needed).min(tick_seconds);
        let sound_per_substep = sound_step(viscosity * longest) * stride;
        let for_load = sound_needed / sound_per_substep;
        let needed = for_load.max(for_impact).clamp(1.0, MOST_SUBSTEPS);
        // The margin on the way down keeps a pool on the edge from changing its mind.
        if needed > self.goal || needed < (self.goal - 1.0) * 0.95 {
            self.goal = needed.ceil();
        }

        let wanted = self.goal * sound_per_substep;
        let now = if self.sound_speed > 1e-3 { self.sound_speed } else { wanted };
        // Hurry while far off; creep over the last substep's worth.
        let rate = 0.3 + 12.0 * (needed * sound_per_substep / now).ln().abs();
        let step = (rate * felt(tick_seconds, spacing)).exp();
        self.sound_speed = wanted.clamp(now / step, now * step).min(MOST_SUBSTEPS * sound_per_substep);

        let fewest = if demand.has_tentative { 2.0 } else { 1.0 };
        let substeps = (self.sound_speed / sound_per_substep - 1e-3).max(for_speed).max(fewest).ceil();
        // Lists go stale as particles pass each other.
        let searches = (substeps / SUBSTEPS_PER_SEARCH)
            .max(speed / (TRAVEL_PER_SEARCH * stride))
            .max(fewest)
            .ceil()
            .min(substeps);

        let dt = tick_seconds / substeps;
        let numerical = LEAST_VISCOSITY * self.sound_speed / spacing;
        let most_in_one_step = 0.4 / (FASTEST_DAMPING * dt);
        let thin_viscosity = viscosity.min(most_in_one_step).max(numerical);
        *schedule = Schedule {
            substeps: substeps as u32,
            searches: searches as u32,
            dt,
            sound_speed: self.sound_speed,
            thin_viscosity,
            thin_once: thin_viscosity * substeps / searches < most_in_one_step / 2.0,
            thick: Thick::new((viscosity - thin_viscosity) * dt),
        };
    }
}
