//! Water that has come to rest skips its ticks, and wakes when it is disturbed.

use floe::{
    Collider, Drain, Emitter, Force, Headless, Heat, Query, Shape, Snapshot, World,
    glam::{Vec3, vec3},
};

use crate::{
    engine::{BALL, Engine},
    rig::*,
};

on_both_backends!(a_calm_pool_sleeps_answers_and_resumes_exactly, a_floating_ball_is_held_until_it_is_pushed);

const TANK: Vec3 = vec3(1.2, 2.0, 0.6);
const FILLED: Vec3 = vec3(1.2, 0.5, 0.6);

fn is_asleep(water: &Headless) -> bool {
    water.world().report().is_asleep()
}

/// Takes turns of one tick until the water sleeps.
fn lull(water: &mut Headless, mut turn: impl FnMut(&mut Headless)) {
    while !is_asleep(water) {
        assert!(water.world().tick() < 3600, "it never fell asleep");
        turn(water);
    }
}

fn asleep(backend: Backend, mut world: World) -> Headless {
    world.settle(1.5).unwrap();
    let mut water = backend.start(world);
    lull(&mut water, |water| water.step().unwrap());
    water
}

fn a_calm_pool_sleeps_answers_and_resumes_exactly(backend: Backend) {
    let mut water = asleep(backend, pool(TANK, FILLED));
    let before = run(&mut water, 0);
    water.world_mut().set_query(0, Query::volume(cuboid(TANK)).at(TANK / 2.0)).unwrap();
    // Neither of these reaches the water.
    water.world_mut().set_collider(1, wall(vec3(0.0, 1.5, 0.0), vec3(0.2, 1.7, 0.2))).unwrap();
    water.world_mut().move_collider(1, vec3(0.2, 1.6, 0.1)).unwrap();
    assert!(run(&mut water, 30) == before);
    let report = water.world().report();
    assert_eq!((report.is_asleep(), report.substeps(), report.particles()), (true, 0, 360));
    assert_in("volume", water.world().answer(0).unwrap().volume().unwrap().water, 0.359..0.361);

    water.world_mut().remove_collider(1);
    let mut resumed = backend.start(tank(builder(), TANK));
    resumed.restore(&Snapshot::from_bytes(&water.snapshot().unwrap().to_bytes()).unwrap()).unwrap();
    let [first, second] = [&mut water, &mut resumed].map(|water| {
        assert!(run(water, 5) == before);
        water.world_mut().blast(FILLED / 2.0, 0.4, 2.0).unwrap();
        assert!(fastest(&run(water, 2)) > 0.3);
        run(water, 8)
    });
    assert!(first == second);
}

#[test]
fn anything_that_reaches_it_wakes_it_in_the_same_tick() {
    let ball = || Shape::Sphere { radius: 0.2 };
    let middle = FILLED / 2.0;
    let level = || {
        let mut world = tank(builder(), TANK);
        world.set_collider(1, Collider::new(ball())).unwrap();
        world
    };
    let mut world = level();
    world.add_water(&block(Vec3::ZERO, FILLED)).unwrap();
    let snapshot = asleep(Backend::Cpu, world).snapshot().unwrap();
    type Cause<'a> = &'a dyn Fn(&mut World) -> floe::Result<()>;
    let causes: [(&str, Cause); 10] = [
        ("a new solid", &|world| world.set_collider(2, Collider::new(ball()).at(middle))),
        ("a solid that goes", &|world| {
            world.remove_collider(1);
            Ok(())
        }),
        ("a solid that moves", &|world| world.move_collider(1, Vec3::X * 0.001)),
        ("a drain", &|world| world.set_drain(2, Drain::new(ball()).at(middle))),
        ("a tap", &|world| world.set_emitter(2, Emitter::nozzle(0.1, 0.3).at(middle + Vec3::Y))),
        ("a force", &|world| world.set_force(2, Force::swirl(ball(), 1.0).at(middle))),
        ("frost", &|world| world.set_heat(2, Heat::new(ball(), -5.0).at(middle))),
        ("a spell", &|world| world.freeze(&ball(), middle)),
        ("new water", &|world| world.add_water(&block(Vec3::Y, Vec3::Y + 0.1)).map(drop)),
        ("gravity", &|world| {
            change(world, |settings| settings.gravity.x = 1.0);
            Ok(())
        }),
    ];
    for (name, cause) in causes {
        let mut water = Headless::cpu(level());
        water.restore(&snapshot).unwrap();
        water.step().unwrap();
        assert!(water.finish().unwrap().is_asleep());
        cause(water.world_mut()).unwrap();
        water.step().unwrap();
        assert!(!water.finish().unwrap().is_asleep(), "it slept through {name}");
    }
}

