//! The running water, and the systems that drive it.

mod clock;
mod engine;
#[cfg(feature = "render")]
mod gpu;
mod restart;
mod snapshots;
#[cfg(feature = "render")]
mod submitter;

use std::time::Duration;

use bevy::prelude::*;
#[cfg(feature = "avian")]
pub(crate) use clock::{PhysicsClock, decide};
pub(crate) use engine::{Arrival, Engine};
use floe::{Particle, Pose, Shape, Snapshot, custom::Value};
use restart::Blueprint;
pub(crate) use restart::Demand;
#[cfg(feature = "avian")]
pub(crate) use snapshots::SavedBody;
pub(crate) use snapshots::Transfer;
#[cfg(feature = "render")]
pub(crate) use submitter::Submitter;

use crate::{Phase, Run, WaterConfig, WaterSettings, messages::Faults};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WaterConfig>()
        .init_resource::<WaterSettings>()
        .register_type::<WaterConfig>()
        .register_type::<WaterSettings>()
        .insert_resource(Floe::new())
        .add_plugins((clock::plugin, snapshots::plugin))
        .add_systems(Run::Prepare, restart::restart.in_set(Phase::Restart))
        .add_systems(Run::Send, apply_settings.in_set(Phase::Describe))
        .add_systems(Run::Step, step);
    #[cfg(feature = "render")]
    app.add_systems(Run::Show, gpu::send.after(Phase::Record));
}

type Order = Box<dyn FnOnce(&mut floe::World) -> floe::Result<()> + Send + Sync>;

/// The running water: one-off actions, snapshots, and the [`floe::World`] beneath the entities.
///
/// Actions wait for the next tick. One that is refused gives a [`WaterError`](crate::WaterError).
#[derive(Resource)]
pub struct Floe {
    pub(crate) engine: Engine,
    /// What the engine was last asked to be.
    blueprint: Option<Blueprint>,
    /// False while the engine is a stand-in, or after its device has failed.
    is_sound: bool,
    /// Counts the engines.
    pub(crate) builds: u32,
    /// Counts the restarts.
    pub(crate) epoch: u32,
    /// Counts the restarts and restores, after which every entity is set anew.
    pub(crate) generation: u32,
    pub(crate) demand: Option<Demand>,
    pub(crate) awaits_scene: bool,
    pub(crate) awaits_shapes: bool,
    pub(crate) awaits_stages: bool,
    /// Whether no tick has run in this generation.
    pub(crate) is_fresh: bool,
    /// Whether the current fixed tick is the water's too.
    pub(crate) is_ticking: bool,
    /// Whether the last fixed tick moved the water, and the seconds that all have.
    pub(crate) has_moved: bool,
    pub(crate) elapsed: f64,
    orders: Vec<Order>,
    wants_reset: bool,
    wants_save: bool,
    to_restore: Option<Snapshot>,
    steps_asked: u32,
    is_profiling: bool,
    pub(crate) frame_time: Duration,
}

impl Floe {
    fn new() -> Self {
        Self {
            engine: Engine::stand_in(),
            blueprint: None,
            is_sound: false,
            builds: 0,
            epoch: 0,
            generation: 0,
            demand: None,
            awaits_scene: false,
            awaits_shapes: false,
            awaits_stages: false,
            is_fresh: true,
            is_ticking: false,
            has_moved: false,
            elapsed: 0.0,
            orders: Vec::new(),
            wants_reset: false,
            wants_save: false,
            to_restore: None,
            steps_asked: 0,
            is_profiling: false,
            frame_time: Duration::ZERO,
        }
    }

    /// The simulation's world, for its report, tick and spacing.
    pub fn world(&self) -> &floe::World {
        self.engine.world()
    }

    /// The world, for what no component covers. A rebuild replaces it, and the first comes after
    /// `Startup`: [`queue`](Self::queue) the change, or make it at each [`WaterRestarted`](crate::WaterRestarted).
    pub fn world_mut(&mut self) -> &mut floe::World {
        self.engine.world_mut()
    }

    /// Does something to the world just before the next tick, when all entities are in it.
    pub fn queue(
        &mut self,
        action: impl FnOnce(&mut floe::World) -> floe::Result<()> + Send + Sync + 'static,
    ) {
        self.orders.push(Box::new(action));
    }

    /// Turns the water inside a shape to ice at once. A `Vec3` is a pose.
    pub fn freeze(&mut self, shape: Shape, pose: impl Into<Pose>) {
        let pose = pose.into();
        self.queue(move |world| world.freeze(&shape, pose));
    }

