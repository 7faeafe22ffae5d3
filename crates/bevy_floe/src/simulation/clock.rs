//! Keeps the waters' ticks and the game's steps together. If one water is late, all wait.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::{cadence::Cadence, per_water::PerWater, resource::Floe, waters::Waters};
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
        .init_resource::<Cadence>()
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
    /// Each water's tick when it last had all its ticks sent off.
    sent_ticks: PerWater<u64>,
}

/// Whether the game's next step would have to do without a water.
fn is_late(waters: &mut Waters, cadence: &Cadence, when_late: WhenLate) -> bool {
    // Each is asked, since that takes in its report and orders its kernels.
    !cadence.is_open()
        && waters.iter_mut().map(|floe| floe.is_late(when_late)).filter(|&is_late| is_late).count() > 0
}

fn repay(
    mut waters: Waters,
    cadence: Res<Cadence>,
    (config, physics): (Res<WaterConfig>, Res<PhysicsClock>),
    mut delay: ResMut<Delay>,
    (mut fixed, mut game): (ResMut<Time<Fixed>>, ResMut<Time<Virtual>>),
) {
    let owed = std::mem::take(&mut delay.owed);
    if !game.is_paused() {
        fixed.accumulate_overstep(owed);
    }
    waters.iter().for_each(|floe| *delay.sent_ticks.of(floe.id()) = floe.world().tick());
    if waters.iter().any(Floe::wants_single_step) && !is_late(&mut waters, &cadence, config.when_late) {
        waters.iter_mut().for_each(Floe::take_single_step);
        let (timestep, delta) = (fixed.timestep(), game.delta());
        if physics.is_per_frame {
            game.advance_by(delta + timestep)
        } else {
            fixed.accumulate_overstep(timestep)
        }
    }
}

/// Settles each water that wants it, and stops the fixed loop if one cannot take another tick.
fn admit(
    mut waters: Waters,
    cadence: Res<Cadence>,
    config: Res<WaterConfig>,
    mut delay: ResMut<Delay>,
    mut fixed: ResMut<Time<Fixed>>,
    mut faults: Faults,
) {
    for floe in waters.iter_mut() {
        while floe.lifecycle().is_working()
            && floe.world().is_settling()
            && !floe.owes_tick()
            && floe.is_ready(config.when_late)
        {
            floe.step(&mut faults);
        }
    }
    // A long frame, or a fast game, has more ticks than may be in flight.
    let is_due = fixed.overstep() >= fixed.timestep() && !cadence.is_open();
    let is_ahead = |floe: &mut Floe| {
        floe.world().tick() > *delay.sent_ticks.of(floe.id()) + u64::from(floe.world().report_lag())
            && floe.is_late(WhenLate::Delay)
    };
    if is_due && waters.iter_mut().any(is_ahead) {
        catch_up(&mut waters, &mut delay.sent_ticks);
    }
    if config.when_late.delays() && is_late(&mut waters, &cadence, WhenLate::Delay) {
        delay.timestep.get_or_insert(fixed.timestep());
        fixed.set_timestep(Duration::MAX);
    }
}

/// Sends off the ticks of all waters before it waits for any, so that the waits overlap.
fn catch_up(waters: &mut Waters, sent_ticks: &mut PerWater<u64>) {
    let start = Instant::now();
    for floe in waters.working() {
        *sent_ticks.of(floe.id()) = floe.world().tick();
        #[cfg(feature = "render")]
        floe.engine_mut().send();
    }
    for floe in waters.working() {
        floe.engine_mut().wait(Some(CATCHING_UP.saturating_sub(start.elapsed())));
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
    mut waters: Waters,
    mut cadence: ResMut<Cadence>,
    config: Res<WaterConfig>,
    time: Res<Time>,
    mut physics: ResMut<PhysicsClock>,
    mut faults: Faults,
    mut is_faulty: Local<bool>,
) {
    let seconds = physics.seconds.unwrap_or(time.delta_secs());
    let is_late = seconds > 0.0 && is_late(&mut waters, &cadence, config.when_late);
    physics.is_put_off = is_late && config.when_late.delays();
    if seconds > 0.0 && !is_late && waters.working().next().is_some() {
        let length = cadence.begin_step(time.delta_secs(), seconds);
        // New water should not wait out a slow motion to appear, unless that would hurry another.
        if waters.working().all(|floe| floe.world().tick() == 0) {
            cadence.close_early();
        }
        let outcome = set_tick_seconds(&mut waters, length).inspect_err(|_| *cadence = default());
        let outcome = outcome.map_err(|cause| format!("the water cannot follow the timestep: {cause}"));
        faults.check_once(None, outcome, &mut is_faulty);
    } else {
        cadence.skip_step();
    }
}

/// Ends the open tick early if a snapshot is wanted. Returns whether it did.
pub(super) fn close_for_save(mut waters: Waters, mut cadence: ResMut<Cadence>) -> bool {
    let is_due = waters.iter().any(Floe::is_save_due);
    is_due && {
        let seconds = cadence.close_early().max(*floe::World::TICK_SECONDS.start());
        set_tick_seconds(&mut waters, seconds).is_ok()
    }
}

fn set_tick_seconds(waters: &mut Waters, seconds: f32) -> floe::Result<()> {
    waters.working().try_for_each(|floe| floe.world_mut().set_tick_seconds(seconds))
}
