//! Water as data: regions, inserted particles, a shifted origin, other spacings and compact snapshots.

use floe::{
    BodyId, Collider, Headless, IceEvent, Particle, Query, Region, Shape, Snapshot, World,
    glam::{Quat, Vec3, Vec4, vec3},
};

use crate::{
    engine::{BALL, Engine},
    islands::*,
    rig::*,
};

on_both_backends!(
    a_region_that_is_unloaded_and_loaded_again_has_every_particle,
    a_shifted_world_plays_on_as_before,
    a_snapshot_opens_at_another_spacing_with_its_volume_and_its_ice,
    the_hash_tells_when_two_runs_part,
);

fn unloaded(water: &mut Headless, (min, max): (Vec3, Vec3), mut turn: impl FnMut(&mut Headless)) -> Region {
    water.world_mut().unload(7, min, max).unwrap();
    (0..=water.world().report_lag()).for_each(|_| turn(water));
    let region = water.world_mut().take_region(7).expect("it comes with the report");
    Region::from_bytes(&region.to_bytes()).unwrap()
}

fn around(pool: u64) -> (Vec3, Vec3) {
    (corner(pool) - 2.0, corner(pool) + 2.0)
}

fn by_id(mut particles: Vec<Particle>) -> Vec<Particle> {
    particles.sort_by_key(|particle| particle.id);
    particles
}

fn a_region_that_is_unloaded_and_loaded_again_has_every_particle(backend: Backend) {
    let mut world = filled(basins(builder(), 3), 3);
    world.set_program(dyeing(true)).unwrap();
    let mut water = backend.start(world);
    lull(&mut water, 3 * EACH, step);
    water.world_mut().blast(corner(1) + POOL / 2.0, 0.4, 1.5).unwrap();
    let (before, dyes) = (run(&mut water, 5), attribute::<Vec4>(&mut water, "dye"));

    // One pool in the middle of a splash, and one asleep.
    let region = unloaded(&mut water, (around(1).0, around(2).1), |water| {
        (1..3_u64).for_each(|key| _ = water.world_mut().remove_collider(key));
        step(water);
    });
    assert!(by_id(region.particles().collect()) == before[EACH as usize..]);
    assert!(run(&mut water, 20) == before[..EACH as usize]);
    assert_eq!((water.world().report().particles(), water.world().report().drained()), (EACH, 0));

    (1..3).for_each(|pool| water.world_mut().set_collider(pool, basin(pool)).unwrap());
    assert_eq!(water.world_mut().load(&region).unwrap(), 2 * EACH);
    assert!(run(&mut water, 0) == before);
    assert!(fastest(&in_pool(&run(&mut water, 2), 1)) > 0.2);
    assert!(attribute::<Vec4>(&mut water, "dye") == dyes);
    lull(&mut water, 3 * EACH, step);
    assert_in("depth", level(&run(&mut water, 0)), 0.36..0.42);
}

/// A floe afloat in the first pool, and the second frozen solid.
fn wintry(backend: Backend, world: World) -> (Headless, Engine) {
    let (mut water, mut engine) = (backend.start(filled(world, 2)), Engine::default());
    engine.run(&mut water, 20);
    water.world_mut().freeze(&cuboid(vec3(0.4, 0.4, 0.4)), vec3(0.4, 0.4, 0.3)).unwrap();
    water.world_mut().freeze(&Shape::Sphere { radius: 1.5 }, corner(1)).unwrap();
    engine.run(&mut water, 30);
    (water, engine)
}

fn anchored(water: &Headless) -> Vec<bool> {
    let mut pieces = Vec::from_iter(water.world().ice_pieces().map(|piece| piece.is_anchored()));
    pieces.sort();
    pieces
}

