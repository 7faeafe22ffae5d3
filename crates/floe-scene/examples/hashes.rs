//! Prints hashes of a spread of runs, to show that a change leaves every result as it was.
//!
//! `cargo run --release --example hashes -- cpu 60`, or `gpu`, with the number of random scenes.
//! Hashes compare only on one device and driver.

#[path = "../tests/stress/generate.rs"]
#[allow(dead_code, reason = "the stress tests use the rest")]
mod generate;

use std::{env, error::Error};

use crc32fast::Hasher;
use floe::custom::{Program, Stage, Wgsl, When};
use floe::glam::{UVec2, Vec3};
use floe::{Gpu, Headless, Query, Shape, Snapshot, World};
use floe_scene::{BuiltIn, Player, Scene};

const TICKS: u32 = 90;

/// The scenes with stages in WGSL, which only a GPU runs.
const STAGED: [&str; 3] = ["dye", "wetness", "whirlpool"];

const POOL: &str = "
spacing = 0.1
[[collider]]
box = [1.5, 2, 1]
open_top = true
[[water]]
box = [1.5, 0.6, 1]
position = [0, -0.7, 0]
";

/// A mesh that moves, one that floats, and meshes as zones.
const MESHES: &str = "
[[collider]]
height_field = { size = [0.5, 0.5], heights = [[0, 0.3], [0.1, 0]] }
path = [{ time = 0, position = [-0.4, -0.2, 0] }, { time = 1, position = [0, -0.9, 0], rotation = [0, 90, 40] }]
[[collider]]
height_field = { size = [0.4, 0.4], heights = [[0.2, 0.3], [0.3, 0.2]], bottom = 0 }
position = [0.4, -0.3, 0]
density = 400
[[force]]
height_field = { size = [0.5, 1], heights = [[0.3, 0.5], [0.3, 0.5]], bottom = 0 }
position = [-0.5, -1, 0]
push = [0, 8, 0]
[[heat]]
height_field = { size = [0.3, 0.3], heights = [[0.3, 0.5], [0.3, 0.5]], bottom = 0 }
position = [0.6, -1, 0.3]
temperature = -60
[[drain]]
height_field = { size = [0.2, 0.2], heights = [[0.1, 0.2], [0.1, 0.2]], bottom = 0 }
position = [0.6, -1, -0.4]
";

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = (env::args().nth(1).as_deref() == Some("gpu")).then(|| Gpu::open(true)).transpose()?;
    let seeds = env::args().nth(2).map_or(Ok(20), |count| count.parse())?;
    let coarse = |scene: Scene| {
        let spacing = 2.0 * scene.spacing();
        scene.with_spacing(spacing)
    };
    for built_in in BuiltIn::ALL {
        play(built_in.name(), coarse(built_in.scene()?), gpu.as_ref(), 0)?;
    }
    for name in STAGED.iter().filter(|_| gpu.is_some()) {
        play(name, coarse(Scene::load(format!("examples/{name}.toml"))?), gpu.as_ref(), 0)?;
    }
    for seed in 0..seeds {
        let scene = Scene::parse(&generate::Generator::new(seed, generate::Scope::Liquids).scene())?;
        play(&format!("seed {seed}"), scene, gpu.as_ref(), seed)?;
    }
    play("asleep", Scene::parse(&format!("settle = 6\n{POOL}"))?, gpu.as_ref(), 0)?;
    play("meshes", Scene::parse(&[POOL, MESHES].concat())?, gpu.as_ref(), 0)
}

/// Plays a scene with queries and a restore on the way. `variant` picks the lag, the liquid and a program.
fn play(name: &str, scene: Scene, gpu: Option<&Gpu>, variant: u64) -> Result<(), Box<dyn Error>> {
    let world = scene.world([2, 0, 4][variant as usize % 3])?;
    let mut water = match gpu {
        Some(gpu) => Headless::gpu(world, gpu)?,
        None => Headless::cpu(world),
    };
    let mut player = Player::start(scene.clone(), water.world_mut())?;
    water.settle()?;
    let [mut particles, mut reports, mut snapshots] = [(); 3].map(|()| Hasher::new());
    for tick in 1..=TICKS {
        if tick % 30 == 10 {
            vary(water.world_mut(), variant)?;
            ask(water.world_mut())?;
        }
        player.before_tick(water.world_mut())?;
        water.step()?;
        player.after_tick(water.world_mut())?;
        let world = water.world_mut();
        let events = world.take_events();
        let heard = (world.report(), [0, 1, 2].map(|key| world.answer(key)), events);
        reports.update(format!("{heard:?}").as_bytes());
        if tick % 30 == 0 {
            particles.update(format!("{:?}", (water.particles()?, water.draw_particles()?)).as_bytes());
            let saved = player.complete(water.snapshot()?).to_bytes();
            // A GPU lists changes of phase in any order, and the last four bytes are a checksum.
            snapshots.update(if gpu.is_none() { &saved[..saved.len() - 4] } else { &[] });
            let saved = Snapshot::from_bytes(&saved)?;
            water.restore(&saved)?;
            player = Player::resume(scene.clone(), water.world_mut(), &saved)?;
        }
    }
    let [particles, reports, snapshots] = [particles, reports, snapshots].map(Hasher::finalize);
    println!("{name:12} particles {particles:08x}  reports {reports:08x}  snapshots {snapshots:08x}");
    Ok(())
}

fn vary(world: &mut World, variant: u64) -> floe::Result<()> {
    let mut settings = world.settings().clone();
    match variant % 7 {
        1 => (settings.viscosity, settings.surface_tension) = (800.0, 30.0),
        2 => (settings.wall_bounce, settings.wall_friction) = (0.5, 0.3),
        3 if world.tick() < 30 => world.freeze_all(),
        3 if world.tick() > 60 => world.melt_all(),
        4 => (settings.air_temperature, settings.conduction) = (Some(-200.0), 0.01),
        5 => world.set_program(program())?,
        _ => {}
    }
    world.set_settings(settings)
}

fn ask(world: &mut World) -> floe::Result<()> {
    let Some((min, max)) = world.bounds() else { return Ok(()) };
    let (size, middle) = (max - min + world.spacing(), min.midpoint(max));
    world.listen_for_splashes(true);
    world.set_query(0, Query::heights(size, UVec2::splat(3)).at(middle))?;
    world.set_query(1, Query::volume(Shape::Sphere { radius: size.length() / 4.0 }).at(middle))?;
    world.set_query(2, Query::ray(-size, size.length()).at(max))
}

/// Reads pressure and neighbours, and pushes, moves and removes particles.
fn program() -> Program {
    let wgsl = "fn meddle() {
        accelerate(vec3(f32(neighbour_count()) * 0.01, particle.pressure * 1e-5, 0.0));
        if random() < 0.02 { particle.position.y += 0.1 * spacing(); }
        if random() < 0.0005 { remove_particle(); }
    }";
    let mut program = Program::new();
    program.add_stage(Stage::new("meddle", When::Substep).wgsl(Wgsl::new("meddle.wgsl", wgsl)).rust(|p| {
        p.accelerate(Vec3::new(p.neighbours().count() as f32 * 0.01, p.pressure() * 1e-5, 0.0));
        if p.random() < 0.02 {
            p.position.y += 0.1 * p.spacing();
        }
        if p.random() < 0.0005 {
            p.remove();
        }
    }));
    program
}
