//! Impossible values get an error that names the cause, and change nothing.

use std::fmt::Debug;

use floe::{
    Collider, Drain, Emitter, Error, Headless, Pose, Result, Settings, Shape, Water, World,
    glam::{Quat, Vec3, vec3},
};

use crate::rig::*;

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

/// Values that nothing may have which must be positive or zero.
const IMPOSSIBLE: [f32; 5] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, f32::MAX];

#[track_caller]
pub fn assert_names<T: Debug>(result: Result<T>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "\"{message}\" does not name {cause}");
}

/// Checks that a world runs after `misuse` as it would have without.
fn assert_harmless(misuse: impl FnOnce(&mut World)) {
    let [mut clean, mut misused] = [(); 2].map(|()| Headless::cpu(busy_world(builder())));
    misuse(misused.world_mut());
    assert!(run(&mut clean, 10) == run(&mut misused, 10));
}

#[test]
fn a_world_needs_a_possible_spacing_tick_lag_and_capacity() {
    for bad in IMPOSSIBLE.into_iter().chain([0.0]) {
        assert_names(World::builder(bad).build(), "spacing");
        assert_names(builder().tick_seconds(bad).build(), "tick_seconds");
    }
    assert_names(builder().report_lag(17).build(), "report_lag");
    assert_names(builder().capacity(u32::MAX).build(), &World::MAX_CAPACITY.to_string());
}

#[test]
fn each_setting_is_checked() {
    type Setter = fn(&mut Settings, f32);
    let setters: [(&str, Setter); 10] = [
        ("gravity", |settings, value| settings.gravity.z = value * 1e4),
        ("density", |settings, value| settings.density = value),
        ("viscosity", |settings, value| settings.viscosity = value),
        ("surface_tension", |settings, value| settings.surface_tension = value),
        ("compression", |settings, value| settings.compression = value),
        ("max_speed", |settings, value| settings.max_speed = value),
        ("max_acceleration", |settings, value| settings.max_acceleration = value),
        ("wall_friction", |settings, value| settings.wall_friction = value),
        ("wall_bounce", |settings, value| settings.wall_bounce = value),
        ("kill_height", |settings, value| settings.kill_height = Some(value * 1e7)),
    ];
    assert_harmless(|world| {
        for bad in IMPOSSIBLE {
            for (name, set) in setters {
                let mut settings = Settings::default();
                set(&mut settings, bad);
                assert_names(world.set_settings(settings), name);
            }
            assert_names(world.settle(bad), "settle");
        }
    });
}

/// Offers a shape at a pose to everything that takes one, under keys that are in use.
fn assert_refused_everywhere(world: &mut World, shape: Shape, pose: Pose, cause: &str) {
    assert_names(world.set_collider(1, Collider::new(shape.clone()).at(pose)), cause);
    assert_names(world.set_emitter(3, Emitter::volume(shape.clone(), 0.1).at(pose)), cause);
    assert_names(world.set_drain(4, Drain::new(shape.clone()).at(pose)), cause);
    assert_names(world.add_water(&Water::new(shape).at(pose)), cause);
}

#[test]
fn shapes_and_poses_are_checked_wherever_they_go() {
    assert_harmless(|world| {
        for bad in IMPOSSIBLE {
            for (shape, cause) in [
                (cuboid(vec3(1.0, bad, 1.0)), "size"),
                (Shape::Sphere { radius: bad }, "radius"),
                (Shape::Cylinder { radius: 1.0, height: bad }, "height"),
                (Shape::Capsule { radius: bad, height: 1.0 }, "radius"),
            ] {
                assert_refused_everywhere(world, shape, Pose::IDENTITY, cause);
            }
        }
        for bad in NOT_FINITE {
            for (pose, cause) in [
                (Pose::from(vec3(0.0, 0.0, bad)), "position"),
                (Pose::new(Vec3::ZERO, Quat::from_xyzw(bad, 0.0, 0.0, 1.0)), "rotation"),
                (Pose::new(Vec3::ZERO, Quat::from_array([0.0; 4])), "rotation"),
            ] {
                assert_refused_everywhere(world, cuboid(Vec3::ONE), pose, cause);
                assert_names(world.move_collider(1, pose), cause);
            }
        }
        assert_names(world.move_collider(99, Vec3::ZERO), "collider");
    });
}

