//! Avian's colliders meet the water, and its bodies float.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

use crate::rig::*;

/// Where the middle of a box of 0.6 by 0.3 by 0.5 m floats at half the water's density. It raises the level.
pub const AFLOAT: f32 = DEPTH + 0.5 * 0.09 / 1.2;

pub fn raft(density: f32) -> impl Bundle {
    (RigidBody::Dynamic, Collider::cuboid(0.6, 0.3, 0.5), ColliderDensity(density), at(0.0, 0.8, 0.0))
}

/// The pool again, with Avian's colliders for walls, as children of one body.
pub fn walled_pool() -> Rig {
    walled(Rig::new())
}

pub fn walled(mut rig: Rig) -> Rig {
    let level = rig.spawn((RigidBody::Static, at(0.0, 1.0, 0.0)));
    rig.spawn((RigidBody::Static, Collider::half_space(Vec3::Y)));
    for side in [-1.0, 1.0] {
        rig.spawn((Collider::cuboid(0.2, 2.0, 1.4), at(0.7 * side, 0.0, 0.0), ChildOf(level)));
        rig.spawn((
            Collider::cuboid(1.0, 1.0, 1.0),
            at(0.0, 0.0, 0.6 * side).with_scale(vec3(1.6, 2.0, 0.2)),
            ChildOf(level),
        ));
    }
    rig.spawn((Water::default(), WaterShape::cuboid(1.2, DEPTH, 1.0), at(0.0, DEPTH / 2.0, 0.0)));
    rig
}

/// The mean height and the greatest speed over a second, after three.
pub fn rest(rig: &mut Rig, body: Entity) -> (f32, f32) {
    rig.run(192);
    (0..64).fold((0.0, 0.0), |(height, speed): (f32, f32), _| {
        rig.run(1);
        (height + rig.position(body).y / 64.0, speed.max(rig.get::<LinearVelocity>(body).length()))
    })
}

#[test]
fn wood_floats_and_stone_sinks_with_nothing_added() {
    for (density, lag, height) in [(500.0, 0, AFLOAT), (500.0, 2, AFLOAT), (2500.0, 0, 0.15)] {
        let mut rig = walled_pool();
        rig.resource::<WaterConfig>().report_lag = Some(lag);
        let body = rig.spawn((raft(density), Immersion::default()));
        let (found, speed) = rest(&mut rig, body);
        assert_near(found, height, 0.06);
        assert_near(rig.get::<Immersion>(body).share(), (density / 1000.0).min(1.0), 0.2);
        assert!(speed < 0.3 && rig.count() == POOL && rig.bounds().0.y > 0.0, "{speed} m/s");
    }
}

#[test]
fn a_coin_sinks_and_a_cork_floats_and_neither_is_thrown() {
    for (density, end, lag) in [(10_000.0, 0.0, 0), (10_000.0, 0.0, 2), (250.0, DEPTH, 0), (250.0, DEPTH, 2)]
    {
        let mut rig = walled_pool();
        rig.resource::<WaterConfig>().report_lag = Some(lag);
        let coin = rig.spawn((
            RigidBody::Dynamic,
            Collider::cylinder(0.015, 0.004),
            ColliderDensity(density),
            at(0.03, 1.1, 0.07),
        ));
        for _ in 0..320 {
            rig.run(1);
            assert!(rig.position(coin).y <= 1.1, "{density} at lag {lag}");
        }
        assert_near(rig.position(coin).y, end, 0.07);
    }
}

#[test]
fn a_raft_of_foam_bears_a_load() {
    for lag in [0, 2] {
        let mut rig = walled_pool();
        rig.resource::<WaterConfig>().report_lag = Some(lag);
        let foam = rig.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.9, 0.3, 0.7),
            ColliderDensity(15.0),
            at(0.0, 0.76, 0.0),
        ));
        let load = rig.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.3, 0.1, 0.3),
            ColliderDensity(8000.0),
            at(0.0, 0.97, 0.0),
        ));
        rig.run(256);
        // It draws 0.119 m, and raises the level by 0.062 m.
        let (height, speed) = rest(&mut rig, foam);
        assert_near(height, DEPTH + 0.062 - 0.119 + 0.15, 0.06);
        assert_near(rig.position(load).y - rig.position(foam).y, 0.2, 0.02);
        assert!(speed < 0.2, "{speed} m/s at lag {lag}");
    }
}

