//! Seeded levels of several pools, which fall asleep and are disturbed one by one. None is left hanging when its basin goes.

use std::panic;

use floe::{Headless, Particle, World, glam::Vec3};
use floe_scene::TICKS_PER_SECOND;

use crate::{
    case::{Action, Case},
    generate::{Generator, Scope},
    random::GPU,
    variable,
};

/// Things happen to the pools for this long, s at a spacing of 0.1 m. Then all have fallen or are left alone.
const SECONDS: f32 = 7.0;

struct Pool {
    /// Of its basin, m.
    middle: Vec3,
    half: Vec3,
    /// When that goes, s.
    end: Option<f32>,
}

#[test]
fn on_the_cpu() {
    play_all(&variable("FLOE_LEVEL_SEEDS", "0..40"), Headless::cpu);
}

#[test]
fn on_the_gpu() {
    play_all(&variable("FLOE_GPU_LEVEL_SEEDS", "0..1"), |world| Headless::gpu(world, &GPU).unwrap());
}

fn play_all(seeds: &str, start: fn(World) -> Headless) {
    let (first, end) = seeds.split_once("..").expect("seeds are given as 0..1000");
    let (mut failed, mut slept, mut all) = (Vec::<u64>::new(), 0, 0);
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        match panic::catch_unwind(|| play(seed, start)) {
            Ok((asleep, pools)) => (slept, all) = (slept + asleep, all + pools),
            Err(_) => failed.push(seed),
        }
    }
    println!("{slept} of {all} pools that were left slept at the end");
    assert!(failed.is_empty(), "seeds {failed:?} failed; the first is\n{}", draw(failed[0]).0);
    // The others still slosh, or their ice melts.
    assert!(3 * slept >= 2 * all, "only {slept} of {all} pools that were left slept at the end");
}

/// Returns how many of the pools that keep their basins end asleep, and how many there are.
fn play(seed: u64, start: fn(World) -> Headless) -> (usize, usize) {
    let (scene, pools, mut random) = draw(seed);
    let (name, seconds) = (format!("level {seed}"), SECONDS * (random.spacing / 0.1).sqrt());
    let ticks = (seconds * TICKS_PER_SECOND as f32) as u32;
    let actions =
        Vec::from_iter((0..ticks).filter(|_| random.chance(0.02)).map(|tick| (tick, Action::SaveAndRestore)));
    let report_lag = random.rng.choice([0, 1, 2, 2, 4, 8]).unwrap();
    let (mut water, mut player) =
        Case { name: &name, scene: &scene, report_lag, ticks, actions: &actions }.play(start);
    // Water whose heat changes wakes now and then.
    let mut sleeping = Vec::new();
    for left in (0..2 * ticks).rev() {
        player.before_tick(water.world_mut()).unwrap();
        water.step().unwrap();
        player.after_tick(water.world_mut()).unwrap();
        sleeping.extend(water.world().sleeping_water().filter(|_| left < 60 && left % 10 == 0));
    }
    let particles = water.particles().unwrap();
    let is_in = |pool: &Pool, at: Vec3| (at - pool.middle).abs().cmplt(pool.half).all();
    let (gone, left): (Vec<_>, Vec<_>) = pools.iter().partition(|pool| pool.end.is_some());
    for pool in gone {
        let hanging = Vec::from_iter(particles.iter().filter(|it: &&Particle| is_in(pool, it.position)));
        assert!(
            hanging.is_empty(),
            "{name}: {} hang at {}, such as {:?}",
            hanging.len(),
            pool.middle,
            hanging[0]
        );
    }
    let sleeps = |pool: &&&Pool| {
        sleeping.iter().any(|it| it.draw_particles().filter(|it| is_in(pool, it.position)).count() > 30)
    };
    (left.iter().filter(sleeps).count(), left.len())
}

fn draw(seed: u64) -> (String, Vec<Pool>, Generator) {
    let mut random = Generator::new(seed, Scope::Hazards);
    let (s, origin) = (random.spacing, random.origin);
    let (seconds, ripple) = (SECONDS * (s / 0.1).sqrt(), (9.81 * s).sqrt());
    let mut text = format!("spacing = {s}\nseconds = {seconds}\ncapacity = 6000\n");
    if random.chance(0.2) {
        text += &format!("air_temperature = {}\n", random.between(-2.0, 30.0));
    }
    let floor = origin - Vec3::Y * 40.0 * s;
    text += &format!(
        "[[collider]]\nname = 'container'\nhollow = true\nbox = {}\nposition = {origin}\n",
        Vec3::new(200.0, 80.0, 40.0) * s
    );
    text += &format!("[[drain]]\nbox = {}\nposition = {floor}\n", Vec3::new(200.0, 30.0, 40.0) * s);
    let (mut pools, mut middle) = (Vec::<Pool>::new(), origin + Vec3::new(-60.0, 28.0, 0.0) * s);
    for _ in 0..random.rng.u32(2..6) {
        let half = Vec3::new(random.between(3.0, 5.0), 4.0, random.between(2.5, 4.0)) * s;
        // Right under the last, wall to wall with it, or far from it.
        middle += match (pools.last(), random.rng.u32(..3)) {
            (Some(_), 0) if middle.y > origin.y => Vec3::new(random.between(-3.0, 3.0), -13.0, 0.0) * s,
            (Some(last), 1) => Vec3::X * (last.half.x + half.x + random.between(0.5, 4.0) * s),
            _ => Vec3::X * random.between(14.0, 25.0) * s,
        };
        let end = random.chance(0.4).then(|| random.between(0.2, 0.95) * seconds);
        let on = end.map_or(String::new(), |end| format!("on = [[0, {end}]]\n"));
        text += &format!("[[collider]]\nbox = {}\nposition = {middle}\nopen_top = true\n{on}", 2.0 * half);
        text += &format!(
            "[[water]]\nbox = {}\nposition = {}\n",
            (2.0 * half).with_y(4.0 * s),
            middle - Vec3::Y * 2.0 * s
        );
        let (at, above) = (random.between(0.2, 0.8) * seconds, middle + Vec3::Y * 3.0 * s);
        let during = format!("on = [[{at}, {}]]\n", at + random.between(0.02, 0.2) * seconds);
        text += &match random.rng.u32(..9) {
            0 => format!(
                "[[emitter]]\nposition = {above}\nradius = {s}\nflow = {}\n{during}",
                3.0 * s * s * ripple
            ),
            1 => format!(
                "[[blast]]\nat = {at}\nposition = {middle}\nradius = {}\nspeed = {}\n",
                4.0 * s,
                4.0 * ripple
            ),
            2 => format!(
                "[[collider]]\nsphere = {}\nposition = {above}\ndensity = 2500\non = [[{at}, 9999]]\n",
                1.5 * s
            ),
            3 => format!(
                "[[collider]]\nbox = {}\nposition = {above}\ndensity = 500\n",
                Vec3::new(4.0, 2.0, 3.0) * s
            ),
            4 => format!("[[heat]]\nsphere = {}\nposition = {middle}\ntemperature = -60\n{during}", 3.5 * s),
            5 => {
                format!("[[pause]]\nsphere = {}\nposition = {middle}\n{during}", random.between(2.0, 9.0) * s)
            }
            6 => format!("[[water]]\nsphere = {}\nposition = {above}\nat = {at}\n", 1.5 * s),
            _ => String::new(),
        };
        pools.push(Pool { middle, half, end });
    }
    (text, pools, random)
}
