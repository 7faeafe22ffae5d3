//! How fast the water changes phase, for the hints and the sound.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::Turn;

/// The reports of a level's first ticks count the ice that it starts with.
const WARM_UP: u32 = 16;
/// The rates are means over about this many seconds.
const MEMORY: f32 = 0.1;

/// In m³/s, over the whole level.
#[derive(Default, Resource)]
pub struct Changes {
    pub freezing: f32,
    pub melting: f32,
    pub boiling: f32,
    last: floe::Report,
    /// How many reports in a row have followed on from each other.
    reports: u32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Changes>().add_systems(FixedUpdate, measure.in_set(Turn::React));
}

fn measure(time: Res<Time>, floe: Res<Floe>, mut changes: ResMut<Changes>) {
    let (report, particle) = (floe.world().report(), floe.world().spacing().powi(3));
    let last = std::mem::replace(&mut changes.last, report.clone());
    changes.reports = if report.tick() < last.tick() {
        0
    } else {
        changes.reports + u32::from(report.tick() > last.tick())
    };
    if changes.reports < WARM_UP {
        return;
    }
    let dt = time.delta_secs();
    let follow =
        |rate: &mut f32, particles: f32| rate.smooth_nudge(&(particles * particle / dt), 1.0 / MEMORY, dt);
    let gain = report.frozen() as f32 - last.frozen() as f32;
    follow(&mut changes.freezing, gain.max(0.0));
    follow(&mut changes.melting, (-gain).max(0.0));
    follow(&mut changes.boiling, report.evaporated().saturating_sub(last.evaporated()) as f32);
}
