//! Seeded clouds of points for the geometry's tests.

use glam::{IVec3, Quat, Vec3, vec3};

/// A linear congruential generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        vec3(self.signed(), self.signed(), self.signed())
    }
}

/// A lattice that fills a box about the origin, each point moved by up to `jitter` along each axis.
pub fn block(size: Vec3, jitter: f32) -> Vec<Vec3> {
    let (mut random, counts) = (Random::new(7), size.as_ivec3());
    let cell = |k: i32| IVec3::new(k / counts.z / counts.y, k / counts.z % counts.y, k % counts.z).as_vec3();
    (0..counts.element_product()).map(|k| cell(k) + 0.5 - size / 2.0 + random.vector() * jitter).collect()
}

pub fn carved(size: Vec3, jitter: f32, keep: impl Fn(Vec3) -> bool) -> Vec<Vec3> {
    block(size, jitter).into_iter().filter(|&point| keep(point)).collect()
}

/// A turn that lines up with no axis.
pub fn askew() -> Quat {
    Quat::from_scaled_axis(vec3(0.5, -0.3, 0.7))
}

/// Shapes that are hard in different ways, each on a lattice and also disordered, turned and far away.
pub fn shapes() -> Vec<(String, Vec<Vec3>)> {
    let mut shapes = Vec::new();
    for (jitter, turn, shift) in
        [(0.0, Quat::IDENTITY, Vec3::ZERO), (0.2, askew(), vec3(4000.3, -70.6, -2500.1))]
    {
        let cube = Vec3::splat(20.0);
        let ring = |point: Vec3| (7.0..10.0).contains(&point.length());
        let plain = [
            ("point", block(Vec3::ONE, jitter)),
            ("rod", block(vec3(40.0, 1.0, 1.0), jitter)),
            ("sheet", block(vec3(20.0, 1.0, 20.0), jitter)),
            ("washer", carved(vec3(20.0, 1.0, 20.0), jitter, ring)),
            ("slab", block(vec3(36.0, 4.0, 20.0), jitter)),
            ("ball", carved(cube, jitter, |point| point.length() < 9.0)),
            ("bowl", carved(cube, jitter, |point| ring(point) && point.y < 0.0)),
            ("bubble", carved(cube, jitter, ring)),
            ("overhang", carved(cube.with_z(8.0), jitter, |point| point.x < -6.0 || point.y.abs() > 7.0)),
        ];
        shapes.extend(plain.map(|(name, points)| {
            (
                format!("{name}, jitter {jitter}"),
                points.into_iter().map(|point| turn * point + shift).collect(),
            )
        }));
    }
    shapes
}

pub fn distance_to_nearest(place: Vec3, points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.distance_squared(place)).fold(f32::INFINITY, f32::min).sqrt()
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
