//! Water that comes and goes.

use std::f32::consts::PI;

use floe::{
    Collider, Drain, Emitter, Headless, Shape, Water,
    glam::{Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    a_tap_pours_its_flow_and_a_drain_accounts_for_it,
    small_drains_and_holes_run_as_torricelli_says,
    a_plughole_or_a_thin_grate_drains_but_not_through_a_wall,
    a_nozzle_shoots_where_it_points,
    a_tap_over_a_drain_runs_in_flat_memory,
    emitters_pause_at_capacity_and_go_on_when_there_is_room,
    a_volume_emitter_fills_only_free_space,
    overlapping_water_fills_each_place_once,
    water_below_the_kill_height_is_drained,
    water_that_falls_out_of_the_level_is_given_up,
);

fn volume(particles: usize) -> f32 {
    particles as f32 * SPACING.powi(3)
}

/// Checks the report against the particles themselves, of which `placed` were not emitted.
fn assert_accounted(water: &mut Headless, placed: u64) {
    let (report, particles) = (water.finish().unwrap(), run(water, 0));
    assert_eq!(report.particles() as usize, particles.len());
    assert_eq!(placed + report.emitted(), report.drained() + particles.len() as u64, "{report:?}");
    assert!(particles.is_sorted_by(|a, b| a.id < b.id), "an id is used twice");
}

fn a_tap_pours_its_flow_and_a_drain_accounts_for_it(backend: Backend) {
    let mut world = tank(builder(), vec3(1.0, 2.0, 1.0));
    world.set_emitter(1, Emitter::nozzle(0.15, 0.2).at(vec3(0.5, 1.2, 0.5)).temperature(40.0)).unwrap();
    let mut water = backend.start(world);
    let poured = run(&mut water, 120);
    assert_in("volume poured", volume(poured.len()), 0.39..0.41);
    assert!(poured.iter().all(|particle| particle.temperature == 40.0));
    assert!(water.world_mut().remove_emitter(1));
    assert_eq!(run(&mut water, 10).len(), poured.len());
    water.world_mut().set_drain(2, Drain::new(cuboid(vec3(0.6, 0.3, 0.6))).at(vec3(0.5, 0.0, 0.5))).unwrap();
    for _ in 0..6 {
        run(&mut water, 20);
        assert_accounted(&mut water, 0);
    }
    assert_in("volume left", volume(run(&mut water, 0).len()), 0.0..0.1);
}

fn small_drains_and_holes_run_as_torricelli_says(backend: Backend) {
    // Particles keep off a hole's rim, which takes more of a small one.
    for (depth, width, is_drain, wanted) in
        [(0.5, 0.2, true, 0.4..1.0), (2.0, 0.3, true, 0.4..1.0), (2.0, 0.2, false, 0.1..0.65)]
    {
        let (middle, half) = (vec3(0.63, 0.0, 0.58), width / 2.0);
        let mut world = builder().build().unwrap();
        world.set_collider(0, wall(vec3(0.0, -9.0, 0.0), vec3(1.2, 3.0, 1.2)).hollow(true)).unwrap();
        if is_drain {
            world.set_collider(1, wall(vec3(0.0, -0.1, 0.0), vec3(1.2, 0.0, 1.2))).unwrap();
            world.set_drain(0, Drain::new(cuboid(vec3(width, 0.2, width))).at(middle)).unwrap();
        } else {
            for (key, side) in (1u64..).zip([Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]) {
                let slab = Collider::new(cuboid(vec3(2.0, 0.1, 2.0)));
                world.set_collider(key, slab.at(middle.with_y(-0.05) + side * (1.0 + half))).unwrap();
            }
        }
        world.add_water(&block(Vec3::ZERO, vec3(1.2, depth, 1.2))).unwrap();
        let mut water = backend.start(world);
        let [before, after] = [20, 60].map(|ticks| volume(count(&run(&mut water, ticks), |at| at.y > 0.0)));
        let head = before.midpoint(after) / (1.2 * 1.2);
        assert_in(
            "discharge coefficient",
            (before - after) / (width * width * (2.0 * 9.81 * head).sqrt()),
            wanted,
        );
    }
}

fn a_plughole_or_a_thin_grate_drains_but_not_through_a_wall(backend: Backend) {
    let depth = 0.6;
    for (size, height, wanted) in [
        (Vec3::splat(0.1), 0.05, 0.4..2.0),
        (Vec3::splat(0.05), 0.025, 0.3..3.0),
        (vec3(0.3, 0.004, 0.3), 0.0, 0.3..1.0),
        (vec3(0.3, 0.004, 0.3), -0.03, 0.0..1e-6),
    ] {
        let mut world = pool(vec3(1.2, 2.0, 1.2), vec3(1.2, depth, 1.2));
        world.set_drain(0, Drain::new(cuboid(size)).at(vec3(0.63, height, 0.58))).unwrap();
        let mut water = backend.start(world);
        let [before, after] = [30, 90].map(|ticks| volume(run(&mut water, ticks).len()));
        let ideal = 1.5 * size.x * size.z * (2.0 * G * depth).sqrt();
        assert_in("discharge coefficient", (before - after) / ideal, wanted);
    }
}

fn a_nozzle_shoots_where_it_points(backend: Backend) {
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| settings.gravity = Vec3::ZERO);
    let way = vec3(2.0, 1.0, -2.0) / 3.0;
    world.set_emitter(0, Emitter::nozzle(0.2, 0.5).toward(way * 7.0)).unwrap();
    let jet = run(&mut backend.start(world), 30);
    assert_in(
        "speed over flow per area",
        mean(&jet, |p| p.velocity.dot(way)) / (0.5 / (PI * 0.04)),
        0.95..1.05,
    );
    assert_in("width", mean(&jet, |p| p.position.reject_from(way).length()), 0.1..0.2);
}

