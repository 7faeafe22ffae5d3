//! Chooses the stiffness, and the number of substeps by the CFL condition.
//!
//! Stiffness is a speed of sound. It is eased, never switched, because a sudden change would jolt
//! a calm pool; the number of substeps is whatever that speed and the fastest motion need.

use glam::Vec2;

use super::{
    calm,
    cohesion::{FILM_FRICTION, MAX_SPARSE_DIFFUSION, PINNING, PULL, SPARSE_VISCOSITY, TENSION_PER_PULL},
    integrator::{ANTICIPATION, anticipation},
    super_stepping::SuperSteps,
    surface_tension::TENSION_SCALE,
    viscosity::{FASTEST_DAMPING, VISCOSITY_SCALE, WALL_GRIP},
};
use crate::{
    error::{Result, check_range},
    geometry::Scale,
    liquid::LiquidSet,
    params::{LiquidParams, Params},
    particles::{
        Statistics,
        packing::{COARSE_STEPS, COMPRESSION_STEP, MAX_COMPRESSION, MAX_PULL},
    },
    settings::Settings,
    substance::Substance,
};

/// Bounds the cost of a tick. Past it, water gets softer instead.
const MAX_SUBSTEPS: f32 = 256.0;

/// How many spacings sound may travel in a substep. With more, pressure overshoots and the water boils;
/// with less, the same stiffness takes more substeps.
const SOUND_CFL: f32 = 1.3;

/// Lists of neighbours are made anew after this many substeps, or once the fastest water has gone
/// this many spacings. Staler ones pump energy into a splash, and fresher ones cost more sorts and searches.
const SUBSTEPS_PER_SEARCH: f32 = 6.0;
const TRAVEL_PER_SEARCH: f32 = 8.0;

/// A tick that is briefer than this, in units of `√(s / g)`, gets the coarse pressure that one so long would. A grid that acted
/// sooner would fight the particles' own noise, which kills waves and makes a pool fizz.
const BRIEF_TICK: f32 = 0.15;

/// In a tick of one substep, sound is at most this many times as fast as it must be. Viscosities grow with it, so with more
/// brief ticks make water thick; with less, it is soft in an impact.
const SPARE_STIFFNESS: f32 = 1.3;

/// Artificial viscosity, in units of the speed of sound times the spacing. With less the particles' own
/// noise lasts, and with more waves die sooner.
const MIN_VISCOSITY: f32 = 0.001;

/// The least viscosity under surface tension, in units of a capillary ripple's speed times the spacing. With less,
/// strong tension keeps a pool churning; with more, drops do not swing.
const TENSION_VISCOSITY: f32 = 0.06;

/// Pressure beyond this many times what the water's own weight could give is taken for crushing, as
/// is a mean compression above [`CRUSHED_COMPRESSION`]. Lower limits leave water soft under an impact, and higher
/// ones let a press run the substeps up.
const MAX_HEADS: f32 = 3.0;
const CRUSHED_COMPRESSION: f32 = 0.04;

/// Compression shows in the level of a pool, but not in a splash. So water gets up to twice as much, as
/// its mean square speed nears this share of its pressure over density. With less, waves get springy; with
/// more, splashes take substeps that do not show.
const VIOLENT: f32 = 0.25;

/// A tick of no more substeps than this is cheap, and gets no such leeway.
const FEW_SUBSTEPS: f32 = 3.0;

/// A substep is given up only with this much to spare, which keeps a pool on the edge from changing its mind.
const MARGIN_DOWN: f32 = 1.05;

/// This much over a whole number of substeps is no reason for another.
const ROUNDING: f32 = 1e-3;

/// Water is stiff enough for at least the weight of this many layers, times its cohesion. With less, the pull makes it
/// springy; with more, shallow water takes substeps that do not show.
const PUDDLE_HEADS: f32 = 2.0;

/// Pressure grows no further beyond this compression, unless more is asked for. With more, crushed water boils for ever
/// on what stale lists of neighbours let it gain; with less, an impact drives particles into each other.
const MIN_CRUSHING: f32 = 0.1;

/// See [`Params::suction_hold`]: how it grows with the square of an interval's diffusion, and its most. With less, a
/// thread of honey snaps.
const HOLD_PER_DIFFUSION: f32 = 200.0;
const MAX_HOLD: f32 = 80.0;

