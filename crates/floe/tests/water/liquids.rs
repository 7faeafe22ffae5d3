//! Several liquids in one world.

use floe::{
    Drain, Emitter, Error, Liquid, Particle, Query, Region, Shape, Snapshot, Water, World,
    glam::{Vec3, vec3},
};

use crate::{
    engine::{BALL, Engine},
    rig::*,
};

on_both_backends!(
    liquids_layer_by_density,
    a_column_of_water_lifts_mercury_by_its_weight,
    a_ball_floats_between_two_liquids,
    each_liquid_has_its_own_viscosity,
    a_collision_of_two_liquids_keeps_momentum,
    drains_and_queries_tell_liquids_apart,
    liquids_outlast_snapshots_and_regions,
);

const FLOOR: Vec3 = vec3(0.83, 0.0, 0.42);

/// Two layers of 0.4 m, the lower one first.
fn layered(liquid: Liquid, names: [&str; 2]) -> World {
    let mut world = tank(builder(), FLOOR.with_y(3.0));
    world.add_liquid(liquid).unwrap();
    for (name, bottom) in names.into_iter().zip([0.0, 0.4]) {
        world.add_water(&block(Vec3::Y * bottom, FLOOR.with_y(bottom + 0.4)).liquid(name)).unwrap();
    }
    world
}

/// The share of particles that are a spacing or more into the other's layer.
fn misplaced(particles: &[Particle], upper: u8) -> f32 {
    mean(particles, |it| {
        f32::from(if it.liquid == upper { it.position.y < 0.3 } else { it.position.y > 0.5 })
    })
}

fn liquids_layer_by_density(backend: Backend) {
    let ratios: &[f32] =
        if matches!(backend, Backend::Cpu) { &[0.95, 0.8, 1.0 / 14.0, 2.6, 14.0] } else { &[14.0] };
    for &ratio in ratios {
        let (names, upper) = if ratio < 1.0 { (["other", "water"], 1) } else { (["water", "other"], 0) };
        let mut water = backend.start(layered(of_density("other", 1000.0 * ratio), names));
        let particles = run(&mut water, if ratio == 14.0 { 480 } else { 1500 });
        assert_in(&format!("share misplaced at {ratio}"), misplaced(&particles, upper), 0.0..0.02);
        assert_in(
            "level over that of its volume",
            level(&particles) * FLOOR.x * FLOOR.z / (particles.len() as f32 * SPACING.powi(3)),
            0.98..1.03,
        );
    }
}

#[test]
fn liquids_mix_only_where_the_game_says_so() {
    let brine = of_density("brine", 1200.0);
    for (brine, names, expected) in [
        (brine.clone(), ["water", "brine"], 0.0..0.02),
        (brine.clone().mixing_with("water"), ["water", "brine"], 0.2..0.5),
        (brine.mixing_with("water"), ["brine", "water"], 0.2..0.5),
    ] {
        let particles = run(&mut Backend::Cpu.start(layered(brine, names)), 2400);
        assert_in("share in the other's layer", misplaced(&particles, 0), expected);
    }
}

fn a_column_of_water_lifts_mercury_by_its_weight(backend: Backend) {
    let mut world = tank(builder(), vec3(1.4, 6.0, 0.4));
    world.set_collider(1, wall(vec3(0.6, 0.4, -1.0), vec3(0.8, 7.0, 1.0))).unwrap();
    world.add_liquid(Liquid::mercury()).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(1.4, 0.9, 0.4)).liquid("mercury")).unwrap();
    world.add_water(&block(Vec3::Y * 0.9, vec3(0.6, 4.9, 0.4))).unwrap();
    world.settle(if matches!(backend, Backend::Cpu) { 10.0 } else { 4.0 }).unwrap();
    let mut water = backend.start(world);
    water.settle().unwrap();
    let mercury = of_liquid(&run(&mut water, 1), 1);
    let more = count(&mercury, |at| at.x > 0.8) as f32 - count(&mercury, |at| at.x < 0.6) as f32;
    assert_in(
        "difference of level, where 4 m of water weigh 0.296",
        more * SPACING.powi(3) / 0.24,
        0.22..0.35,
    );
}