#[test]
fn sources_are_checked() {
    let (water, tap) = (|| Water::new(cuboid(Vec3::ONE)), || Emitter::nozzle(0.1, 0.1));
    assert_harmless(|world| {
        for bad in IMPOSSIBLE {
            assert_names(world.set_emitter(2, Emitter::nozzle(bad, 0.1)), "radius");
            assert_names(world.set_emitter(2, Emitter::nozzle(0.1, bad)), "flow");
            assert_names(world.set_emitter(2, Emitter::volume(cuboid(Vec3::ONE), bad)), "flow");
        }
        for bad in NOT_FINITE.into_iter().chain([-2000.0]) {
            assert_names(world.add_water(&water().velocity(Vec3::splat(bad))), "velocity");
            assert_names(world.add_water(&water().temperature(bad)), "temperature");
            assert_names(world.set_emitter(2, tap().velocity(Vec3::splat(bad))), "velocity");
            assert_names(world.set_emitter(2, tap().temperature(bad)), "temperature");
        }
        assert_names(world.set_emitter(2, tap().toward(Vec3::ZERO)), "direction");
        assert_names(world.set_emitter(2, tap().toward(Vec3::NAN)), "direction");
        assert_names(world.add_water(&water().at(Vec3::X * 1e5)), "of the origin");
        assert_names(world.set_emitter(2, tap().at(Vec3::X * 1e5)), "of the origin");
    });
}

#[test]
fn too_much_water_is_refused_whole() {
    assert_harmless(|world| {
        for side in [1.6, 40.0, 1000.0] {
            let refused = world.add_water(&Water::new(cuboid(Vec3::splat(side))).at(Vec3::Y * 600.0));
            assert!(matches!(refused, Err(Error::TooManyParticles { room: 3232, .. })), "{refused:?}");
        }
    });
}

#[test]
fn more_particles_than_a_device_holds_are_refused() {
    let world = builder().capacity(World::MAX_CAPACITY).build().unwrap();
    let Err(Error::TooManyParticles { room, .. }) = Headless::gpu(world, &GPU) else { panic!("they fit") };
    assert!(room >= 250_000);
    // The limit that it states can be had.
    let mut world = builder().capacity(room as u32).build().unwrap();
    world.add_water(&block(Vec3::ZERO, Vec3::splat(0.2))).unwrap();
    assert_eq!(run(&mut Backend::Gpu.start(world), 1).len(), 8);
}

on_both_backends!(odd_but_possible_worlds_run);

fn odd_but_possible_worlds_run(backend: Backend) {
    let mut water = backend.start(builder().capacity(300).build().unwrap());
    assert!(run(&mut water, 3).is_empty() && water.draw_particles().unwrap().is_empty());
    let empty = water.snapshot().unwrap();
    water.restore(&empty).unwrap();

    // A speck, a vast floor, a gush, and a solid that appears on top of the water.
    let world = water.world_mut();
    world.set_collider(0, Collider::new(Shape::Sphere { radius: 1e-6 })).unwrap();
    world.set_collider(1, wall(vec3(-4e5, -10.0, -4e5), vec3(4e5, -1.0, 4e5))).unwrap();
    world.add_water(&Water::new(cuboid(Vec3::splat(0.5)))).unwrap();
    world.set_emitter(2, Emitter::volume(cuboid(Vec3::ONE), 1e6).at(Vec3::X * 3.0)).unwrap();
    world.set_emitter(3, Emitter::nozzle(1e-6, 0.0)).unwrap();
    assert_eq!(run(&mut water, 2).len(), 300);
    water.world_mut().set_collider(4, Collider::new(Shape::Sphere { radius: 0.4 })).unwrap();
    let end = run(&mut water, 40);
    assert!(end.len() == 300 && end.iter().all(|p| p.position.y > -1.0 && p.position.length() > 0.4));
}
