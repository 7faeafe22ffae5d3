//! What a character learns of the water: its depth, the current, splashes and noise.

use floe::{
    BodyId, Collider, Emitter, Event, Force, Headless, Immersion, Key, Mesh, Pose, Query, Shape, World,
    glam::{Quat, Vec3, vec3},
};

use crate::{engine::*, rig::*};

on_both_backends!(
    depth_is_known_however_deep_and_under_a_ceiling,
    water_behind_a_wall_does_not_count,
    a_current_is_felt,
    a_shower_is_no_depth,
    wading_and_puddles_splash_in_the_walkers_name,
    a_dropped_ball_is_named_and_a_threshold_silences_it,
    noise_follows_the_flow_and_the_distance,
);

const HERO: Shape = Shape::Capsule { radius: 0.2, height: 0.6 };

fn immersion(water: &Headless, key: u64) -> Immersion {
    water.world().answer(key).unwrap().immersion().unwrap()
}

fn splashes(water: &mut Headless) -> Vec<(Option<BodyId>, f32, Vec3)> {
    let splash = |event| match event {
        Event::Splash { body, energy, position, .. } => Some((body, energy, position)),
        _ => None,
    };
    water.world_mut().take_events().into_iter().filter_map(splash).collect()
}

fn depth_is_known_however_deep_and_under_a_ceiling(backend: Backend) {
    for (depth, has_grid) in [(0.5, true), (1.3, true), (8.0, true), (2.5, false)] {
        let mut world = tank(builder().capacity(12_000), vec3(1.6, 9.0, 0.8));
        change(&mut world, |settings| settings.coarse_pressure = has_grid);
        world.set_collider(1, Collider::new(HERO).at(vec3(0.43, 0.55, 0.4))).unwrap();
        if depth > 2.0 {
            world.set_collider(2, wall(vec3(-1.0, 1.1, -1.0), vec3(1.0, 1.4, 1.0))).unwrap();
        }
        world.add_water(&block(Vec3::ZERO, vec3(1.6, depth, 0.8))).unwrap();
        world.set_query(1, Query::immersion(1)).unwrap();
        world
            .set_query(2, Query::immersion_of(Shape::Sphere { radius: 0.1 }).at(vec3(1.3, 0.2, 0.4)))
            .unwrap();
        let mut water = backend.start(world);
        let surface =
            max_of(&run(&mut water, if has_grid { 40 } else { 120 }), |it| it.position.y) + SPACING / 2.0;
        for (key, bottom) in [(1, 0.05), (2, 0.1)] {
            let tolerance = 0.08 + surface * if has_grid { 0.03 } else { 0.15 };
            assert_in(
                "error in depth",
                immersion(&water, key).full_depth - (surface - bottom),
                -tolerance..tolerance,
            );
        }
        assert_in("error in share", immersion(&water, 1).share - (surface - 0.05).min(1.0), -0.08..0.08);
    }
}

fn water_behind_a_wall_does_not_count(backend: Backend) {
    let corners = [[0.0, -1.0, -9.0], [0.0, 9.0, 0.0], [0.0, -1.0, 9.0]].map(Vec3::from).into();
    let sheet = Shape::Mesh(Mesh::new(corners, vec![[0, 1, 2]]).unwrap());
    for turn in [0.0, 0.7] {
        let frame =
            |position: Vec3| Pose::new(Quat::from_rotation_y(turn) * position, Quat::from_rotation_y(turn));
        let mut world = builder().build().unwrap();
        world
            .set_collider(0, Collider::new(cuboid(vec3(2.0, 2.0, 1.0))).hollow(true).at(frame(Vec3::Y)))
            .unwrap();
        world.set_collider(1, Collider::new(sheet.clone()).at(frame(Vec3::ZERO))).unwrap();
        world
            .add_water(&floe::Water::new(cuboid(vec3(1.0, 1.2, 1.0))).at(frame(vec3(-0.5, 0.6, 0.0))))
            .unwrap();
        // Against the sheet, against the outside of the tank, and under its floor.
        for (key, place) in [(2, vec3(0.2, 0.5, 0.0)), (3, vec3(-1.2, 0.5, 0.0)), (4, vec3(-0.5, -0.5, 0.0))]
        {
            world.set_collider(key, Collider::new(HERO).at(frame(place))).unwrap();
            world.set_query(key, Query::immersion(key)).unwrap();
        }
        world.set_query(5, Query::immersion_of(HERO).at(frame(vec3(-0.2, 0.5, 0.0)))).unwrap();
        let mut water = backend.start(world);
        run(&mut water, 20);
        assert_eq!([2, 3, 4].map(|key| immersion(&water, key)), [Immersion::default(); 3]);
        assert_in("depth on the wet side", immersion(&water, 5).full_depth, 1.1..1.3);
    }
}

