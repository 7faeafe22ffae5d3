//! A level of several pools, each of which sleeps and wakes by itself.

use floe::{
    Collider, Drain, Emitter, Headless, Heat, Particle, Pause, Query, Shape, Snapshot, World, WorldBuilder,
    custom::{Program, Stage, Wgsl, When},
    glam::{UVec2, Vec3, Vec4, vec3},
};

use crate::{
    engine::{BALL, Engine},
    rig::*,
};

on_both_backends!(
    a_tap_keeps_only_its_own_pool_awake_and_every_tick_resumes_exactly,
    a_stone_wakes_only_the_pool_that_it_falls_in,
    a_dam_between_a_sleeping_pool_and_a_waking_one_bursts_and_both_end_level,
    sleeping_water_answers_and_is_drawn_as_it_was_awake,
    a_stage_that_allows_sleep_finds_its_attributes_again,
    more_water_than_may_be_awake_takes_turns,
    a_pool_that_warms_beside_a_tap_mostly_sleeps_and_gets_as_warm,
    drops_that_are_strewn_far_apart_all_fall_asleep,
    a_paused_wave_sleeps_and_goes_on,
);

pub const POOL: Vec3 = vec3(0.8, 0.4, 0.6);
pub const EACH: u32 = 192;

pub fn corner(pool: u64) -> Vec3 {
    Vec3::X * (4.0 * pool as f32)
}

pub fn basin(pool: u64) -> Collider {
    wall(corner(pool), corner(pool) + POOL.with_y(1.0)).open_top(true)
}

/// Open tanks under the keys 0, 1 and so on.
pub fn basins(builder: WorldBuilder, count: u64) -> World {
    let mut world = builder.build().unwrap();
    (0..count).for_each(|pool| world.set_collider(pool, basin(pool)).unwrap());
    world
}

pub fn filled(mut world: World, count: u64) -> World {
    for pool in 0..count {
        assert_eq!(world.add_water(&block(corner(pool), corner(pool) + POOL)).unwrap(), EACH);
    }
    world
}

pub fn sleeping(water: &mut Headless) -> u32 {
    water.finish().unwrap().sleeping()
}

/// Takes turns until just so many particles sleep.
#[track_caller]
pub fn lull(water: &mut Headless, particles: u32, mut turn: impl FnMut(&mut Headless)) {
    let end = water.world().tick() + 2400;
    while water.world().report().sleeping() != particles || sleeping(water) != particles {
        assert!(water.world().tick() < end, "{} sleep, not {particles}", sleeping(water));
        turn(water);
    }
}

pub fn step(water: &mut Headless) {
    water.step().unwrap();
}

pub fn in_pool(particles: &[Particle], pool: u64) -> Vec<Particle> {
    particles.iter().filter(|it| (it.position.x - corner(pool).x).abs() < 2.0).copied().collect()
}

fn with_tap(mut world: World) -> World {
    world.set_emitter(0, Emitter::nozzle(0.08, 0.03).at(vec3(0.2, 0.9, 0.3))).unwrap();
    world.set_drain(0, Drain::new(cuboid(Vec3::splat(0.4))).at(vec3(0.7, 0.62, 0.3))).unwrap();
    world
}

fn a_tap_keeps_only_its_own_pool_awake_and_every_tick_resumes_exactly(backend: Backend) {
    let level = || with_tap(basins(builder(), 3));
    let mut water = backend.start(filled(level(), 3));
    let mut snapshots = std::collections::VecDeque::new();
    lull(&mut water, 2 * EACH, |water| {
        step(water);
        snapshots.push_back(water.snapshot().unwrap());
        snapshots.drain(..snapshots.len().saturating_sub(9));
    });
    assert!(water.world().tick() < 600, "they took {} ticks to fall asleep", water.world().tick());
    let before = run(&mut water, 0);
    let (after, end) = (run(&mut water, 12), water.finish().unwrap());
    assert!(in_pool(&before, 1) == in_pool(&after, 1) && in_pool(&before, 0) != in_pool(&after, 0));
    assert!(
        !end.is_asleep() && u64::from(end.particles()) == 3 * u64::from(EACH) + end.emitted() - end.drained()
    );
    assert_eq!(after.len(), end.particles() as usize);

    // These are from before, while and after the pools dozed off.
    let mut resumed = backend.start(level());
    for snapshot in snapshots {
        resumed.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
        assert!(
            run(&mut resumed, (end.tick() - snapshot.tick()) as u32) == after,
            "from tick {}",
            snapshot.tick()
        );
        assert_eq!(resumed.finish().unwrap(), end);
    }
}

