//! Levels that load late, are saved, or are built with more of Avian than its defaults.

use avian3d::{physics_transform::PhysicsTransformConfig, prelude::*};
use bevy::prelude::*;
use bevy_floe::prelude::*;

use crate::{bodies::*, rig::*};

fn puddle(rig: &mut Rig) {
    rig.spawn((Water::default(), WaterShape::cuboid(0.3, 0.2, 0.3), at(0.0, 0.1, 0.0)));
}

#[test]
fn new_water_waits_for_colliders_that_avian_has_yet_to_construct() {
    let mut rig = Rig::new();
    let mesh = rig.resource::<Assets<Mesh>>().reserve_handle();
    rig.spawn((
        RigidBody::Static,
        ColliderConstructor::ConvexHullFromMesh,
        Mesh3d(mesh.clone()),
        at(0.0, -0.5, 0.0),
    ));
    puddle(&mut rig);
    rig.run(40);
    assert!(rig.floe().is_loading() && rig.tick() == 0);
    rig.resource::<Assets<Mesh>>().insert(&mesh, Cuboid::new(9.0, 1.0, 9.0).into()).unwrap();
    rig.run(40);
    assert!(rig.count() == 18 && rig.bounds().0.y > 0.0);

    // Avian constructs in `Update`, after all of a frame's fixed ticks.
    let mut rig = Rig::new();
    let floor = ColliderConstructor::Cuboid { x_length: 9.0, y_length: 0.02, z_length: 9.0 };
    let level =
        rig.spawn((RigidBody::Static, ColliderConstructorHierarchy::new(floor), Transform::default()));
    rig.spawn((at(0.0, -0.01, 0.0), ChildOf(level)));
    puddle(&mut rig);
    rig.insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(15));
    rig.run(3);
    assert!(rig.count() == 18 && rig.bounds().0.y > 0.0);
}

#[test]
fn a_collider_that_never_comes_is_named_and_the_water_goes_on() {
    let mut rig = Rig::new().pool();
    let (errors, mesh) = (rig.listen::<WaterError>(), rig.resource::<Assets<Mesh>>().reserve_handle());
    let prop = rig.spawn((ColliderConstructor::ConvexHullFromMesh, Mesh3d(mesh)));
    rig.run(650);
    assert!(matches!(errors()[..], [WaterError { entity: Some(entity), .. }] if entity == prop));
    assert_eq!(rig.count(), POOL);
}

fn saved_raft() -> (bevy_floe::floe::Snapshot, Vec3) {
    let mut rig = walled_pool();
    let body = rig.spawn((raft(2000.0), WaterKey::named("raft")));
    rig.run(100);
    (rig.save(), rig.position(body))
}

#[test]
fn a_restore_waits_for_its_level_and_neither_doubles_the_water_nor_forgets_a_body() {
    let (snapshot, place) = saved_raft();
    for frames_late in [0, 1, 700] {
        let mut rig = Rig::new();
        rig.floe().restore(snapshot.clone());
        rig.run(frames_late);
        let errors = rig.listen::<WaterError>();
        let mut rig = walled(rig);
        rig.run(3);
        let body = rig.spawn((raft(2000.0), WaterKey::named("raft")));
        rig.run(1);
        assert!(rig.position(body).distance(place) < 0.02, "{frames_late}: {}", rig.position(body));
        rig.run(80);
        assert!(rig.count() == POOL && rig.bounds().0.y > 0.0 && errors().is_empty(), "{frames_late}");
    }
}

#[test]
fn a_water_that_spawns_after_its_level_counts_as_filled_and_a_new_one_does_not() {
    let mut rig = walled_pool();
    let old = rig.all::<Water>()[0];
    rig.world_mut().despawn(old);
    rig.floe().restore(saved_raft().0);
    rig.run(5);
    // Somewhat more than the snapshot had, so that a second filling would show.
    rig.spawn((Water::default(), WaterShape::cuboid(1.2, 3.0, 1.0), at(0.0, DEPTH / 2.0, 0.0)));
    rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2), at(0.0, 1.5, 0.0)));
    rig.run(5);
    assert_eq!(rig.count(), POOL + 8);
}

#[test]
fn a_saved_body_that_is_not_found_is_reported_once() {
    let mut rig = walled_pool();
    let errors = rig.listen::<WaterError>();
    rig.floe().restore(saved_raft().0);
    rig.run(200);
    let errors = errors();
    assert!(errors.len() == 1 && errors[0].message.contains("1 of the snapshot's bodies"), "{errors:?}");
}

#[test]
fn bodies_are_where_their_position_is() {
    let mut app = headless_app("assets");
    let sync =
        PhysicsTransformConfig { position_to_transform: false, transform_to_position: false, ..default() };
    app.insert_resource(sync).add_plugins(PhysicsPlugins::default());
    let mut rig = Rig::finish(app).pool();
    let start = (Position(Vec3::Y * 1.2), at(0.0, 5.0, 0.0));
    let body =
        rig.spawn((RigidBody::Dynamic, Collider::cuboid(0.6, 0.3, 0.5), ColliderDensity(500.0), start));
    let gauge = rig.spawn((WaterRay::new(Vec3::NEG_Y, 5.0), at(0.45, 1.0, 0.0), ChildOf(body)));
    rig.run(256);
    assert_near(rig.get::<Position>(body).y, AFLOAT, 0.06);
    assert_near(rig.get::<WaterRay>(gauge).hit().unwrap().distance, 1.0, 0.15);
}

#[test]
fn a_body_floats_by_its_density_at_any_gravity_scale_and_hovers_at_none() {
    for (scale, density, start, end) in
        [(2.5, 500.0, 0.8, AFLOAT), (0.4, 500.0, 0.8, AFLOAT), (0.4, 1500.0, 0.8, 0.15)]
    {
        let mut rig = walled_pool();
        let body = rig.spawn((raft(density), GravityScale(scale)));
        rig.put(body, Vec3::Y * start);
        let (height, speed) = rest(&mut rig, body);
        assert!((height - end).abs() < 0.06 && speed < 0.3, "{scale}: {height} m, {speed} m/s");
    }
    let mut rig = walled_pool();
    let mine = rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.15),
        ColliderDensity(600.0),
        GravityScale(0.0),
        at(0.0, 0.25, 0.0),
    ));
    rig.run(64);
    assert_near(rig.position(mine).y, 0.25, 0.1);
}

#[test]
fn the_water_meets_the_members_of_its_layers() {
    let (solid, ghost) = (CollisionLayers::from_bits(0b01, 0b01), CollisionLayers::from_bits(0b10, 0b01));
    for (layers, own, floats) in [
        (u32::MAX, ghost, true),
        (0b01, solid, true),
        (0b01, ghost, false),
        (u32::MAX, CollisionLayers::NONE, false),
    ] {
        let mut rig = walled_pool();
        let body = rig.spawn((raft(500.0), own));
        rig.run(1);
        rig.resource::<WaterSettings>().layers = layers;
        rig.run(100);
        assert_eq!(rig.position(body).y > 0.5, floats, "{own:?}");
    }
}
