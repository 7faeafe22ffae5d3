//! Small worlds, and what to measure in them.

use std::sync::LazyLock;

use floe::{Collider, Gpu, Headless, Particle, Pose, Shape, Water, World, glam::Vec3};

pub const SPACING: f32 = 0.05;

#[derive(Clone, Copy)]
pub enum Backend {
    Cpu,
    Gpu,
}

impl Backend {
    pub fn start(self, world: World) -> Headless {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_at_default_limits().unwrap());
        match self {
            Self::Cpu => Headless::cpu(world),
            Self::Gpu => Headless::gpu(world, &GPU).unwrap(),
        }
    }
}

pub fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::Cuboid { size: Vec3::new(x, y, z) }
}

/// Water between two corners.
pub fn block(low: Vec3, high: Vec3) -> Water {
    Water::new(Shape::Cuboid { size: high - low }).at(low.midpoint(high))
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

/// Runs some ticks, and returns the particles in the order of their ids.
pub fn run(water: &mut Headless, ticks: u32) -> Vec<Particle> {
    (0..ticks).for_each(|_| water.step().unwrap());
    let mut particles = water.particles().unwrap();
    particles.sort_by_key(|particle| particle.id);
    assert!(particles.iter().all(|particle| particle.position.is_finite() && particle.velocity.is_finite()));
    particles
}

/// Moves a collider during one tick.
pub fn shove(water: &mut Headless, key: u64, pose: impl Into<Pose>) -> Vec<Particle> {
    water.world_mut().move_collider(key, pose).unwrap();
    run(water, 1)
}

pub fn count(particles: &[Particle], is_wanted: impl Fn(Vec3) -> bool) -> usize {
    particles.iter().filter(|particle| is_wanted(particle.position)).count()
}

pub fn mean(particles: &[Particle], measure: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(measure).sum::<f32>() / particles.len() as f32
}

pub fn rms_speed(particles: &[Particle]) -> f32 {
    mean(particles, |particle| particle.velocity.length_squared()).sqrt()
}

pub fn top_speed(particles: &[Particle]) -> f32 {
    particles.iter().map(|particle| particle.velocity.length()).fold(0.0, f32::max)
}

/// The furthest that any particle is from its twin, in spacings.
pub fn difference(some: &[Particle], others: &[Particle]) -> f32 {
    assert_eq!(some.len(), others.len());
    some.iter().zip(others).map(|(a, b)| a.position.distance(b.position) / SPACING).fold(0.0, f32::max)
}
