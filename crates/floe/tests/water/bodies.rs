//! Free bodies, and forces.

use floe::{
    Collider, Force, Headless, Mass, Shape, Snapshot, Water, World,
    glam::{Mat3, Vec3, vec3},
};

use crate::{
    engine::{BALL, Engine},
    rig::*,
};

on_both_backends!(
    a_ball_floats_by_its_density,
    a_ball_smaller_than_a_particle_floats_or_sinks_and_is_not_thrown,
    momentum_passes_between_water_and_body,
    bodies_resume_exactly,
    forces_push_attract_and_swirl,
    a_blast_lasts_one_tick,
);

const RADIUS: f32 = 0.35;

fn pond(lag: u32) -> World {
    let mut world = tank(builder().report_lag(lag), vec3(1.4, 3.0, 1.4));
    world.add_water(&block(Vec3::ZERO, vec3(1.4, 0.9, 1.4))).unwrap();
    world
}

/// The share of a dropped ball that ends up under water, and how far it still bobs.
fn afloat(backend: Backend, density: f32, lag: u32, ticks: u32) -> (f32, f32) {
    let mut world = pond(lag);
    let mut engine = Engine::with_ball(&mut world, RADIUS, density, vec3(0.7, 1.26, 0.7), Vec3::ZERO);
    let mut water = backend.start(world);
    // The engine knows no walls, so the ball is kept from drifting through one.
    let height = |_| {
        engine.run(&mut water, 1);
        let ball = engine.bodies.get_mut(&BALL).unwrap();
        ball.velocity *= Vec3::Y;
        ball.centre().y
    };
    let heights: Vec<f32> = (0..ticks + 60).map(height).collect::<Vec<_>>().split_off(ticks as usize);
    let mut particles = run(&mut water, 0);
    particles.retain(|particle| {
        (particle.position - engine.bodies[&BALL].centre()).with_y(0.0).length() > RADIUS + SPACING
    });
    let draught =
        ((level(&particles) - heights.iter().sum::<f32>() / 60.0 + RADIUS) / (2.0 * RADIUS)).clamp(0.0, 1.0);
    let range =
        heights.iter().fold(f32::MIN, |a, &b| a.max(b)) - heights.iter().fold(f32::MAX, |a, &b| a.min(b));
    (draught * draught * (3.0 - 2.0 * draught), range)
}

fn a_ball_floats_by_its_density(backend: Backend) {
    let (under, bobbing) = afloat(backend, 500.0, 2, 720);
    assert_in("share under water", under, 0.42..0.58);
    assert_in("bobbing", bobbing, 0.0..0.1);
}

fn a_ball_smaller_than_a_particle_floats_or_sinks_and_is_not_thrown(backend: Backend) {
    for (density, end) in [(400.0, 0.82..0.98), (8000.0, -99.0..0.0)] {
        let mut world = pond(2);
        let mut engine = Engine::with_ball(&mut world, 0.02, density, vec3(0.73, 1.2, 0.68), Vec3::ZERO);
        let mut water = backend.start(world);
        for _ in 0..100 {
            engine.run(&mut water, 1);
            assert!(engine.bodies[&BALL].centre().y < 1.2);
        }
        assert_in("height", engine.bodies[&BALL].centre().y, end);
    }
}

#[test]
fn light_and_heavy_balls_settle_at_any_lag() {
    for lag in [0, 2, 4, 8] {
        for density in [100.0, 700.0] {
            let (under, bobbing) = afloat(Backend::Cpu, density, lag, 1080);
            assert_in(
                &format!("share under water at {density}, lag {lag}"),
                under - density / 1000.0,
                -0.09..0.09,
            );
            assert_in("bobbing", bobbing, 0.0..0.04);
        }
    }
}

/// A cube of water that floats in space.
fn blob() -> World {
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| {
        (settings.gravity, settings.surface_tension, settings.cohesion) = (Vec3::ZERO, 0.0, 0.0)
    });
    world.add_water(&Water::new(cuboid(Vec3::splat(1.0)))).unwrap();
    world
}

