//! Still meshes hold water as the plain shapes do.

use std::f32::consts::TAU;

use floe::{
    Collider, Compound, Drain, Emitter, Mesh, Particle, Pose, Shape, Water,
    glam::{Quat, Vec3, vec2, vec3},
};

use crate::{models::*, rig::*};

on_both_backends!(
    a_mesh_tank_is_a_box_tank_however_it_is_cut,
    careless_art_holds_water,
    faceted_vessels_are_as_calm_as_round_ones,
    a_sheet_stops_fast_water_from_both_sides,
    water_leaves_by_the_hole_only,
    a_floor_holds_where_a_ramp_passes_through_it,
    water_inside_a_solid_that_meets_a_wall_stays_in,
    terrain_gathers_water_in_its_hollow,
    a_compound_is_its_parts,
    a_mesh_drains_what_is_in_it,
    a_solid_mesh_sheds_the_water_that_it_appears_in,
    a_jet_leaves_a_solid_mesh_that_it_starts_in,
    results_do_not_depend_on_other_meshes,
);

const TANK: Vec3 = vec3(0.4, 0.5, 0.3);

fn box_tank() -> Collider {
    Collider::new(cuboid(TANK)).at(TANK / 2.0).open_top(true)
}

fn puddle(backend: Backend, tank: Collider, ticks: u32) -> Vec<Particle> {
    run(&mut backend.start(flooded([tank], &block(Vec3::ZERO, TANK.with_y(0.2)))), ticks)
}

fn a_mesh_tank_is_a_box_tank_however_it_is_cut(backend: Backend) {
    let (early, late) = (puddle(backend, box_tank(), 8), puddle(backend, box_tank(), 90));
    for cuts in [[1; 5], [32; 5], [2, 7, 3, 1, 5]] {
        let tank = Collider::new(shape(&sides(Vec3::ZERO, TANK, &cuts)));
        // Each particle keeps to its twin, in corners and over inner edges too.
        let apart = max_distance(&puddle(backend, tank.clone(), 8), &early) / FINE_SPACING;
        assert!(apart < 0.01, "{cuts:?}: {apart} spacings apart");
        let calm = puddle(backend, tank, 90);
        let rise = mean(&calm, |p| p.position.y) - mean(&late, |p| p.position.y);
        assert!(rise.abs() < 0.02 * FINE_SPACING, "{cuts:?}: {rise} m higher");
        assert!(rms_speed(&calm) < 2.0 * rms_speed(&late) + 0.005, "{cuts:?}: {} m/s", rms_speed(&calm));
    }
}

/// The ramp hides the floor from the water that runs down it.
fn a_floor_holds_where_a_ramp_passes_through_it(backend: Backend) {
    let room = vec3(2.0, 3.0, 0.3);
    let floors = [
        Collider::new(cuboid(room)).at(room / 2.0).hollow(true),
        Collider::new(shape(&sides(Vec3::ZERO, room, &[1; 6]))).hollow(true),
    ];
    for (floor, degrees) in floors.iter().flat_map(|floor| [45.0_f32, 55.0].map(|it| (floor, it))) {
        let slope = Pose::new(vec3(1.2, 0.5, 0.15), Quat::from_rotation_z(degrees.to_radians()));
        let ramp = Collider::new(cuboid(vec3(4.0, 0.4, 1.0))).at(slope);
        let falling =
            Water::new(cuboid(vec3(0.3, 0.6, 0.3))).at(vec3(1.4, 2.3, 0.15)).velocity(Vec3::Y * -5.0);
        let end = run(&mut backend.start(flooded([floor.clone(), ramp], &falling)), 30);
        assert_eq!(count(&end, |point| point.y < 0.0), 0, "under the floor at {degrees}°");
    }
}

fn water_inside_a_solid_that_meets_a_wall_stays_in(backend: Backend) {
    for degrees in [5.0_f32, 15.0, 30.0] {
        let falling = block(Vec3::ZERO, TANK.with_y(0.2)).velocity(Vec3::Y * -4.0);
        let mut water = backend.start(flooded([box_tank().hollow(true).open_top(false)], &falling));
        run(&mut water, 1);
        let post = Pose::new(vec3(0.2, 0.0, 0.15), Quat::from_rotation_z(degrees.to_radians()));
        water.world_mut().set_collider(1, Collider::new(cuboid(vec3(0.25, 2.0, 1.0))).at(post)).unwrap();
        water.world_mut().blast(vec3(0.2, 0.3, 0.15), 1.0, 8.0).unwrap();
        assert_eq!(count(&run(&mut water, 10), |point| point.y < 0.0), 0, "under the floor at {degrees}°");
    }
}