#[test]
fn a_small_wave_dies_out_as_it_would_without_sleep() {
    let size = vec3(2.0, 1.5, 0.4);
    let swings = [true, false].map(|sleep| {
        let mut world = pool(size, size.with_y(0.5));
        // This tilts the surface by a fifth of a spacing at each end.
        change(&mut world, |settings| (settings.gravity.x, settings.sleep) = (-0.02 * G, sleep));
        world.settle(3.0).unwrap();
        let mut water = Headless::cpu(world);
        water.settle().unwrap();
        change(water.world_mut(), |settings| settings.gravity.x = 0.0);
        let swing: Vec<f32> = (0..200).map(|_| mean(&run(&mut water, 9), |p| p.position.x - 1.0)).collect();
        assert_eq!(is_asleep(&water), sleep);
        swing
    });
    let start = swings[1][0].abs();
    assert!(swings[1].iter().any(|&offset| offset > 0.3 * start), "the wave never came back");
    let worst = swings[0].iter().zip(&swings[1]).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert_in("difference over the first swing", worst / start, 0.0..0.25);
}

#[test]
fn creeping_honey_and_weightless_drops_stay_awake() {
    let mut honey = pool(vec3(4.0, 1.0, 0.4), vec3(0.5, 0.6, 0.4));
    change(&mut honey, |settings| (settings.viscosity, settings.density) = (1000.0, 100.0));
    let mut drop = builder().build().unwrap();
    change(&mut drop, |settings| settings.gravity = Vec3::ZERO);
    drop.add_water(&block(Vec3::ZERO, Vec3::splat(0.1)).velocity(Vec3::X * 0.002)).unwrap();
    for world in [honey, drop] {
        let mut water = Headless::cpu(world);
        assert!((0..600).all(|_| water.step().is_ok() && !is_asleep(&water)));
    }
}

fn a_floating_ball_is_held_until_it_is_pushed(backend: Backend) {
    let mut world = tank(builder(), vec3(0.9, 2.0, 0.9));
    change(&mut world, |settings| settings.viscosity = 20.0);
    let mut engine = Engine::with_ball(&mut world, 0.25, 500.0, vec3(0.45, 0.5, 0.45), Vec3::ZERO);
    world.add_water(&block(Vec3::ZERO, vec3(0.9, 0.5, 0.9))).unwrap();
    let mut water = backend.start(world);
    lull(&mut water, |water| engine.run(water, 1));
    let afloat = engine.bodies[&BALL].centre();
    let slept = (0..300).filter(|_| (engine.run(&mut water, 1), is_asleep(&water)).1).count();
    assert!(slept > 200, "it slept for {slept} ticks");
    assert_in("drift", engine.bodies[&BALL].centre().distance(afloat), 0.0..0.01);

    engine.bodies.get_mut(&BALL).unwrap().velocity.y = -1.0;
    engine.run(&mut water, 3);
    assert!(!is_asleep(&water) && fastest(&run(&mut water, 0)) > 0.1);
    engine.run(&mut water, 180);
    assert_in("change of height", (engine.bodies[&BALL].centre().y - afloat.y).abs(), 0.0..0.04);
}

#[test]
fn cold_air_cools_sleeping_water_as_fast_and_its_ice_wakes_it() {
    let [slept, awake] = [true, false].map(|sleep| {
        let mut world = pool(TANK, FILLED);
        change(&mut world, |settings| (settings.air_temperature, settings.sleep) = (Some(-3.0), sleep));
        world.settle(1.5).unwrap();
        let mut water = Headless::cpu(world);
        water.settle().unwrap();
        let mut ticks_asleep = 0;
        while water.world().report().frozen() < 30 {
            assert!(water.world().tick() < 20_000, "it never froze");
            water.step().unwrap();
            ticks_asleep += u32::from(is_asleep(&water));
        }
        assert_eq!(ticks_asleep > 300, sleep);
        let ice: Vec<_> = run(&mut water, 4).into_iter().filter(|particle| particle.frozen).collect();
        assert!(!is_asleep(&water) && mean(&ice, |particle| particle.position.y) > 0.4);
        water.world().tick() as f32
    });
    assert_in("time to freeze over that when awake", slept / awake, 0.9..1.1);
}