/// How many spacings the fastest water may go in a substep. That is spray, and its moves are checked against walls.
const SPEED_CFL: f32 = 3.0;

/// Stiffness falls no faster than over this many bounces of the water that SPH carries, or it would pump them.
const BOUNCES_REMEMBERED: f32 = 3.0;

/// No mean compression above this is aimed for.
const MAX_TARGET_COMPRESSION: f32 = 0.1;

/// The time over which the pressure is averaged, s. A shorter one follows each bounce, and a longer one
/// is late for a flood.
const PRESSURE_MEMORY: f32 = 0.15;

/// How many spacings sound may travel in a substep whose viscosity times length is `diffusion`.
///
/// Inertia is what keeps a stiff substep stable, and viscosity takes it away before pressure acts.
fn sound_cfl(diffusion: f32) -> f32 {
    let stiffest = |kept: f32| (1.0 + kept) / (1.0 + ANTICIPATION * (1.0 + kept));
    let kept = (1.0 - diffusion * FASTEST_DAMPING / 2.0).max(-0.4);
    SOUND_CFL * (stiffest(kept) / stiffest(1.0)).sqrt()
}

/// The weight of a unit of water that cohesion and the coarse pressure are measured in, m/s². It stays in weightlessness.
fn head_of(settings: &Settings) -> f32 {
    settings.gravity.length().max(9.81)
}

impl Substance {
    /// What surface tension gives a drop of one particle, over density; m²/s².
    fn skin_pressure(&self, spacing: f32) -> f32 {
        2.0 * self.surface_tension / (self.density * spacing)
    }

    /// Its kinematic viscosity, spacings²/s.
    pub fn diffusivity(&self, spacing: f32) -> f32 {
        self.viscosity / self.density / spacing.powi(2)
    }

    /// Its surface tension over its density, spacings³/s².
    fn tension(&self, spacing: f32) -> f32 {
        self.surface_tension / self.density / spacing.powi(3)
    }
}

/// That of a wave one spacing long on the quickest of some liquids, m/s.
pub fn ripple_speed(settings: &Settings, liquids: LiquidSet, spacing: f32) -> f32 {
    (settings.gravity.length() * spacing + settings.range(liquids, |it| it.skin_pressure(spacing))[1]).sqrt()
}

/// Whether any liquid is so thick that a tick may need [`SuperSteps`].
pub fn may_super_step(settings: &Settings, spacing: f32, tick_seconds: f32) -> bool {
    settings.range(settings.liquid_set(), |it| it.diffusivity(spacing))[1]
        > max_explicit_viscosity(tick_seconds)
}

fn max_explicit_viscosity(dt: f32) -> f32 {
    0.4 / (FASTEST_DAMPING * dt)
}

/// Whether surface tension is so strong that it may need its own stage.
pub fn may_resolve_tension(settings: &Settings, spacing: f32) -> bool {
    resolved_share(settings.range(settings.liquid_set(), |it| it.tension(spacing))[1], settings, spacing)
        > 0.0
}

/// Particles cannot show a capillary length under a quarter of a spacing, so that costs nothing.
fn resolved_share(tension: f32, settings: &Settings, spacing: f32) -> f32 {
    let capillary_squared = tension / (settings.gravity.length() / spacing).max(1e-9);
    (16.0 * capillary_squared - 1.0).clamp(0.0, 1.0)
}

/// A time or a rate as big water feels it. That bounces slowly, and whatever followed the bounce would drive it.
pub fn felt(value: f32, spacing: f32) -> f32 {
    value / (spacing / 0.1).sqrt().max(1.0)
}

/// The controller's memory.
#[derive(Clone, Debug, Default)]
pub struct TimeStepper {
    /// Mean pressure over density, smoothed, m²/s².
    pub mean_pressure: f32,
    /// The number of substeps that the stiffness is being eased toward.
    pub goal_substeps: f32,
    /// m/s; zero before the first tick.
    pub sound_speed: f32,
    /// The mean compression last reported.
    pub compression: f32,
    /// The mean square speed last reported, m²/s².
    pub square_speed: f32,
    /// The mean pressure from before any water was paused, which that water will need again.
    pub paused_pressure: f32,
}

