//! When the plugin's systems run.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

/// Where the plugin's systems run. Gameplay in `FixedUpdate` lies between `Receive` and `Send`.
///
/// If Avian runs in a schedule other than `FixedUpdate` or `FixedPostUpdate`, `Receive`, `Send` and `Step` run there,
/// around it. If that is no fixed schedule, `Show` runs in `Last`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloeSystems {
    /// In `RunFixedMainLoop`, before the fixed ticks: rebuilds, resets, restores and saves the water.
    Prepare,
    /// In `FixedPreUpdate`: turns the newest report into answers, messages, ice entities and forces.
    Receive,
    /// In `FixedPostUpdate`, after Avian: tells the water where the entities are.
    Send,
    /// In `FixedPostUpdate`, after `Send`: runs the water's tick, or records it for the GPU.
    Step,
    /// In `RunFixedMainLoop`, after the fixed ticks: hands the particles and channels to the renderer.
    Show,
}

/// The plugin's own schedules.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Run {
    Prepare,
    /// Just before each fixed tick might start.
    Admit,
    Receive,
    Send,
    Step,
    /// Straight after the fixed loop.
    Release,
    Show,
}

/// The order within `Prepare`, `Receive`, `Send` and `Show`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    Choose,
    Restart,
    Program,
    Restore,
    Spawn,
    Rebind,
    Save,

    Decide,
    Hear,
    React,
    Tidy,
    /// This and the next run in every step, and the others around them once in a tick.
    Push,

    Weigh,
    Describe,
    Place,
    Ask,
    Set,
    Play,
    Fill,

    Record,
}