fn a_shower_is_no_depth(backend: Backend) {
    for (x, depth) in [(0.0, 0.0), (0.3, 0.0), (0.3, 0.3)] {
        let mut world = tank(builder(), vec3(2.4, 3.0, 2.4));
        world.set_collider(1, Collider::new(HERO).at(vec3(1.2, 0.5, 1.2))).unwrap();
        if depth > 0.0 {
            world.add_water(&block(Vec3::ZERO, vec3(2.4, depth, 2.4))).unwrap();
        }
        world.set_emitter(0, Emitter::nozzle(0.3, 0.3).at(vec3(1.2 + x, 1.5, 1.2))).unwrap();
        world.set_query(1, Query::immersion(1)).unwrap();
        let mut water = backend.start(world);
        for _ in 0..10 {
            run(&mut water, 6);
            assert_in("depth", immersion(&water, 1).full_depth, depth - 0.12..depth + 0.3);
        }
    }
}

fn a_current_is_felt(backend: Backend) {
    let mut world = builder().build().unwrap();
    let basin = Shape::Cylinder { radius: 1.4, height: 3.0 };
    world.set_collider(0, Collider::new(basin.clone()).hollow(true).at(Vec3::Y * 1.5)).unwrap();
    world.set_collider(1, Collider::new(HERO).at(vec3(0.8, 0.5, 0.0))).unwrap();
    world
        .add_water(&floe::Water::new(Shape::Cylinder { radius: 1.4, height: 0.5 }).at(Vec3::Y * 0.25))
        .unwrap();
    world.set_force(0, Force::swirl(basin, 1.0)).unwrap();
    world.set_query(1, Query::immersion(1)).unwrap();
    let mut water = backend.start(world);
    let mut particles = run(&mut water, 60);
    particles.retain(|it| it.position.with_y(0.0).distance(vec3(-0.8, 0.0, 0.0)) < 0.3);
    let (opposite, current) = (mean(&particles, |it| it.velocity.z), immersion(&water, 1).current);
    assert!(opposite > 0.5);
    assert_in("share of the free stream", -current.z / opposite, 0.7..1.15);
    assert_in("flow across", current.with_z(0.0).length(), 0.0..0.15);
}