/// What is known about the coming tick.
pub struct Demand {
    /// m/s.
    pub water_speed: f32,
    /// That of any collider, and that at which one may run into the water; m/s.
    pub collider_speed: f32,
    pub ramming_speed: f32,
    /// The water's extent times the strongest acceleration on it, m²/s².
    pub head: f32,
    pub has_tentative: bool,
    pub flowing: LiquidSet,
    /// The [share](calm::share) of the calm viscosity that all water gets, and whether some pools get all of it.
    pub calm_share: f32,
    pub has_calming: bool,
}

/// How one tick is divided.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub substeps: u32,
    /// How many times the particles are sorted and their neighbours listed.
    pub searches: u32,
    /// s.
    pub dt: f32,
    /// How many times as long as it is an interval counts for the coarse pressure; see [`BRIEF_TICK`].
    pub stretch: f32,
    /// m/s.
    pub sound_speed: f32,
    /// The least and the most viscosity that the force stage applies to any liquid, in spacings²/s.
    pub least_viscosity: f32,
    pub explicit_viscosity: f32,
    /// The least that it has for being calm, and the same in the pools that are calmer than the rest.
    pub calm_viscosity: f32,
    pub calming_viscosity: f32,
    /// Whether it is so weak that the last substep of each interval applies all of that interval's.
    pub is_viscosity_batched: bool,
    /// The rest of the viscosity.
    pub super_steps: SuperSteps,
    /// The liquids that it is made for.
    pub flowing: LiquidSet,
}

impl Schedule {
    /// Whether the force stage applies viscosity when this many substeps of the interval are left after it.
    pub fn is_viscous(&self, left: u32) -> bool {
        left == 0 || !self.is_viscosity_batched
    }

    /// The number of substeps in each list reuse interval.
    pub fn intervals(&self) -> impl Iterator<Item = u32> + use<> {
        let Self { substeps, searches, .. } = *self;
        (0..searches).map(move |search| (substeps + search) / searches)
    }

    fn interval(&self) -> f32 {
        self.substeps as f32 / self.searches as f32
    }

    /// The time that one viscous substep stands for, s.
    pub fn viscous_seconds(&self) -> f32 {
        self.dt * if self.is_viscosity_batched { self.interval() } else { 1.0 }
    }

    /// The parameters that follow from the liquids and this schedule.
    pub fn params(&self, settings: &Settings, scale: Scale) -> Params {
        let (spacing, dt) = (scale.spacing(), self.dt);
        let mut liquids = [self.liquid_params(settings, 0, spacing); _];
        for number in settings.liquid_set().numbers().skip(1) {
            liquids[number] = self.liquid_params(settings, number, spacing);
        }
        Params {
            liquids,
            is_mixed: u32::from(!settings.liquids.is_empty()),
            head: head_of(settings) / spacing,
            pinning_kick: PINNING * (settings.gravity.length() / spacing) * dt,
            max_compression: (10.0 * settings.compression).clamp(MIN_CRUSHING, MAX_COMPRESSION),
            gravity_kick: settings.gravity / spacing * dt,
            dt,
            units_per_spacing: scale.units_per_spacing(),
            spacings_per_unit: scale.units_per_spacing().recip(),
            coarse_bits: (scale.units_per_spacing() as u32 / COARSE_STEPS).max(1).ilog2(),
            pressure_kick: (self.sound_speed / spacing).powi(2) * dt,
            max_kick: settings.max_acceleration / spacing * dt,
            max_speed: settings.max_speed / spacing,
            speed_kept: 1.0,
            film_friction: FILM_FRICTION,
            sort_lead: (self.interval() - 1.0) * dt / 2.0,
            ..Params::default()
        }
    }

