//! Water in tanks, and water alone.

use std::f32::consts::PI;

use floe::{
    Particle, Shape, Water, World,
    glam::{Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    a_pool_rests_at_its_level_with_calm_corners,
    a_dam_break_stays_in_its_tank_and_gains_no_energy,
    joined_vessels_find_one_level,
    a_slosh_keeps_its_period_and_its_height,
    drops_merge_into_a_ball,
    thicker_liquids_slump_more_slowly,
    settling_opens_on_still_water,
    free_fall_follows_gravity,
    water_is_the_same_a_kilometre_out,
    any_spacing_and_tick_give_the_same_pool,
    any_spacing_and_tick_give_the_same_sloshing,
);

fn a_pool_rests_at_its_level_with_calm_corners(backend: Backend) {
    let mut water = backend.start(pool(vec3(0.8, 2.0, 0.6), vec3(0.8, 1.0, 0.6)));
    // Particles slip out of their starting lattice in bursts, so take the calmest of several moments.
    run(&mut water, 420);
    let moments = (0..5).map(|_| run(&mut water, 60));
    let end = moments.min_by(|a, b| rms_speed(a).total_cmp(&rms_speed(b))).unwrap();
    assert_eq!(end.len(), 480);
    assert_in("rms speed", rms_speed(&end), 0.0..0.015);
    assert_in("level", level(&end), 0.97..1.03);
    assert_in("share of the bottom layer", 10.0 * mean(&end, |p| (p.position.y < SPACING).into()), 0.8..1.2);
    assert_in("compression", water.finish().unwrap().compression(), 0.0..0.01);
    // A crust would be more than the walls' share of the water, or water that clings above the rest.
    let lines_a_side = |p: &Particle| !is_within(&[*p], vec3(0.1, 0.0, 0.1), vec3(0.7, 2.0, 0.5));
    assert_in("share along the sides", mean(&end, |p| lines_a_side(p).into()), 0.45..0.55);
    assert_in("highest", max_of(&end, |p| p.position.y), 0.9..1.0);
    let near_walls =
        |at: Vec3| at.min(vec3(0.8, 2.0, 0.6) - at).cmplt(Vec3::splat(SPACING)).bitmask().count_ones();
    let in_corners: Vec<Particle> = end.into_iter().filter(|p| near_walls(p.position) >= 2).collect();
    assert_in("fastest in a corner", fastest(&in_corners), 0.0..0.05);
}

fn a_dam_break_stays_in_its_tank_and_gains_no_energy(backend: Backend) {
    let size = vec3(3.0, 2.5, 0.5);
    let mut water = backend.start(pool(size, vec3(1.0, 1.6, 0.5)));
    let energy =
        |particles: &[Particle]| mean(particles, |p| p.velocity.length_squared() / 2.0 + G * p.position.y);
    let start = energy(&run(&mut water, 0));
    let (mut lowest, mut front, mut compression) = (start, 0.0_f32, 0.0);
    for _ in 0..30 {
        let now = run(&mut water, 5);
        assert!(now.len() == 800 && is_within(&now, Vec3::ZERO, size));
        // Compressed water gives a little back.
        assert!(
            energy(&now) < 1.01 * start && energy(&now) < lowest + 0.03 * start,
            "{}",
            energy(&now) / start
        );
        lowest = lowest.min(energy(&now));
        front = front.max(max_of(&now, |p| p.position.x));
        compression += water.finish().unwrap().compression() / 30.0;
    }
    assert_in("front", front, 2.9..3.0);
    assert_in("compression", compression, 0.0..0.01);
}

fn joined_vessels_find_one_level(backend: Backend) {
    let mut world = tank(builder(), vec3(1.4, 2.0, 0.4));
    world.set_collider(1, wall(vec3(0.6, 0.3, -1.0), vec3(0.8, 3.0, 1.0))).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(0.6, 1.4, 0.4))).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 300);
    let excess = |particles: Vec<Particle>| {
        let side = |p: &Particle| f32::from(p.position.x < 0.6) - f32::from(p.position.x > 0.8);
        particles.iter().map(side).sum::<f32>() * SPACING.powi(3) / (0.6 * 0.4)
    };
    let difference = (0..20).map(|_| excess(run(&mut water, 9))).sum::<f32>() / 20.0;
    assert_in("difference in level", difference.abs(), 0.0..SPACING / 2.0);
}

