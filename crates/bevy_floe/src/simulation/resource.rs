//! The resource that owns the water.

use std::{sync::Arc, time::Duration};

use bevy::{math::DVec3, prelude::*};
use floe::{
    CpuWater, Particle, Pending, Pose, Region, Shape, Snapshot,
    custom::{Map, Value},
};

use super::{
    actions::{Action, Actions},
    build::{Blueprint, Device},
    drawing_shaders::DrawingShaders,
    engine::Engine,
    lifecycle::Lifecycle,
    loading::{Load, Loading},
    per_water::WaterId,
    rewind::Rewind,
};
use crate::{
    config::WhenLate,
    messages::{Faults, RegionId},
};

/// The running water: one-off actions, snapshots, and the [`floe::World`] beneath the entities.
///
/// The resource is the main water. Each other one has its own in an [`Extra`](crate::Extra).
///
/// Actions wait for the next tick. One that is refused gives a [`WaterError`](crate::WaterError).
#[derive(Resource)]
pub struct Floe {
    /// `None` for the main water.
    entity: Option<Entity>,
    id: WaterId,
    /// Ends with the water, which is how its id knows.
    _life: Arc<()>,
    engine: Engine,
    pub(crate) drawing_shaders: Arc<DrawingShaders>,
    lifecycle: Lifecycle,
    /// Whether a tick has closed, and waits for its kernels.
    owes_tick: bool,
    loading: Loading,
    rewind: Rewind,
    actions: Actions,
    wants_save: bool,
    single_steps: u32,
    is_profiling: bool,
    is_spinning: bool,
    /// The simulated seconds of all generations.
    elapsed: f64,
    frame_time: Duration,
}

impl Floe {
    /// The simulation's world, for its report, tick and spacing.
    pub fn world(&self) -> &floe::World {
        self.engine.world()
    }

    /// The world, for what no component covers. A rebuild replaces it, and the first comes after
    /// `Startup`: [`queue`](Self::queue) the change, or make it at each [`WaterRestarted`](crate::WaterRestarted).
    pub fn world_mut(&mut self) -> &mut floe::World {
        self.engine.world_mut()
    }

    /// Does something to the world just before the next tick, when all entities are in it. Positions in it do not
    /// follow a [shift of the origin](crate::ShiftWaterOrigin) that comes between.
    pub fn queue(
        &mut self,
        action: impl FnOnce(&mut floe::World) -> floe::Result<()> + Send + Sync + 'static,
    ) {
        self.actions.push(Action::Do(Box::new(|world, _| action(world))));
    }

    /// Queues an action at a pose that follows the origin.
    fn queue_at(
        &mut self,
        pose: Pose,
        action: impl FnOnce(&mut floe::World, Pose) -> floe::Result<()> + Send + Sync + 'static,
    ) {
        self.actions.push(Action::Do(Box::new(move |world, moved| {
            action(world, Pose::new(pose.position + moved, pose.rotation))
        })));
    }

    /// Turns the water inside a shape to ice at once. A `Vec3` is a pose.
    pub fn freeze(&mut self, shape: Shape, pose: impl Into<Pose>) {
        self.queue_at(pose.into(), move |world, pose| world.freeze(&shape, pose));
    }

    /// Turns the ice inside a shape to water at once.
    pub fn melt(&mut self, shape: Shape, pose: impl Into<Pose>) {
        self.queue_at(pose.into(), move |world, pose| world.melt(&shape, pose));
    }

    /// Cracks the ice inside a shape into floes.
    pub fn shatter(&mut self, shape: Shape, pose: impl Into<Pose>) {
        self.queue_at(pose.into(), move |world, pose| world.shatter(&shape, pose));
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
        self.queue_at(position.into(), move |world, pose| world.blast(pose.position, radius, speed));
    }

    /// Wakes the water in the box around a shape. All that the water meets wakes it anyway: this is for a custom stage that
    /// [allows sleep](floe::custom::Stage::allows_sleep).
    pub fn wake(&mut self, shape: Shape, pose: impl Into<Pose>) {
        self.queue_at(pose.into(), move |world, pose| world.wake(&shape, pose));
    }

    /// Takes the water and ice between two corners, in m, out of the world. They arrive within a few ticks, as a
    /// [`WaterUnloaded`](crate::WaterUnloaded) with the id that this returns. Their colliders may be despawned at once.
    ///
    /// Water that the box cuts off flows into the gap, so cut between pools.
    pub fn unload(&mut self, min: Vec3, max: Vec3) -> RegionId {
        let id = self.actions.new_region();
        self.actions.push(Action::Unload(id, min, max));
        id
    }

    /// Puts a region back where it was, whatever the origin and the spacing are now. Its ice comes as new pieces.
    ///
    /// Spawn its colliders in this frame or before. It waits while any shape [is loading](Self::is_loading), and until
    /// then is in no snapshot and no [`unload`](Self::unload).
    pub fn load(&mut self, region: Region) {
        self.actions.push(Action::Pour(Box::new(move |world, _| world.load(&region).map(drop))));
    }

