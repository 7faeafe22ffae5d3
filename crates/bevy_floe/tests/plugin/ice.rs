//! Ice becomes Avian's colliders.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_floe::{floe::Shape, prelude::*};

use crate::{
    bodies::{raft, walled_pool},
    rig::*,
};

fn frozen_pool() -> Rig {
    let mut rig = walled_pool();
    rig.spawn((Heat::new(-40.0), WaterShape::cuboid(2.0, 2.0, 2.0)));
    rig.run(30);
    rig
}

#[test]
fn a_character_walks_over_a_frozen_pool() {
    let mut rig = frozen_pool();
    let walk = |mover: MoveAndSlide| {
        let (shape, mut position) = (Collider::capsule(0.1, 0.2), vec3(-0.4, 0.9, 0.0));
        for _ in 0..50 {
            let (velocity, step) = (vec3(1.0, -1.0, 0.0), Duration::from_millis(16));
            let (config, filter) = (MoveAndSlideConfig::default(), SpatialQueryFilter::default());
            let accept = |_: MoveAndSlideHitData| MoveAndSlideHitResponse::Accept;
            position = mover
                .move_and_slide(&shape, position, Quat::IDENTITY, velocity, step, &config, &filter, accept)
                .position;
        }
        position
    };
    let end = rig.world_mut().run_system_once(walk).unwrap();
    assert_near(end.x, 0.4, 0.06);
    assert_near(end.y, DEPTH + 0.2, 0.06);
}

#[test]
fn a_collider_grows_with_its_piece() {
    let mut rig = walled_pool();
    let solid_at = |rig: &mut Rig, x: f32| {
        let down =
            move |space: SpatialQuery| space.cast_ray(vec3(x, 1.0, 0.0), Dir3::NEG_Y, 9.0, true, &default());
        1.0 - rig.world_mut().run_system_once(down).unwrap().unwrap().distance
    };
    for (length, at_far_end) in [(0.8, 0.0), (2.4, DEPTH)] {
        rig.floe().freeze(Shape::Cuboid { size: vec3(length, 2.0, 2.0) }, Vec3::X * -0.6);
        rig.run(8);
        assert_near(solid_at(&mut rig, -0.45), DEPTH, 0.06);
        assert_near(solid_at(&mut rig, 0.45), at_far_end, 0.06);
    }
    let stone = rig.spawn((RigidBody::Dynamic, Collider::cuboid(0.2, 0.2, 0.2), at(0.4, 0.8, 0.0)));
    rig.run(32);
    assert_near(rig.position(stone).y, DEPTH + 0.1, 0.06);
}

#[test]
fn a_stone_rests_on_ice_until_it_melts() {
    let mut rig = frozen_pool();
    let (pieces, messages) = (rig.all::<IcePiece>(), rig.listen::<IceMessage>());
    assert!(!pieces.is_empty() && pieces.iter().all(|&piece| rig.get::<RigidBody>(piece).is_static()));
    let stone = rig.spawn(raft(2500.0));
    rig.run(64);
    assert_near(rig.position(stone).y, DEPTH + 0.15, 0.05);

    let frost = rig.all::<Heat>()[0];
    rig.world_mut().despawn(frost);
    rig.floe().melt_all();
    rig.run(128);
    assert!(rig.position(stone).y < 0.3);
    let told = messages();
    assert!(
        pieces
            .iter()
            .all(|&piece| told.contains(&IceMessage::Gone(piece)) && rig.world().get_entity(piece).is_err())
    );
}

#[test]
fn despawning_a_piece_removes_its_ice() {
    let mut rig = frozen_pool();
    let [piece] = rig.all::<IcePiece>()[..] else { panic!("there is not one piece") };
    rig.world_mut().despawn(piece);
    rig.run(10);
    assert!(rig.count() == 0 && rig.all::<IcePiece>().is_empty());
}

#[test]
fn a_sheet_of_ice_breaks_under_a_weight_that_is_too_much_for_it() {
    // A sheet 0.1 m thick bears about 20 kN.
    for (kilograms, breaks) in [(1000.0, false), (4000.0, true)] {
        let mut rig = Rig::new();
        rig.spawn((WaterCollider::tank(), WaterShape::cuboid(3.0, 2.0, 3.0), at(0.0, 1.0, 0.0)));
        rig.spawn((Water::default(), WaterShape::cuboid(3.0, 0.4, 3.0), at(0.0, 0.2, 0.0)));
        rig.run(2);
        rig.floe().freeze(Shape::Cuboid { size: vec3(4.0, 0.2, 4.0) }, Vec3::Y * 0.4);
        rig.run(10);
        let heard = rig.listen::<IceBroke>();
        let weight = rig.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(0.4, 0.4, 0.4),
            ColliderDensity(kilograms / 0.064),
            at(0.1, 0.61, 0.0),
        ));
        rig.run(64);
        assert_eq!((rig.position(weight).y < 0.4, !heard().is_empty()), (breaks, breaks), "{kilograms} kg");
    }
}

