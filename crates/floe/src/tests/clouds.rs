//! Particles in arrangements that the public API would not make. Lengths are in spacings.

use std::array;

use glam::{IVec3, Vec3};
use proptest::{array::uniform3, collection::vec, prelude::*};

use crate::{
    World,
    particles::{PressureState, Record},
};

pub const SPACING: f32 = 0.05;

/// Three numbers from -1 to 1 that look random.
pub fn noise(seed: u32) -> Vec3 {
    Vec3::from(array::from_fn(|axis| {
        let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mix(mix(mix(3 * u64::from(seed) + axis as u64 + 1))) >> 40) as f32 / (1 << 23) as f32 - 1.0
    }))
}

/// A lattice up from the origin, each point moved by up to `jitter` along each axis.
pub fn cube(side: u32, pitch: f32, jitter: f32) -> Vec<Vec3> {
    let site = |k: u32| Vec3::from([k % side, k / side % side, k / side / side].map(|at| at as f32));
    (0..side.pow(3)).map(|k| (site(k) + 0.5) * pitch + noise(k) * jitter).collect()
}

/// Clumps of any density: on top of each other, side by side, or a kilometre apart.
pub fn clumps() -> impl Strategy<Value = Vec<Vec3>> {
    let reach = prop_oneof![Just(0.0_f32), Just(8.0), Just(150.0), Just(20_000.0)];
    let clump = (uniform3(-1.0..1.0_f32), uniform3(0.0..7.0_f32), 1..120_u32, 0..1_u32 << 30);
    (uniform3(reach), vec(clump, 1..10)).prop_map(|(reach, clumps)| {
        let points = |(centre, half, count, seed): ([f32; 3], [f32; 3], u32, u32)| {
            (0..count)
                .map(move |k| Vec3::from(centre) * Vec3::from(reach) + noise(seed + k) * Vec3::from(half))
        };
        clumps.into_iter().flat_map(points).collect()
    })
}

/// Queues particles for the next tick, with their indices as ids; `velocity` is in spacings/s.
pub fn inject(world: &mut World, points: &[Vec3], velocity: impl Fn(u32) -> Vec3) {
    for (id, &point) in (0..).zip(points) {
        let position = world.config.scale.moved(IVec3::ZERO, point);
        world.state.spawned.push(Record {
            position,
            id,
            velocity: velocity(id),
            density: 1.0,
            // With the highest limit, a floor that has just appeared eases nothing.
            pressure_state: PressureState::default().with_limit(u32::MAX, 0),
            ..Record::default()
        });
    }
}
