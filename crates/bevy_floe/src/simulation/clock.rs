//! Keeps the water's ticks and the game's steps together.

use std::time::Duration;

use bevy::prelude::*;

use super::resource::Floe;
use crate::{
    config::{WaterConfig, WhenLate},
    messages::Faults,
    schedules::{Phase, Run},
};

/// Time that was put off beyond two fixed ticks, and beyond this, is dropped, so that a slow frame does not cause a slower one.
const MAX_OWED: Duration = Duration::from_micros(31_250);

/// A frame waits this long for its own ticks to report. A GPU that needs longer cannot keep up anyway.
const CATCHING_UP: Duration = Duration::from_millis(16);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Delay>()
        .init_resource::<PhysicsClock>()
        .add_systems(Run::Prepare, repay.after(Phase::Save))
        .add_systems(Run::Admit, admit)
        .add_systems(Run::Receive, decide.in_set(Phase::Decide))
        .add_systems(Run::Release, release);
}

/// How the physics engine keeps time.
#[derive(Resource, Default)]
pub(crate) struct PhysicsClock {
    /// The length of its next step, s; 0 while it is paused.
    pub seconds: Option<f32>,
    /// Whether it steps with the frames, and not with the fixed ticks.
    pub is_per_frame: bool,
    /// Whether it should leave this frame's step out, since the water is late.
    pub is_put_off: bool,
}

/// Fixed ticks that have been put off.
#[derive(Resource, Default)]
struct Delay {
    /// The true timestep, while an endless one keeps Bevy's loop from running.
    timestep: Option<Duration>,
    owed: Duration,
    /// The water's tick when it last had all its ticks sent off.
    sent_tick: u64,
}

fn repay(
    mut floe: ResMut<Floe>,
    (config, physics): (Res<WaterConfig>, Res<PhysicsClock>),
    mut delay: ResMut<Delay>,
    (mut fixed, mut game): (ResMut<Time<Fixed>>, ResMut<Time<Virtual>>),
) {
    let owed = std::mem::take(&mut delay.owed);
    if !game.is_paused() {
        fixed.accumulate_overstep(owed);
    }
    delay.sent_tick = floe.world().tick();
    if floe.take_single_step(config.when_late) {
        let (timestep, delta) = (fixed.timestep(), game.delta());
        if physics.is_per_frame {
            game.advance_by(delta + timestep)
        } else {
            fixed.accumulate_overstep(timestep)
        }
    }
}

/// Settles the water if it wants that, and stops the fixed loop if the water cannot take another tick.
fn admit(
    mut floe: ResMut<Floe>,
    config: Res<WaterConfig>,
    mut delay: ResMut<Delay>,
    mut fixed: ResMut<Time<Fixed>>,
    mut faults: Faults,
) {
    while floe.lifecycle().is_working()
        && floe.world().is_settling()
        && !floe.owes_tick()
        && floe.is_ready(config.when_late)
    {
        floe.step(&mut faults);
    }
    // A long frame, or a fast game, has more ticks than may be in flight.
    let is_ahead = floe.world().tick() > delay.sent_tick + u64::from(floe.world().report_lag());
    if is_ahead && fixed.overstep() >= fixed.timestep() && floe.is_late(WhenLate::Delay) {
        delay.sent_tick = floe.world().tick();
        floe.engine_mut().wait(Some(CATCHING_UP));
    }
    if config.when_late == WhenLate::Delay && floe.is_late(WhenLate::Delay) {
        delay.timestep.get_or_insert(fixed.timestep());
        fixed.set_timestep(Duration::MAX);
    }
}

fn release(mut delay: ResMut<Delay>, mut fixed: ResMut<Time<Fixed>>) {
    let Some(timestep) = delay.timestep.take() else { return };
    fixed.set_timestep(timestep);
    // Whatever interpolates must not run past the last tick.
    let excess = fixed.overstep().saturating_sub(timestep.mul_f32(0.999));
    fixed.discard_overstep(excess);
    delay.owed = excess.min(MAX_OWED.max(2 * timestep));
}

pub(crate) fn decide(
    mut floe: ResMut<Floe>,
    config: Res<WaterConfig>,
    time: Res<Time>,
    mut physics: ResMut<PhysicsClock>,
    mut faults: Faults,
    mut is_faulty: Local<bool>,
) {
    let seconds = physics.seconds.unwrap_or(time.delta_secs());
    let is_late = seconds > 0.0 && floe.is_late(config.when_late);
    physics.is_put_off = is_late && config.when_late == WhenLate::Delay;
    if seconds > 0.0 && !is_late && floe.lifecycle().is_working() {
        let outcome = floe.begin_step(time.delta_secs(), seconds);
        let outcome = outcome.map_err(|cause| format!("the water cannot follow the timestep: {cause}"));
        faults.check_once(None, outcome, &mut is_faulty);
    } else {
        floe.skip_step();
    }
}
