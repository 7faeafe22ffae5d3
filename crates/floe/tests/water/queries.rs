//! Questions about the water.

use floe::{
    Collider, Event, Key, Query, Shape, Water,
    glam::{Vec3, uvec2, vec3},
};

use crate::rig::*;

on_both_backends!(a_pool_is_measured, a_falling_block_enters_leaves_and_splashes, ice_is_told_from_water);

const TANK: Vec3 = vec3(2.0, 3.0, 0.8);

fn a_pool_is_measured(backend: Backend) {
    let mut world = tank(builder().report_lag(3), TANK);
    world.set_collider(1, wall(vec3(1.4, 0.0, -1.0), vec3(3.0, 1.0, 2.0))).unwrap();
    world.set_collider(2, Collider::new(Shape::Sphere { radius: 0.2 }).at(vec3(0.9, 0.6, 0.4))).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(2.0, 0.6, 0.8))).unwrap();
    world.add_water(&Water::new(cuboid(Vec3::splat(SPACING))).at(vec3(0.2, 2.0, 0.4))).unwrap();
    world.set_query(0, Query::heights(TANK, uvec2(10, 1)).at(TANK / 2.0)).unwrap();
    world.set_query(1, Query::volume(cuboid(Vec3::splat(0.4))).at(vec3(0.3, 0.3, 0.4))).unwrap();
    world.set_query(2, Query::ray(Vec3::NEG_Y, 1000.0).at(vec3(0.2, 2.5, 0.4))).unwrap();
    world.set_query(3, Query::ray(Vec3::NEG_Y, 1.0).at(vec3(0.2, 2.5, 0.4))).unwrap();
    world.set_query(4, Query::immersion(2)).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 3);
    assert!(water.world().answer(0).is_none());
    run(&mut water, 2);
    let answer = |key: u64| water.world().answer(key).unwrap();

    assert_eq!(answer(0).tick(), 2);
    let (wet, dry) = answer(0).heights().split_at(7);
    wet.iter().for_each(|column| assert_in("height under spray", column.water.unwrap(), 0.57..0.63));
    assert!(dry.iter().all(|column| column.water.is_none()) && wet.iter().all(|column| column.ice.is_none()));
    assert_in("volume", answer(1).volume().unwrap().water, 0.063..0.065);
    assert_in("hit", answer(2).hit().unwrap().position.y, 0.54..0.64);
    assert_eq!(answer(3).hit(), None);
    assert_in("immersion", answer(4).immersion().unwrap().share, 0.42..0.58);

    assert!(water.world_mut().remove_query(0) && water.world().answer(0).is_none());
    let error = water.world_mut().set_query(0, Query::heights(TANK, uvec2(0, 1))).unwrap_err();
    assert!(error.to_string().contains("columns"), "{error}");
}

fn a_falling_block_enters_leaves_and_splashes(backend: Backend) {
    let mut world = tank(builder(), TANK);
    // Cohesion would round the block off, and the query sees only a slice of it.
    change(&mut world, |settings| settings.cohesion = 0.0);
    world.add_water(&block(vec3(1.2, 1.6, 0.2), vec3(1.6, 2.0, 0.6)).velocity(Vec3::NEG_Y * 3.0)).unwrap();
    world.set_query(7, Query::volume(cuboid(vec3(2.0, 0.2, 0.8))).at(vec3(1.0, 1.2, 0.4))).unwrap();
    world.listen_for_splashes(true);
    let mut water = backend.start(world);
    run(&mut water, 10);
    let falling = water.world().answer(7).unwrap().volume().unwrap().velocity;
    assert_in("error in velocity", falling.distance(Vec3::NEG_Y * (3.0 + G * 8.0 / 60.0)), 0.0..0.02);
    run(&mut water, 18);

    let events = water.world_mut().take_events();
    assert!(matches!(events[0], Event::Entered { key, tick: 6..=8, .. } if key == Key::new(7)), "{events:?}");
    assert!(matches!(events[1], Event::Left { tick: 12..=15, .. }), "{events:?}");
    let Event::Splash { position, tick: 20..=23, .. } = events[2] else { panic!("{events:?}") };
    assert_in("distance from the impact", position.distance(vec3(1.4, 0.1, 0.4)), 0.0..0.25);
    let energy: f32 =
        events.iter().map(|event| if let Event::Splash { energy, .. } = event { *energy } else { 0.0 }).sum();
    assert_in("share of the fall's energy", energy / (64.0 * (4.5 + G * 1.8)), 0.1..2.0);
    assert!(water.world_mut().take_events().is_empty());
}

fn ice_is_told_from_water(backend: Backend) {
    let mut world = pool(TANK, vec3(2.0, 0.4, 0.8));
    world.freeze(&cuboid(Vec3::splat(2.0)), Vec3::ZERO).unwrap();
    world.set_query(0, Query::heights(TANK, uvec2(2, 1)).at(TANK / 2.0)).unwrap();
    world.set_query(1, Query::volume(cuboid(TANK)).at(TANK / 2.0)).unwrap();
    world.set_query(2, Query::ray(Vec3::NEG_Y, 5.0).at(vec3(0.5, 2.0, 0.4))).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 4);
    let answer = |key: u64| water.world().answer(key).unwrap();
    let phases: Vec<_> =
        answer(0).heights().iter().map(|column| (column.ice.is_some(), column.water.is_some())).collect();
    assert_eq!(phases, [(true, false), (false, true)]);
    assert_in("ice", answer(1).volume().unwrap().ice, 0.319..0.321);
    assert!(answer(2).hit().unwrap().is_ice);
    assert_eq!(water.world().report().frozen(), 320);
}
