//! Measures frames, ticks and stages, over half a second at a time.

use std::time::Duration;

use bevy::prelude::*;
use bevy_floe::prelude::*;

const PERIOD: Duration = Duration::from_millis(500);

#[derive(Resource, Default)]
pub struct Times {
    /// Whether stages should be timed, which slows a GPU a little.
    pub is_wanted: bool,
    pub frame_ms: f32,
    /// Simulated time over real time.
    pub pace: f32,
    /// Milliseconds a tick for each stage.
    pub stages: Vec<(&'static str, f32)>,
    is_profiling: bool,
    /// The last measurement's time, tick and totals, and the frames since.
    last: (Duration, u64, Vec<(&'static str, Duration)>),
    frames: u32,
}

pub fn measure(mut times: ResMut<Times>, mut floe: ResMut<Floe>, real: Res<Time<Real>>) {
    let (times, now, tick) = (&mut *times, real.elapsed(), floe.world().report().tick());
    times.frames += 1;
    // A restart or a loaded state makes the tick jump.
    if times.is_profiling != times.is_wanted || tick < times.last.1 {
        floe.set_profiling(times.is_wanted);
        (times.is_profiling, times.last, times.frames) = (times.is_wanted, (now, tick, Vec::new()), 0);
    }
    if now < times.last.0 + PERIOD {
        return;
    }
    let (since, first_tick, totals) = std::mem::replace(&mut times.last, (now, tick, floe.stage_times()));
    let (seconds, ticks) = ((now - since).as_secs_f32(), (tick - first_tick) as f32);
    times.frame_ms = 1000.0 * seconds / std::mem::take(&mut times.frames) as f32;
    times.pace = ticks * floe.world().tick_seconds() / seconds;
    if ticks > 0.0 {
        let before =
            |name| totals.iter().find(|(it, _)| *it == name).map_or(Duration::ZERO, |(_, total)| *total);
        let spent = times.last.2.iter().map(|&(name, total)| (name, total.saturating_sub(before(name))));
        times.stages = spent.map(|(name, spent)| (name, 1000.0 * spent.as_secs_f32() / ticks)).collect();
    }
}