    /// Turns the ice inside a shape to water at once.
    pub fn melt(&mut self, shape: Shape, pose: impl Into<Pose>) {
        let pose = pose.into();
        self.queue(move |world| world.melt(&shape, pose));
    }

    /// Turns all water to ice.
    pub fn freeze_all(&mut self) {
        self.queue(|world| {
            world.freeze_all();
            Ok(())
        });
    }

    /// Turns all ice to water.
    pub fn melt_all(&mut self) {
        self.queue(|world| {
            world.melt_all();
            Ok(())
        });
    }

    /// Throws water away from a position: by `speed` in m/s at the middle, fading to nothing at `radius` in m.
    pub fn blast(&mut self, position: Vec3, radius: f32, speed: f32) {
        self.queue(move |world| world.blast(position, radius, speed));
    }

    /// Sets a parameter of the [program](crate::WaterProgram).
    pub fn set_parameter(&mut self, name: impl Into<String>, value: impl Value + Send + Sync + 'static) {
        let name = name.into();
        self.queue(move |world| world.set_parameter(&name, value));
    }

    /// Calms the water as if for so many seconds, so that a level opens on a still pool. The fixed
    /// ticks wait meanwhile.
    pub fn settle(&mut self, seconds: f32) {
        self.queue(move |world| world.settle(seconds));
    }

    /// Removes all water and ice, and the actions asked for so far. Each [`Water`](crate::Water) then
    /// fills again, and a scene starts over. Other entities stay as they are.
    pub fn reset(&mut self) {
        self.wants_reset = true;
        self.to_restore = None;
        self.orders.clear();
    }

    /// Runs one more fixed tick, of the game and its physics too, even if `Time<Virtual>` is paused.
    pub fn step_once(&mut self) {
        self.steps_asked += 1;
    }

    /// Asks for a snapshot, which arrives as a [`WaterSaved`](crate::WaterSaved) within a few frames.
    pub fn save(&mut self) {
        self.wants_save = true;
    }

    /// Goes back to a snapshot of the same spacing before the next tick: the water, the ice, the
    /// settings, and Avian's moving bodies, which it finds by their [`WaterKey`](crate::WaterKey).
    /// Each [`Water`](crate::Water) that exists by then counts as filled.
    pub fn restore(&mut self, snapshot: Snapshot) {
        self.to_restore = Some(snapshot);
        self.orders.clear();
    }

    /// Whether the water runs on the GPU.
    pub fn is_on_gpu(&self) -> bool {
        !matches!(self.engine, Engine::Cpu(_))
    }

    /// Whether a scene or a stage is loading, or a mesh is baking. New water waits for that.
    pub fn is_loading(&self) -> bool {
        self.awaits_scene || self.awaits_shapes || self.awaits_stages
    }

    /// Every particle, in no useful order; `None` on the GPU.
    pub fn particles(&self) -> Option<Vec<Particle>> {
        self.engine.particles()
    }

    /// Starts timing each stage from zero, or stops. Timing slows a GPU a little.
    pub fn set_profiling(&mut self, on: bool) {
        self.is_profiling = on;
        self.engine.set_profiling(on);
    }

    /// The time that each stage has taken since profiling began.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.engine.stage_times()
    }

    /// Resets the water, but keeps the actions that wait for it.
    pub(crate) fn start_over(&mut self) {
        self.wants_reset = true;
    }

    /// The time that the plugin has taken on the main thread in this frame. It is complete by `Update`.
    pub fn frame_time(&self) -> Duration {
        self.frame_time
    }

    /// Whether a new level is still waiting for its solids.
    pub(crate) fn is_held_back(&self) -> bool {
        self.is_fresh && self.is_loading()
    }

    fn step(&mut self, faults: &mut Faults) {
        self.is_sound = faults.check(None, self.engine.step()).is_some();
    }
}

pub(crate) fn apply_settings(
    mut floe: ResMut<Floe>,
    settings: Res<WaterSettings>,
    mut faults: Faults,
    mut is_faulty: Local<bool>,
) {
    if *floe.world().settings() != settings.0 || *is_faulty {
        faults.check_once(None, floe.world_mut().set_settings(settings.0.clone()), &mut is_faulty);
    }
}

pub(crate) fn step(mut floe: ResMut<Floe>, mut faults: Faults) {
    let floe = &mut *floe;
    if floe.is_held_back() {
        return;
    }
    for order in floe.orders.drain(..) {
        faults.check(None, order(floe.engine.world_mut()));
    }
    floe.step(&mut faults);
    (floe.is_fresh, floe.has_moved) = (false, true);
    floe.elapsed += f64::from(floe.world().tick_seconds());
}