#[test]
fn a_boat_that_is_placed_at_its_waterline_stays_dry() {
    let mut rig = walled_pool();
    let boat = rig.spawn((RigidBody::Dynamic, at(0.0, DEPTH - 0.2, 0.0)));
    let mut plank = |size: Vec3, position: Vec3| {
        let collider = Collider::cuboid(size.x, size.y, size.z);
        rig.spawn((collider, ColliderDensity(1400.0), Transform::from_translation(position), ChildOf(boat)));
    };
    plank(vec3(0.8, 0.04, 0.6), Vec3::Y * 0.02);
    for side in [-1.0, 1.0] {
        plank(vec3(0.04, 0.4, 0.6), vec3(0.38 * side, 0.24, 0.0));
        plank(vec3(0.72, 0.4, 0.04), vec3(0.0, 0.24, 0.28 * side));
    }
    assert_near(rest(&mut rig, boat).0, DEPTH - 0.2, 0.07);
    let hull = rig.get::<Transform>(boat).compute_affine().inverse();
    let is_aboard = |at: Vec3| (at - Vec3::Y * 0.24).abs().cmplt(vec3(0.36, 0.2, 0.26)).all();
    assert!(!rig.particles().iter().any(|particle| is_aboard(hull.transform_point3(particle.position))));
}

#[test]
fn scaled_children_and_hulls_float_as_one_body() {
    let mut rig = Rig::new().pool();
    let body = rig.spawn((RigidBody::Dynamic, at(0.0, 0.8, 0.0).with_scale(vec3(0.3, 0.3, 0.5))));
    let corners = (0..8).map(|k| vec3((k & 1) as f32, (k >> 1 & 1) as f32, (k >> 2) as f32) - 0.5);
    for (x, collider) in
        [(-0.5, Collider::cuboid(1.0, 1.0, 1.0)), (0.5, Collider::convex_hull(corners.collect()).unwrap())]
    {
        rig.spawn((collider, ColliderDensity(500.0), at(x, 0.0, 0.0), ChildOf(body)));
    }
    rig.spawn((Collider::sphere(3.0), Sensor, ChildOf(body)));
    assert_near(rest(&mut rig, body).0, AFLOAT, 0.06);
    assert!(rig.get::<Transform>(body).up().y > 0.95);
}

#[test]
fn a_body_of_avians_default_density_stays_calm() {
    for lag in [0, 2] {
        let mut rig = walled_pool();
        rig.resource::<WaterConfig>().report_lag = Some(lag);
        let body = rig.spawn((RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), at(0.0, 1.2, 0.0)));
        let (height, speed) = rest(&mut rig, body);
        assert_near(height, DEPTH + 0.22, 0.07);
        assert!(speed < 0.4, "{speed} m/s at lag {lag}");
    }
}

#[test]
fn bodies_of_the_default_density_get_one_warning_between_them() {
    use bevy::log::{tracing, tracing_subscriber};
    let log = tempfile::NamedTempFile::new().unwrap();
    let _listening = tracing::subscriber::set_default(
        tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).finish(),
    );
    let mut rig = Rig::new().pool();
    let warnings = || std::fs::read_to_string(&log).unwrap().matches("ColliderDensity(500.0)").count();
    rig.spawn(raft(60.0));
    rig.run(20);
    assert_eq!(warnings(), 0);
    for x in [-0.45, 0.45] {
        rig.spawn((RigidBody::Dynamic, Collider::sphere(0.14), at(x, 0.8, 0.0)));
    }
    rig.run(40);
    assert_eq!(warnings(), 1);
}