#[test]
fn ice_leaves_with_its_region_and_comes_back_as_it_was() {
    let (mut water, mut engine) = wintry(Backend::Cpu, basins(builder(), 2));
    let before = run(&mut water, 0);
    assert_eq!(anchored(&water), [false, true]);
    let region = unloaded(&mut water, (around(0).0, around(1).1), |water| engine.run(water, 1));
    engine.run(&mut water, 6);
    assert!(anchored(&water).is_empty() && engine.bodies.is_empty() && run(&mut water, 0).is_empty());
    assert_eq!(engine.events.iter().filter(|(_, event)| matches!(event, IceEvent::Gone(_))).count(), 2);

    water.world_mut().load(&region).unwrap();
    engine.run(&mut water, 20);
    let after = run(&mut water, 0);
    assert_eq!(
        (anchored(&water), frozen(&after), engine.bodies.len()),
        (vec![false, true], frozen(&before), 1)
    );
    assert_in("the frozen pool's move", max_distance(&in_pool(&before, 1), &in_pool(&after, 1)), 0.0..0.01);
    assert_in("any move", max_distance(&before, &after), 0.0..0.1);
}

#[test]
fn floating_ice_sleeps_with_its_pool_and_wakes_to_be_shattered() {
    let (mut water, mut engine) = wintry(Backend::Cpu, basins(builder(), 2));
    lull(&mut water, 2 * EACH, |water| engine.run(water, 1));
    let afloat = engine.bodies.values().next().unwrap().centre();
    let slept = (0..600)
        .filter(|_| (engine.run(&mut water, 1), water.world().report().sleeping()).1 == 2 * EACH)
        .count();
    assert!(slept > 450, "it slept for {slept} ticks");
    assert_in("drift", engine.bodies.values().next().unwrap().centre().distance(afloat), 0.0..0.02);
    let ice = frozen(&in_pool(&run(&mut water, 0), 1));
    water.world_mut().shatter(&cuboid(POOL), corner(1)).unwrap();
    engine.run(&mut water, 6);
    assert!(frozen(&in_pool(&run(&mut water, 0), 1)) < ice, "the cracks have melted");
}

#[test]
fn a_cut_through_a_pool_loses_nothing_and_a_second_copy_gets_new_ids() {
    let mut water = Headless::cpu(filled(basins(builder(), 1), 1));
    lull(&mut water, EACH, step);
    let region = unloaded(&mut water, (Vec3::splat(-1.0), vec3(0.4, 1.0, 1.0)), step);
    let rest = run(&mut water, 120);
    assert_eq!(region.count() + rest.len() as u32, EACH);
    assert_in("depth of what is left", level(&rest), 0.17..0.24);
    (0..2).for_each(|_| _ = water.world_mut().load(&region).unwrap());
    let mut particles = run(&mut water, 30);
    assert!(fastest(&particles) < 4.0);
    particles.dedup_by_key(|particle| particle.id);
    assert_eq!(particles.len() as u32, EACH + region.count());
}

#[test]
fn mistakes_are_refused_and_change_nothing() {
    let mut water = Headless::cpu(filled(basins(builder().capacity(300), 1), 1));
    let world = water.world_mut();
    let refusal = |result: floe::Result<()>, cause: &str| {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}")
    };
    refusal(world.unload(0, Vec3::ONE, Vec3::ZERO), "max");
    refusal(world.unload(0, Vec3::NAN, Vec3::ZERO), "min");
    refusal(world.shift_origin(Vec3::X * 5000.0), "reach");
    refusal(world.shift_origin(Vec3::NAN), "origin");
    refusal(world.insert_particles(&[Particle::new(Vec3::ONE), Particle::new(Vec3::NAN)]), "position");
    refusal(world.insert_particles(&[Particle::new(Vec3::ONE); 200]), "capacity");
    world.unload(0, Vec3::ONE * 8.0, Vec3::ONE * 9.0).unwrap();
    refusal(world.unload(0, Vec3::ZERO, Vec3::ONE), "key");
    let region = unloaded(&mut water, around(0), step);
    let world = water.world_mut();
    assert_eq!(world.take_region(0).unwrap().count(), 0);
    world.shift_origin(Vec3::X * 5000.0).unwrap();
    refusal(world.load(&region).map(drop), "reach");
    world.shift_origin(Vec3::X * -4990.0).unwrap();
    world.load(&region).unwrap();
    refusal(world.load(&region).map(drop), "capacity");
    refusal(Region::from_bytes(&region.to_bytes()[..500]).map(drop), "truncated");
    refusal(Region::from_bytes(&water.snapshot().unwrap().to_bytes()).map(drop), "region");
    let particles = run(&mut water, 30);
    assert!(
        particles.len() == EACH as usize
            && is_within(&particles, Vec3::X * -10.0, POOL.with_y(1.0) - Vec3::X * 10.0)
    );
}

