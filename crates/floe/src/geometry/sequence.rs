//! Roberts's low-discrepancy sequence in three dimensions. It is in integers, so both backends agree.

use glam::{UVec3, Vec3};

/// Its step along each axis, as a share of 2³².
pub const SEQUENCE_X: u32 = 0xd1b5_4a33;
pub const SEQUENCE_Y: u32 = 0xabc9_8389;
pub const SEQUENCE_Z: u32 = 0x8cb9_2ba7;

/// A point within one of the origin along each axis.
#[inline]
pub fn scattered(index: u32) -> Vec3 {
    let steps = UVec3::new(SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z).wrapping_mul(UVec3::splat(index));
    steps.as_ivec3().as_vec3() / 2_f32.powi(31)
}

/// A number from 0 up to 1 that follows from two others as if by chance. The mix is Wellons's `lowbias32`.
#[inline]
pub fn chance(one: u32, other: u32) -> f32 {
    let mut bits = one.wrapping_mul(SEQUENCE_X) ^ other.wrapping_mul(SEQUENCE_Y);
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    (bits >> 8) as f32 / (1 << 24) as f32
}