fn careless_art_holds_water(backend: Backend) {
    let tank = sides(Vec3::ZERO, TANK, &[2, 3, 1, 4, 2, 1]);
    let pose = Pose::new(vec3(700.0, -300.0, 500.0), Quat::from_scaled_axis(vec3(0.5, 0.2, 0.9)));
    for soup in [spoiled(&tank), cracked(&tank, 0.15 * FINE_SPACING)] {
        let thrown = Water::new(cuboid(vec3(0.3, 0.3, 0.2))).velocity(vec3(6.0, -8.0, 3.0));
        let thrown = thrown.at(Pose::new(pose.transform(TANK / 2.0), pose.rotation));
        let end = run(
            &mut backend.start(flooded([Collider::new(shape(&soup)).at(pose).hollow(true)], &thrown)),
            60,
        );
        let own = |point: Vec3| pose.rotation.conjugate() * (point - pose.position);
        assert_eq!(count(&end, |point| own(point).clamp(Vec3::ZERO, TANK) == own(point)), 6 * 6 * 4);
    }
}

fn faceted_vessels_are_as_calm_as_round_ones(backend: Backend) {
    let rest = |bowl: Collider| {
        let mut world = flooded([bowl], &block(vec3(-0.15, -0.25, -0.15), vec3(0.15, 0.0, 0.15)));
        world.settle(1.0).unwrap();
        run(&mut backend.start(world), 150)
    };
    let cup = patch(16, 2, |u, v| {
        let (sin, cos) = (u % 1.0 * TAU).sin_cos();
        (vec3(cos, 0.0, sin) * 0.25 * v.ceil()).with_y(if v < 1.0 { -0.25 } else { 0.25 })
    });
    let vessels = [
        (Shape::Sphere { radius: 0.35 }, vec![ball(0.35, 0.5, 8), ball(0.35, 0.5, 100)]),
        (Shape::Cylinder { radius: 0.25, height: 0.5 }, vec![cup]),
    ];
    for (round, models) in vessels {
        let round = rest(Collider::new(round).open_top(true));
        for soup in models {
            let (faceted, triangles) = (rest(Collider::new(shape(&soup))), soup.len());
            let rise = mean(&faceted, |p| p.position.y) - mean(&round, |p| p.position.y);
            assert_eq!(faceted.len(), round.len());
            assert!(rise.abs() < 0.15 * FINE_SPACING, "{triangles} triangles: {rise} m higher");
            let (speed, least) = (rms_speed(&faceted), rms_speed(&round));
            assert!(speed < 2.0 * least + 0.005, "{triangles} triangles: {speed} against {least} m/s");
        }
    }
}

fn a_sheet_stops_fast_water_from_both_sides(backend: Backend) {
    let crumpled = patch(40, 40, |u, v| {
        vec3(0.02 * (40.0 * u).sin() * (31.0 * v).cos(), 12.0 * u - 6.0, 12.0 * v - 6.0)
    });
    let mut world = fine_level([Collider::new(shape(&crumpled))]);
    for side in [-1.0, 1.0] {
        let slug = Water::new(cuboid(Vec3::splat(0.2))).at(vec3(0.5 * side, 0.0, 0.1 * side));
        world.add_water(&slug.velocity(vec3(-35.0 * side, 0.0, 0.0))).unwrap();
    }
    let end = run(&mut backend.start(world), 6);
    assert_eq!((count(&end[..64], |p| p.x < 0.02), count(&end[64..], |p| p.x > -0.02)), (64, 64));
}

fn water_leaves_by_the_hole_only(backend: Backend) {
    let mut tank = sides(Vec3::ZERO, Vec3::splat(0.45), &[3; 5]);
    let is_hole = |point: Vec3, slack: f32| (point - 0.225).with_y(0.0).abs().max_element() < 0.075 + slack;
    tank.retain(|corners| !corners.iter().all(|corner| corner.y == 0.0 && is_hole(*corner, 1e-3)));
    let mut water =
        backend.start(flooded([Collider::new(shape(&tank))], &block(Vec3::ZERO, vec3(0.45, 0.3, 0.45))));
    let mut before = run(&mut water, 0);
    for _ in 0..40 {
        let after = run(&mut water, 1);
        let mut leaving =
            before.iter().zip(&after).filter(|(a, b)| a.position.y > 0.0 && b.position.y <= 0.0);
        assert!(leaving.all(|(_, particle)| is_hole(particle.position, 0.01)));
        before = after;
    }
    assert!(count(&before, |point| point.y < 0.0) > 40);
}

fn terrain_gathers_water_in_its_hollow(backend: Backend) {
    let ground = |x: f32, z: f32| 0.8 * vec2(x - 0.3, z + 0.1).length_squared();
    let heights: Vec<f32> =
        (0..41 * 31).map(|k| ground((k % 41) as f32 * 0.05 - 1.0, (k / 41) as f32 * 0.05 - 0.75)).collect();
    let terrain = Shape::Mesh(Mesh::height_field(&heights, 41, vec2(2.0, 1.5)).unwrap());
    let mut world =
        flooded([Collider::new(terrain)], &Water::new(cuboid(Vec3::splat(0.25))).at(vec3(0.0, 0.35, 0.1)));
    world.settle(3.0).unwrap();
    let end = run(&mut backend.start(world), 180);
    assert_eq!(count(&end, |point| (0.0..0.15).contains(&(point.y - ground(point.x, point.z)))), 125);
    assert!(vec2(mean(&end, |p| p.position.x) - 0.3, mean(&end, |p| p.position.z) + 0.1).length() < 0.05);
}