fn wading_and_puddles_splash_in_the_walkers_name(backend: Backend) {
    // The water's depth, the walker's size and speed, and whether that splashes.
    let (swimmer, foot) = (Shape::Sphere { radius: 0.15 }, cuboid(vec3(0.3, 1.0, 0.3)));
    for (depth, shape, speed, is_heard) in
        [(0.5, HERO, 1.2, true), (0.1, foot, 1.2, true), (0.5, HERO, 0.2, false), (1.2, swimmer, 0.8, false)]
    {
        let mut world = tank(builder().capacity(6000), vec3(3.0, 2.0, 1.2));
        let start = vec3(0.5, if depth > 1.0 { 0.3 } else { 0.5 }, 0.63);
        world.set_collider(1, Collider::new(shape.clone()).at(start)).unwrap();
        world.set_collider(2, Collider::new(shape).at(start.with_x(2.7))).unwrap();
        world.add_water(&block(Vec3::ZERO, vec3(3.0, depth, 1.2))).unwrap();
        let mut water = backend.start(world);
        run(&mut water, 30);
        water.world_mut().listen_for_splashes(true);
        let place =
            |tick: u32| start + Vec3::X * speed * (tick as f32 / 60.0) * (tick as f32 / 40.0).min(1.0);
        (1..=44).for_each(|tick| _ = shove(&mut water, 1, place(tick)));
        splashes(&mut water);
        (45..=74).for_each(|tick| _ = shove(&mut water, 1, place(tick)));
        let heard = splashes(&mut water);
        let own = heard.iter().filter(|splash| splash.0 == Some(BodyId::Collider(Key::new(1))));
        assert_eq!(own.clone().count(), heard.len(), "{heard:?}");
        assert!(
            if is_heard { heard.len() >= 10 } else { heard.is_empty() },
            "{depth} m at {speed}: {heard:?}"
        );
        let off_surface: f32 = own.clone().map(|splash| splash.1 * (splash.2.y - depth).abs()).sum();
        assert!(off_surface <= 0.15 * own.map(|splash| splash.1).sum::<f32>(), "{heard:?}");
    }
}

fn a_dropped_ball_is_named_and_a_threshold_silences_it(backend: Backend) {
    let heard = |threshold| {
        let mut world = pool(vec3(1.5, 3.0, 1.0), vec3(1.5, 0.8, 1.0));
        world.listen_for_splashes(true);
        world.set_splash_threshold(threshold).unwrap();
        let mut engine = Engine::with_ball(&mut world, 0.2, 500.0, vec3(0.7, 1.3, 0.5), Vec3::NEG_Y * 4.0);
        let mut water = backend.start(world);
        engine.run(&mut water, 16);
        splashes(&mut water)
    };
    let all = heard(None);
    let loudest = all.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    assert!(loudest.0 == Some(BALL) && loudest.2.distance(vec3(0.7, 0.75, 0.5)) < 0.3, "{all:?}");
    let loud: Vec<_> = all.iter().copied().filter(|splash| splash.1 > 0.6 * loudest.1).collect();
    assert!(loud.len() < all.len() && heard(Some(0.6 * loudest.1)) == loud);
    assert!(World::builder(0.1).build().unwrap().set_splash_threshold(Some(f32::NAN)).is_err());
}

fn noise_follows_the_flow_and_the_distance(backend: Backend) {
    let mut water = backend.start(pool(vec3(4.0, 3.0, 0.8), vec3(4.0, 0.4, 0.8)));
    for (key, x) in [(0, 1.0), (1, 2.5)] {
        water.world_mut().set_query(key, Query::noise(2.5).at(vec3(x, 1.0, 0.4))).unwrap();
    }
    let mut listen = |flow: f32| {
        water.world_mut().set_emitter(0, Emitter::nozzle(0.12, flow).at(vec3(0.6, 1.5, 0.4))).unwrap();
        run(&mut water, 45);
        let mut sums = [Vec3::ZERO.extend(0.0); 2];
        for _ in 0..30 {
            water.step().unwrap();
            for (key, sum) in (0..).zip(&mut sums) {
                let noise = water.world().answer(key).unwrap().noise().unwrap();
                *sum += noise.position.extend(1.0) * noise.power / 30.0;
            }
        }
        sums
    };
    let (still, thin, full) = (listen(0.0), listen(0.02), listen(0.1));
    assert_eq!(still[0].w, 0.0);
    // The jet brings 230 W, and then 1,300.
    assert_in("a thin jet", thin[0].w, 10.0..300.0);
    assert_in("a full one over that", full[0].w / thin[0].w, 2.0..15.0);
    assert_in("further off", full[1].w / full[0].w, 0.1..0.6);
    assert_in(
        "distance from the jet",
        (full[0].truncate() / full[0].w).with_y(0.0).distance(vec3(0.6, 0.0, 0.4)),
        0.0..0.4,
    );
}