#[test]
fn free_ice_rises_and_comes_back_with_a_snapshot() {
    let mut rig = walled_pool();
    rig.resource::<WaterSettings>().ice_density = 500.0;
    rig.floe().freeze(Shape::Cuboid { size: vec3(0.6, 0.2, 0.4) }, Vec3::Y * 0.3);
    rig.run(160);
    let centre = |rig: &mut Rig| {
        let [piece] = rig.all::<IcePiece>()[..] else { panic!("there is not one piece") };
        assert!(rig.get::<RigidBody>(piece).is_dynamic() && rig.world().entity(piece).contains::<Collider>());
        rig.get::<Transform>(piece).transform_point(rig.get::<IcePiece>(piece).mass().centre())
    };
    let afloat = centre(&mut rig);
    assert_near(afloat.y, DEPTH - 0.02, 0.07);

    let snapshot = rig.save();
    rig.floe().reset();
    rig.run(2);
    assert!(rig.all::<IcePiece>().is_empty());
    rig.floe().restore(snapshot);
    rig.run(2);
    assert_near(centre(&mut rig).distance(afloat), 0.0, 0.03);
}

#[test]
fn ice_holds_a_crate_that_it_has_closed_around() {
    let mut rig = walled_pool();
    let body = rig.spawn(raft(600.0));
    rig.run(128);
    rig.floe().freeze_all();
    rig.run(10);
    let caught = rig.position(body);
    rig.world_mut().entity_mut(body).insert(ConstantLinearAcceleration(Vec3::Y * 20.0));
    rig.run(32);
    assert_near(rig.position(body).distance(caught), 0.0, 0.02);
    rig.floe().melt_all();
    rig.run(48);
    assert!(rig.position(body).y > caught.y + 0.5);
}

/// Avian's bookkeeping is easily upset by bodies that change kind, shape and joints while they touch.
#[test]
fn crates_survive_ice_that_keeps_growing_breaking_loose_and_melting() {
    let mut rig = walled_pool();
    let errors = rig.listen::<WaterError>();
    let sources = [-40.0, 90.0].map(|celsius| rig.spawn((Heat::new(celsius), WaterShape::sphere(0.4))));
    let (mut crates, mut most_welds, mut kinds) = (Vec::new(), 0, Vec::new());
    for tick in 0..900 {
        let (sin, cos) = (tick as f32 * 0.023).sin_cos();
        rig.put(sources[0], vec3(0.5 * cos, 0.55, 0.3 * sin));
        rig.put(sources[1], vec3(-0.5 * cos, 0.45 + 0.3 * sin, -0.4 * sin));
        if tick % 40 == 0 {
            let place = at(0.3 * sin, 1.1, 0.2 * cos);
            crates.push(rig.spawn((
                RigidBody::Dynamic,
                Collider::cuboid(0.25, 0.25, 0.25),
                ColliderDensity(600.0),
                place,
            )));
        }
        // A raft forms, freezes fast, is cut loose, and melts.
        match tick % 300 {
            150 => rig.floe().melt_all(),
            160 => rig.floe().freeze(Shape::Sphere { radius: 0.3 }, Vec3::Y * DEPTH),
            200 => rig.floe().freeze_all(),
            230 => {
                let walls =
                    [(Vec3::X, 0.6), (Vec3::NEG_X, 0.6), (Vec3::Z, 0.5), (Vec3::NEG_Z, 0.5), (Vec3::Y, 0.0)];
                for (side, distance) in walls {
                    rig.floe().melt(Shape::Cuboid { size: 4.0 - 3.6 * side.abs() }, side * distance);
                }
            }
            _ => {}
        }
        if crates.len() > 5 {
            rig.world_mut().despawn(crates.remove(0));
        }
        rig.run(1);
        most_welds = most_welds.max(rig.all::<FixedJoint>().len());
        kinds.extend(rig.all::<IcePiece>().into_iter().map(|piece| *rig.get::<RigidBody>(piece)));
    }
    assert!(most_welds > 0);
    assert!(kinds.contains(&RigidBody::Static) && kinds.contains(&RigidBody::Dynamic));
    assert!(crates.iter().all(|&body| rig.position(body).length() < 5.0));
    assert_eq!(errors(), []);
    rig.floe().reset();
    rig.run(2);
    assert!(rig.all::<FixedJoint>().is_empty());
}