fn a_stone_wakes_only_the_pool_that_it_falls_in(backend: Backend) {
    let mut water = backend.start(filled(basins(builder(), 3), 3));
    lull(&mut water, 3 * EACH, step);
    let before = run(&mut water, 0);
    let mut engine =
        Engine::with_ball(water.world_mut(), 0.12, 2500.0, corner(1) + vec3(0.4, 2.0, 0.3), Vec3::ZERO);
    engine.run(&mut water, 15);
    assert_eq!(sleeping(&mut water), 3 * EACH, "it is still far above");
    while engine.bodies[&BALL].centre().y > 0.3 {
        engine.run(&mut water, 1);
    }
    let after = run(&mut water, 0);
    assert_eq!(sleeping(&mut water), 2 * EACH);
    assert!([0, 2].iter().all(|&pool| in_pool(&before, pool) == in_pool(&after, pool)));
    assert!(fastest(&in_pool(&after, 1)) > 1.0);
    assert_in("the stone's speed", -engine.bodies[&BALL].velocity.y, 1.0..5.3);
}

fn a_dam_between_a_sleeping_pool_and_a_waking_one_bursts_and_both_end_level(backend: Backend) {
    let size = vec3(3.2, 1.5, 0.4);
    let mut world = tank(builder(), size);
    let high = world.add_water(&block(Vec3::ZERO, vec3(0.8, 1.5, 0.4))).unwrap();
    let low = world.add_water(&block(vec3(2.4, 0.0, 0.0), vec3(3.2, 0.3, 0.4))).unwrap();
    // The lower pool is behind a sill, so just the flood can wake it.
    world.set_collider(1, wall(vec3(0.8, 0.0, 0.0), vec3(1.0, 1.5, 0.4))).unwrap();
    world.set_collider(2, wall(vec3(2.3, 0.0, 0.0), vec3(2.4, 0.35, 0.4))).unwrap();
    let (mut water, all) = (backend.start(world), high + low);
    lull(&mut water, all, step);
    water.world_mut().remove_collider(1);
    step(&mut water);
    assert_eq!(sleeping(&mut water), low);
    lull(&mut water, all, step);
    let particles = run(&mut water, 0);
    let depth = |from: f32| {
        level(&Vec::from_iter(
            particles.iter().filter(|it| (from..from + 0.8).contains(&it.position.x)).copied(),
        ))
    };
    assert_eq!(particles.len(), all as usize);
    assert_in("depth on the left", depth(0.0), 0.42..0.5);
    assert_in("difference", (depth(0.0) - depth(2.4)).abs(), 0.0..0.04);
}

