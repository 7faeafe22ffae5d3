//! Keeps a world in step with a scene's timeline.

use crate::Scene;
use crate::error::Result;
use crate::object::{Object, Outlet, Role};
use floe::{Collider, Drain, Emitter, Key, Pose, Shape, World};

/// Plays a [`Scene`] into a [`World`].
///
/// Call [`before_tick`](Self::before_tick) and [`after_tick`](Self::after_tick) around each step.
/// The player's objects take the keys from 2⁶³ up, so a host can add its own under smaller ones.
#[derive(Clone, Debug)]
pub struct Player {
    scene: Scene,
    tick: u64,
}

/// A collider's shape at one tick, for drawing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solid<'a> {
    /// The collider's `name`.
    pub name: Option<&'a str>,
    /// Its shape, or that of one of its parts.
    pub shape: &'a Shape,
    /// Where the shape is.
    pub pose: Pose,
    /// Whether the shape is the inside of a container.
    pub hollow: bool,
    /// Whether that container has no lid.
    pub open_top: bool,
    /// Whether it ever moves.
    pub moving: bool,
}

impl Player {
    /// Puts the start of the scene into a world made by [`Scene::world`], and asks for its settling.
    pub fn start(scene: Scene, world: &mut World) -> Result<Self> {
        let player = Self::resume(scene, world)?;
        player.add_water(world)?;
        if player.scene.settle_seconds > 0.0 {
            let blame = |cause| player.scene.spacing_place.whole_file().error(cause);
            world.settle(player.scene.settle_seconds).map_err(blame)?;
        }
        Ok(player)
    }

    /// Carries on in a world that was restored from a snapshot taken between two ticks.
    ///
    /// The snapshot has the water up to its tick; the scene gives the settings and everything else.
    pub fn resume(scene: Scene, world: &mut World) -> Result<Self> {
        world.set_settings(scene.settings.clone()).map_err(|cause| scene.spacing_place.error(cause))?;
        let player = Self { scene, tick: world.tick() };
        // An object that the world refuses should fail now, not when its time comes.
        let mut trial = player.scene.world(0)?;
        let tick = world.tick();
        for (index, object) in player.scene.objects.iter().enumerate() {
            if object.schedule.contains(tick) {
                object.set(index, object.path.pose_at(tick), world)?;
            } else {
                object.set(index, object.path.pose_at(tick), &mut trial)?;
            }
        }
        Ok(player)
    }

    /// The scene that is playing.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Tells the world where its colliders go during the coming tick.
    pub fn before_tick(&mut self, world: &mut World) -> Result<()> {
        let tick = world.tick();
        for (index, object) in self.scene.objects.iter().enumerate() {
            if let Role::Collider(_) = object.role
                && object.schedule.contains(tick)
                && let Some(pose) = object.moved_to(tick + 1)
            {
                for (key, part) in keys(index).zip(&object.parts) {
                    world.move_collider(key, part.pose(pose)).map_err(|cause| object.place.error(cause))?;
                }
            }
        }
        Ok(())
    }

    /// Adds, removes and places what the scene has at the tick that the world has just reached.
    pub fn after_tick(&mut self, world: &mut World) -> Result<()> {
        let tick = world.tick();
        self.tick = tick;
        for (index, object) in self.scene.objects.iter().enumerate() {
            let existed = object.schedule.contains(tick.saturating_sub(1));
            match (existed, object.schedule.contains(tick)) {
                (false, true) => object.set(index, object.path.pose_at(tick), world)?,
                (true, false) => object.remove(index, world),
                // Colliders have swept to their new place already.
                (true, true) if !matches!(object.role, Role::Collider(_)) => {
                    if let Some(pose) = object.moved_to(tick) {
                        object.set(index, pose, world)?;
                    }
                }
                _ => {}
            }
        }
        self.add_water(world)
    }

    /// The visible colliders, where they are now.
    pub fn solids(&self) -> Vec<Solid<'_>> {
        let (tick, mut solids) = (self.tick, Vec::new());
        for object in self.scene.objects.iter().filter(|object| object.schedule.contains(tick)) {
            if let Role::Collider(collider) = &object.role
                && collider.visible
            {
                let pose = object.path.pose_at(tick);
                solids.extend(object.parts.iter().map(|part| Solid {
                    name: collider.name.as_deref(),
                    shape: &part.shape,
                    pose: part.pose(pose),
                    hollow: collider.hollow,
                    open_top: collider.open_top,
                    moving: object.path.corners().any(|corner| corner != pose),
                }));
            }
        }
        solids
    }

    fn add_water(&self, world: &mut World) -> Result<()> {
        let tick = world.tick();
        for fill in self.scene.fills.iter().filter(|fill| fill.tick == tick) {
            for water in fill.water() {
                world.add_water(&water).map_err(|cause| fill.place.error(cause))?;
            }
        }
        Ok(())
    }
}

/// The keys of an object's parts.
fn keys(object: usize) -> impl Iterator<Item = Key> {
    (1 << 63 | (object as u64) << 32..).map(Key::new)
}

impl Object {
    /// The pose at a tick, if it differs from that of the tick before.
    fn moved_to(&self, tick: u64) -> Option<Pose> {
        let pose = self.path.pose_at(tick);
        (pose != self.path.pose_at(tick.saturating_sub(1))).then_some(pose)
    }

    fn set(&self, index: usize, pose: Pose, world: &mut World) -> Result<()> {
        for (key, part) in keys(index).zip(&self.parts) {
            let (shape, pose) = (part.shape.clone(), part.pose(pose));
            let outcome = match &self.role {
                Role::Collider(keys) => {
                    let mut collider =
                        Collider::new(shape).at(pose).hollow(keys.hollow).open_top(keys.open_top);
                    if let Some(layers) = keys.layers {
                        collider = collider.layers(layers);
                    }
                    world.set_collider(key, collider)
                }
                Role::Emitter(keys) => {
                    let emitter = match keys.outlet {
                        Outlet::Nozzle { radius, direction } => {
                            Emitter::nozzle(radius, keys.flow).at(pose).toward(direction)
                        }
                        Outlet::Volume { velocity } => {
                            Emitter::volume(shape, keys.flow).at(pose).velocity(pose.rotation * velocity)
                        }
                    };
                    world.set_emitter(key, emitter.temperature(keys.temperature))
                }
                Role::Drain => world.set_drain(key, Drain::new(shape).at(pose)),
            };
            outcome.map_err(|cause| self.place.error(cause))?;
        }
        Ok(())
    }

    fn remove(&self, index: usize, world: &mut World) {
        for key in keys(index).take(self.parts.len()) {
            match self.role {
                Role::Collider(_) => world.remove_collider(key),
                Role::Emitter(_) => world.remove_emitter(key),
                Role::Drain => world.remove_drain(key),
            };
        }
    }
}