    /// Adds these very particles, with new ids. Like a [`load`](Self::load), they wait for shapes.
    pub fn insert_particles(&mut self, particles: impl Into<Vec<Particle>>) {
        let mut particles = particles.into();
        self.actions.push(Action::Pour(Box::new(move |world, moved| {
            particles.iter_mut().for_each(|particle| particle.position += moved);
            world.insert_particles(&particles)
        })));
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
        self.rewind.reset();
        self.actions.cancel();
    }

    /// Runs one more fixed tick, of the game, its physics and all waters, even if `Time<Virtual>` is paused.
    pub fn step_once(&mut self) {
        self.single_steps += 1;
    }

    /// Asks for a snapshot, which arrives as a [`WaterSaved`](crate::WaterSaved) within a few frames.
    pub fn save(&mut self) {
        self.wants_save = true;
    }

    /// Goes back to a snapshot before the next tick: the water, the ice, the
    /// settings, and Avian's moving bodies, which it finds by their [`WaterKey`](crate::WaterKey).
    /// Each [`Water`](crate::Water) of its level counts as filled. If that level has not spawned yet, the water waits for it.
    ///
    /// One of another spacing is resampled, and its ice comes as new pieces. The [origin](floe::World::origin) goes back too.
    ///
    /// Only the main water's snapshots hold the bodies, so an extra water goes back alone.
    pub fn restore(&mut self, snapshot: Snapshot) {
        self.rewind.restore(snapshot);
        self.actions.cancel();
    }

    /// Whether the water runs on the GPU.
    pub fn is_on_gpu(&self) -> bool {
        self.engine.as_cpu().is_none()
    }

    /// Whether the water waits for a scene, a stage, a level's colliders or the GPU's shaders.
    pub fn is_loading(&self) -> bool {
        self.loading.any() || self.owes_tick
    }

    /// Has the GPU's shaders compiled for every feature, and those that draw the water, in the background, so that none is
    /// waited for at its first use. Returns whether that is still going on: call it each frame of a loading screen.
    pub fn compile_ahead(&mut self) -> bool {
        self.engine.compile_ahead() | self.drawing_shaders.order()
    }

    /// Every particle, in no useful order; `None` on the GPU.
    pub fn particles(&self) -> Option<Vec<Particle>> {
        self.engine.as_cpu().map(CpuWater::particles)
    }

    /// Starts timing each stage from zero, or stops. Timing slows a GPU a little.
    pub fn set_profiling(&mut self, on: bool) {
        self.is_profiling = on;
        self.engine.set_profiling(on);
    }

    /// Whether the CPU backend keeps a second thread awake through each tick; see [`CpuWater::set_spinning`].
    pub fn set_spinning(&mut self, on: bool) {
        self.is_spinning = on;
        self.engine.set_spinning(on);
    }

    /// The time that each stage has taken since profiling began.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.engine.stage_times()
    }

    /// The time that the plugin has taken on the main thread in this frame. It is complete by `Update`.
    /// The main water has it for all.
    pub fn frame_time(&self) -> Duration {
        self.frame_time
    }
}

/// For the plugin's systems.
impl Floe {
    pub(super) fn new(entity: Option<Entity>) -> Self {
        let life = Arc::new(());
        Self {
            entity,
            id: WaterId::new(&life),
            _life: life,
            engine: Engine::stand_in(),
            lifecycle: default(),
            owes_tick: false,
            loading: default(),
            rewind: default(),
            actions: default(),
            wants_save: false,
            single_steps: 0,
            is_profiling: false,
            is_spinning: false,
            drawing_shaders: default(),
            elapsed: 0.0,
            frame_time: Duration::ZERO,
        }
    }

    pub(crate) fn lifecycle(&self) -> &Lifecycle {
        &self.lifecycle
    }

    /// That of an extra water.
    pub(crate) fn entity(&self) -> Option<Entity> {
        self.entity
    }

    pub(crate) fn id(&self) -> &WaterId {
        &self.id
    }

    pub(crate) fn awaits(&self, load: Load) -> bool {
        self.loading.contains(load)
    }

    pub(crate) fn set_loading(&mut self, load: Load, is_loading: bool) {
        self.loading.set(load, is_loading);
    }

    /// Whether a new level is still waiting for its solids.
    pub(crate) fn is_held_back(&self) -> bool {
        self.lifecycle.is_fresh() && self.loading.any()
    }

    /// Resets the water, but keeps the actions and the restore that wait for it.
    #[cfg(feature = "scene")]
    pub(crate) fn start_over(&mut self) {
        self.rewind.reset_first();
    }