    fn liquid_params(&self, settings: &Settings, number: usize, spacing: f32) -> LiquidParams {
        let (liquid, dt, sound_speed) = (settings.substance(number), self.dt, self.sound_speed / spacing);
        let viscosity = liquid.diffusivity(spacing);
        // Tension that pressure cannot answer would collapse the water.
        let tension = liquid.tension(spacing).min(0.05 * sound_speed.powi(2));
        let resolved = resolved_share(tension, settings, spacing);
        let head = head_of(settings) / spacing;
        let pull = PULL * liquid.cohesion * head + tension * (1.0 - resolved) / TENSION_PER_PULL;
        let pull = (pull / sound_speed.powi(2)).clamp(8.0 * COMPRESSION_STEP, MAX_PULL);
        let sparse_diffusion = (SPARSE_VISCOSITY * liquid.cohesion * sound_speed * self.viscous_seconds())
            .min(MAX_SPARSE_DIFFUSION);
        let (own, calm) =
            (viscosity.min(self.explicit_viscosity), Vec2::new(self.calm_viscosity, self.calming_viscosity));
        let explicit = own.max(self.least_viscosity);
        LiquidParams {
            density: liquid.density / settings.density,
            pull,
            viscosity_kick: VISCOSITY_SCALE * calm.max(Vec2::splat(explicit)) * self.viscous_seconds(),
            wall_grip: WALL_GRIP * (calm::GRIP * calm).max(Vec2::splat(own)) * dt,
            body_grip: WALL_GRIP * (calm::BODY_GRIP * calm).max(Vec2::splat(viscosity)) * dt,
            sparse_viscosity_kick: VISCOSITY_SCALE * sparse_diffusion / (2.0 * pull),
            thickness: ((viscosity - explicit) * dt / self.super_steps.diffusion().max(1e-30))
                .clamp(0.0, 1.0),
            tension_kick: TENSION_SCALE * tension * resolved * dt,
            anticipation: anticipation(viscosity * dt),
            wall_friction: liquid.wall_friction,
            wall_bounce: liquid.wall_bounce,
            suction_hold: (HOLD_PER_DIFFUSION * (viscosity * self.interval() * dt * self.stretch).powi(2))
                .min(MAX_HOLD),
            ..LiquidParams::default()
        }
    }
}

impl TimeStepper {
    /// Prepares for new water whose depth times gravity is `head`, m²/s².
    pub fn expect_head(&mut self, head: f32) {
        self.mean_pressure = self.mean_pressure.max(head / 2.0);
    }

    /// Prepares for water that fell asleep with this speed of sound and mean pressure, and may be all that is awake.
    pub fn resume(&mut self, [sound_speed, mean_pressure]: [f32; 2], is_alone: bool) {
        let kept = if is_alone && sound_speed > 0.0 { 0.0 } else { 1.0 };
        self.sound_speed = sound_speed.max(kept * self.sound_speed);
        self.mean_pressure = mean_pressure.max(kept * self.mean_pressure);
    }

    /// Learns from a tick that ran with this speed of sound in m/s.
    pub fn observe(&mut self, statistics: &Statistics, sound_speed: f32, spacing: f32, tick_seconds: f32) {
        let mean_pressure =
            sound_speed.powi(2) * statistics.mean_compression().max(0.2 * statistics.weighted_compression());
        self.compression = statistics.mean_compression();
        self.square_speed = sound_speed.powi(2) * statistics.mean_square_mach();
        if statistics.paused == 0 {
            self.paused_pressure = self.mean_pressure;
        }
        let mean_pressure =
            if statistics.paused > 0 { mean_pressure.max(self.paused_pressure) } else { mean_pressure };
        // Water under a mean pressure `p` is `2 p / g` deep, and sound crosses that four times in a bounce.
        let bounce = 8.0 * self.mean_pressure / (9.81 * sound_speed.max(1e-3));
        let memory = if mean_pressure < self.mean_pressure {
            PRESSURE_MEMORY.max(BOUNCES_REMEMBERED * bounce)
        } else {
            PRESSURE_MEMORY
        };
        self.mean_pressure +=
            (mean_pressure - self.mean_pressure) * (1.0 - (-felt(tick_seconds, spacing) / memory).exp());
    }

