//! In any scene, values stay finite, particles are accounted for, and a closed container holds.

use std::{collections::HashSet, panic, sync::LazyLock};

use floe::{Gpu, Headless, Shape, Snapshot, World, glam::Vec3};
use floe_scene::{Player, Scene, TICKS_PER_SECOND};

use crate::{
    generate::{Generator, SECONDS},
    variable,
};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_at_default_limits().unwrap());

#[test]
fn on_the_cpu() {
    play_all(&variable("FLOE_SEEDS", "0..100"), Headless::cpu);
}

#[test]
fn scenes_that_press_hardest_on_the_container() {
    // Water against a fixed block, ice that crumbles in the wall, and a bounce along a round wall.
    for seed in [1673, 3055, 3914] {
        play(seed, Headless::cpu);
    }
}

#[test]
fn on_the_gpu() {
    play_all(&variable("FLOE_GPU_SEEDS", "0..4"), |world| Headless::gpu(world, &GPU).unwrap());
}

fn play_all(seeds: &str, start: fn(World) -> Headless) {
    let (first, end) = seeds.split_once("..").expect("seeds are given as 0..1000");
    let fails = |&seed: &u64| panic::catch_unwind(|| play(seed, start)).is_err();
    let failed: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).filter(fails).collect();
    assert!(
        failed.is_empty(),
        "seeds {failed:?} failed; the first is\n{}",
        Generator::new(failed[0]).scene()
    );
}

fn play(seed: u64, start: fn(World) -> Headless) {
    let mut random = Generator::new(seed);
    let scene = Scene::parse(&random.scene()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    let mut water = start(scene.world(random.rng.choice([0, 1, 2, 2, 4, 8]).unwrap()).unwrap());
    let mut player = Player::start(scene.clone(), water.world_mut()).unwrap();
    let mut ledger = Ledger::default();
    ledger.check(&mut water, &player, seed);
    for _ in 0..(SECONDS * TICKS_PER_SECOND as f32) as u32 {
        if random.chance(0.03) {
            meddle(&mut random, water.world_mut(), seed);
        }
        if random.chance(0.01) {
            let saved = player.complete(water.snapshot().unwrap()).to_bytes();
            let saved = Snapshot::from_bytes(&saved).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            water.restore(&saved).unwrap();
            player = Player::resume(scene.clone(), water.world_mut(), &saved).unwrap();
        }
        player.before_tick(water.world_mut()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        water.step().unwrap();
        ledger.check(&mut water, &player, seed);
        player.after_tick(water.world_mut()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

/// What a game may do between two ticks.
fn meddle(random: &mut Generator, world: &mut World, seed: u64) {
    let mut settings = world.settings().clone();
    match random.rng.u32(..11) {
        0 => settings.gravity = random.vector(15.0),
        1 => settings.gravity = Vec3::ZERO,
        2 => settings.viscosity = random.ratio(0.01, 1000.0),
        3 => settings.surface_tension = random.ratio(0.01, 100.0),
        4 => settings.compression = random.ratio(0.002, 0.1),
        5 => settings.density = random.ratio(500.0, 2000.0),
        6 => (settings.wall_friction, settings.wall_bounce) = (random.rng.f32(), random.rng.f32()),
        7 => settings.ice_density = random.ratio(200.0, 2000.0),
        8 => (settings.air_temperature, settings.conduction) = (Some(-60.0), random.ratio(1e-4, 1.0)),
        9 => world.freeze_all(),
        _ => world.melt_all(),
    }
    world.set_settings(settings).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
}

#[derive(Default)]
struct Ledger {
    /// Of the particles that have lived through a tick. One that had no room never counts.
    ids: HashSet<u32>,
    emitted: u64,
    drained: u64,
}

impl Ledger {
    fn check(&mut self, water: &mut Headless, player: &Player, seed: u64) {
        let (report, particles) = (water.finish().unwrap(), water.particles().unwrap());
        let at = format!("seed {seed}, tick {}", water.world().tick());
        assert!(
            player.solids().all(|it| it.pose.position.is_finite() && it.pose.rotation.is_finite()),
            "{at}"
        );
        let container = player.solids().find(|solid| solid.name == Some("container")).unwrap();
        let spacing = water.world().spacing();
        for particle in &particles {
            assert!((particle.velocity * particle.temperature).is_finite(), "{at}: {particle:?}");
            // The player's pose is still that of the tick's start.
            let pose = if report.tick() == 0 { container.pose } else { container.next_pose };
            let beyond =
                beyond(container.shape, pose.rotation.inverse() * (particle.position - pose.position));
            assert!(beyond <= 0.01 * spacing, "{at}: {} spacings outside: {particle:?}", beyond / spacing);
        }
        if report.tick() == 0 {
            return;
        }
        let ids: HashSet<u32> = particles.iter().map(|particle| particle.id).collect();
        assert!(ids.len() == particles.len() && ids.len() == report.particles() as usize, "{at}: miscounted");
        let (gone, drained) = (self.ids.difference(&ids).count() as u64, report.drained() - self.drained);
        assert!(gone <= drained, "{at}: {gone} went, but {drained} were drained");
        let (came, emitted) = (ids.difference(&self.ids).count() as u64, report.emitted() - self.emitted);
        assert!(came + drained - gone >= emitted, "{at}: {emitted} were emitted, but {came} came");
        (self.ids, self.emitted, self.drained) = (ids, report.emitted(), report.drained());
    }
}

/// How far a point in a shape's frame is outside it, m.
fn beyond(shape: &Shape, point: Vec3) -> f32 {
    match *shape {
        Shape::Cuboid { size } => (point.abs() - size / 2.0).max_element(),
        Shape::Sphere { radius } => point.length() - radius,
        Shape::Cylinder { radius, height } => {
            (point.with_y(0.0).length() - radius).max(point.y.abs() - height / 2.0)
        }
        _ => unreachable!("no container has this shape"),
    }
}
