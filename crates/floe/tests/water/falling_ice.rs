//! Ice keeps its motion and its volume as it forms, and all of it falls.

use floe::{
    Heat, Water, World,
    glam::{Vec3, vec3},
};

use crate::{engine::Engine, rig::*};

on_both_backends!(
    water_that_freezes_in_flight_flies_on,
    a_dam_of_any_size_seals,
    water_that_rams_ice_sets_at_its_own_density
);

fn water_that_freezes_in_flight_flies_on(backend: Backend) {
    let mut world = builder().build().unwrap();
    world.add_water(&Water::new(cuboid(Vec3::splat(0.5))).velocity(vec3(7.0, 3.0, -2.0))).unwrap();
    world.set_heat(0, Heat::new(cuboid(Vec3::splat(99.0)), -40.0)).unwrap();
    let (mut water, mut engine) = (backend.start(world), Engine::default());
    for tick in 1..=24 {
        engine.run(&mut water, 1);
        let (now, seconds) = (run(&mut water, 0), tick as f32 / 60.0);
        let centre = Vec3::from([0, 1, 2].map(|axis| mean(&now, |particle| particle.position[axis])));
        let wanted = vec3(7.0, 3.0 - G * seconds / 2.0, -2.0) * seconds;
        assert_in(&format!("miss at tick {tick}"), centre.distance(wanted), 0.0..0.06);
    }
    assert_eq!(engine.bodies.len(), 1);
}

fn a_dam_of_any_size_seals(backend: Backend) {
    for (height, width) in [(0.96, 0.5), (0.9, 0.56), (0.84, 0.44)] {
        let mut world = tank(builder(), vec3(2.0, 1.5, width));
        world.add_water(&block(vec3(0.8, 0.0, 0.0), vec3(1.2, height, width)).temperature(-20.0)).unwrap();
        world.add_water(&block(Vec3::ZERO, vec3(0.8, 0.7, width))).unwrap();
        assert_eq!(count(&run(&mut backend.start(world), 60), |at| at.x > 1.25), 0, "{height} by {width}");
    }
}

fn water_that_rams_ice_sets_at_its_own_density(backend: Backend) {
    let mut world = tank(World::builder(0.03).capacity(8000), vec3(3.0, 0.6, 0.24));
    world.add_water(&block(Vec3::ZERO, vec3(1.8, 0.24, 0.24)).velocity(Vec3::X * 5.0)).unwrap();
    world.set_heat(0, Heat::new(cuboid(Vec3::splat(2.0)), -40.0).at(Vec3::X * 2.9)).unwrap();
    let mut end = run(&mut backend.start(world), 20);
    end.retain(|particle| particle.frozen);
    // Water at rest has 33 particles within two spacings, and fewer at its surface.
    let near = |own: &floe::Particle| count(&end, |at| at.distance(own.position) < 0.0605) as f32;
    assert!(end.len() > 1000);
    assert_in("neighbours", mean(&end, near), 18.0..31.0);
}

#[test]
fn any_number_of_pieces_of_any_length_fall() {
    let cubes = (0..600).map(|at| (Vec3::splat(0.3), vec3((at % 25) as f32, 0.0, (at / 25) as f32)));
    for blocks in [cubes.collect(), vec![(vec3(130.0, 0.3, 0.3), Vec3::ZERO)]] {
        let mut world = builder().capacity(17_000).build().unwrap();
        for &(size, position) in &blocks {
            world.add_water(&Water::new(cuboid(size)).at(position).temperature(-20.0)).unwrap();
        }
        let (mut water, mut engine) = (Backend::Cpu.start(world), Engine::default());
        engine.run(&mut water, 30);
        assert_in("top", max_of(&run(&mut water, 0), |particle| particle.position.y), -1.25..-1.0);
        assert!(engine.bodies.len() >= blocks.len());
    }
}
