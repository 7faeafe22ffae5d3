//! Either backend, and what every suite measures in its particles.

use std::sync::LazyLock;

use floe::{Gpu, Headless, Particle, Shape, Water, World, glam::Vec3};

/// Runs each of these functions of a [`Backend`] as two tests.
macro_rules! on_both_backends {
    ($($test:ident),+ $(,)?) => {
        mod cpu {
            $(#[test] fn $test() { super::$test(crate::rig::Backend::Cpu) })+
        }
        mod gpu {
            $(#[test] fn $test() { super::$test(crate::rig::Backend::Gpu) })+
        }
    };
}

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_at_default_limits().unwrap());

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    Cpu,
    Gpu,
}

impl Backend {
    pub fn start(self, world: World) -> Headless {
        match self {
            Self::Cpu => Headless::cpu(world),
            Self::Gpu => Headless::gpu(world, &GPU).unwrap(),
        }
    }
}

/// Water between two corners.
pub fn block(low: Vec3, high: Vec3) -> Water {
    Water::new(Shape::Cuboid { size: high - low }).at(low.midpoint(high))
}

/// Runs some ticks, and returns the particles in order of their ids.
pub fn run(water: &mut Headless, ticks: u32) -> Vec<Particle> {
    (0..ticks).for_each(|_| water.step().unwrap());
    let mut particles = water.particles().unwrap();
    assert!(particles.iter().all(|particle| particle.position.is_finite() && particle.velocity.is_finite()));
    particles.sort_by_key(|particle| particle.id);
    particles
}

pub fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    assert!(!particles.is_empty());
    (particles.iter().map(|particle| f64::from(of(particle))).sum::<f64>() / particles.len() as f64) as f32
}

pub fn most(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).reduce(f32::max).expect("there is water")
}

pub fn rms_speed(particles: &[Particle]) -> f32 {
    mean(particles, |particle| particle.velocity.length_squared()).sqrt()
}

pub fn fastest(particles: &[Particle]) -> f32 {
    most(particles, |particle| particle.velocity.length())
}
