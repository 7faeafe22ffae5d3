//! Ice that is shattered, blasted or removed, or that cannot bear itself.

use floe::{
    Headless, IceEvent, Shape, Water,
    glam::{Vec3, vec3},
};

use crate::{engine::Engine, rig::*};

on_both_backends!(a_call_shatters_a_region_and_tells_where, a_piece_can_be_removed);

const MIDDLE: Vec3 = vec3(1.5, 1.1, 1.3);

/// A sheet of 1,560 particles from wall to wall, in weightlessness.
fn sheet(backend: Backend, strength: f32) -> (Headless, Engine) {
    let mut world = tank(builder(), vec3(3.0, 3.0, 2.6));
    change(&mut world, |settings| (settings.gravity, settings.ice_strength) = (Vec3::ZERO, strength));
    world.add_water(&Water::new(cuboid(vec3(3.0, 0.2, 2.6))).at(MIDDLE).temperature(-20.0)).unwrap();
    let (mut water, mut engine) = (backend.start(world), Engine::default());
    engine.run(&mut water, 8);
    (water, engine)
}

fn floes(water: &Headless) -> usize {
    water.world().ice_pieces().filter(|piece| !piece.is_anchored()).count()
}

fn a_call_shatters_a_region_and_tells_where(backend: Backend) {
    let (mut water, mut engine) = sheet(backend, f32::INFINITY);
    let (before, piece) = (run(&mut water, 0), water.world().ice_pieces().next().unwrap().id());
    water.world_mut().shatter(&Shape::Sphere { radius: 0.9 }, MIDDLE).unwrap();
    engine.run(&mut water, 6);
    assert!(floes(&water) >= 2 && water.world().ice_pieces().any(|it| it.id() == piece && it.is_anchored()));
    let told = engine
        .events
        .iter()
        .filter_map(|(_, event)| if let IceEvent::Broke(it) = event { Some(it) } else { None });
    let [broke] = told.collect::<Vec<_>>()[..] else { panic!("{:?}", engine.events) };
    assert!(broke.piece == piece && broke.position.distance(MIDDLE) < SPACING, "{broke:?}");
    assert_in("radius", broke.radius, 0.8..0.95);
    let after = run(&mut water, 0);
    assert!(after.len() == before.len() && frozen(&after) > 1300);
    assert!(
        before
            .iter()
            .zip(&after)
            .all(|(then, now)| then.position.distance(MIDDLE) < 0.91 || then.position == now.position)
    );
}

fn a_piece_can_be_removed(backend: Backend) {
    let (mut water, mut engine) = sheet(backend, 2e6);
    let piece = water.world().ice_pieces().next().unwrap().id();
    assert!(water.world_mut().remove_ice(piece) && !water.world_mut().remove_ice(piece));
    engine.run(&mut water, 6);
    assert!(matches!(engine.events.last(), Some((_, IceEvent::Gone(id))) if *id == piece));
    assert!(run(&mut water, 0).is_empty() && water.finish().unwrap().drained() == 1560);
}

#[test]
fn a_blast_cracks_ice_unless_that_is_too_strong_for_it() {
    for (speed, strength, breaks) in [(8.0, 2e6, true), (0.3, 2e6, false), (8.0, f32::INFINITY, false)] {
        let (mut water, mut engine) = sheet(Backend::Cpu, strength);
        water.world_mut().blast(MIDDLE - Vec3::Y * 0.3, 1.1, speed).unwrap();
        engine.run(&mut water, 6);
        assert_eq!(floes(&water) > 0, breaks, "{speed} m/s against {strength} Pa");
        assert!(engine.bodies.values().all(|floe| floe.velocity.y > 0.3), "{:?}", engine.bodies);
    }
}

#[test]
fn a_long_ledge_falls_under_its_own_weight_unless_water_bears_it() {
    for (length, is_afloat, stands) in [(4.0, false, true), (20.0, false, false), (20.0, true, true)] {
        let mut world = tank(builder().capacity(8000), vec3(21.0, 2.0, 0.5));
        world
            .set_collider(0, wall(Vec3::ZERO, vec3(21.0, 2.0, 0.5)).hollow(true).anchors_ice(false))
            .unwrap();
        world.set_collider(1, wall(Vec3::NEG_X, vec3(0.01, 2.0, 0.5))).unwrap();
        world.add_water(&block(vec3(0.01, 0.3, 0.0), vec3(length, 0.5, 0.5)).temperature(-20.0)).unwrap();
        if is_afloat {
            world.add_water(&block(Vec3::ZERO, vec3(21.0, 0.3, 0.5)).temperature(0.1)).unwrap();
        }
        let (mut water, mut engine) = (Backend::Cpu.start(world), Engine::default());
        engine.run(&mut water, 90);
        let has_broken = engine.events.iter().any(|(_, event)| matches!(event, IceEvent::Broke(_)));
        assert_eq!(has_broken, !stands, "{length} m");
    }
}