fn a_slosh_keeps_its_period_and_its_height(backend: Backend) {
    let (length, depth) = (2.0, 1.0);
    let mut world = pool(vec3(length, 2.0, 0.4), vec3(length, depth, 0.4));
    change(&mut world, |settings| settings.gravity.x = -0.2 * G);
    world.settle(1.5).unwrap();
    let mut water = backend.start(world);
    water.settle().unwrap();
    change(water.world_mut(), |settings| settings.gravity.x = 0.0);
    let offsets: Vec<f32> =
        (0..100).map(|_| mean(&run(&mut water, 2), |p| p.position.x - length / 2.0)).collect();
    let crossings = offsets.windows(2).enumerate().filter(|(_, pair)| pair[0] * pair[1] < 0.0);
    let times: Vec<f32> =
        crossings.map(|(k, pair)| (k as f32 + pair[0] / (pair[0] - pair[1])) / 30.0).collect();
    let wave_number = PI / length;
    let theory = 2.0 * PI / (G * wave_number * (wave_number * depth).tanh()).sqrt();
    assert_in("period over theory", (times[2] - times[0]) / theory, 0.95..1.05);
    let swing =
        |from: f32| offsets[(from * 30.0) as usize..][..24].iter().fold(0.0, |most, it| it.abs().max(most));
    assert_in("height kept in a period", swing(times[2]) / swing(times[0]), 0.8..1.0);
}

fn drops_merge_into_a_ball(backend: Backend) {
    let mut world = World::builder(0.04).capacity(2000).build().unwrap();
    change(&mut world, |settings| {
        (settings.gravity, settings.surface_tension, settings.viscosity) = (Vec3::ZERO, 10.0, 10.0);
    });
    for side in [-Vec3::X, Vec3::X] {
        world
            .add_water(&Water::new(Shape::Sphere { radius: 0.2 }).at(side * 0.24).velocity(side * -0.15))
            .unwrap();
    }
    let end = run(&mut backend.start(world), 240);
    let spreads = Vec3::from([0, 1, 2].map(|axis| mean(&end, |p| p.position[axis].powi(2)).sqrt()));
    let radius = (end.len() as f32 * 3.0 / (4.0 * PI)).cbrt() * 0.04;
    assert_in("long axis over short", spreads.max_element() / spreads.min_element(), 1.0..1.3);
    assert_in("reach over a ball's", max_of(&end, |p| p.position.length()) / radius, 0.8..1.2);
    assert_in("drift", end.iter().map(|p| p.velocity).sum::<Vec3>().length() / end.len() as f32, 0.0..0.001);
}

fn thicker_liquids_slump_more_slowly(backend: Backend) {
    let mut water = backend.start(tank(builder(), vec3(4.0, 1.5, 0.4)));
    let [thin, thick, thickest] = [0.0, 100.0, 1000.0].map(|viscosity| {
        water.reset();
        change(water.world_mut(), |settings| settings.viscosity = viscosity);
        water.world_mut().add_water(&block(Vec3::ZERO, vec3(0.5, 1.0, 0.4))).unwrap();
        let end = run(&mut water, 30);
        assert!(fastest(&end) < 1.5 * (2.0 * G).sqrt(), "{viscosity} Pa s is unstable");
        max_of(&end, |p| p.position.x) - 0.45
    });
    assert_in("advance at 0 Pa s", thin, 1.1..2.0);
    assert_in("100 over 0", thick / thin, 0.2..0.8);
    assert_in("1,000 over 100", thickest / thick, 0.05..0.5);
}

fn settling_opens_on_still_water(backend: Backend) {
    let mut world = pool(vec3(1.0, 2.0, 0.5), vec3(0.8, 1.0, 0.5));
    world.set_emitter(1, floe::Emitter::nozzle(0.1, 0.1).at(vec3(0.5, 1.5, 0.25))).unwrap();
    world.settle(3.0).unwrap();
    let mut water = backend.start(world);
    water.settle().unwrap();
    assert_eq!((water.world().tick(), run(&mut water, 0).len()), (0, 400), "the clock and the tap must wait");
    water.world_mut().remove_emitter(1);
    let frames = [(); 6].map(|()| run(&mut water, 10));
    assert_in("rms speed", frames.iter().map(|frame| rms_speed(frame)).fold(0.0, f32::max), 0.0..0.05);
    assert_in("level", level(&frames[0]), 0.77..0.83);
}