fn sleeping_water_answers_and_is_drawn_as_it_was_awake(backend: Backend) {
    let mut world = filled(basins(builder(), 2), 2);
    let middle = corner(1) + POOL / 2.0;
    world.set_query(0, Query::volume(cuboid(vec3(9.0, 1.0, 1.0))).at(vec3(2.0, 0.5, 0.3))).unwrap();
    world.set_query(1, Query::heights(vec3(0.4, 2.0, 0.4), UVec2::splat(2)).at(middle)).unwrap();
    world.set_query(2, Query::ray(vec3(4.0, -1.0, 0.0), 9.0).at(vec3(0.4, 1.4, 0.3))).unwrap();
    world.set_query(3, Query::immersion_of(cuboid(vec3(0.2, 0.1, 0.2))).at(middle.with_y(0.1))).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 40);
    water.world_mut().take_events();
    let (mut last, mut changes) = ((0, [0.0; 4]), 0);
    let mut turn = |water: &mut Headless| {
        step(water);
        let answer = |key: u64| water.world().answer(key).unwrap();
        let (height, depth) =
            (answer(1).heights()[3].water.unwrap(), answer(3).immersion().unwrap().full_depth);
        let now = [answer(0).volume().unwrap().water, height, answer(2).hit().unwrap().position.y, depth];
        let (slept, before) = std::mem::replace(&mut last, (water.world().report().sleeping(), now));
        if slept != last.0 {
            changes += 1;
            assert!(Vec4::from(before).abs_diff_eq(now.into(), 0.002), "{before:?}, then {now:?}");
        }
        assert_in("volume", now[0], 0.3839..0.3841);
        assert_eq!(water.draw_particles().unwrap().len(), 2 * EACH as usize);
    };
    lull(&mut water, 2 * EACH, &mut turn);
    (0..5).for_each(|_| turn(&mut water));
    water.world_mut().wake(&Shape::Sphere { radius: 0.1 }, middle).unwrap();
    (0..8).for_each(|_| turn(&mut water));
    assert!(sleeping(&mut water) == EACH && changes >= 2);
    assert_eq!(water.world_mut().take_events(), []);
    let sleepers = Vec::from_iter(water.world().sleeping_water());
    assert!(matches!(&sleepers[..], [only] if only.count() == EACH && only.bounds().1.x < 1.0));
    if let Some((buffer, at_most)) = water.draw_buffer() {
        let drawn = read_draw_buffer(&buffer);
        assert!(at_most as usize >= drawn.len() && drawn.len() == 2 * EACH as usize);
        assert!(water.draw_particles().unwrap().iter().all(|particle| drawn.contains(particle)));
    }
}

fn read_draw_buffer(buffer: &wgpu::Buffer) -> Vec<floe::DrawParticle> {
    let (sender, arrived) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(GPU.device(), GPU.queue(), &buffer.slice(..), move |bytes| {
        sender.send(bytes.unwrap().to_vec()).unwrap()
    });
    GPU.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = arrived.recv().unwrap();
    bytemuck::pod_collect_to_vec(
        &bytes[16..][..48 * bytemuck::pod_read_unaligned::<u32>(&bytes[..4]) as usize],
    )
}

/// Each particle is dyed by where it began.
pub fn dyeing(allows_sleep: bool) -> Program {
    let mut program = Program::new();
    let (dye, age) = (program.attribute("dye", Vec4::ZERO), program.attribute("age", 0.0));
    let wgsl = "fn paint() { particle.dye = vec4(fract(particle.position), 1.0); } fn grow() { particle.age += 1.0; }";
    let stage = |name: &str, when| Stage::new(name, when).wgsl(Wgsl::new("dye.wgsl", wgsl));
    program
        .add_stage(stage("paint", When::Spawn).rust(move |p| p.set(dye, p.position.fract_gl().extend(1.0))));
    program.add_stage(
        stage("grow", When::Tick).rust(move |p| p.set(age, p.get(age) + 1.0)).allows_sleep(allows_sleep),
    );
    program.set_tint(dye);
    program
}

pub fn attribute<T: floe::custom::Value>(water: &mut Headless, name: &str) -> Vec<T> {
    let mut values = water.snapshot().unwrap().attribute::<T>(name).unwrap();
    values.sort_by_key(|(id, _)| *id);
    values.into_iter().map(|(_, value)| value).collect()
}

fn a_stage_that_allows_sleep_finds_its_attributes_again(backend: Backend) {
    let mut world = filled(basins(builder(), 2), 2);
    world.set_program(dyeing(true)).unwrap();
    let mut water = backend.start(world);
    step(&mut water);
    let dyes = attribute::<Vec4>(&mut water, "dye");
    lull(&mut water, 2 * EACH, step);
    let ages = attribute::<f32>(&mut water, "age");
    assert!(attribute::<Vec4>(&mut water, "dye") == dyes && dyes[0] != dyes[1]);
    assert!(water.draw_particles().unwrap().iter().all(|particle| particle.tint().w == 1.0));

    water.world_mut().wake(&cuboid(POOL), corner(1) + POOL / 2.0).unwrap();
    run(&mut water, 5);
    let aged =
        Vec::from_iter(attribute::<f32>(&mut water, "age").iter().zip(&ages).map(|(now, then)| now - then));
    assert_eq!(aged, [[0.0; EACH as usize], [5.0; EACH as usize]].concat());
    assert!(attribute::<Vec4>(&mut water, "dye") == dyes);

    water.world_mut().set_program(dyeing(false)).unwrap();
    assert!((0..150).all(|_| (step(&mut water), sleeping(&mut water)).1 == 0));
}

