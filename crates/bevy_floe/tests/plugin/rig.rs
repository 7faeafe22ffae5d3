//! A headless app in which each update is one tick, and a pool to put things in.

use std::sync::{Arc, Mutex};

use bevy::{mesh::MeshPlugin, prelude::*, time::TimeUpdateStrategy};
use bevy_floe::{floe::Particle, prelude::*};

pub const SPACING: f32 = 0.1;
pub const DEPTH: f32 = 0.6;
/// The particles in a [`pool`](Rig::pool).
pub const POOL: u32 = 12 * 6 * 10;

pub fn config() -> WaterConfig {
    WaterConfig::new(SPACING).capacity(5000).backend(Backend::Cpu).when_late(WhenLate::Wait)
}

pub fn headless_app(assets: &str) -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        AssetPlugin { file_path: assets.into(), ..default() },
        MeshPlugin,
    ));
    app
}

#[derive(Deref, DerefMut)]
pub struct Rig(pub App);

impl Rig {
    pub fn new() -> Self {
        Self::with_assets("assets")
    }

    pub fn with_assets(folder: &str) -> Self {
        Self::around(headless_app(folder))
    }

    /// Adds the water, and Avian if there is that, to an app's own plugins.
    pub fn around(mut app: App) -> Self {
        #[cfg(feature = "avian")]
        app.add_plugins(avian3d::PhysicsPlugins::default());
        Self::finish(app)
    }

    /// Adds the water alone.
    pub fn finish(mut app: App) -> Self {
        app.add_plugins(FloePlugin)
            .insert_resource(config())
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        app.update();
        Self(app)
    }

    /// A tank of 1.2 by 1 m whose floor is at y = 0, filled to [`DEPTH`].
    pub fn pool(mut self) -> Self {
        self.spawn((WaterCollider::tank(), WaterShape::cuboid(1.2, 2.0, 1.0), at(0.0, 1.0, 0.0)));
        self.spawn((Water::default(), WaterShape::cuboid(1.2, DEPTH, 1.0), at(0.0, DEPTH / 2.0, 0.0)));
        self
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.update());
    }

    /// For what happens on other threads, which takes no fixed number of frames.
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..20_000 {
            self.update();
            if is_done(self) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(3));
        }
        panic!("it never happened");
    }

    pub fn floe(&mut self) -> Mut<'_, Floe> {
        self.resource()
    }

    pub fn resource<R: Resource<Mutability = bevy::ecs::component::Mutable>>(&mut self) -> Mut<'_, R> {
        self.world_mut().resource_mut()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    pub fn put(&mut self, entity: Entity, position: Vec3) {
        self.world_mut().get_mut::<Transform>(entity).unwrap().translation = position;
    }

    pub fn count(&mut self) -> u32 {
        self.floe().world().report().particles()
    }

    pub fn tick(&mut self) -> u64 {
        self.floe().world().tick()
    }

    pub fn particles(&mut self) -> Vec<Particle> {
        let mut particles = self.floe().particles().unwrap();
        particles.sort_by_key(|particle| particle.id);
        particles
    }

    /// The lowest and highest corners of the water.
    pub fn bounds(&mut self) -> (Vec3, Vec3) {
        self.floe().world().bounds().unwrap()
    }

    /// Collects messages from now on.
    pub fn listen<M: Message + Clone>(&mut self) -> impl Fn() -> Vec<M> + use<M> {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let ear = heard.clone();
        self.world_mut().resource_mut::<Messages<M>>().clear();
        self.add_systems(Last, move |mut messages: MessageReader<M>| {
            ear.lock().unwrap().extend(messages.read().cloned())
        });
        move || std::mem::take(&mut *heard.lock().unwrap())
    }

    pub fn save(&mut self) -> bevy_floe::floe::Snapshot {
        let (saved, mut snapshot) = (self.listen::<WaterSaved>(), None);
        self.floe().save();
        self.run_until(|_| {
            snapshot = saved().pop();
            snapshot.is_some()
        });
        snapshot.unwrap().snapshot
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
