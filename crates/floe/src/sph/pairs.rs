//! One particle and eight of its neighbours, in vector registers.

use bytemuck::{Pod, cast_slice};
use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::IVec3;

use super::kernel::SUPPORT;
use crate::neighbours::lanes::{Block, Vectors, gather};

pub struct Pairs<S: Simd> {
    /// From each neighbour to the particle, in position units.
    pub apart: Vectors<S>,
    /// The kernel's `u`.
    pub nearness: f32x8<S>,
    /// What follows the position in each neighbour's row.
    pub last_words: f32x8<S>,
}

impl<S: Simd> Pairs<S> {
    /// `rows` are of 16 bytes, and start with a position.
    #[inline(always)]
    pub fn new(simd: S, rows: &[impl Pod], block: &Block, own: IVec3, spacings_per_unit: f32) -> Self {
        let [x, y, z, last] = gather(simd, cast_slice(rows), block);
        let apart = Vectors([
            (i32x8::splat(simd, own.x) - x).to_float(),
            (i32x8::splat(simd, own.y) - y).to_float(),
            (i32x8::splat(simd, own.z) - z).to_float(),
        ]);
        let falloff = -(spacings_per_unit / SUPPORT).powi(2);
        Self { apart, nearness: apart.dot(apart).mul_add(falloff, 1.0).max(0.0), last_words: last.bitcast() }
    }
}

/// A polynomial whose constant term comes first.
#[inline(always)]
pub fn polynomial<S: Simd>([a, b, c, d, e]: [f32; 5], u: f32x8<S>) -> f32x8<S> {
    // Estrin's order has a shorter chain than Horner's.
    let square = u * u;
    square.mul_add(square.mul_add(e, u.mul_add(d, c)), u.mul_add(b, a))
}

/// Eight of the rows that are a vector and a number.
#[inline(always)]
pub fn gather_vectors<S: Simd>(simd: S, rows: &[impl Pod], block: &Block) -> (Vectors<S>, f32x8<S>) {
    let [x, y, z, last] = gather(simd, cast_slice(rows), block);
    (Vectors([x.bitcast(), y.bitcast(), z.bitcast()]), last.bitcast())
}