fn free_fall_follows_gravity(backend: Backend) {
    let throw = vec3(3.0, 4.0, -1.0);
    let (cube, slab, ball) =
        (cuboid(Vec3::splat(0.4)), cuboid(vec3(1.5, 0.3, 1.5)), Shape::Sphere { radius: 0.33 });
    for (shape, viscosity) in [(cube, 0.001), (slab, 0.001), (ball, 300.0)] {
        let mut world = builder().build().unwrap();
        change(&mut world, |settings| settings.viscosity = viscosity);
        let placed = world.add_water(&Water::new(shape).velocity(throw)).unwrap();
        let end = run(&mut backend.start(world), 60);
        assert_eq!(end.len(), placed as usize);
        // Cohesion rounds it off, so only its middle flies like a stone.
        let middle = |of: fn(&Particle) -> Vec3| end.iter().map(of).sum::<Vec3>() / end.len() as f32;
        assert_in("error in velocity", middle(|p| p.velocity).distance(throw - Vec3::Y * G), 0.0..0.03);
        // Velocity is updated first, so it falls ahead by less than a tick's worth.
        assert_in(
            "error in position",
            middle(|p| p.position).distance(throw - Vec3::Y * G / 2.0),
            0.0..G / 60.0,
        );
    }
}

fn water_is_the_same_a_kilometre_out(backend: Backend) {
    let [near, far] = [Vec3::ZERO, vec3(1000.0, -1000.0, 1000.0)].map(|origin| {
        let mut world = builder().build().unwrap();
        world.set_collider(0, wall(origin, origin + vec3(1.0, 2.0, 0.5)).hollow(true)).unwrap();
        world.add_water(&Water::new(cuboid(vec3(1.0, 0.8, 0.5))).at(origin + vec3(0.5, 0.5, 0.25))).unwrap();
        let mut end = run(&mut backend.start(world), 180);
        end.iter_mut().for_each(|particle| particle.position -= origin);
        assert!(end.len() == 400 && is_within(&end, Vec3::ZERO, vec3(1.0, 1.0, 0.5)));
        end
    });
    assert_in("difference in level", (level(&far) - level(&near)).abs(), 0.0..0.01);
    assert_in("rms speed over that at the origin", rms_speed(&far) / rms_speed(&near), 0.0..1.5);
}

fn any_spacing_and_tick_give_the_same_pool(backend: Backend) {
    // Each runs for about as many falls through its own depth.
    for (spacing, tick_seconds, ticks) in [(0.005, 1.0 / 60.0, 60), (2.0, 0.1, 200), (0.1, 1.0 / 120.0, 480)]
    {
        let builder = World::builder(spacing).tick_seconds(tick_seconds).capacity(1000);
        let mut world = tank(builder, vec3(5.0, 20.0, 5.0) * spacing);
        change(&mut world, |settings| settings.surface_tension = 0.0);
        world.add_water(&block(Vec3::ZERO, vec3(5.0, 8.0, 5.0) * spacing)).unwrap();
        let end = run(&mut backend.start(world), ticks);
        let depth = 8.0 * spacing;
        assert_in("level over depth", level(&end) / depth, 0.96..1.03);
        assert_in("Froude number", rms_speed(&end) / (G * depth).sqrt(), 0.0..0.02);
    }
}

fn any_spacing_and_tick_give_the_same_sloshing(backend: Backend) {
    // The rms Froude number of a dam break over its second swing, from 2 to 3 s at a spacing of 5 cm.
    let swing = |spacing: f32, tick_seconds: f32| {
        let builder = World::builder(spacing).tick_seconds(tick_seconds).capacity(1000);
        let mut world = tank(builder, vec3(20.0, 40.0, 6.0) * spacing);
        world.add_water(&block(Vec3::ZERO, vec3(8.0, 18.0, 6.0) * spacing)).unwrap();
        let (mut water, tenth) =
            (backend.start(world), (0.1 * (spacing / 0.05).sqrt() / tick_seconds).round() as u32);
        run(&mut water, 20 * tenth);
        ((0..10).map(|_| rms_speed(&run(&mut water, tenth)).powi(2)).sum::<f32>() / (10.0 * G * spacing))
            .sqrt()
    };
    let usual = swing(0.05, 1.0 / 60.0);
    // A software driver is slow over so many ticks.
    let brief = if matches!(backend, Backend::Cpu) { 0.001 } else { 0.003 };
    for (spacing, tick_seconds) in [(0.05, brief), (2.0, 1.0 / 60.0)] {
        assert_in("swing over the usual", swing(spacing, tick_seconds) / usual, 0.75..1.2);
    }
}