#[test]
fn a_still_wall_can_be_switched_off_resized_and_moved_by_its_parent() {
    let changes: [fn(&mut World, Entity, Entity); 4] = [
        |world, _, wall| _ = world.entity_mut(wall).insert(ColliderDisabled),
        |world, level, _| _ = world.entity_mut(level).insert(IgnoresWater),
        |world, _, wall| *world.get_mut(wall).unwrap() = Collider::sphere(0.01),
        |world, level, _| world.get_mut::<Transform>(level).unwrap().translation.y = 9.0,
    ];
    for change in changes {
        let mut rig = Rig::new();
        let level = rig.spawn((RigidBody::Static, Transform::default()));
        let wall = rig.spawn((Collider::cuboid(9.0, 0.2, 9.0), at(0.0, -0.1, 0.0), ChildOf(level)));
        rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.1, 0.2), at(0.0, 0.05, 0.0)));
        rig.run(20);
        assert!(rig.bounds().0.y > 0.0);
        change(rig.world_mut(), level, wall);
        rig.run(20);
        assert!(rig.bounds().1.y < -0.2);
    }
}

#[test]
fn rising_water_wakes_a_sleeping_body() {
    let mut rig = walled_pool();
    let water = rig.all::<Water>()[0];
    rig.world_mut().despawn(water);
    let body =
        rig.spawn((RigidBody::Dynamic, Collider::sphere(0.25), ColliderDensity(300.0), at(0.0, 0.25, 0.0)));
    rig.run(100);
    assert!(rig.world().entity(body).contains::<Sleeping>());
    rig.spawn((Water::default(), WaterShape::cuboid(1.2, DEPTH, 1.0), at(0.0, DEPTH / 2.0, 0.0)));
    assert!(rest(&mut rig, body).0 > 0.5);
}

#[test]
fn kinematic_bodies_push_but_sensors_and_ignored_colliders_do_not() {
    let swept = |extra: fn(&mut EntityWorldMut)| {
        let mut rig = Rig::new().pool();
        let piston = rig.spawn((
            RigidBody::Kinematic,
            Collider::cuboid(0.2, 3.0, 2.0),
            LinearVelocity(Vec3::X),
            at(-0.75, 1.0, 0.0),
        ));
        extra(&mut rig.world_mut().entity_mut(piston));
        rig.run(32);
        rig.bounds().0.x
    };
    assert_near(swept(|_| {}), -0.1, 0.05);
    assert_near(swept(|piston| _ = piston.insert(Sensor)), -0.55, 0.05);
    assert_near(swept(|piston| _ = piston.insert(IgnoresWater)), -0.55, 0.05);
}

#[test]
fn a_hinged_plank_swings_up_and_stays_on_its_hinge() {
    let mut rig = Rig::new().pool();
    let post = rig.spawn((RigidBody::Static, at(-0.4, 0.25, 0.0)));
    let plank = rig.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(0.7, 0.2, 0.5),
        ColliderDensity(400.0),
        at(-0.05, 0.25, 0.0),
    ));
    rig.spawn(RevoluteJoint::new(post, plank).with_local_anchor2(Vec3::X * -0.35));
    let (height, speed) = rest(&mut rig, plank);
    assert!(height > 0.4 && speed < 0.3, "{height} m, {speed} m/s");
    assert_near(rig.position(plank).distance(rig.position(post)), 0.35, 0.01);
}

#[test]
fn water_shares_avians_pause_and_gravity() {
    let mut rig = Rig::new().pool();
    rig.insert_resource(Gravity(Vec3::NEG_Y * 3.0));
    rig.run(2);
    assert_eq!(rig.floe().world().settings().gravity.y, -3.0);
    rig.resource::<Time<Physics>>().pause();
    rig.run(1);
    let tick = rig.tick();
    rig.run(5);
    assert_eq!(rig.tick(), tick);
}

#[test]
fn a_snapshot_finds_a_respawned_body_by_its_key() {
    let mut rig = Rig::new().pool();
    let body = rig.spawn((raft(500.0), WaterKey::named("raft"), LinearVelocity(Vec3::X * 0.4)));
    rig.run(20);
    let snapshot = rig.save();
    rig.run(19);
    let expected = rig.position(body);

    rig.world_mut().despawn(body);
    rig.run(10);
    let body = rig.spawn((raft(500.0), WaterKey::named("raft")));
    rig.floe().restore(snapshot);
    rig.run(20);
    assert_near(rig.position(body).distance(expected), 0.0, 1e-3);
}