fn a_ball_floats_between_two_liquids(backend: Backend) {
    let mut world = tank(builder(), vec3(1.2, 3.0, 1.2));
    world.add_liquid(Liquid::mercury()).unwrap();
    let mut engine = Engine::with_ball(&mut world, 0.3, 7250.0, vec3(0.6, 0.75, 0.6), Vec3::ZERO);
    world.add_water(&block(Vec3::ZERO, vec3(1.2, 0.6, 1.2)).liquid("mercury")).unwrap();
    world.add_water(&block(Vec3::Y * 0.6, vec3(1.2, 1.2, 1.2))).unwrap();
    let mut water = backend.start(world);
    let height = |_| {
        engine.run(&mut water, 1);
        let ball = engine.bodies.get_mut(&BALL).unwrap();
        ball.velocity *= Vec3::Y;
        ball.centre().y
    };
    let height = (0..200).map(height).collect::<Vec<_>>()[80..].iter().sum::<f32>() / 120.0;
    let mut mercury = of_liquid(&run(&mut water, 0), 1);
    mercury.retain(|it| (it.position - vec3(0.6, it.position.y, 0.6)).length() > 0.4);
    assert_in("its middle over the interface", height - level(&mercury), -0.06..0.06);
}

fn each_liquid_has_its_own_viscosity(backend: Backend) {
    let lanes = |names: &[&str], edit: &dyn Fn(&mut floe::Settings)| {
        let mut world = builder().build().unwrap();
        change(&mut world, edit);
        for (key, name) in (0_u64..).zip(names) {
            let corner = Vec3::Z * key as f32;
            world.set_collider(key, wall(corner, corner + vec3(5.0, 2.0, 0.5)).hollow(true)).unwrap();
            world.add_water(&block(corner, corner + vec3(0.6, 0.9, 0.5)).liquid(*name)).unwrap();
        }
        run(&mut backend.start(world), 50)
    };
    let mut tar = of_density("tar", 1400.0);
    tar.viscosity = 900.0;
    let both = lanes(&["water", "tar"], &|it| it.liquids.push(tar.clone()));
    let reach = |particles: &[Particle]| mean(particles, |it| it.position.x);
    let alone =
        [reach(&lanes(&["water"], &|_| {})), reach(&lanes(&["water"], &|it| it.set_main_liquid(&tar)))];
    assert!(alone[0] > 1.5 * alone[1], "{alone:?}");
    for (liquid, alone) in (0..).zip(alone) {
        assert_in("reach over that alone", reach(&of_liquid(&both, liquid)) / alone, 0.93..1.07);
    }
}

fn a_collision_of_two_liquids_keeps_momentum(backend: Backend) {
    let mut world = builder().build().unwrap();
    change(&mut world, |it| (it.gravity, it.liquids) = (Vec3::ZERO, vec![Liquid::mercury()]));
    let ball = Water::new(Shape::Sphere { radius: 0.35 });
    world
        .add_water(&ball.clone().at(vec3(-0.9, 0.1, 0.0)).velocity(Vec3::X * 2.0).liquid("mercury"))
        .unwrap();
    world.add_water(&ball).unwrap();
    let particles = run(&mut backend.start(world), 40);
    let [water, mercury] = [0, 1].map(|liquid| mean(&of_liquid(&particles, liquid), |it| it.velocity.x));
    assert_in("the water's speed", water, 1.0..3.8);
    assert_in("momentum over that at the start", (water + 13.5 * mercury) / 27.0, 0.995..1.005);
}

fn drains_and_queries_tell_liquids_apart(backend: Backend) {
    let mut world = layered(Liquid::oil(), ["water", "oil"]);
    let (all, down) =
        (Query::volume(cuboid(Vec3::splat(9.0))), Query::ray(Vec3::NEG_Y, 3.0).at(vec3(0.4, 2.0, 0.2)));
    let under = |height| Query::immersion_of(Shape::Sphere { radius: 0.1 }).at(vec3(0.4, height, 0.2));
    let queries = [
        all.clone(),
        all.only("oil"),
        down.clone(),
        down.only("water"),
        under(0.12),
        under(0.62),
        under(2.0),
    ];
    (0_u64..).zip(queries).for_each(|(key, query)| world.set_query(key, query).unwrap());
    let mut water = backend.start(world);
    // The answers are the same of water that sleeps.
    for ticks in [10, if matches!(backend, Backend::Cpu) { 600 } else { 0 }] {
        let each = run(&mut water, ticks).len() as f32 / 2.0 * SPACING.powi(3);
        assert_eq!(water.world().report().is_asleep(), ticks > 10);
        let answer = |key: u64| water.world().answer(key).unwrap();
        let [all, oil] = [0, 1].map(|key| answer(key).volume().unwrap());
        for share in
            [all.liquids[0], all.liquids[1], all.water / 2.0, oil.water, oil.liquids[1] + oil.liquids[0]]
        {
            assert_in("volume over that of a layer", share / each, 0.999..1.001);
        }
        let [first, beneath] = [2, 3].map(|key| answer(key).hit().unwrap());
        assert_eq!((first.liquid, beneath.liquid), (1, 0));
        assert_in("thickness of the oil", beneath.distance - first.distance, 0.3..0.5);
        assert_eq!([4, 5, 6].map(|key| answer(key).immersion().unwrap().liquid), [Some(0), Some(1), None]);
    }
    let before = run(&mut water, 0).len();
    water.world_mut().set_drain(9, Drain::new(cuboid(Vec3::splat(9.0))).only("oil")).unwrap();
    let left = run(&mut water, 5);
    assert_eq!((left.len(), of_liquid(&left, 1).len()), (before / 2, 0));
}