    /// Builds the water anew if it `is_outdated`, or else resets it if that was asked for. Returns whether
    /// it did either. After an error the last good water runs on.
    pub(crate) fn restart_if_due(
        &mut self,
        blueprint: Blueprint,
        is_outdated: bool,
        origin: DVec3,
        device: &Device,
    ) -> floe::Result<bool> {
        let wants_reset = self.rewind.take_reset();
        if is_outdated || wants_reset && !self.lifecycle.is_working() {
            self.engine = blueprint.build(origin, device)?;
            self.engine.set_profiling(self.is_profiling);
            self.engine.set_spinning(self.is_spinning);
            self.lifecycle.built();
        } else if wants_reset {
            self.engine.reset();
            self.lifecycle.reset();
        }
        if is_outdated || wants_reset {
            self.owes_tick = false;
            self.actions.resume(default());
        }
        Ok(is_outdated || wants_reset)
    }

    #[cfg(feature = "render")]
    pub(crate) fn set_fallback(&mut self, on: bool) {
        self.engine.set_fallback(on);
    }

    /// Goes back to the snapshot that waits, if the water is ready for it, and returns it.
    pub(crate) fn restore_if_due(&mut self) -> floe::Result<Option<Snapshot>> {
        if !self.lifecycle.is_working() || self.loading.blocks_restore() {
            return Ok(None);
        }
        let Some(snapshot) = self.rewind.take_restore() else { return Ok(None) };
        self.engine.restore(&snapshot)?;
        self.lifecycle.restored();
        self.owes_tick = false;
        Ok(Some(snapshot))
    }

    /// Resamples the snapshot that was just restored once more, clear of the colliders that have been set since.
    pub(crate) fn refit(&mut self, snapshot: &Snapshot) -> floe::Result<()> {
        self.engine.restore(snapshot)
    }

    pub(crate) fn actions_mut(&mut self) -> &mut Actions {
        &mut self.actions
    }

    pub(crate) fn take_regions(&mut self) -> Vec<(RegionId, Region)> {
        self.actions.take_regions(self.engine.world_mut())
    }

    pub(crate) fn shift_origin(&mut self, to: Vec3) -> floe::Result<()> {
        self.world_mut().shift_origin(to).map(|()| self.actions.shift(to))
    }

    /// Whether a snapshot was asked for, and can be taken in this frame.
    pub(crate) fn is_save_due(&self) -> bool {
        // Water that has not been filled in yet would be missing from the snapshot for good.
        let is_filled = !self.lifecycle.is_fresh() || self.world().tick() > 0;
        self.wants_save
            && self.lifecycle.is_working()
            && is_filled
            && !self.owes_tick
            && !self.awaits(Load::Level)
    }

    pub(crate) fn save_if_due(&mut self) -> Option<Pending<Snapshot>> {
        self.is_save_due().then(|| {
            self.wants_save = false;
            self.engine.request_snapshot()
        })
    }

    pub(crate) fn request_channel(&mut self, name: &str) -> floe::Result<Pending<Map>> {
        self.engine.request_channel(name)
    }

    /// Whether the backend can take another step. With [`WhenLate::Wait`], this waits until it can.
    pub(super) fn is_ready(&mut self, when_late: WhenLate) -> bool {
        self.engine.is_ready() || when_late == WhenLate::Wait && self.engine.wait(None)
    }

    /// Uses up one call of [`step_once`](Self::step_once), if there is one.
    pub(super) fn take_single_step(&mut self) {
        self.single_steps = self.single_steps.saturating_sub(1);
    }

    pub(super) fn wants_single_step(&self) -> bool {
        self.single_steps > 0
    }

    /// Whether it could not take part in a tick that opened now.
    pub(super) fn is_late(&mut self, when_late: WhenLate) -> bool {
        self.lifecycle.is_working()
            && (self.owes_tick || self.world().is_settling() || !self.is_ready(when_late))
    }

    pub(crate) fn owes_tick(&self) -> bool {
        self.owes_tick
    }

    /// Runs the queued actions and then the tick, unless that must wait.
    pub(super) fn close_tick(&mut self, when_late: WhenLate, faults: &mut Faults) {
        if self.is_held_back() && !self.owes_tick {
            return;
        }
        let check = |outcome| _ = faults.check(self.entity, outcome);
        self.actions.run(self.engine.world_mut(), !self.loading.any(), check);
        self.owes_tick = !self.is_ready(when_late);
        if !self.owes_tick {
            self.step(faults);
            self.lifecycle.ticked();
            self.elapsed += f64::from(self.world().tick_seconds());
        }
    }

    /// One step of the backend, for a tick or for settling.
    pub(super) fn step(&mut self, faults: &mut Faults) {
        if faults.check(self.entity, self.engine.step()).is_none() {
            self.lifecycle.fail();
        }
    }

    pub(super) fn set_frame_time(&mut self, time: Duration) {
        self.frame_time = time;
    }

    #[cfg(feature = "render")]
    pub(crate) fn elapsed(&self) -> f64 {
        self.elapsed
    }

    pub(super) fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }
}