fn more_water_than_may_be_awake_takes_turns(backend: Backend) {
    let mut world = basins(builder().awake_capacity(EACH + 50), 3);
    assert!(
        world.add_water(&block(Vec3::Y, Vec3::Y + 0.7)).unwrap_err().to_string().contains("awake capacity")
    );
    for pool in 0..3 {
        world.add_water(&block(corner(pool), corner(pool) + vec3(0.8, 0.6, 0.4))).unwrap();
    }
    let mut water = backend.start(world);
    step(&mut water);
    assert_eq!(water.finish().unwrap().waiting(), 2 * EACH);
    while !water.finish().is_ok_and(|report| report.is_asleep() && report.waiting() == 0) {
        assert!(water.world().tick() < 5000);
        step(&mut water);
        let report = water.finish().unwrap();
        assert_eq!((report.particles(), report.drained()), (3 * EACH, 0));
    }
    let particles = run(&mut water, 0);
    (0..3).for_each(|pool| assert_in("depth", level(&in_pool(&particles, pool)), 0.36..0.42));
}

#[test]
fn spilt_water_wakes_the_pool_that_it_falls_in_before_it_gets_there() {
    for height in [1.0, 4.0, 20.0] {
        let mut water = Headless::cpu(filled(basins(builder(), 2), 2));
        lull(&mut water, 2 * EACH, step);
        let drop = water
            .world_mut()
            .add_water(&block(vec3(0.3, height, 0.2), vec3(0.5, height + 0.2, 0.4)))
            .unwrap();
        while sleeping(&mut water) == 2 * EACH {
            let particles = run(&mut water, 1);
            assert!(min_of(&particles[2 * EACH as usize..], |it| it.position.y) > 0.6, "from {height} m");
        }
        assert!(min_of(&run(&mut water, 0)[2 * EACH as usize..], |it| it.position.y) < 4.0);
        assert_eq!(sleeping(&mut water), EACH);
        assert_eq!(run(&mut water, 30).len() as u32, 2 * EACH + drop);
    }
}

#[test]
fn a_walker_between_two_pools_and_a_drop_that_falls_for_ever_keep_nothing_awake() {
    let mut world = filled(basins(builder(), 1), 1);
    world.set_collider(1, basin(125)).unwrap();
    world.add_water(&block(corner(125), corner(125) + POOL)).unwrap();
    world
        .set_collider(2, Collider::new(Shape::Capsule { radius: 0.3, height: 1.0 }).at(Vec3::X * 250.0))
        .unwrap();
    world.set_emitter(3, Emitter::nozzle(0.05, 0.002).at(vec3(-4.0, 0.0, 0.0))).unwrap();
    let mut water = Headless::cpu(world);
    lull(&mut water, 2 * EACH, |water| {
        let place = Vec3::X * (250.0 + 0.05 * water.world().tick() as f32);
        water.world_mut().move_collider(2, place).unwrap();
        step(water);
    });
    assert!(water.world().tick() < 600);
}

#[test]
fn a_pool_falls_when_its_basin_goes_whenever_that_is() {
    let mut water = Headless::cpu(filled(basins(builder(), 2), 2));
    let mut snapshots = Vec::new();
    lull(&mut water, 2 * EACH, |water| snapshots.push((step(water), water.snapshot().unwrap()).1));
    for snapshot in snapshots.iter().rev().take(14) {
        water.world_mut().set_collider(1, basin(1)).unwrap();
        water.restore(snapshot).unwrap();
        water.world_mut().remove_collider(1);
        let particles = run(&mut water, 40);
        assert_in("top", max_of(&in_pool(&particles, 1), |it| it.position.y), -2.0..-1.6);
        assert_eq!((particles.len() as u32, sleeping(&mut water)), (2 * EACH, EACH));
    }
}