    pub fn check(&self) -> Result<()> {
        [self.mean_pressure, self.square_speed, self.paused_pressure, self.goal_substeps, self.sound_speed]
            .into_iter()
            .try_for_each(|value| check_range("stiffness", value, 0.0..=1e20, ""))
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
        let ramming = 2.0 * demand.ramming_speed;
        let riding = demand.water_speed.max(demand.collider_speed);
        let speed = riding.max(ramming);
        let for_speed = (riding / SPEED_CFL).max(ramming) / stride;
        let for_speed = for_speed.min(MAX_SUBSTEPS);

        let most = |value: &dyn Fn(Substance) -> f32| settings.range(demand.flowing, value)[1];
        let puddle = PUDDLE_HEADS * most(&|it| it.cohesion).max(1.0) * head_of(settings) * spacing;
        let (skin, viscosity) = (most(&|it| it.skin_pressure(spacing)), most(&|it| it.diffusivity(spacing)));
        // Solids that crush the water compress it however stiff it is, so that must not stiffen it.
        self.mean_pressure =
            self.mean_pressure.min(MAX_HEADS * (demand.head + demand.collider_speed.powi(2)));
        let is_crushed = self.compression > CRUSHED_COMPRESSION.max(4.0 * settings.compression);
        let for_impact = if is_crushed { ramming / stride } else { for_speed };
        let mean_pressure = self.mean_pressure.max(puddle + skin);
        let sound_asked = (mean_pressure / settings.compression).sqrt();
        let leeway = 1.0 + (self.square_speed / (VIOLENT * mean_pressure).max(1e-9)).min(1.0);
        let sound_allowed =
            (mean_pressure / (settings.compression * leeway).min(MAX_TARGET_COMPRESSION)).sqrt();
        let cheap_sound = FEW_SUBSTEPS * SOUND_CFL * stride;
        let sound_needed = sound_allowed.max(sound_asked.min(cheap_sound));
        let longest = (SOUND_CFL * spacing / sound_needed).min(tick_seconds);
        let sound_per_substep = sound_cfl(viscosity * longest) * stride;
        let needed_with = |margin: f32| {
            let sound = (margin * sound_allowed).max((margin * sound_asked).min(cheap_sound));
            ((sound / sound_per_substep).max(margin * for_impact) - ROUNDING).clamp(1.0, MAX_SUBSTEPS)
        };
        let needed = needed_with(1.0);
        if needed > self.goal_substeps || needed_with(MARGIN_DOWN) <= self.goal_substeps - 1.0 {
            self.goal_substeps = needed.ceil();
        }

        // Even one substep may be far more than the water needs.
        let enough = SPARE_STIFFNESS * (sound_needed.max(sound_asked) / sound_per_substep).max(for_impact);
        let (needed, goal) = if enough < 1.0 { (enough, enough) } else { (needed, self.goal_substeps) };
        let wanted = goal * sound_per_substep;
        let now = if self.sound_speed > 1e-3 { self.sound_speed } else { wanted };
        // Hurry while far off; creep over the last substep's worth.
        let rate = 0.3 + 12.0 * (needed * sound_per_substep / now).ln().abs();
        let step = (rate * felt(tick_seconds, spacing)).exp();
        self.sound_speed = wanted.clamp(now / step, now * step).min(MAX_SUBSTEPS * sound_per_substep);

        let min_substeps = if demand.has_tentative { 2.0 } else { 1.0 };
        let substeps =
            (self.sound_speed / sound_per_substep - ROUNDING).max(for_speed).max(min_substeps).ceil();
        // Lists go stale as particles pass each other.
        let searches_for =
            |substeps: f32| (substeps / SUBSTEPS_PER_SEARCH).max(speed / (TRAVEL_PER_SEARCH * stride));
        let searches = searches_for(substeps).max(min_substeps).ceil().min(substeps);
        let stretch = (BRIEF_TICK * (spacing / head_of(settings)).sqrt() / tick_seconds)
            .min(searches / searches_for(self.sound_speed / sound_per_substep))
            .max(1.0);

        let dt = tick_seconds / substeps;
        let whole = calm::VISCOSITY * ripple_speed(settings, demand.flowing, spacing) / spacing;
        let calm_viscosity = demand.calm_share * whole;
        let calming_viscosity = if demand.has_calming { whole } else { calm_viscosity };
        let least = (MIN_VISCOSITY * self.sound_speed).max(TENSION_VISCOSITY * skin.sqrt());
        let numerical = (least / spacing).max(calm_viscosity);
        let max_explicit = max_explicit_viscosity(dt);
        let explicit_viscosity = viscosity.min(max_explicit).max(numerical);
        *schedule = Schedule {
            substeps: substeps as u32,
            searches: searches as u32,
            dt,
            stretch,
            sound_speed: self.sound_speed,
            flowing: demand.flowing,
            least_viscosity: numerical,
            explicit_viscosity,
            calm_viscosity,
            calming_viscosity,
            is_viscosity_batched: explicit_viscosity.max(calming_viscosity) * substeps / searches
                < max_explicit / 2.0,
            super_steps: SuperSteps::new((viscosity - explicit_viscosity) * dt),
        };
    }
}