#[test]
fn inserted_particles_are_where_they_were_put() {
    let mut water = Headless::cpu(filled(basins(builder(), 1), 1));
    lull(&mut water, EACH, step);
    let mut new = Vec::from_iter((0..4).map(|nth| Particle::new(vec3(0.1 + 0.2 * nth as f32, 0.45, 0.3))));
    (new[1].velocity, new[2].temperature, new[3].frozen) = (Vec3::Y * 2.0, 60.0, true);
    water.world_mut().insert_particles(&new).unwrap();
    let found = run(&mut water, 1).split_off(EACH as usize);
    assert_eq!((found.len(), sleeping(&mut water)), (4, 0));
    assert!(
        found
            .iter()
            .zip(&new)
            .all(|(it, put)| it.position.distance(put.position) < 0.04 && it.frozen == put.frozen)
    );
    assert!(found[1].velocity.y > 1.5 && found[2].temperature > 59.0);
}

fn a_shifted_world_plays_on_as_before(backend: Backend) {
    let by = vec3(700.0, -33.3, 64.1);
    let sleeps = |water: &Headless| {
        water
            .world()
            .sleeping_water()
            .any(|it| (it.bounds().0.x + water.world().origin().x as f32 - 8.0).abs() < 1.0)
    };
    let [(stayed, ball, hit), (shifted, shifted_ball, shifted_hit)] = [Vec3::ZERO, by].map(|by| {
        let mut world = basins(builder(), 4);
        (2..4).for_each(|pool| _ = world.add_water(&block(corner(pool), corner(pool) + POOL)).unwrap());
        world.set_query(0, Query::ray(Vec3::NEG_Y, 5.0).at(corner(2) + vec3(0.4, 2.0, 0.3))).unwrap();
        let (mut water, mut engine) = wintry(backend, world);
        while !sleeps(&water) {
            engine.run(&mut water, 1);
        }
        engine.bodies.extend(
            Engine::with_ball(water.world_mut(), 0.2, 500.0, corner(3) + vec3(0.4, 0.7, 0.3), Vec3::ZERO)
                .bodies,
        );
        water
            .world_mut()
            .set_emitter(0, floe::Emitter::nozzle(0.06, 0.02).at(corner(1) + vec3(0.4, 0.8, 0.3)))
            .unwrap();
        engine.run(&mut water, 12);
        let (before, pieces) = (run(&mut water, 0), anchored(&water));
        water.world_mut().shift_origin(by).unwrap();
        engine.bodies.values_mut().for_each(|body| body.pose.position -= by);
        assert_in(
            "jump",
            max_difference(&before, &run(&mut water, 0), |a, b| a.position.distance(b.position + by)),
            0.0..2e-4,
        );
        let (hit, events) = (water.world().answer(0).unwrap().hit().unwrap().position, engine.events.len());
        for _ in 0..10 {
            engine.run(&mut water, 1);
            assert!(water.world().answer(0).unwrap().hit().unwrap().position.distance(hit) < 1e-3);
            assert!(sleeps(&water), "the shift woke it");
        }
        assert_eq!(
            (anchored(&water), engine.events.len(), water.world().origin().as_vec3()),
            (pieces, events, by)
        );
        for piece in water.world().ice_pieces().filter(|piece| !piece.is_anchored()) {
            assert!(
                piece.pose().position.distance(engine.bodies[&BodyId::Ice(piece.id())].pose.position) < 1e-3
            );
        }
        (run(&mut water, 0), engine.bodies[&BALL].centre() + by, hit + by)
    });
    let apart =
        Vec::from_iter(stayed.iter().zip(&shifted).map(|(a, b)| a.position.distance(b.position + by)));
    assert_eq!(stayed.len(), shifted.len());
    assert_in("mean difference", apart.iter().sum::<f32>() / apart.len() as f32, 0.0..0.003);
    assert_in("the ball's", ball.distance(shifted_ball), 0.0..0.02);
    assert_in("the hit's", hit.distance(shifted_hit), 0.0..1e-3);
}