#[test]
fn sleeping_water_takes_under_128_bytes_a_particle() {
    let mut world = World::builder(SPACING).capacity(30_000).build().unwrap();
    world.set_collider(0, wall(Vec3::ZERO, vec3(6.0, 2.0, 6.0)).hollow(true)).unwrap();
    let count = world.add_water(&block(Vec3::ZERO, vec3(6.0, 0.6, 6.0))).unwrap();
    let mut water = Headless::cpu(world);
    lull(&mut water, count, step);
    assert_in("bytes a particle", water.memory_bytes() as f32 / count as f32, 52.0..64.0);
}

fn a_pool_that_warms_beside_a_tap_mostly_sleeps_and_gets_as_warm(backend: Backend) {
    let [slept, awake] = [true, false].map(|sleep| {
        let mut world = with_tap(filled(basins(builder(), 2), 2));
        change(&mut world, |settings| {
            (settings.air_temperature, settings.conduction, settings.sleep) = (Some(14.0), 1e-3, sleep)
        });
        world.set_heat(0, Heat::new(Shape::Sphere { radius: 0.2 }, 40.0).rate(0.05).at(corner(1))).unwrap();
        let mut water = if sleep { backend } else { Backend::Cpu }.start(world);
        run(&mut water, 400);
        let asleep =
            (0..700).filter(|_| (step(&mut water), water.world().report().sleeping()).1 >= EACH).count();
        assert_eq!(asleep > 630, sleep, "it slept for {asleep} ticks");
        water.world_mut().wake_all();
        mean(&in_pool(&run(&mut water, 1), 1), |it| it.temperature) - 10.0
    });
    assert!(awake > 2.0);
    assert_in("warmth over that when awake", slept / awake, 0.93..1.07);
}

/// They have more cells than a GPU's first census has room for.
fn drops_that_are_strewn_far_apart_all_fall_asleep(backend: Backend) {
    let mut world = tank(builder(), vec3(30.0, 1.0, 30.0));
    let drops = Vec::from_iter(
        (0..900).map(|nth| Particle::new(vec3((nth % 30) as f32 + 0.5, 0.05, (nth / 30) as f32 + 0.5))),
    );
    world.insert_particles(&drops).unwrap();
    let mut water = backend.start(world);
    lull(&mut water, 900, step);
    assert_eq!(water.world().sleeping_water().count(), 900);
    water.world_mut().blast(drops[100].position - Vec3::X * 0.1, 0.3, 1.0).unwrap();
    assert!(fastest(&run(&mut water, 2)) > 0.3 && sleeping(&mut water) == 899);
}

fn a_paused_wave_sleeps_and_goes_on(backend: Backend) {
    let mut water = backend.start(pool(vec3(2.0, 1.5, 0.4), vec3(0.6, 0.8, 0.4)));
    let before = run(&mut water, 20);
    water.world_mut().set_pause(0, Pause::new(cuboid(Vec3::splat(9.0)))).unwrap();
    lull(&mut water, before.len() as u32, step);
    assert!(run(&mut water, 5) == before && water.world().report().paused() as usize == before.len());
    water.world_mut().remove_pause(0);
    assert_in("speed over what it was", rms_speed(&run(&mut water, 2)) / rms_speed(&before), 0.95..1.2);
}

#[test]
fn ice_falls_whose_basin_goes_before_any_report_has_told_of_it() {
    for (lag, ticks_between) in [(0, 1), (2, 1), (2, 2), (2, 3), (8, 4)] {
        let mut water = Headless::cpu(filled(basins(builder().report_lag(lag), 1), 1));
        let mut engine = Engine::default();
        engine.run(&mut water, 10);
        water.world_mut().freeze_all();
        engine.run(&mut water, ticks_between);
        water.world_mut().remove_collider(0);
        engine.run(&mut water, 50);
        assert!(
            max_of(&run(&mut water, 0), |it| it.position.y) < -1.0,
            "after {ticks_between} ticks at a lag of {lag}"
        );
    }
}