fn a_tap_over_a_drain_runs_in_flat_memory(backend: Backend) {
    let mut world = builder().capacity(400).build().unwrap();
    world.set_emitter(0, Emitter::nozzle(0.2, 0.6).at(Vec3::Y)).unwrap();
    world.set_drain(1, Drain::new(cuboid(vec3(4.0, 1.0, 4.0))).at(Vec3::Y * -0.5)).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 90);
    let memory = water.memory_bytes();
    for _ in 0..10 {
        run(&mut water, 21);
        assert!(!water.finish().unwrap().emitters_paused());
    }
    assert_eq!(water.memory_bytes(), memory);
    assert_in("volume poured", volume(water.finish().unwrap().emitted() as usize), 2.97..3.03);
    assert_accounted(&mut water, 0);
}

fn emitters_pause_at_capacity_and_go_on_when_there_is_room(backend: Backend) {
    let mut world = tank(builder().capacity(150), vec3(1.0, 2.0, 1.0));
    world.set_emitter(1, Emitter::nozzle(0.15, 0.3).at(vec3(0.5, 1.0, 0.5))).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 15);
    assert!(!water.finish().unwrap().emitters_paused());
    assert_in("particles", run(&mut water, 45).len() as f32, 140.0..151.0);
    // The report must say so on every tick, not only on those when a layer fell due.
    let paused = (0..10).filter(|_| water.step().is_ok() && water.finish().unwrap().emitters_paused());
    assert_eq!(paused.count(), 10);

    let before = water.finish().unwrap().emitted();
    water.world_mut().set_drain(2, Drain::new(cuboid(vec3(3.0, 1.4, 3.0)))).unwrap();
    run(&mut water, 30);
    let report = water.finish().unwrap();
    assert!(!report.emitters_paused());
    assert_in("volume poured since, with no burst", volume((report.emitted() - before) as usize), 0.1..0.16);
    assert_accounted(&mut water, 0);
}

fn a_volume_emitter_fills_only_free_space(backend: Backend) {
    let mut world = tank(builder(), vec3(0.6, 2.0, 0.6));
    let cloud = Emitter::volume(cuboid(vec3(0.6, 0.5, 0.6)), 0.06).at(vec3(0.3, 1.5, 0.3));
    world.set_emitter(1, cloud).unwrap();
    let mut water = backend.start(world);
    assert_in("volume in open air", volume(run(&mut water, 60).len()), 0.05..0.061);

    // This one fills the tank, and then has no room.
    let spring = Emitter::volume(cuboid(vec3(0.4, 0.3, 0.4)), 0.4).at(vec3(0.3, 0.15, 0.3));
    water.world_mut().set_emitter(1, spring).unwrap();
    let flooded = run(&mut water, 240);
    let later = run(&mut water, 60);
    assert_in("volume over the tank's", volume(later.len()) / 0.72, 0.97..1.15);
    assert_in("growth in a full tank", volume(later.len() - flooded.len()), 0.0..0.02);
    assert_in("fastest", fastest(&later), 0.0..1.0);
    assert_accounted(&mut water, 0);
}

fn overlapping_water_fills_each_place_once(backend: Backend) {
    let mut world = tank(builder(), vec3(1.0, 2.0, 1.0));
    let rock = vec3(0.5, 0.25, 0.5);
    world.set_collider(1, Collider::new(Shape::Sphere { radius: 0.2 }).at(rock)).unwrap();
    let first = world.add_water(&block(Vec3::ZERO, vec3(0.7, 0.6, 1.0))).unwrap();
    let second = world.add_water(&block(vec3(0.3, 0.0, 0.0), vec3(1.0, 0.6, 1.0))).unwrap();
    assert_in("volume", volume((first + second) as usize), 0.52..0.58);
    let mut water = backend.start(world);
    let before = run(&mut water, 10).len();
    assert_eq!(before, (first + second) as usize);

    water.world_mut().add_water(&Water::new(cuboid(vec3(1.0, 0.4, 1.0))).at(vec3(0.5, 0.22, 0.5))).unwrap();
    for _ in 0..10 {
        let now = run(&mut water, 3);
        assert!(now.len() < before + 20, "{} were added to a full pool", now.len() - before);
        assert!(fastest(&now) < 2.0 && now.iter().all(|p| p.position.distance(rock) > 0.2));
    }
    assert_eq!(water.finish().unwrap().drained(), 0);
}

fn water_below_the_kill_height_is_drained(backend: Backend) {
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| settings.kill_height = Some(-0.5));
    world.add_water(&block(Vec3::ZERO, vec3(0.3, 1.0, 0.3))).unwrap();
    let mut water = backend.start(world);
    assert_eq!(run(&mut water, 15).len(), 90);
    let half = run(&mut water, 12);
    assert_in("particles left", half.len() as f32, 35.0..60.0);
    assert_in("depth under it", max_of(&half, |p| -0.5 - p.position.y), -SPACING..SPACING);
    assert_accounted(&mut water, 90);
    assert!(run(&mut water, 15).is_empty());
    assert_accounted(&mut water, 90);
}

fn water_that_falls_out_of_the_level_is_given_up(backend: Backend) {
    let mut world = builder().tick_seconds(0.05).build().unwrap();
    world.add_water(&block(Vec3::ZERO, Vec3::splat(0.2))).unwrap();
    let mut water = backend.start(world);
    assert_eq!(run(&mut water, 40).len(), 8);
    assert!(run(&mut water, 10).is_empty());
    assert_accounted(&mut water, 8);
}
