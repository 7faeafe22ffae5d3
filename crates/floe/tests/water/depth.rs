//! Deep water is still a liquid, and comes to rest.

use std::f32::consts::PI;

use floe::{
    Collider, Particle, Shape, Water, World,
    glam::{EulerRot, Quat, Vec3, vec3},
};

use crate::{
    engine::{BALL, Engine},
    rig::*,
};

on_both_backends!(
    a_deep_pool_starts_in_balance_and_takes_few_substeps,
    a_deep_pool_rests_without_the_coarse_pressure,
    a_turned_pool_rests,
    a_sloping_shore_stops_lapping,
    a_pond_rests_among_rocks_and_sheets_that_cross,
    a_u_tube_keeps_swinging,
    a_primed_siphon_runs,
    air_gets_into_a_raised_glass,
    a_heavy_ball_sinks_through_deep_water,
    crushed_water_calms_down,
    a_slug_that_falls_down_a_shaft_stays_down,
    honey_falls_down_a_pipe_at_poiseuilles_speed,
    thick_liquid_is_as_thick_at_a_fine_spacing,
    every_viscosity_comes_to_rest,
);

fn a_deep_pool_starts_in_balance_and_takes_few_substeps(backend: Backend) {
    let substeps = [1.0, 10.0].map(|depth| {
        let mut water = backend.start(pool(vec3(0.6, 2.0 * depth, 0.6), vec3(0.6, depth, 0.6)));
        change(water.world_mut(), |settings| settings.sleep = false);
        for _ in 0..40 {
            let now = run(&mut water, 6);
            assert_in("Froude number", rms_speed(&now) / (G * depth).sqrt(), 0.0..0.025);
            assert_in("level over depth", level(&now) / depth, 0.985..1.01);
        }
        water.finish().unwrap().substeps()
    });
    assert!(substeps[1] <= substeps[0] + 1, "{substeps:?} substeps at 1 and 10 m");
}

/// Stiffness that followed the pool's bounce would pump it.
fn a_deep_pool_rests_without_the_coarse_pressure(backend: Backend) {
    let mut world = tank(builder(), vec3(0.4, 16.0, 0.4));
    change(&mut world, |settings| settings.coarse_pressure = false);
    world.add_water(&block(Vec3::ZERO, vec3(0.4, 8.0, 0.4))).unwrap();
    let mut water = backend.start(world);
    let speeds: Vec<f32> = (0..100).map(|_| rms_speed(&run(&mut water, 7)) / (G * 8.0).sqrt()).collect();
    let peak = |speeds: &[f32]| speeds.iter().copied().fold(0.0, f32::max);
    assert_in("peak Froude number", peak(&speeds), 0.0..0.15);
    assert_in("late over early", peak(&speeds[85..]) / peak(&speeds[..15]), 0.0..0.6);
}

fn a_turned_pool_rests(backend: Backend) {
    let (turn, middle) = (Quat::from_euler(Default::default(), 0.7, 0.4, -0.3), vec3(3.37, -1.13, 0.71));
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| settings.gravity = turn * settings.gravity);
    let tank = Collider::new(cuboid(vec3(0.8, 8.0, 0.7))).hollow(true);
    world.set_collider(0, tank.at(floe::Pose::new(middle, turn))).unwrap();
    let filled =
        Water::new(cuboid(vec3(0.8, 4.0, 0.7))).at(floe::Pose::new(middle - turn * Vec3::Y * 2.0, turn));
    let depth = world.add_water(&filled).unwrap() as f32 * SPACING.powi(3) / (0.8 * 0.7);
    let end = run(&mut backend.start(world), 480);
    let level = 2.0 * mean(&end, |p| (turn.inverse() * (p.position - middle)).y + 4.0);
    assert_in("level over depth", level / depth, 0.975..1.025);
    assert_in("Froude number", rms_speed(&end) / (G * depth).sqrt(), 0.0..0.005);
}

