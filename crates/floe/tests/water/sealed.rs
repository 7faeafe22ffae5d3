//! Nothing passes the wall of a sealed container, even where a host's contacts fail. The engine has none.

use floe::{
    Collider, Particle, Pause, Shape, Water, World,
    glam::{Vec3, vec3},
};

use crate::{engine::Engine, rig::*};

on_both_backends!(
    ice_driven_into_a_wall_melts_on_its_own_side,
    a_container_takes_its_paused_water_along,
    a_container_carries_its_water_through_a_fixed_block,
);

/// How far a point is outside a container, in metres.
type Beyond = fn(Vec3) -> f32;

/// Containers at the origin whose walls cross the x axis at ±0.5 m.
const CONTAINERS: [(Shape, Beyond); 4] = [
    (Shape::Cuboid { size: Vec3::ONE }, |at| at.abs().max_element() - 0.5),
    (Shape::Sphere { radius: 0.5 }, |at| at.length() - 0.5),
    (Shape::Cylinder { radius: 0.5, height: 1.0 }, |at| at.with_y(0.0).length().max(at.y.abs()) - 0.5),
    (Shape::Capsule { radius: 0.5, height: 0.4 }, |at| at.with_y((at.y.abs() - 0.2).max(0.0)).length() - 0.5),
];

/// A container under key 0, and 64 weightless particles.
fn drop_and(container: &Shape, position: Vec3, velocity: Vec3) -> World {
    let mut world = builder().build().unwrap();
    change(&mut world, |settings| settings.gravity = Vec3::ZERO);
    world.set_collider(0, Collider::new(container.clone()).hollow(true)).unwrap();
    world.add_water(&Water::new(cuboid(Vec3::splat(0.4))).at(position).velocity(velocity)).unwrap();
    world
}

fn inside(particles: &[Particle], beyond: impl Fn(Vec3) -> f32) -> usize {
    assert_eq!(particles.len(), 64);
    particles.iter().filter(|particle| beyond(particle.position) < 0.0).count()
}

fn ice_driven_into_a_wall_melts_on_its_own_side(backend: Backend) {
    for (container, beyond) in CONTAINERS {
        for (x, held) in [(0.0, 64), (-1.0, 0)] {
            let mut world = drop_and(&container, Vec3::X * x, Vec3::X * 2.0);
            world.freeze_all();
            let (mut water, mut engine) = (backend.start(world), Engine::default());
            for tick in 0..40 {
                if tick == 21 {
                    let overlap = engine.bodies.values().next().unwrap().centre().x + 0.2 - (x + 0.5);
                    assert_in("how far the host has it through the wall", overlap, 0.15..0.4);
                    water.world_mut().melt_all();
                }
                engine.run(&mut water, 1);
                assert_eq!(inside(&run(&mut water, 0), beyond), held, "{container:?} from {x}, tick {tick}");
            }
            let melted = run(&mut water, 0);
            assert!(melted.iter().all(|particle| !particle.frozen));
            assert_in("speed", rms_speed(&melted), 0.0..8.0);
        }
    }
}

fn a_container_takes_its_paused_water_along(backend: Backend) {
    for (container, beyond) in CONTAINERS {
        let mut world = drop_and(&container, Vec3::ZERO, Vec3::ZERO);
        world.set_pause(1, Pause::new(cuboid(Vec3::splat(9.0)))).unwrap();
        let mut water = backend.start(world);
        for tick in 1..=20 {
            if tick == 11 {
                assert_eq!(water.world().report().paused(), 64);
                water.world_mut().remove_pause(1);
            }
            let centre = Vec3::X * 0.05 * tick as f32;
            water.world_mut().move_collider(0, centre).unwrap();
            assert_eq!(
                inside(&run(&mut water, 1), |at| beyond(at - centre)),
                64,
                "{container:?}, tick {tick}"
            );
        }
    }
}

fn a_container_carries_its_water_through_a_fixed_block(backend: Backend) {
    for (container, beyond) in CONTAINERS {
        let mut world = drop_and(&container, Vec3::ZERO, Vec3::ZERO);
        world.set_collider(1, wall(vec3(0.3, -2.0, -2.0), vec3(0.6, 2.0, 2.0))).unwrap();
        let mut water = backend.start(world);
        for tick in 1..=30 {
            let centre = Vec3::X * 0.05 * tick as f32;
            water.world_mut().move_collider(0, centre).unwrap();
            assert_eq!(
                inside(&run(&mut water, 1), |at| beyond(at - centre)),
                64,
                "{container:?}, tick {tick}"
            );
        }
    }
}