fn a_snapshot_opens_at_another_spacing_with_its_volume_and_its_ice(backend: Backend) {
    let (mut water, _) = wintry(Backend::Cpu, basins(builder(), 2));
    let (before, snapshot) = (run(&mut water, 0), water.snapshot().unwrap());
    let ice = |particles: &[Particle], pool| {
        Vec::from_iter(in_pool(particles, pool).into_iter().filter(|it| it.frozen))
    };
    let middle = |particles: &[Particle]| {
        particles.iter().map(|it| it.position).sum::<Vec3>() / particles.len() as f32
    };
    for spacing in [0.05, 0.083, 0.104] {
        let (mut water, mut engine) =
            (backend.start(basins(World::builder(spacing).capacity(5000), 2)), Engine::default());
        water.restore(&snapshot).unwrap();
        engine.run(&mut water, 20);
        let (after, ratio) = (run(&mut water, 0), (spacing / SPACING).powi(3));
        assert_eq!(
            (water.world().tick(), anchored(&water)),
            (snapshot.tick() + 20, vec![false, true]),
            "at {spacing}"
        );
        assert_in("speed", fastest(&after), 0.0..1.0);
        for pool in 0..2 {
            let (own, ice, old_ice) = (in_pool(&after, pool), ice(&after, pool), ice(&before, pool));
            assert!(is_within(&own, corner(pool), corner(pool) + POOL.with_y(0.6)));
            assert_in("volume", own.len() as f32 * ratio / EACH as f32, 0.98..1.02);
            assert_in("ice", ice.len() as f32 * ratio / old_ice.len() as f32, 0.9..1.1);
            assert_in("the ice's move", middle(&ice).distance(middle(&old_ice)), 0.0..0.05);
        }
    }
}

#[test]
fn a_turned_tank_of_thin_walls_holds_its_splash_at_any_spacing() {
    let pose =
        floe::Pose::new(vec3(0.13, 0.77, -0.4), Quat::from_euler(floe::glam::EulerRot::XYZ, 0.3, 0.5, 0.2));
    let level = |spacing: f32| {
        let mut world = World::builder(spacing).capacity(40_000).build().unwrap();
        world.set_collider(0, Collider::new(cuboid(vec3(1.6, 1.4, 1.0))).at(pose).hollow(true)).unwrap();
        world
    };
    let mut world = level(0.06);
    world.add_water(&floe::Water::new(cuboid(vec3(0.9, 1.3, 0.9))).at(pose)).unwrap();
    let mut water = Headless::cpu(world);
    let (before, snapshot) = (run(&mut water, 25), water.snapshot().unwrap());
    let depth = mean(&run(&mut water, 90), |it| it.position.y);
    for spacing in [0.035, 0.09, 0.2] {
        let mut water = Headless::cpu(level(spacing));
        water.restore(&snapshot).unwrap();
        assert_in("speed over what it was", rms_speed(&run(&mut water, 0)) / rms_speed(&before), 0.8..1.1);
        let after = run(&mut water, 90);
        let inside = count(&after, |at| {
            (pose.rotation.conjugate() * (at - pose.position)).abs().cmplt(vec3(0.8, 0.7, 0.5)).all()
        });
        assert_in("volume", inside as f32 * (spacing / 0.06_f32).powi(3) / before.len() as f32, 0.99..1.01);
        assert_in("mean height", mean(&after, |it| it.position.y) - depth, -0.05..0.05);
    }
    let refusal = Headless::cpu(level(0.01)).restore(&snapshot).unwrap_err();
    assert!(refusal.to_string().contains("capacity"), "{refusal}");
}

