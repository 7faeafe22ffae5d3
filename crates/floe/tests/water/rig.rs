//! Small worlds, and what to measure in them.

use floe::{
    Collider, Drain, Emitter, Particle, Settings, Shape, World, WorldBuilder,
    glam::{Vec3, vec3},
};

pub use crate::common::*;

pub const SPACING: f32 = 0.1;
pub const G: f32 = 9.81;

impl Backend {
    pub fn other(self) -> Self {
        match self {
            Self::Cpu => Self::Gpu,
            Self::Gpu => Self::Cpu,
        }
    }
}

pub fn builder() -> WorldBuilder {
    World::builder(SPACING).capacity(4000)
}

pub fn cuboid(size: Vec3) -> Shape {
    Shape::Cuboid { size }
}

/// A solid between two corners.
pub fn wall(low: Vec3, high: Vec3) -> Collider {
    Collider::new(cuboid(high - low)).at(low.midpoint(high))
}

/// A closed tank from the origin to `size`, under key 0.
pub fn tank(builder: WorldBuilder, size: Vec3) -> World {
    let mut world = builder.build().unwrap();
    world.set_collider(0, wall(Vec3::ZERO, size).hollow(true)).unwrap();
    world
}

/// A tank with water from the origin to `filled`.
pub fn pool(size: Vec3, filled: Vec3) -> World {
    let mut world = tank(builder(), size);
    world.add_water(&block(Vec3::ZERO, filled)).unwrap();
    world
}

/// A level that keeps every stage busy: a dam breaks past a rock, under a tap and a spring, over a drain.
pub fn busy_level(builder: WorldBuilder) -> World {
    let mut world = tank(builder, vec3(2.0, 2.0, 0.8));
    world.set_collider(1, Collider::new(Shape::Sphere { radius: 0.25 }).at(vec3(1.1, 0.1, 0.3))).unwrap();
    world.set_emitter(2, Emitter::nozzle(0.12, 0.13).at(vec3(1.5, 1.2, 0.4))).unwrap();
    world.set_emitter(3, Emitter::volume(cuboid(Vec3::splat(0.3)), 0.1).at(vec3(0.7, 0.3, 0.4))).unwrap();
    world.set_drain(4, Drain::new(cuboid(Vec3::splat(0.4))).at(vec3(1.6, 0.0, 0.4))).unwrap();
    world
}

pub fn busy_world(builder: WorldBuilder) -> World {
    let mut world = busy_level(builder);
    world.add_water(&block(Vec3::ZERO, vec3(0.8, 1.2, 0.8))).unwrap();
    world
}

pub fn change(world: &mut World, edit: impl FnOnce(&mut Settings)) {
    let mut settings = world.settings().clone();
    edit(&mut settings);
    world.set_settings(settings).unwrap();
}

/// The depth of a pool on a floor at zero.
pub fn level(particles: &[Particle]) -> f32 {
    2.0 * mean(particles, |particle| particle.position.y)
}

pub fn is_within(particles: &[Particle], low: Vec3, high: Vec3) -> bool {
    particles.iter().all(|particle| particle.position.cmpgt(low).all() && particle.position.cmplt(high).all())
}

#[track_caller]
pub fn assert_in(name: &str, value: f32, range: std::ops::Range<f32>) {
    assert!(range.contains(&value), "{name} is {value}, outside {range:?}");
}
