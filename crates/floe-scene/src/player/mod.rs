//! Keeps a world in step with a scene's timeline.

mod props;

use crate::Scene;
use crate::error::{Error, Result};
use crate::physics::Physics;
use crate::timeline::ticks_per_step;
use crate::warnings::Warnings;
use floe::{Key, Pose, Shape, Snapshot, World};
use std::ops::RangeInclusive;

/// Starts a snapshot's host data. The scene's fingerprint follows, and then the bodies.
const SCENE_TAG: &[u8] = b"floe-scene of\n";

/// Plays a [`Scene`] into a [`World`], and moves its free bodies with Rapier.
///
/// Call [`before_tick`](Self::before_tick) and [`after_tick`](Self::after_tick) around each step.
/// The scene's objects take the keys from 2⁶³ up, so a host can add its own under smaller ones. The
/// player takes all of the world's impulses and ice events, so those cannot be free bodies,
/// unless the host [moves the bodies](Scene::with_hosted_bodies). The world's tick may have any length.
pub struct Player {
    scene: Scene,
    /// The world's ticks so far.
    steps: u64,
    /// The scene's ticks so far, and those that one of the world's takes.
    ticks: f64,
    stride: f64,
    /// There is none until the scene has a free body or ice.
    physics: Option<Physics>,
    warnings: Warnings,
}

/// A collider as it stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solid<'a> {
    /// Its key in the world.
    pub key: Key,
    /// The collider's `name`.
    pub name: Option<&'a str>,
    /// Its shape.
    pub shape: &'a Shape,
    /// Where it is.
    pub pose: Pose,
    /// Where its `path` takes it in the coming tick; without one, where it is.
    pub next_pose: Pose,
    /// Whether the shape is the inside of a container.
    pub hollow: bool,
    /// Whether that container has no lid.
    pub open_top: bool,
    /// Whether it ever moves.
    pub moving: bool,
    /// Whether it is a free body.
    pub free: bool,
    /// Whether it should be drawn.
    pub visible: bool,
    /// It meets water and solids whose layers share a bit with these.
    pub layers: u32,
    /// What it pulls the water that touches it toward, °C.
    pub temperature: Option<f32>,
    /// Whether ice freezes fast to it.
    pub anchors_ice: bool,
    /// Its coefficient of friction against solids.
    pub friction: f32,
    /// Its coefficient of restitution against solids.
    pub bounce: f32,
}

impl Player {
    /// Puts the start of the scene into a world made by [`Scene::world`], and asks for its settling.
    pub fn start(scene: Scene, world: &mut World) -> Result<Self> {
        let mut player = Self::new(scene, world, &[])?;
        player.add_water(0..=0, world)?;
        if player.scene.settle_seconds > 0.0 {
            let blame = |cause| player.scene.spacing_place.whole_file().error(cause);
            world.settle(player.scene.settle_seconds).map_err(blame)?;
        }
        Ok(player)
    }

    /// Carries on in a world that has been restored from this snapshot.
    ///
    /// The snapshot has the water, and the free bodies if it went through [`complete`](Self::complete).
    /// The scene gives the settings and everything else.
    pub fn resume(scene: Scene, world: &mut World, snapshot: &Snapshot) -> Result<Self> {
        let signed = snapshot.host_data().strip_prefix(SCENE_TAG).and_then(<[u8]>::split_first_chunk);
        let mut player = Self::new(scene, world, signed.map_or(snapshot.host_data(), |(_, bodies)| bodies))?;
        if signed.is_some_and(|(&fingerprint, _)| u32::from_le_bytes(fingerprint) != player.scene.fingerprint)
        {
            let message = "the state was saved with another scene, or before this one was changed";
            player.warnings.add(player.scene.spacing_place.whole_file().error(message));
        }
        Ok(player)
    }

    fn new(scene: Scene, world: &mut World, saved: &[u8]) -> Result<Self> {
        world.set_settings(scene.settings.clone()).map_err(|cause| scene.spacing_place.error(cause))?;
        scene.stages.start(world)?;
        if !scene.has_hosted_bodies {
            Physics::prepare_ice(world);
        }
        let (steps, stride, mut physics) = (world.tick(), ticks_per_step(world), None);
        let ticks = steps as f64 * stride;
        let tick = ticks as u64;
        if scene.has_hosted_bodies {
            scene.free_bodies().try_for_each(|(_, object)| scene.free_body(object.key).map(drop))?;
        } else if scene.free_bodies().next().is_some()
            || world.ice_pieces().next().is_some()
            || Physics::is_saved_in(saved)
        {
            physics.insert(Physics::new(&scene, tick)?).restore(&scene, world, saved);
        }
        let player = Self { scene, steps, ticks, stride, physics, warnings: Warnings::default() };
        // What the world refuses should fail now, not when its time comes.
        let mut trial = player.scene.world(0)?;
        if player.scene.objects.iter().any(|object| !object.attributes.is_empty()) {
            player.scene.stages.start(&mut trial)?;
        }
        for (index, object) in player.scene.objects.iter().enumerate() {
            match player.pose(index) {
                Some(pose) => player.set(index, pose, world)?,
                None => player.set(index, object.path.pose_at(tick), &mut trial)?,
            }
        }
        player.scene.blasts.iter().try_for_each(|blast| blast.set_off(&mut trial))?;
        Ok(player)
    }

    /// Takes the scene's colliders, emitters and the like out of the world. Its water stays.
    pub fn stop(self, world: &mut World) {
        self.scene.objects.iter().for_each(|object| object.remove(world));
    }