fn a_sloping_shore_stops_lapping(backend: Backend) {
    let mut water = backend.start(builder().capacity(500).build().unwrap());
    change(water.world_mut(), |settings| settings.sleep = false);
    for tilt in [0.25, 0.3, 0.35, 0.4, 0.45, 0.5] {
        water.reset();
        let pose = floe::Pose::new(Vec3::X * tilt, Quat::from_scaled_axis(vec3(0.8, 0.1, -0.6) * tilt));
        let tub = Collider::new(Shape::Cylinder { radius: 0.45, height: 0.8 }).hollow(true);
        water.world_mut().set_collider(0, tub.at(pose)).unwrap();
        water.world_mut().add_water(&Water::new(Shape::Sphere { radius: 0.32 }).at(pose)).unwrap();
        run(&mut water, 300);
        // The median, since a drop may yet run down from the wall.
        let mut speeds = [0; 5].map(|_| rms_speed(&run(&mut water, 90)));
        speeds.sort_by(f32::total_cmp);
        assert_in("rms speed", speeds[2], 0.0..0.03);
    }
}

fn a_pond_rests_among_rocks_and_sheets_that_cross(backend: Backend) {
    let rocks = [
        (vec3(0.54, 0.3, 0.37), vec3(0.64, 0.27, 1.2), vec3(-1.29, -0.4, 0.92)),
        (vec3(0.23, 0.37, 0.38), vec3(0.78, 0.08, 0.28), vec3(0.8, -1.33, -0.34)),
        (vec3(0.45, 0.64, 0.88), vec3(0.415, 0.44, 0.125), vec3(-0.11, -1.064, 0.837)),
    ];
    let tubs = [
        (vec3(0.65, 0.61, 0.31), vec3(0.46, 0.43, 1.01), vec3(1.42, 0.1, 0.9)),
        (vec3(0.43, 0.63, 0.63), vec3(0.49, 0.69, 0.64), vec3(-1.01, 0.06, 0.38)),
        (vec3(0.31, 0.36, 0.44), vec3(0.67, 0.54, 0.46), vec3(0.74, -0.07, -0.65)),
    ];
    for (heap, is_thin) in [(rocks, false), (tubs, true)] {
        let mut world = tank(builder(), vec3(1.4, 3.0, 1.5));
        for (key, (size, at, angles)) in (1u64..).zip(heap) {
            let turn = Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z);
            let solid = Collider::new(cuboid(size)).open_top(is_thin);
            world.set_collider(key, solid.at(floe::Pose::new(at, turn))).unwrap();
        }
        world.add_water(&block(Vec3::ZERO, vec3(1.4, 0.8, 1.5))).unwrap();
        let mut water = backend.start(world);
        run(&mut water, 360);
        let mean_speed = (0..6).map(|_| rms_speed(&run(&mut water, 20))).sum::<f32>() / 6.0;
        assert_in("rms speed", mean_speed, 0.0..0.05);
    }
}

fn a_u_tube_keeps_swinging(backend: Backend) {
    // Two legs of 0.5 by 0.4 m, joined under a round-ended wall.
    let mut world = tank(builder(), vec3(1.4, 6.0, 0.4));
    let end = floe::Pose::new(vec3(0.7, 0.7, 0.2), Quat::from_rotation_x(PI / 2.0));
    world.set_collider(1, wall(vec3(0.5, 0.7, -1.0), vec3(0.9, 7.0, 1.0))).unwrap();
    world.set_collider(2, Collider::new(Shape::Cylinder { radius: 0.2, height: 2.0 }).at(end)).unwrap();
    world.add_water(&block(Vec3::ZERO, vec3(1.4, 3.0, 0.4))).unwrap();
    world.add_water(&block(vec3(0.0, 3.0, 0.0), vec3(0.5, 4.0, 0.4))).unwrap();
    let mut water = backend.start(world);
    let gap = |particles: Vec<Particle>| particles.iter().map(|p| (0.7 - p.position.x).signum()).sum::<f32>();
    let start = gap(run(&mut water, 0));
    let gaps: Vec<f32> = (0..60).map(|_| gap(run(&mut water, 5)) / start).collect();
    let (at, kept) = gaps.iter().enumerate().skip(30).max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    let length = 2.0 * (3.5 - 0.7) + PI * 0.45;
    assert_in(
        "period over theory",
        (at + 1) as f32 / 12.0 / (2.0 * PI * (length / (2.0 * G)).sqrt()),
        0.9..1.1,
    );
    assert_in("swing kept", *kept, 0.55..1.0);
}

