//! Avian's bodies and the ice, through a shift of the origin and a change of spacing.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::{floe::Shape, prelude::*};

use crate::{
    bodies::{raft, walled_pool},
    rig::*,
    streaming::FAR,
};

/// With ice that is fast to one wall, a floe, and a raft.
fn wintry_pool() -> (Rig, Entity) {
    let mut rig = Rig::new();
    rig.insert_resource(config().capacity(10_000));
    rig.spawn((WaterCollider::tank(), WaterShape::cuboid(2.4, 2.0, 1.6), at(0.0, 1.0, 0.0)));
    rig.spawn((Water::default(), WaterShape::cuboid(2.4, DEPTH, 1.6), at(0.0, DEPTH / 2.0, 0.0)));
    let raft = rig.spawn((raft(400.0), WaterKey::named("raft")));
    rig.put(raft, vec3(0.7, 0.7, 0.0));
    rig.run(128);
    rig.floe().freeze(Shape::Cuboid { size: vec3(0.4, 2.0, 2.0) }, Vec3::X * -1.2);
    rig.floe().freeze(Shape::Cuboid { size: vec3(0.5, 0.4, 0.5) }, vec3(-0.3, DEPTH, 0.0));
    rig.run(20);
    assert_eq!(anchored(&mut rig), [false, true]);
    (rig, raft)
}

fn anchored(rig: &mut Rig) -> Vec<bool> {
    let mut kinds =
        Vec::from_iter(rig.all::<IcePiece>().iter().map(|&it| rig.get::<IcePiece>(it).is_anchored()));
    kinds.sort();
    kinds
}

#[test]
fn play_goes_on_as_before_after_a_shift() {
    let places = |shift: Option<bool>| {
        let (mut rig, raft) = wintry_pool();
        let (pieces, messages) = (rig.all::<IcePiece>(), rig.listen::<IceMessage>());
        let count = rig.count();
        if let Some(moves_ice_too) = shift {
            for &piece in pieces.iter().filter(|_| moves_ice_too) {
                let place = rig.position(piece);
                rig.put(piece, place - FAR);
            }
            rig.shift(FAR);
        }
        let origin = rig.floe().world().origin().as_vec3();
        let now = Vec::from_iter(pieces.iter().map(|&it| rig.position(it) + origin));
        rig.run(20);
        assert_eq!((messages(), rig.count()), (vec![], count));
        let later = pieces.iter().chain([&raft]).map(|&it| rig.get::<Position>(it).0 + origin);
        Vec::from_iter(now.into_iter().chain(later))
    };
    let wanted = places(None);
    for found in [false, true].map(Some).map(places) {
        assert!(found.iter().zip(&wanted).all(|(a, b)| a.distance(*b) < 0.01), "{found:?} {wanted:?}");
    }
}

#[test]
fn a_shift_leaves_a_pool_of_avians_colliders_asleep() {
    let mut rig = walled_pool();
    rig.fall_asleep();
    for to in [FAR, -FAR] {
        rig.shift(to);
        for _ in 0..6 {
            rig.run(1);
            assert_eq!(rig.sleeping(), POOL);
        }
    }
}

#[test]
fn a_snapshot_opens_at_another_spacing_with_its_ice_and_bodies() {
    let (mut rig, raft) = wintry_pool();
    let (snapshot, errors) = (rig.save(), rig.listen::<WaterError>());
    let (floating, ice) = (rig.position(raft), rig.floe().world().report().frozen() as f32 * SPACING.powi(3));
    for spacing in [0.07_f32, 0.12] {
        rig.put(raft, Vec3::Y * 5.0);
        rig.resource::<WaterConfig>().spacing = spacing;
        rig.floe().restore(snapshot.clone());
        rig.run(2);
        assert!(rig.position(raft).distance(floating) < 0.05);
        let inside = |position: Vec3| position.x.abs() < 1.2 && position.z.abs() < 0.8 && position.y > 0.0;
        assert!(rig.particles().iter().all(|particle| inside(particle.position)));
        rig.run(64);
        assert_near(rig.count() as f32 * spacing.powi(3), 2.4 * DEPTH * 1.6, 0.1);
        assert_near(rig.floe().world().report().frozen() as f32 * spacing.powi(3), ice, 0.2 * ice);
        assert_near(rig.position(raft).y, floating.y, SPACING);
        assert_eq!((anchored(&mut rig), errors()), (vec![false, true], vec![]), "{spacing}");
    }
}
