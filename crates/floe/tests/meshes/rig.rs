//! Small worlds, and what to measure in them.

use floe::{Collider, Headless, Particle, Pose, Shape, Water, World, glam::Vec3};

pub use crate::common::*;

pub const SPACING: f32 = 0.05;

pub fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::Cuboid { size: Vec3::new(x, y, z) }
}

/// The colliders are under the keys 0, 1 and so on.
pub fn level(colliders: impl IntoIterator<Item = Collider>) -> World {
    let mut world = World::builder(SPACING).capacity(20_000).build().unwrap();
    for (key, collider) in (0u64..).zip(colliders) {
        world.set_collider(key, collider).unwrap();
    }
    world
}

pub fn flooded(colliders: impl IntoIterator<Item = Collider>, water: &Water) -> World {
    let mut world = level(colliders);
    assert!(world.add_water(water).unwrap() > 0);
    world
}

/// Moves a collider during one tick.
pub fn shove(water: &mut Headless, key: u64, pose: impl Into<Pose>) -> Vec<Particle> {
    water.world_mut().move_collider(key, pose).unwrap();
    run(water, 1)
}

pub fn count(particles: &[Particle], is_wanted: impl Fn(Vec3) -> bool) -> usize {
    particles.iter().filter(|particle| is_wanted(particle.position)).count()
}

/// The furthest that any particle is from its twin, in spacings.
pub fn difference(some: &[Particle], others: &[Particle]) -> f32 {
    assert_eq!(some.len(), others.len());
    some.iter().zip(others).map(|(a, b)| a.position.distance(b.position) / SPACING).fold(0.0, f32::max)
}