fn a_primed_siphon_runs(backend: Backend) {
    // A duct of 0.6 m leads over a rim 0.4 m above the pool, to 2.8 m under its surface.
    let shares = [0.93, 1.0, 1.04].map(|size| {
        let corner = |x: f32, y: f32, z: f32| vec3(x, y, z * 0.6) * size + vec3(0.013, 0.021, 0.037);
        let mut world = World::builder(SPACING).capacity(8000).build().unwrap();
        let solids = [
            (-1.0, -0.8, 3.4, 0.0),
            (3.0, -0.8, 3.4, 2.4),
            (2.3, 0.6, 2.4, 3.0),
            (2.3, 3.0, 4.1, 3.1),
            (4.0, -0.8, 4.1, 3.0),
        ];
        world.set_collider(0, wall(corner(0.0, -90.0, 0.0), corner(9.0, 9.0, 1.0)).hollow(true)).unwrap();
        for (key, (left, low, right, high)) in (1u64..).zip(solids) {
            world.set_collider(key, wall(corner(left, low, -1.0), corner(right, high, 2.0))).unwrap();
        }
        let ducts = [(2.4, 2.0, 3.0, 2.4), (2.4, 2.4, 4.0, 3.0), (3.4, -0.8, 4.0, 2.4)];
        for (left, low, right, high) in [(0.0, 0.0, 3.0, 2.0)].into_iter().chain(ducts) {
            world.add_water(&block(corner(left, low, 0.0), corner(right, high, 1.0))).unwrap();
        }
        let mut water = backend.start(world);
        let [before, after] = [0, 300].map(|ticks| {
            count(&run(&mut water, ticks), |at| at.x < corner(2.3, 0.0, 0.0).x && at.y > 0.0) as f32
        });
        after / before
    });
    for share in shares {
        assert_in("share of the pool left", share, 0.15..0.6);
    }
}

/// Suction holds the water in an upturned glass for as long as its rim is under the pool, and no longer.
fn air_gets_into_a_raised_glass(backend: Backend) {
    let mut world = pool(vec3(1.8, 6.0, 0.5), vec3(1.8, 0.7, 0.5));
    let parts = [(0.5, 0.3, 0.6, 1.5), (1.2, 0.3, 1.3, 1.5), (0.5, 1.5, 1.3, 1.6)]
        .map(|(left, low, right, high)| (vec3(left, low, -1.0), vec3(right, high, 1.0)));
    for (key, (min, max)) in (1u64..).zip(parts) {
        world.set_collider(key, wall(min, max)).unwrap();
    }
    world.add_water(&block(vec3(0.6, 0.7, 0.0), vec3(1.2, 1.5, 0.5))).unwrap();
    let mut water = backend.start(world);
    assert_in("share held", count(&run(&mut water, 180), |at| at.y > 0.9) as f32 / 180.0, 0.9..1.05);
    for tick in 1..=90 {
        for (key, (min, max)) in (1u64..).zip(parts) {
            water.world_mut().move_collider(key, min.midpoint(max) + Vec3::Y * tick as f32 / 60.0).unwrap();
        }
        run(&mut water, 1);
    }
    assert_in(
        "share held in the air",
        count(&run(&mut water, 240), |at| at.y > 1.5) as f32 / 180.0,
        0.0..0.05,
    );
}

fn a_heavy_ball_sinks_through_deep_water(backend: Backend) {
    let (radius, density, start) = (0.25, 1200.0, vec3(0.62, 2.0, 0.57));
    let mut world = tank(World::builder(SPACING).capacity(6000), vec3(1.2, 6.0, 1.2));
    let mut engine = Engine::with_ball(&mut world, radius, density, start, Vec3::ZERO);
    world.add_water(&block(Vec3::ZERO, vec3(1.2, 4.0, 1.2))).unwrap();
    engine.run(&mut backend.start(world), 90);
    // With half its volume of added mass, and no drag.
    let theory = G * (density - 1000.0) / (density + 500.0) * 1.5 * 1.5 / 2.0;
    assert_in("fall over theory", (start.y - engine.bodies[&BALL].centre().y) / theory, 0.4..1.0);
}