fn momentum_passes_between_water_and_body(backend: Backend) {
    let mut world = blob();
    let mut engine = Engine::with_ball(&mut world, RADIUS, 1000.0, vec3(-1.0, 0.1, 0.0), vec3(3.0, 0.0, 0.0));
    let kilograms = engine.bodies[&BALL].mass.kilograms();
    let mut water = backend.start(world);
    engine.run(&mut water, 90);
    let of_water: Vec3 =
        run(&mut water, 0).iter().map(|particle| particle.velocity * 1000.0 * SPACING.powi(3)).sum();
    let total = of_water + engine.bodies[&BALL].velocity * kilograms;
    // The ball passes right through, so drag over the length L takes 1 - exp(-3 Cd L / 8 R) of its momentum:
    // 0.27 to 0.41 for a sphere's Cd of 0.3 to 0.5. Coarse water adds drag: the share is 0.42 at this
    // spacing, 0.35 at a half of it and 0.32 at a quarter.
    assert_in("the water's share", of_water.x / (3.0 * kilograms), 0.35..0.45);
    assert_in("momentum lost", total.distance(Vec3::X * 3.0 * kilograms) / (3.0 * kilograms), 0.0..0.02);
}

fn bodies_resume_exactly(backend: Backend) {
    let mut world = pond(2);
    let mut engine = Engine::with_ball(&mut world, RADIUS, 300.0, vec3(0.6, 1.26, 0.7), vec3(0.3, -1.0, 0.0));
    let mut water = backend.start(world);
    engine.run(&mut water, 12);
    let (snapshot, mut saved) =
        (Snapshot::from_bytes(&water.snapshot().unwrap().to_bytes()).unwrap(), engine.clone());
    engine.run(&mut water, 10);

    let mut resumed = backend.start(tank(builder(), vec3(1.4, 3.0, 1.4)));
    resumed.restore(&snapshot).unwrap();
    resumed.world_mut().set_collider(9, saved.bodies[&BALL].collider(RADIUS)).unwrap();
    saved.run(&mut resumed, 10);
    assert_eq!(saved.bodies[&BALL].pose, engine.bodies[&BALL].pose);
    assert!(run(&mut resumed, 0) == run(&mut water, 0));
}

fn forces_push_attract_and_swirl(backend: Backend) {
    let mut water = backend.start(blob());
    let mut under = |force: Force| {
        water.reset();
        water.world_mut().add_water(&Water::new(cuboid(Vec3::splat(1.0)))).unwrap();
        water.world_mut().set_force(0, force).unwrap();
        run(&mut water, 6)
    };
    let pushed = under(Force::push(cuboid(vec3(4.0, 4.0, 4.0)), Vec3::X * 10.0).at(Vec3::Z * 2.0));
    assert_in("half of it pushed for 0.1 s", mean(&pushed, |particle| particle.velocity.x), 0.48..0.52);
    let drawn = under(Force::attract(Shape::Sphere { radius: 30.0 }, 10.0).at(Vec3::Y * 20.0));
    assert_in("attracted", mean(&drawn, |particle| particle.velocity.y), 0.98..1.02);
    let swirled = under(Force::swirl(Shape::Sphere { radius: 3.0 }, 10.0));
    let round =
        |particle: &floe::Particle| Vec3::Y.cross(particle.position).normalize().dot(particle.velocity);
    assert_in("swirled", mean(&swirled, round), 0.9..1.02);
}

fn a_blast_lasts_one_tick(backend: Backend) {
    for tick_seconds in [1.0 / 60.0, 0.002, 0.05] {
        let mut water = backend.start(blob());
        water.world_mut().blast(Vec3::NEG_X * 10.0, 20.0, 4.0).unwrap();
        water.world_mut().set_tick_seconds(tick_seconds).unwrap();
        for ticks in [1, 5] {
            let speed = mean(&run(&mut water, ticks), |particle| particle.velocity.x);
            assert_in("half way to its edge", speed, 1.95..2.05);
        }
    }
}

#[test]
fn impossible_masses_and_forces_are_refused_by_name() {
    let mut water = Headless::cpu(blob());
    let world = water.world_mut();
    let sound = Mass::new(1.0, Vec3::ZERO, Mat3::IDENTITY);
    for (mass, name) in [
        (Mass::new(0.0, Vec3::ZERO, Mat3::IDENTITY), "mass"),
        (Mass::new(1.0, Vec3::NAN, Mat3::IDENTITY), "centre"),
        (Mass::new(1.0, Vec3::ZERO, Mat3::ZERO), "inertia"),
        (sound.hinge(Vec3::ZERO, Vec3::ZERO), "axis"),
    ] {
        let error = world.set_collider(0, Collider::new(cuboid(Vec3::ONE)).mass(mass)).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
    assert!(
        world
            .set_force(0, Force::swirl(cuboid(Vec3::ONE), f32::NAN))
            .unwrap_err()
            .to_string()
            .contains("acceleration")
    );
    assert!(world.blast(Vec3::ZERO, -1.0, 1.0).unwrap_err().to_string().contains("radius"));
}
