//! Made-up bodies of water.

use floe::DrawParticle;
use floe_render::StillWater;
use glam::{IVec3, Vec3};

pub const SPACING: f32 = 0.05;

/// The half width and the depth of [`pool`], m.
pub const HALF_WIDTH: f32 = 0.8;
pub const LEVEL: f32 = 0.3;

/// From -0.5 to 0.5 on each axis, and the same for the same `key`.
pub fn scatter(key: usize) -> Vec3 {
    let mixed =
        (0..3).fold(key as u64 + 1, |bits, _| (bits ^ (bits >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    Vec3::from_array([16, 32, 48].map(|shift| f32::from((mixed >> shift) as u16) / 65536.0 - 0.5))
}

/// Still particles that fill a box, each up to 0.15 spacings off its lattice site on each axis.
pub fn block(low: Vec3, high: Vec3) -> Vec<DrawParticle> {
    let count = ((high - low) / SPACING).round().as_ivec3();
    let particle = |index: i32| {
        let site = IVec3::new(index % count.x, index / count.x % count.y, index / (count.x * count.y));
        DrawParticle::new(low + (site.as_vec3() + 0.5 + 0.3 * scatter(index as usize)) * SPACING, Vec3::ZERO)
    };
    (0..count.element_product()).map(particle).collect()
}

/// A calm, square pool on the floor.
pub fn pool() -> Vec<DrawParticle> {
    block(Vec3::new(-HALF_WIDTH, 0.0, -HALF_WIDTH), Vec3::new(HALF_WIDTH, LEVEL, HALF_WIDTH))
}

/// A ball of still particles.
pub fn ball(centre: Vec3, radius: f32) -> Vec<DrawParticle> {
    let mut particles = block(centre - radius, centre + radius);
    particles.retain(|it| it.position.distance(centre) < radius);
    particles
}

/// The same particles, all at a velocity, m/s.
pub fn flowing(particles: &[DrawParticle], velocity: Vec3) -> Vec<DrawParticle> {
    particles.iter().map(|it| DrawParticle::new(it.position, velocity)).collect()
}

/// The pool, with its two halves running into each other.
pub fn clash() -> Vec<DrawParticle> {
    let running =
        |it: DrawParticle| DrawParticle::new(it.position, Vec3::NEG_X * 2.0 * it.position.x.signum());
    pool().into_iter().map(running).collect()
}

/// The same particles as one piece of ice.
pub fn frozen(particles: &[DrawParticle]) -> Vec<DrawParticle> {
    particles.iter().map(|particle| particle.frozen(7, particle.position)).collect()
}

/// The pool, with still waves along x.
pub fn waves() -> Vec<DrawParticle> {
    let lifted =
        |it: DrawParticle| it.position.with_y(it.position.y * (1.0 + 0.12 * (12.0 * it.position.x).sin()));
    pool().into_iter().map(|it| DrawParticle::new(lifted(it), Vec3::ZERO)).collect()
}

/// The same particles, as the liquid of this number where `is_of` their position.
pub fn partly(particles: &[DrawParticle], liquid: u8, is_of: impl Fn(Vec3) -> bool) -> Vec<DrawParticle> {
    particles.iter().map(|&it| if is_of(it.position) { it.with_liquid(liquid) } else { it }).collect()
}

/// The same particles at a temperature, °C.
pub fn heated(particles: &[DrawParticle], celsius: f32) -> Vec<DrawParticle> {
    particles.iter().map(|it| it.with_temperature(celsius)).collect()
}

/// The same particles, `offset` metres away.
pub fn moved(particles: &[DrawParticle], offset: Vec3) -> Vec<DrawParticle> {
    let mut particles = particles.to_vec();
    particles.iter_mut().for_each(|it| it.position += offset);
    particles
}

pub fn bounds(particles: &[DrawParticle]) -> (Vec3, Vec3) {
    particles
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(min, max), it| (min.min(it.position), max.max(it.position)))
}

/// The same particles, asleep.
pub fn island(id: u64, particles: &[DrawParticle]) -> StillWater {
    let copy = particles.to_vec();
    StillWater::new(id, bounds(particles), particles.len() as u32, move || copy.clone())
}
