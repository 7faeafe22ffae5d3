//! Water that has come to rest skips its ticks until something disturbs it.
//!
//! It sleeps as a whole. Were only its calm parts held still, they would stop a small wave as walls do.

use bytemuck::bytes_of;
use serde::{Deserialize, Serialize};

use super::{BodyId, Flight, Plan, Settings, World};
use crate::solver::{Bounds, Solid, Tally, contacts::REACH};

/// Calm water's rms speed, and that of its fastest particle, are under these shares of [`ripple_speed`].
const CALM_RMS: f32 = 0.01;
const CALM_FASTEST: f32 = 0.2;

/// The water must be calm for a quarter of its slowest wave's period, within these bounds; s.
const CALM_SECONDS: [f32; 2] = [1.0, 10.0];

/// A free body wakes the water once it has moved this many spacings.
const MOST_CREEP: f32 = 0.02;

/// Sleeping water that conducts heat runs one tick in this many, for the heat of them all.
const HEAT_STRIDE: u32 = 8;

/// Snapshots store this by field name: a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sleep {
    /// For how long the reports have been calm.
    calm_seconds: f32,
    /// Of all that stood in the water in the last tick.
    fingerprint: u32,
    /// How far free bodies may have moved in the ticks skipped, in spacings.
    crept: f32,
    /// The ticks skipped since the last that ran, up to [`HEAT_STRIDE`].
    skipped: u32,
}

/// The speed at which a bump one spacing high flattens, m/s: as a wave, or by creeping if that is slower.
fn ripple_speed(settings: &Settings, spacing: f32) -> f32 {
    let head = settings.gravity.length() * spacing;
    head.sqrt().min(head * spacing * settings.density / settings.viscosity.max(1e-9))
}

impl Sleep {
    /// Learns from a tick that ran.
    pub fn observe(&mut self, tally: &Tally, settings: &Settings, spacing: f32, tick_seconds: f32) {
        let is_calm = tally.mean_stir() < 1.0
            && tally.fastest * spacing < CALM_FASTEST * ripple_speed(settings, spacing);
        self.calm_seconds =
            if is_calm { self.calm_seconds + tick_seconds } else { self.calm_seconds.min(0.0) };
    }
}

impl World {
    /// Keeps the water awake until it has been calm anew. The reports in flight know nothing of the cause.
    pub(super) fn wake(&mut self) {
        self.progress.sleep.calm_seconds = -self.terms().delay;
    }

    /// One over the square of the spacings that calm water goes in a tick.
    pub(super) fn stir_scale(&self) -> f32 {
        let speed = CALM_RMS * ripple_speed(self.settings(), self.spacing());
        (speed * self.tick_seconds / self.spacing()).max(1e-9).powi(-2)
    }

    /// Decides whether the planned tick is skipped. `floor` is the lowest point of any collider, m.
    /// Returns how many ticks' heat it carries if it runs.
    pub(super) fn consider_sleep(&mut self, plan: &Plan, floor: Option<f32>, flight: &mut Flight) -> u32 {
        if !self.settings().sleep {
            self.progress.sleep = Sleep::default();
            return 1;
        }
        let water = self.progress.bounds.grown(self.scale.units(REACH));
        let fingerprint = fingerprint(plan, water);
        let is_falling = floor.is_some_and(|floor| self.progress.bounds.low.y < self.scale.height(floor));
        let crept = self.progress.sleep.crept + fastest_body(plan, water) * self.tick_seconds;
        if fingerprint != self.progress.sleep.fingerprint
            || crept > MOST_CREEP
            || is_falling
            || self.is_busy(plan, flight)
            || is_driven(plan, water)
        {
            self.wake();
        }

        flight.is_asleep = self.progress.sleep.calm_seconds >= self.calm_seconds_needed();
        let sleep = &mut self.progress.sleep;
        let ticks = sleep.skipped.min(HEAT_STRIDE - 1) + 1;
        flight.is_skipped = flight.is_asleep && !(plan.has_heat && ticks == HEAT_STRIDE);
        sleep.fingerprint = fingerprint;
        (sleep.crept, sleep.skipped) = if flight.is_skipped { (crept, ticks) } else { (0.0, 0) };
        ticks
    }

    /// Whether a tick has work that stillness does not end.
    fn is_busy(&self, plan: &Plan, flight: &Flight) -> bool {
        let ice = &self.progress.ice;
        let is_leaving = |id: BodyId| self.progress.links.get(&id).is_some_and(|link| !link.can_moor());
        self.is_settling()
            || plan.custom.is_some()
            || !plan.arrivals.is_empty()
            || !plan.assignments.is_empty()
            || !ice.is_at_rest()
            || ice.wants_regrouping()
            || flight.carried.iter().any(|carried| is_leaving(carried.id))
    }

    /// A wave is slowest as it turns, and a long one takes long to turn.
    fn calm_seconds_needed(&self) -> f32 {
        let size = self.scale.to_metres(self.progress.bounds.size()) + self.spacing();
        let crossing = size.max_element() / (self.settings().gravity.length() * size.y).sqrt();
        (crossing / 2.0).clamp(CALM_SECONDS[0], CALM_SECONDS[1])
    }
}

/// The solids of colliders that may touch the water.
fn solids_in(plan: &Plan, water: Bounds) -> impl Iterator<Item = &Solid> {
    let colliders = &plan.obstacles.tree[..plan.params.first_ice as usize];
    colliders.iter().filter(move |solid| solid.kind != Solid::BRANCH && solid.bounds().meets(water))
}

/// Whether a force, a source of heat or a collider that the host moves may reach the water.
fn is_driven(plan: &Plan, water: Bounds) -> bool {
    let is_moved =
        |solid: &Solid| solid.body != Solid::NO_BODY && solid.flags & (Solid::FREE | Solid::MOORED) == 0;
    plan.zones.forces.iter().chain(&plan.zones.heats).any(|zone| zone.bounds().meets(water))
        || solids_in(plan, water).any(is_moved)
}

/// The top speed of free ice and of the bodies that may touch the water, spacings/s.
fn fastest_body(plan: &Plan, water: Bounds) -> f32 {
    let solids = solids_in(plan, water).chain(&plan.obstacles.tree[plan.params.first_ice as usize..]);
    solids.filter_map(|solid| Some(plan.bodies.get(solid.body as usize)?.fastest())).fold(0.0, f32::max)
}

/// Changes when a collider, a drain or a pause comes, goes or changes in the water. It does not depend on
/// their order or keys, or on where meshes are stored, so a level that is set again after a restore matches.
fn fingerprint(plan: &Plan, water: Bounds) -> u32 {
    let zones = plan.zones.drains.iter().chain(&plan.zones.pauses).filter(|zone| zone.bounds().meets(water));
    let hash = |solid: &Solid| match solid.body {
        Solid::NO_BODY => crc32fast::hash(bytes_of(&Solid { skip: 0, mesh: 0, padding: 0, ..*solid })),
        _ => crc32fast::hash(bytes_of(&solid.size.extend(solid.inverse_mass))),
    };
    solids_in(plan, water).chain(zones).map(hash).fold(0, u32::wrapping_add)
}
