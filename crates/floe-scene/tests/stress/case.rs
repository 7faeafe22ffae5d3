//! In any scene, values stay finite, particles are accounted for, and walls hold.

use std::collections::HashSet;

use floe::{Headless, Snapshot, World, glam::Vec3};
use floe_scene::{Player, Scene};

use crate::walls::{Sides, is_wall};

/// All that decides a run. The scene has a closed collider named `container`.
pub struct Case<'a> {
    pub name: &'a str,
    pub scene: &'a str,
    pub report_lag: u32,
    pub ticks: u32,
    /// Each is done once so many ticks have run.
    pub actions: &'a [(u32, Action)],
}

/// What a game may do between two ticks.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Gravity(Vec3),
    Viscosity(f32),
    SurfaceTension(f32),
    Compression(f32),
    Density(f32),
    Walls { friction: f32, bounce: f32 },
    IceDensity(f32),
    ColdAir { conduction: f32 },
    FreezeAll,
    MeltAll,
    SaveAndRestore,
}

impl Case<'_> {
    /// Plays it, and checks the invariants after every tick.
    pub fn play(&self, start: fn(World) -> Headless) -> (Headless, Player) {
        let name = self.name;
        let scene = Scene::parse(self.scene).unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut water = start(scene.world(self.report_lag).unwrap());
        let mut player = Player::start(scene.clone(), water.world_mut()).unwrap();
        let mut ledger = Ledger::default();
        ledger.check(&mut water, &player, name);
        for tick in 0..self.ticks {
            for (_, action) in self.actions.iter().filter(|(at, _)| *at == tick) {
                let done = action.apply(&scene, &mut water, &mut player);
                done.unwrap_or_else(|error| panic!("{name}, {action:?}: {error}"));
            }
            player.before_tick(water.world_mut()).unwrap_or_else(|error| panic!("{name}: {error}"));
            water.step().unwrap();
            ledger.check(&mut water, &player, name);
            player.after_tick(water.world_mut()).unwrap_or_else(|error| panic!("{name}: {error}"));
        }
        (water, player)
    }
}

impl Action {
    fn apply(self, scene: &Scene, water: &mut Headless, player: &mut Player) -> floe::Result<()> {
        let mut settings = water.world().settings().clone();
        match self {
            Self::Gravity(gravity) => settings.gravity = gravity,
            Self::Viscosity(viscosity) => settings.viscosity = viscosity,
            Self::SurfaceTension(tension) => settings.surface_tension = tension,
            Self::Compression(compression) => settings.compression = compression,
            Self::Density(density) => settings.density = density,
            Self::Walls { friction, bounce } => {
                (settings.wall_friction, settings.wall_bounce) = (friction, bounce)
            }
            Self::IceDensity(density) => settings.ice_density = density,
            Self::ColdAir { conduction } => {
                (settings.air_temperature, settings.conduction) = (Some(-60.0), conduction)
            }
            Self::FreezeAll => water.world_mut().freeze_all(),
            Self::MeltAll => water.world_mut().melt_all(),
            Self::SaveAndRestore => {
                let saved = Snapshot::from_bytes(&player.complete(water.snapshot()?).to_bytes())?;
                water.restore(&saved)?;
                *player = Player::resume(scene.clone(), water.world_mut(), &saved).unwrap();
                return Ok(());
            }
        }
        water.world_mut().set_settings(settings)
    }
}

#[derive(Default)]
struct Ledger {
    /// Of the particles that have lived through a tick. One that had no room never counts.
    ids: HashSet<u32>,
    emitted: u64,
    drained: u64,
    sides: Sides,
}

impl Ledger {
    fn check(&mut self, water: &mut Headless, player: &Player, name: &str) {
        let (report, particles) = (water.finish().unwrap(), water.particles().unwrap());
        let at = format!("{name}, tick {}", water.world().tick());
        assert!(
            player.solids().all(|it| it.pose.position.is_finite() && it.pose.rotation.is_finite()),
            "{at}"
        );
        for particle in &particles {
            assert!((particle.velocity * particle.temperature).is_finite(), "{at}: {particle:?}");
        }
        for solid in player.solids().filter(|solid| solid.name.is_some_and(is_wall)) {
            self.sides.check(&solid, &particles, (water.world().spacing(), report.tick()), &at);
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
