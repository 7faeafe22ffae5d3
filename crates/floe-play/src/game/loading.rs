//! Keeps the game behind a loading screen until a level can be drawn whole.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bevy::{
    prelude::*,
    render::{Render, RenderApp, RenderSystems, render_resource::PipelineCache},
};
use bevy_floe::prelude::*;

use super::{hero::Controls, level::Level, progress::Attempt};

/// The renderer is a frame or two behind, so a task has ended when it has looked so for this many.
const QUIET_FRAMES: u32 = 3;
/// A task that never ends, such as a shader that is refused, is given up after this many seconds.
const PATIENCE: f32 = 60.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Task {
    /// Gets the loading screen itself on the screen, before the scenery stalls a frame.
    #[default]
    Curtain,
    Scenery,
    Water,
    Shaders,
    Done,
}

#[derive(Default, Resource)]
pub struct Loading {
    pub task: Task,
    quiet_frames: u32,
    /// Seconds spent on the task.
    spent: f32,
}

/// Whether the renderer is compiling pipelines.
#[derive(Clone, Default, Resource)]
struct Compiling(Arc<AtomicBool>);

pub fn plugin(app: &mut App) {
    let compiling = Compiling::default();
    app.init_resource::<Loading>().insert_resource(compiling.clone()).add_systems(
        RunFixedMainLoop,
        (begin.run_if(resource_changed::<Level>), advance.run_if(is_loading))
            .chain()
            .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
    );
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        let report = move |pipelines: Res<PipelineCache>| {
            compiling.0.store(pipelines.waiting_pipelines().next().is_some(), Ordering::Relaxed);
        };
        render.add_systems(Render, report.in_set(RenderSystems::Cleanup));
    }
}

pub fn is_loading(loading: Option<Res<Loading>>) -> bool {
    loading.is_some_and(|loading| loading.task != Task::Done)
}

/// Whether the scenery may be built in this frame.
pub fn may_build(loading: Option<Res<Loading>>) -> bool {
    loading.is_none_or(|loading| loading.task != Task::Curtain)
}

fn begin(mut loading: ResMut<Loading>) {
    *loading = default();
}

fn advance(
    (time, compiling): (Res<Time<Real>>, Res<Compiling>),
    (mut floe, mut loading): (ResMut<Floe>, ResMut<Loading>),
    (mut attempt, mut controls): (ResMut<Attempt>, ResMut<Controls>),
) {
    // The level's name and its fade from black are for the player to see.
    (attempt.age, attempt.life, *controls) = (0.0, 0.0, default());
    let is_compiling = compiling.0.load(Ordering::Relaxed);
    let (is_busy, frames, next) = match loading.task {
        Task::Curtain => (is_compiling, QUIET_FRAMES, Task::Scenery),
        Task::Scenery => (false, 1, Task::Water),
        Task::Water => (floe.compile_ahead() || floe.is_loading(), 1, Task::Shaders),
        Task::Shaders | Task::Done => (is_compiling, QUIET_FRAMES, Task::Done),
    };
    loading.quiet_frames = if is_busy { 0 } else { loading.quiet_frames + 1 };
    loading.spent += time.delta_secs();
    if loading.quiet_frames >= frames || loading.spent > PATIENCE {
        *loading = Loading { task: next, ..default() };
    }
}
