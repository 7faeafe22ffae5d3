//! Values follow their particles through sorting, ice, snapshots and changes of program.

use floe::{
    Headless, Snapshot,
    custom::{Grid, Program, When},
    glam::{UVec2, Vec2, Vec3, vec2, vec3},
};

use super::{cell_stage, stage, start, still_pool, values};
use crate::rig::*;

on_both_backends!(
    attributes_follow_their_particles,
    a_snapshot_resumes_exactly,
    a_new_program_takes_values_over_by_name,
    a_program_that_changes_nothing_leaves_the_water_alone,
);

/// Stamps each particle with its id, stirs it at random, removes some, and leaves a fading trail.
fn busy_program() -> Program {
    let mut program = Program::new();
    let (stamp, dice) = (program.attribute("stamp", [-1.0; 6]), program.attribute("dice", 0.0));
    let (stir, count) = (program.parameter("stir", 1.0), program.total("count", 0.0));
    let ground = program.grid("ground", Grid::plane(vec2(2.0, 1.0), UVec2::splat(6)).at(vec3(1.0, 0.0, 0.4)));
    let trail = program.channel(ground, "trail", 0.0);
    let body = "for (var k = 0u; k < 6u; k++) { particle.stamp[k] = f32(particle.id + k); } particle.dice = random();";
    program.add_stage(stage("brand", When::Spawn, body, move |p| {
        p.set(stamp, std::array::from_fn(|k| (p.id() + k as u32) as f32));
        p.set(dice, p.random());
    }));
    let body = "accelerate(vec3(parameters.stir * random(), 0.0, trail_sample(particle.position) / 100.0));
        trail_splat(particle.position, 0.1);
        count_add(particle.velocity.x);
        if random() < 0.01 { remove_particle(); }";
    program.add_stage(stage("wander", When::Tick, body, move |p| {
        let (position, speed, thrown) = (p.position, p.velocity.x, p.random());
        p.accelerate(vec3(p.parameter(stir) * thrown, 0.0, p.sample(trail, position) / 100.0));
        p.splat(trail, position, 0.1);
        p.add_to_total(count, speed);
        if p.random() < 0.01 {
            p.remove();
        }
    }));
    program.add_cell_stage(cell_stage("fade", ground, "cell.trail *= 0.9;", move |c| {
        c.set(trail, 0.9 * c.get(trail))
    }));
    program
}

#[track_caller]
fn assert_stamped(water: &mut Headless) {
    for (id, stamp) in values::<[f32; 6]>(water, "stamp") {
        assert_eq!(stamp, std::array::from_fn(|k| (id + k as u32) as f32));
    }
}

fn attributes_follow_their_particles(backend: Backend) {
    let mut water = start(backend, busy_world(builder()), busy_program());
    run(&mut water, 12);
    assert_stamped(&mut water);
    water.world_mut().freeze(&cuboid(Vec3::ONE), vec3(0.3, 0.3, 0.4)).unwrap();
    assert!(run(&mut water, 8).iter().any(|it| it.frozen));
    assert_stamped(&mut water);
    water.world_mut().melt_all();
    run(&mut water, 4);
    assert_stamped(&mut water);
    let report = water.finish().unwrap();
    assert!(report.emitted() > 20 && report.drained() > 50);
    assert_eq!(768 + report.emitted() - report.drained(), report.particles().into());
}

fn a_snapshot_resumes_exactly(backend: Backend) {
    let state = |water: &mut Headless| {
        let particles = run(water, 5);
        let total = water.world().total("count").unwrap().to_vec();
        (particles, values::<f32>(water, "dice"), water.channel("trail").unwrap(), total)
    };
    let mut water = start(backend, busy_world(builder()), busy_program());
    water.world_mut().set_parameter("stir", 5.0).unwrap();
    run(&mut water, 5);
    let snapshot = Snapshot::from_bytes(&water.snapshot().unwrap().to_bytes()).unwrap();
    let trail = water.channel("trail").unwrap();
    let straight = state(&mut water);

    // The program may come after the snapshot.
    let mut resumed = backend.start(busy_level(builder()));
    resumed.restore(&snapshot).unwrap();
    resumed.world_mut().set_program(busy_program()).unwrap();
    assert!(state(&mut resumed) == straight);
    water.restore(&snapshot).unwrap();
    assert!(state(&mut water) == straight);

    let mut other = start(backend.other(), busy_level(builder()), busy_program());
    other.restore(&snapshot).unwrap();
    assert_eq!((other.channel("trail").unwrap(), other.world().parameter("stir")), (trail, Some(&[5.0][..])));
    run(&mut other, 2);
    assert_stamped(&mut other);
}

#[test]
fn both_backends_draw_the_same_random_numbers() {
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut water = start(backend, still_pool(), busy_program());
        run(&mut water, 4);
        values::<f32>(&mut water, "dice")
    });
    assert_eq!(cpu, gpu);
    assert_in("mean", cpu.iter().map(|(_, dice)| dice).sum::<f32>() / cpu.len() as f32, 0.45..0.55);
}

fn a_new_program_takes_values_over_by_name(backend: Backend) {
    let mut water = start(backend, still_pool(), busy_program());
    water.world_mut().set_parameter("stir", 5.0).unwrap();
    run(&mut water, 3);
    let trail = water.channel("trail").unwrap();

    let edited = |stir: f32| {
        let mut program = Program::new();
        program.attribute("dice", Vec2::ONE);
        program.attribute("stamp", [0.0; 6]);
        program.parameter("stir", stir);
        let ground = program.grid("ground", *trail.grid());
        program.channel(ground, "fresh", 3.0);
        program.channel(ground, "trail", 0.0);
        program
    };
    water.world_mut().set_program(edited(1.0)).unwrap();
    run(&mut water, 2);
    assert_stamped(&mut water);
    assert!(values::<Vec2>(&mut water, "dice").iter().all(|&(_, dice)| dice == Vec2::ONE));
    assert_eq!(
        (water.channel("trail").unwrap(), water.channel("fresh").unwrap().values()),
        (trail.clone(), &[3.0; 36][..])
    );
    assert_eq!(water.world().parameter("stir"), Some(&[5.0][..]));
    water.world_mut().set_program(edited(2.0)).unwrap();
    assert_eq!(water.world().parameter("stir"), Some(&[2.0][..]));

    water.reset();
    assert_eq!(water.channel("trail").unwrap().values(), [0.0; 36]);
}

fn a_program_that_changes_nothing_leaves_the_water_alone(backend: Backend) {
    let mut plain = backend.start(busy_world(builder()));
    let mut program = Program::new();
    let felt = program.attribute("felt", 0.0);
    let body =
        "particle.felt = particle.density + neighbour(0u).weight; particle.velocity = particle.velocity;";
    program.add_stage(stage("watch", When::Substep, body, move |p| p.set(felt, p.density())));
    let mut watched = start(backend, busy_world(builder()), program);
    assert_eq!(run(&mut watched, 5), run(&mut plain, 5));
    assert!(watched.memory_bytes() > plain.memory_bytes());
    watched.world_mut().set_program(Program::new()).unwrap();
    assert_eq!(run(&mut watched, 1), run(&mut plain, 1));
    assert_eq!(watched.memory_bytes(), plain.memory_bytes());
}
