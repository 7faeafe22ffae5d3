//! Seeded scenes, with settings changed and snapshots restored on the way. Then their sources stop.

use std::{panic, sync::LazyLock};

use floe::{Gpu, Headless, World, glam::Vec3};
use floe_scene::TICKS_PER_SECOND;

use crate::{
    case::{Action, Case},
    generate::{Generator, QUIET_FROM, SECONDS, Scope},
    rest::comes_to_rest,
    variable,
};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_at_default_limits().unwrap());

const TICKS: u32 = (SECONDS * TICKS_PER_SECOND as f32) as u32;
const QUIET_TICK: u32 = (QUIET_FROM * TICKS_PER_SECOND as f32) as u32 + 1;

#[test]
fn on_the_cpu() {
    play_all(&variable("FLOE_SEEDS", "0..100"), Headless::cpu);
}

#[test]
fn on_the_gpu() {
    play_all(&variable("FLOE_GPU_SEEDS", "0..4"), |world| Headless::gpu(world, &GPU).unwrap());
}

/// Each once lost a particle or never came to rest: thick liquid that is crowded or barely stiff enough, crushed water that
/// bounces, a spinning container, strong tension, a body that passes a wall, one that is held, and a slug in a pipe.
#[test]
fn those_that_were_hardest() {
    for seed in [744, 752, 1031, 1121, 1165, 1418, 1472, 1508, 1880, 1998] {
        play(seed, Scope::Plain, Headless::cpu);
    }
}

/// A hinged body that is jammed in a plank once stirred the water for ever, and a crushed particle crept through a crease.
#[test]
fn those_with_hazards_that_were_hardest() {
    for seed in [191, 371, 704, 829, 917] {
        play(seed, Scope::Hazards, Headless::cpu);
    }
}

fn play_all(seeds: &str, start: fn(World) -> Headless) {
    let (first, end) = seeds.split_once("..").expect("seeds are given as 0..1000");
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let scope =
        [Scope::Plain, Scope::Hazards, Scope::Liquids][variable("FLOE_SCOPE", "2").parse::<usize>().unwrap()];
    let (mut failed, mut lingering) = (Vec::<u64>::new(), Vec::new());
    for seed in seeds.clone() {
        match panic::catch_unwind(|| play(seed, scope, start)) {
            Ok(is_at_rest) => lingering.extend((!is_at_rest).then_some(seed)),
            Err(_) => failed.push(seed),
        }
    }
    println!("still in slow motion: {lingering:?}");
    if let Some(&seed) = failed.first() {
        let (scene, report_lag, actions) = draw(seed, scope);
        panic!(
            "seeds {failed:?} failed; the first is\n{scene}report_lag: {report_lag}, actions: {actions:?}"
        );
    }
    assert!(lingering.len() <= seeds.count().div_ceil(25), "seeds {lingering:?} did not come to rest");
}

/// Returns whether the water came to rest.
fn play(seed: u64, scope: Scope, start: fn(World) -> Headless) -> bool {
    let (scene, report_lag, actions) = draw(seed, scope);
    let name = format!("seed {seed}");
    let (water, player) =
        Case { name: &name, scene: &scene, report_lag, ticks: QUIET_TICK, actions: &actions }.play(start);
    comes_to_rest(&name, water, player)
}

/// The scene, report lag and actions of a seed.
fn draw(seed: u64, scope: Scope) -> (String, u32, Vec<(u32, Action)>) {
    let mut random = Generator::new(seed, scope);
    let scene = random.scene();
    let report_lag = random.rng.choice([0, 1, 2, 2, 4, 8]).unwrap();
    let mut actions = Vec::new();
    for tick in 0..TICKS {
        if random.chance(0.03) {
            actions.push((tick, change(&mut random)));
        }
        if random.chance(0.01) {
            actions.push((tick, Action::SaveAndRestore));
        }
    }
    (scene, report_lag, actions)
}

fn change(random: &mut Generator) -> Action {
    match random.rng.u32(..11) {
        0 => Action::Gravity(random.vector(15.0)),
        1 => Action::Gravity(Vec3::ZERO),
        2 => Action::Viscosity(random.ratio(0.01, 1000.0)),
        3 => Action::SurfaceTension(random.ratio(0.01, 100.0)),
        4 => Action::Compression(random.ratio(0.002, 0.1)),
        5 => Action::Density(random.ratio(500.0, 2000.0)),
        6 => Action::Walls { friction: random.rng.f32(), bounce: random.rng.f32() },
        7 => Action::IceDensity(random.ratio(200.0, 2000.0)),
        8 => Action::ColdAir { conduction: random.ratio(1e-4, 1.0) },
        9 => Action::FreezeAll,
        _ => Action::MeltAll,
    }
}
