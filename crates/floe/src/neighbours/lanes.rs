//! Eight neighbours at a time.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use glam::Vec3;

pub const LANES: usize = 8;

/// The indices of eight neighbours.
pub type Block = [u32; LANES];

/// Eight vectors.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [f32x8<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([f32x8::splat(simd, 0.0); 3])
    }

    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self([f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        x.mul_add(a, y.mul_add(b, z * c))
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: Self, factor: f32x8<S>) {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        self.0 = [a.mul_add(factor, x), b.mul_add(factor, y), c.mul_add(factor, z)];
    }

    #[inline(always)]
    pub fn sum(self) -> Vec3 {
        let [x, y, z] = self.0;
        let (xy, zz) = (x.unzip_low(y) + x.unzip_high(y), z.split().0 + z.split().1);
        let (x, y) = xy.split();
        let (xy, zz) = (x.unzip_low(y) + x.unzip_high(y), zz.unzip_low(zz) + zz.unzip_high(zz));
        Vec3::from_slice(&(xy.unzip_low(zz) + xy.unzip_high(zz)).to_array())
    }
}

/// The four columns of eight rows.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, rows: &[[i32; 4]], block: &Block) -> [i32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [x, y, z, w] = avx2::gather(avx2, rows, block);
        return [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd), w.simd_into(simd)];
    }
    let picked = block.map(|index| rows[index as usize]);
    let first = fearless_simd::i32x4::load_four_interleaved(simd, picked[..4].as_flattened());
    let second = fearless_simd::i32x4::load_four_interleaved(simd, picked[4..].as_flattened());
    [
        first[0].combine(second[0]),
        first[1].combine(second[1]),
        first[2].combine(second[2]),
        first[3].combine(second[3]),
    ]
}

/// Eight entries of a table, by the low four bits of each word.
#[inline(always)]
pub fn pick<S: Simd>(simd: S, table: &[f32; 16], words: u32x8<S>) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return avx2::pick(avx2, table, words.to_array()).simd_into(simd);
    }
    words.to_array().map(|word| table[word as usize % 16]).simd_into(simd)
}

/// The portable shuffles cross AVX2's two halves, which is slow; these stay within them.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    fearless_simd::kernel!(
        #[inline]
        pub fn gather(avx2: Avx2, rows: &[[i32; 4]], block: &super::Block) -> [[i32; 8]; 4] {
            let row = |lane: usize| bytemuck::cast(rows[block[lane] as usize]);
            let pair = |lane: usize| _mm256_set_m128i(row(lane + 4), row(lane));
            let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
            let (xy_ab, zw_ab) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            let (xy_cd, zw_cd) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
            bytemuck::cast([
                _mm256_unpacklo_epi64(xy_ab, xy_cd),
                _mm256_unpackhi_epi64(xy_ab, xy_cd),
                _mm256_unpacklo_epi64(zw_ab, zw_cd),
                _mm256_unpackhi_epi64(zw_ab, zw_cd),
            ])
        }
    );

    fearless_simd::kernel!(
        #[inline]
        pub fn pick(avx2: Avx2, table: &[f32; 16], words: [u32; 8]) -> [f32; 8] {
            let ([low, high], words): ([__m256; 2], __m256i) =
                (bytemuck::cast(*table), bytemuck::cast(words));
            let (low, high) = (_mm256_permutevar8x32_ps(low, words), _mm256_permutevar8x32_ps(high, words));
            let picked = _mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32::<28>(words)));
            bytemuck::cast(picked)
        }
    );
}