fn a_slug_that_falls_down_a_shaft_stays_down(backend: Backend) {
    let (length, fall) = (16.0, 3.0);
    let mut world = tank(builder().capacity(5000), vec3(0.53, 40.0, 0.49));
    world.add_water(&block(Vec3::Y * fall, vec3(0.53, fall + length, 0.49))).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 60);
    for _ in 0..15 {
        let now = run(&mut water, 6);
        assert_in("length over that at rest", level(&now) / length, 0.9..1.1);
        let energy = level(&now) / 2.0 + rms_speed(&now).powi(2) / (2.0 * G);
        assert_in("share of the fall given back", (energy - length / 2.0) / fall, -0.3..0.3);
    }
}

fn crushed_water_calms_down(backend: Backend) {
    let mut world = pool(vec3(0.7, 4.0, 0.6), vec3(0.7, 1.0, 0.6));
    let lid = |height: f32| vec3(0.35, height + 2.0, 0.3);
    world.set_collider(1, Collider::new(cuboid(Vec3::splat(4.0))).at(lid(1.1))).unwrap();
    let mut water = backend.start(world);
    for tick in 0..60 {
        shove(&mut water, 1, lid(1.1 - 0.01 * tick as f32));
    }
    for tick in 0..60 {
        shove(&mut water, 1, lid(0.5 + 0.07 * tick as f32));
    }
    let end = run(&mut water, 900);
    assert_eq!(end.len(), 420);
    assert_in("rms speed", rms_speed(&end), 0.0..0.03);
    assert_in("level", level(&end), 0.97..1.03);
}

fn honey_falls_down_a_pipe_at_poiseuilles_speed(backend: Backend) {
    let (radius, viscosity, density) = (0.2, 950.0, 1400.0);
    let pipe = |height| Shape::Cylinder { radius, height };
    let mut world = flooded([Collider::new(pipe(12.0)).hollow(true)], &Water::new(pipe(1.6)));
    change(&mut world, |settings| (settings.viscosity, settings.density) = (viscosity, density));
    let end = run(&mut backend.start(world), 30);
    let middle: Vec<Particle> = end.iter().filter(|p| p.position.y.abs() < 0.4).copied().collect();
    let theory = density * G * radius * radius / (8.0 * viscosity);
    assert_in("speed over theory", -mean(&middle, |p| p.velocity.y) / theory, 0.8..1.25);
    assert_in("fastest over theory", fastest(&end) / theory, 0.0..4.0);
}

fn thick_liquid_is_as_thick_at_a_fine_spacing(backend: Backend) {
    let (spacing, side, viscosity) = (0.01, 0.06, 1000.0);
    let mut world = World::builder(spacing).capacity(1000).build().unwrap();
    change(&mut world, |settings| settings.viscosity = viscosity);
    world.set_collider(0, wall(vec3(-1.0, -1.0, -1.0), vec3(1.0, 0.0, 1.0))).unwrap();
    world.add_water(&block(Vec3::ZERO, Vec3::splat(side))).unwrap();
    let end = run(&mut backend.start(world), 15);
    // A column on a slippery floor keeps this much of its height, and one that sticks keeps more.
    let slippery = 1.0 / (1.0 + 1000.0 * G * side * 0.25 / (6.0 * viscosity));
    assert_in("height kept", level(&end) / side, slippery - 0.02..1.0);
}

fn every_viscosity_comes_to_rest(backend: Backend) {
    for viscosity in [30.0, 300.0, 1000.0] {
        let mut world = flooded(
            [wall(Vec3::ZERO, vec3(0.3, 1.0, 0.25)).hollow(true)],
            &block(Vec3::ZERO, vec3(0.25, 0.4, 0.25)),
        );
        change(&mut world, |settings| settings.viscosity = viscosity);
        let mut water = backend.start(world);
        assert_in("fastest", fastest(&run(&mut water, 20)), 0.0..1.0);
        assert_in("rms speed", rms_speed(&run(&mut water, 160)), 0.0..0.02);
    }
}