fn a_compound_is_its_parts(backend: Backend) {
    let turned = Pose::new(vec3(0.2, 0.1, 0.15), Quat::from_rotation_z(0.5));
    let (rod, rod_at) = (Shape::Capsule { radius: 0.05, height: 0.1 }, vec3(0.1, 0.0, 0.0));
    let tank = shape(&sides(Vec3::ZERO, TANK, &[1; 5]));
    let inner = Shape::Compound(Compound::new([(rod.clone(), rod_at)]).unwrap());
    let whole = Compound::new([(tank.clone(), Pose::IDENTITY), (inner, turned)]).unwrap();
    let apart =
        [Collider::new(tank), Collider::new(rod).at(Pose::new(turned.transform(rod_at), turned.rotation))];
    let apart = run(&mut backend.start(flooded(apart, &block(Vec3::ZERO, TANK.with_y(0.2)))), 8);
    assert!(apart.len() < 8 * 4 * 6);
    assert!(
        max_distance(&puddle(backend, Collider::new(Shape::Compound(whole)), 8), &apart)
            < 0.01 * FINE_SPACING
    );
}

fn a_mesh_drains_what_is_in_it(backend: Backend) {
    let left = |drain: Shape| {
        let mut world = flooded([], &block(Vec3::splat(-0.3), Vec3::splat(0.3)));
        world
            .set_drain(0, Drain::new(drain).at(Pose::new(Vec3::X * 0.1, Quat::from_rotation_x(0.4))))
            .unwrap();
        run(&mut backend.start(world), 1).len() as f32
    };
    let all = 12.0 * 12.0 * 12.0;
    let round = all - left(Shape::Sphere { radius: 0.2 });
    assert!(((all - left(shape(&spoiled(&ball(0.2, 1.0, 24))))) / round - 1.0).abs() < 0.06);
    assert!(((all - left(shape(&ball(0.2, 0.5, 24)))) / round - 0.5).abs() < 0.06);
}

fn a_solid_mesh_sheds_the_water_that_it_appears_in(backend: Backend) {
    let (min, max) = (vec3(0.1, 0.07, 0.07), vec3(0.3, 0.3, 0.23));
    let inside = |particles: &[Particle]| count(particles, |point| point.clamp(min, max) == point);
    let after = |rock: Collider| {
        let mut water = backend.start(flooded([box_tank()], &block(Vec3::ZERO, TANK.with_y(0.25))));
        assert_eq!(inside(&run(&mut water, 1)), 64);
        water.world_mut().set_collider(1, rock).unwrap();
        let stir: f32 = (0..30).map(|_| rms_speed(&run(&mut water, 1))).sum();
        (stir, inside(&run(&mut water, 0)))
    };
    let rock = Collider::new(shape(&cube(min, max)));
    let (mesh, plain) = (after(rock.clone()), after(wall(min, max)));
    assert_eq!((mesh.1, after(rock.hollow(true)).1), (0, 64));
    assert_in("speed over that by a box", mesh.0 / plain.0, 0.0..1.2);
}

fn a_jet_leaves_a_solid_mesh_that_it_starts_in(backend: Backend) {
    let mut world = fine_level([Collider::new(shape(&cube(Vec3::splat(-0.1), Vec3::splat(0.1))))]);
    world.set_emitter(0, Emitter::nozzle(0.03, 0.04).toward(Vec3::X)).unwrap();
    let end = run(&mut backend.start(world), 5);
    assert!(!end.is_empty());
    assert_eq!(count(&end, |point| point.x < 0.1), 0);
}

fn results_do_not_depend_on_other_meshes(backend: Backend) {
    let bowl = Collider::new(shape(&ball(0.3, 0.5, 8)));
    let drop = Water::new(Shape::Sphere { radius: 0.15 }).velocity(Vec3::X);
    let alone = run(&mut backend.start(flooded([bowl.clone()], &drop)), 20);

    // Other meshes come first in the array, and are dropped from it on the way.
    let mut world = flooded([Collider::new(shape(&ball(0.5, 1.0, 30))).at(Vec3::Y * 1.0), bowl], &drop);
    world.set_drain(0, Drain::new(shape(&ball(0.1, 1.0, 4))).at(Vec3::X * 0.5)).unwrap();
    let mut water = backend.start(world);
    run(&mut water, 10);
    let saved = water.snapshot().unwrap();
    water.world_mut().remove_collider(0);
    assert_eq!(max_distance(&run(&mut water, 10), &alone), 0.0);
    water.restore(&saved).unwrap();
    assert_eq!(max_distance(&run(&mut water, 10), &alone), 0.0);
}