fn liquids_outlast_snapshots_and_regions(backend: Backend) {
    let mut water = backend.start(layered(Liquid::oil(), ["oil", "water"]));
    let oil = of_liquid(&run(&mut water, 20), 1).len();
    let saved = water.snapshot().unwrap();
    let later = run(&mut water, 10);
    water.restore(&Snapshot::from_bytes(&saved.to_bytes()).unwrap()).unwrap();
    assert_eq!(run(&mut water, 10), later);
    let mut other = backend.start(tank(builder(), FLOOR.with_y(3.0)));
    other.restore(&Snapshot::from_bytes(&saved.to_compact_bytes()).unwrap()).unwrap();
    assert_eq!(
        (of_liquid(&run(&mut other, 2), 1).len(), &other.world().settings().liquids[..]),
        (oil, &[Liquid::oil()][..])
    );

    water.world_mut().unload(0, Vec3::splat(-9.0), Vec3::splat(9.0)).unwrap();
    run(&mut water, 5);
    let region = Region::from_bytes(&water.world_mut().take_region(0).unwrap().to_bytes()).unwrap();
    change(water.world_mut(), |it| it.liquids = vec![Liquid::honey()]);
    assert!(water.world_mut().load(&region).unwrap_err().to_string().contains("no liquid `oil`"));
    assert_eq!(water.world_mut().add_liquid(Liquid::oil()).unwrap(), 2);
    water.world_mut().load(&region).unwrap();
    assert_eq!(of_liquid(&run(&mut water, 2), 2).len(), oil);
}

#[test]
fn an_unknown_liquid_is_refused_with_a_suggestion() {
    let mut world = builder().build().unwrap();
    world.add_liquid(Liquid::mercury()).unwrap();
    let cube = || cuboid(Vec3::ONE);
    for (outcome, advice) in [
        (world.add_water(&Water::new(cube()).liquid("Mercuri")).map(drop), "did you mean `mercury`?"),
        (world.set_emitter(0, Emitter::nozzle(0.1, 0.1).liquid("lava")), "add that preset"),
        (world.set_drain(0, Drain::new(cube()).only("gin")), "only `water`, `mercury`"),
        (world.set_query(0, Query::volume(cube()).only("watr")), "`water`?"),
        (world.add_liquid(Liquid::oil().mixing_with("merkury")).map(drop), "`mercury`?"),
    ] {
        let error = outcome.unwrap_err();
        assert!(
            matches!(error, Error::UnknownLiquid { .. }) && error.to_string().contains(advice),
            "{error}"
        );
    }
}

#[test]
fn a_world_has_up_to_sixteen_sound_liquids() {
    let mut world = builder().build().unwrap();
    let refusal = |world: &mut World, liquid| world.add_liquid(liquid).unwrap_err().to_string();
    assert!(refusal(&mut world, of_density("gin", f32::NAN)).contains("`density` is NaN for `gin`"));
    assert!(refusal(&mut world, of_density("", 900.0)).contains("`name`"));
    for number in 1..16 {
        assert_eq!(world.add_liquid(of_density(&number.to_string(), 900.0)).unwrap(), number);
    }
    assert!(refusal(&mut world, Liquid::oil()).contains("from 0 to 15"));
    assert_eq!(world.add_liquid(of_density("7", 800.0)).unwrap(), 7);
}