#[test]
fn a_compact_snapshot_takes_under_12_bytes_a_particle_and_plays_on_closely() {
    let level = || tank(World::builder(FINE_SPACING), vec3(3.0, 3.0, 1.0));
    let mut world = level();
    world.add_water(&block(Vec3::ZERO, vec3(1.0, 0.7, 1.0))).unwrap();
    world.add_water(&block(vec3(0.0, 0.7, 0.0), vec3(1.0, 1.4, 1.0)).temperature(70.0)).unwrap();
    let mut water = Headless::cpu(world);
    let (before, snapshot) = (run(&mut water, 55), water.snapshot().unwrap().with_host_data(vec![1, 2, 3]));
    let bytes = snapshot.to_compact_bytes();
    assert_in("bytes a particle", bytes.len() as f32 / before.len() as f32, 8.0..12.0);

    let opened = Snapshot::from_bytes(&bytes).unwrap();
    assert_eq!((opened.tick(), opened.host_data()), (55, &[1, 2, 3][..]));
    let mut peer = Headless::cpu(level());
    peer.restore(&opened).unwrap();
    let sent = run(&mut peer, 0);
    assert_eq!(sent.len(), before.len());
    for it in before.iter().step_by(40) {
        let twin = sent.iter().min_by_key(|other| other.position.distance(it.position).to_bits()).unwrap();
        assert!((twin.position - it.position).abs().max_element() < FINE_SPACING / 250.0);
        assert!(twin.velocity.distance(it.velocity) < 0.007 * it.velocity.length() + 1e-4);
        assert!((twin.temperature - it.temperature).abs() < 0.01);
    }
    let [ours, theirs] = [&mut water, &mut peer].map(|water| mean(&run(water, 20), |it| it.position.x));
    assert_in("difference", (ours - theirs).abs(), 0.0..0.01);
    assert!((0..bytes.len()).step_by(9973).all(|end| Snapshot::from_bytes(&bytes[..end]).is_err()));
}

#[test]
fn a_compact_snapshot_keeps_ice_attributes_and_sleep() {
    let level = || {
        let mut world = basins(builder(), 3);
        world.set_program(dyeing(true)).unwrap();
        world
    };
    let mut world = level();
    world.add_water(&block(corner(2), corner(2) + POOL)).unwrap();
    let (mut water, mut engine) = wintry(Backend::Cpu, world);
    lull(&mut water, 3 * EACH, |water| engine.run(water, 1));
    let (mut peer, mut its_engine) = (Headless::cpu(level()), Engine::default());
    peer.restore(&Snapshot::from_bytes(&water.snapshot().unwrap().to_compact_bytes()).unwrap()).unwrap();
    its_engine.run(&mut peer, 10);
    assert_eq!((sleeping(&mut peer), anchored(&peer)), (EACH, vec![false, true]));
    let [ours, theirs] = [&mut water, &mut peer]
        .map(|water| (frozen(&run(water, 0)), attribute::<Vec4>(water, "dye").iter().sum::<Vec4>()));
    assert!(ours.0 == theirs.0 && ours.1.abs_diff_eq(theirs.1, 0.01));
}

fn the_hash_tells_when_two_runs_part(backend: Backend) {
    let hashes = |nudge: f32| {
        let mut water = backend.start(busy_world(builder()));
        let hash = |tick: u32| {
            if tick == 5 {
                water.world_mut().blast(vec3(0.3, 0.3, 0.3), 0.1, nudge).unwrap();
            }
            (step(&mut water), water.finish().unwrap().hash()).1
        };
        Vec::from_iter((0..8).map(hash))
    };
    let (first, other) = (hashes(0.0), hashes(1e-4));
    assert_eq!(first, hashes(0.0));
    assert!(first[..5] == other[..5] && first[5..].iter().zip(&other[5..]).all(|(one, other)| one != other));
}