    /// Adds the free bodies, and which scene this is, to a snapshot that was taken after [`after_tick`](Self::after_tick).
    pub fn complete(&self, snapshot: Snapshot) -> Snapshot {
        let bodies = self.save_bodies();
        if bodies.is_none() && !snapshot.host_data().is_empty() {
            return snapshot;
        }
        snapshot.with_host_data(
            [SCENE_TAG, &self.scene.fingerprint.to_le_bytes(), &bodies.unwrap_or_default()].concat(),
        )
    }

    /// The free bodies as they are now, as the host's data for a snapshot that is still on its way from the GPU.
    pub fn save_bodies(&self) -> Option<Vec<u8>> {
        self.physics.as_ref().map(Physics::save)
    }

    /// What has gone on but was surely not meant, since the last call: water that found no room, or a
    /// snapshot of another scene.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.warnings.take()
    }

    /// The scene that is playing.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Moves the free bodies on, and tells the world where its colliders go during the coming tick.
    pub fn before_tick(&mut self, world: &mut World) -> Result<()> {
        self.stride = ticks_per_step(world);
        let coming = self.ticks..self.ticks + self.stride;
        if !self.scene.has_hosted_bodies {
            self.move_colliders(coming.end, world)?;
        }
        let mut blasts = self.scene.blasts.iter().filter(|blast| coming.contains(&(blast.tick as f64)));
        blasts.try_for_each(|blast| blast.set_off(world))
    }

    fn move_colliders(&mut self, until: f64, world: &mut World) -> Result<()> {
        let tick = self.ticks as u64;
        let events = world.take_ice_events();
        if self.physics.is_none() && !events.is_empty() {
            self.physics = Some(Physics::new(&self.scene, tick)?);
        }
        if let Some(physics) = &mut self.physics {
            events.iter().for_each(|event| physics.note_ice(event, &self.scene));
            physics.step(&self.scene, world, until)?;
        }
        for (index, object) in self.scene.objects.iter().enumerate() {
            let target = if object.body().is_some() {
                self.pose(index)
            } else {
                let moves =
                    object.collider().is_some() && object.path.moves() && object.schedule.contains(tick);
                moves.then(|| object.path.pose_after(until))
            };
            if let Some(pose) = target {
                world.move_collider(object.key, pose).map_err(|cause| object.place.error(cause))?;
            }
        }
        Ok(())
    }

    /// Adds, removes and places what the scene has at the tick that the world has just reached.
    pub fn after_tick(&mut self, world: &mut World) -> Result<()> {
        let before = self.ticks as u64;
        self.ticks += world.tick().saturating_sub(self.steps) as f64 * self.stride;
        self.steps = world.tick();
        let tick = self.ticks as u64;
        for (index, object) in self.scene.objects.iter().enumerate() {
            let (existed, exists) = (object.schedule.contains(before), object.schedule.contains(tick));
            let has_strayed =
                |physics: &Physics| physics.pose(index).is_some_and(|pose| physics.has_strayed(pose));
            if exists && !existed {
                self.physics.iter_mut().for_each(|physics| physics.enter(index, object, tick));
                self.set(index, object.path.pose_after(self.ticks), world)?;
            } else if existed && !exists || object.body().is_some() && self.physics.iter().any(has_strayed) {
                self.physics.iter_mut().for_each(|physics| physics.leave(index));
                object.remove(world);
            } else if exists && object.path.moves() && object.collider().is_none() {
                // Colliders have swept to their new place already.
                self.set(index, object.path.pose_after(self.ticks), world)?;
            }
        }
        self.warnings.hear(world.report());
        self.add_water(before + 1..=tick, world)
    }

    /// The colliders that exist now.
    pub fn solids(&self) -> impl Iterator<Item = Solid<'_>> {
        self.scene.objects.iter().enumerate().filter_map(|(index, object)| {
            let collider = object.collider()?;
            let pose = self.pose(index)?;
            let moves = object.path.moves();
            Some(Solid {
                key: object.key,
                name: collider.name.as_deref(),
                shape: &object.shape,
                pose,
                next_pose: if moves { object.path.pose_after(self.ticks + self.stride) } else { pose },
                hollow: collider.hollow,
                open_top: collider.open_top,
                moving: collider.body.is_some() || moves,
                free: collider.body.is_some(),
                visible: collider.visible,
                layers: collider.layers,
                temperature: collider.temperature,
                anchors_ice: collider.anchors_ice,
                friction: collider.surface.friction,
                bounce: collider.surface.bounce,
            })
        })
    }

    /// Where an object is, if it exists.
    fn pose(&self, index: usize) -> Option<Pose> {
        let object = &self.scene.objects[index];
        match &self.physics {
            Some(physics) if object.body().is_some() => physics.pose(index),
            _ => object.schedule.contains(self.ticks as u64).then(|| object.path.pose_after(self.ticks)),
        }
    }

    fn set(&self, index: usize, pose: Pose, world: &mut World) -> Result<()> {
        let mass = self.physics.as_ref().and_then(|physics| physics.mass(&self.scene, index));
        self.scene.objects[index].set(pose, mass, world)
    }

    fn add_water(&mut self, ticks: RangeInclusive<u64>, world: &mut World) -> Result<()> {
        for fill in self.scene.fills.iter().filter(|fill| ticks.contains(&fill.tick)) {
            let placed = world.add_water(&fill.water()).map_err(|cause| fill.place.error(cause))?;
            self.warnings.note_fill(&fill.place, placed, world.tick());
        }
        Ok(())
    }
}
