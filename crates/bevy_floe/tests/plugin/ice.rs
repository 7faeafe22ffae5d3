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
