//! In any scene, values stay finite, particles are accounted for, and walls hold.

use std::collections::HashMap;

use floe::{Headless, MAX_LIQUIDS, Query, Shape, Snapshot, World, glam::Vec3};
use floe_scene::{Player, Scene};

use crate::walls::{Sides, is_wall};

/// The key of a query that counts each liquid.
const CENSUS: u64 = 0;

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
        let everywhere = Shape::Cuboid { size: Vec3::splat(2000.0) };
        water.world_mut().set_query(CENSUS, Query::volume(everywhere)).unwrap();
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
    /// The liquid of each particle that has lived through a tick, by its id, and whether it was at its boiling point. One that had
    /// no room never counts.
    ids: HashMap<u32, (u8, bool)>,
    /// How many of each liquid there were after each tick.
    counts: HashMap<u64, [u32; MAX_LIQUIDS]>,
    evaporated: u64,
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
        let settings = water.world().settings();
        let boiling_points = Vec::from_iter(
            [settings.boiling_point].into_iter().chain(settings.liquids.iter().map(|it| it.boiling_point)),
        );
        let ids = HashMap::from_iter(
            particles
                .iter()
                .map(|it| (it.id, (it.liquid, it.temperature >= boiling_points[usize::from(it.liquid)]))),
        );
        assert!(ids.len() == particles.len() && ids.len() == report.particles() as usize, "{at}: miscounted");
        let gone = Vec::from_iter(
            self.ids.iter().filter(|(id, _)| !ids.contains_key(id)).map(|(_, &(_, was_boiling))| was_boiling),
        );
        let (drained, evaporated) = (report.drained() - self.drained, report.evaporated() - self.evaporated);
        assert!(
            gone.iter().filter(|&&was_boiling| was_boiling).count() as u64 >= evaporated,
            "{at}: cold steam"
        );
        let (gone, left) = (gone.len() as u64, drained + evaporated);
        assert!(gone <= left, "{at}: {gone} went, but {drained} were drained and {evaporated} boiled");
        let (came, emitted) =
            (ids.len() as u64 + gone - self.ids.len() as u64, report.emitted() - self.emitted);
        assert!(came + left - gone >= emitted, "{at}: {emitted} were emitted, but {came} came");
        let is_same =
            |(id, (liquid, _)): (&u32, &(u8, bool))| self.ids.get(id).is_none_or(|was| was.0 == *liquid);
        assert!(ids.iter().all(is_same), "{at}: a particle has become another liquid");
        (self.ids, self.emitted, self.drained, self.evaporated) =
            (ids, report.emitted(), report.drained(), report.evaporated());
        self.check_liquids(water.world(), &at);
    }

    /// A query finds as much of each liquid as there was.
    fn check_liquids(&mut self, world: &World, at: &str) {
        let counts = self.counts.entry(world.tick()).or_default();
        self.ids.values().for_each(|&(liquid, _)| counts[usize::from(liquid)] += 1);
        let Some((answer, counts)) =
            world.answer(CENSUS).and_then(|it| Some((it, self.counts.get(&it.tick())?)))
        else {
            return;
        };
        let volume = answer.volume().unwrap();
        let found = std::array::from_fn(|it| {
            ((volume.liquids[it] + volume.solids[it]) / world.spacing().powi(3)).round() as u32
        });
        assert_eq!(&found, counts, "{at}: the liquids are miscounted");
    }
}
