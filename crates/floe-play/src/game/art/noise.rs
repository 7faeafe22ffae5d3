//! Repeatable randomness, so that a level looks the same every time.

use bevy::prelude::*;

fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

fn unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// A stream of random numbers.
#[derive(Default)]
pub struct Dice(u32);

impl Dice {
    /// The stream that belongs to a place.
    pub fn at(place: Vec2) -> Self {
        Self(scramble(place.x.to_bits()) ^ place.y.to_bits())
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        low + (high - low) * unit(scramble(self.0))
    }

    /// From `-reach` to `reach`.
    pub fn within(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.between(0.0, 1.0) < share
    }

    /// A point of the cube from -1 to 1.
    pub fn in_cube(&mut self) -> Vec3 {
        vec3(self.within(1.0), self.within(1.0), self.within(1.0))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.in_cube().normalize_or(Vec3::Y)
    }

    /// Places from `from` to `to`, about `gap` apart.
    pub fn along(&mut self, from: f32, to: f32, gap: f32) -> Vec<f32> {
        let first = from + gap * self.between(0.0, 1.0);
        std::iter::successors(Some(first), |x| Some(x + gap * self.between(0.5, 1.5)))
            .take_while(|&x| x < to)
            .collect()
    }
}

/// Smooth noise from 0 to 1 with features one unit wide, which repeats after `period` units.
pub fn tiling(point: Vec2, period: IVec2) -> f32 {
    let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
    let corner = |x, y| {
        let corner = (cell + ivec2(x, y)).rem_euclid(period).as_uvec2();
        unit(scramble(corner.x.wrapping_mul(0x1f12_3bb5) ^ corner.y.wrapping_mul(0x0591_1f57)))
    };
    let ease = within * within * (3.0 - 2.0 * within);
    corner(0, 0).lerp(corner(1, 0), ease.x).lerp(corner(0, 1).lerp(corner(1, 1), ease.x), ease.y)
}

/// Smooth noise from 0 to 1 with features one unit wide.
pub fn noise(point: Vec2) -> f32 {
    tiling(point, IVec2::splat(1 << 20))
}

/// Noise on a surface that may face any way.
pub fn mottle(point: Vec3) -> f32 {
    noise(point.xy() + point.z * vec2(0.53, 0.91))
}

/// Noise from 0 to 1 with ever finer detail.
pub fn fractal(point: Vec2, octaves: i32) -> f32 {
    let octave = |n| noise(point * 2.03_f32.powi(n) + 7.3 * n as f32) * 0.5_f32.powi(n + 1);
    (0..octaves).map(octave).sum::<f32>() / (1.0 - 0.5_f32.powi(octaves))
}

/// Eases from 0 at `from` to 1 at `to`.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
