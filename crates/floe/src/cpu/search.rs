//! Lists each particle's neighbours.

use fearless_simd::{dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::IVec3;
use rayon::prelude::*;

use super::{
    arrays::{Arrays, CHUNK, Chunk, fit, lists},
    lanes::{LANES, Vectors},
};
use crate::solver::{
    Params,
    grid::SLICES,
    kernel::{CROWDED, SEARCH},
    state::{DEAD, EXILE, ORIGIN, PAUSED, Place, TENTATIVE},
};

/// The y and z of the eight rows around a particle's own.
const ROWS: [[i32; LANES]; 2] = [[-1, -1, -1, 0, 0, 1, 1, 1], [-1, 0, 1, -1, 1, -1, 0, 1]];

pub fn search(arrays: &mut Arrays, params: &Params) {
    let Arrays { level, places, cells, anchors, chunks, .. } = arrays;
    let count = places.len();
    if chunks.len() < count.div_ceil(CHUNK) {
        chunks.resize_with(count.div_ceil(CHUNK), Chunk::default);
    }
    let grid = Sorted { params, places, cells, anchors };
    chunks[..count.div_ceil(CHUNK)].par_iter_mut().enumerate().for_each(|(run, chunk)| {
        dispatch!(*level, simd => grid.list(simd, run * CHUNK..count.min((run + 1) * CHUNK), chunk));
    });
}

/// Marks the new particles whose place older ones have, and moves them out of the way.
pub fn turn_away_crowded(arrays: &mut Arrays, params: &Params) {
    let Arrays { places, other_places, anchors, chunks, .. } = arrays;
    let anchor = |index: usize| IVec3::new(anchors[0][index], anchors[1][index], anchors[2][index]);
    (other_places.par_chunks_mut(CHUNK), &*chunks).into_par_iter().enumerate().for_each(
        |(run, (out, chunk))| {
            for ((index, out), (list, _)) in
                (run * CHUNK..).zip(out).zip(lists(&chunk.neighbours, &chunk.counts))
            {
                let own = places[index];
                let crowds = |&other: &u32| {
                    let apart = anchor(index).wrapping_sub(anchor(other as usize)).as_vec3();
                    let is_older = places[other as usize].extra & ORIGIN < own.extra & ORIGIN;
                    is_older && apart.length() * params.spacings_per_unit < CROWDED
                };
                *out = own;
                out.extra &= !TENTATIVE;
                if own.extra & TENTATIVE != 0 && list.as_flattened().iter().any(crowds) {
                    (out.position.y, out.extra) = (own.position.y.wrapping_add(EXILE), out.extra | DEAD);
                }
            }
        },
    );
    std::mem::swap(places, other_places);
}

struct Sorted<'a> {
    params: &'a Params,
    places: &'a [Place],
    cells: &'a [u32],
    anchors: &'a [Vec<i32>; 3],
}

impl Sorted<'_> {
    #[inline(always)]
    fn list<S: Simd>(&self, simd: S, particles: std::ops::Range<usize>, chunk: &mut Chunk) {
        let grid = &self.params.grid;
        let offsets: [u32; LANES] = std::array::from_fn(|row| grid.row_offset(ROWS[0][row], ROWS[1][row]));
        let offsets = u32x8::load_array(simd, offsets);
        let ys: f32x8<S> = i32x8::load_array(simd, ROWS[0]).to_float();
        let zs: f32x8<S> = i32x8::load_array(simd, ROWS[1]).to_float();
        let mut end = 0;
        chunk.counts.clear();
        for index in particles {
            if self.places[index].extra & PAUSED != 0 {
                chunk.counts.push(0);
                continue;
            }
            let own = IVec3::new(self.anchors[0][index], self.anchors[1][index], self.anchors[2][index]);
            let (key, within) = grid.locate(own);
            // The further off a row is, the fewer of its cells the search radius reaches.
            let gap_y = (ys - within.y).max(-ys - (1.0 - within.y)).max(0.0);
            let gap_z = (zs - within.z).max(-zs - (1.0 - within.z)).max(0.0);
            let left = gap_y.mul_add(-gap_y, gap_z.mul_add(-gap_z, 1.0));
            let half = left.max(0.0).sqrt() * SLICES as f32;
            let (middle, own_row) = (within.x + SLICES as f32, key.wrapping_sub(SLICES));
            let first: i32x8<S> = (-half + middle).to_int();
            let last: i32x8<S> = (half + middle).to_int();
            let firsts = ((offsets + own_row + first.cast_unsigned()) & grid.mask).to_array();
            let lasts = ((offsets + own_row + last.cast_unsigned()) & grid.mask).to_array();

            let start = end;
            let own_cells = (own_row & grid.mask, key.wrapping_add(SLICES) & grid.mask);
            for row in 0..=LANES {
                let (first, last) = if row < LANES { (firsts[row], lasts[row]) } else { own_cells };
                let (mut from, to) = (self.cells[first as usize], self.cells[last as usize + 1]);
                if last < first {
                    let all = self.cells[grid.mask as usize + 1];
                    end = self.scan(simd, own, from, all, &mut chunk.neighbours, end);
                    from = 0;
                }
                end = self.scan(simd, own, from, to, &mut chunk.neighbours, end);
            }
            chunk.counts.push((end - start) as u32);
            chunk.neighbours[end..end + LANES].fill(index as u32);
            end = end.next_multiple_of(LANES);
        }
    }

    /// Writes those of a range of particles that are near `own` from `end` on, and returns the new end.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        own: IVec3,
        from: u32,
        to: u32,
        list: &mut Vec<u32>,
        mut end: usize,
    ) -> usize {
        let most = end + (to - from) as usize + 3 * LANES;
        if list.len() < most {
            fit(list, most + 512);
        }
        let radius = (SEARCH * self.params.units_per_spacing).powi(2);
        let lanes = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let [xs, ys, zs] = self.anchors;
        let mut next = from as usize;
        loop {
            // Two blocks cover most rows, which keeps the loop's end predictable.
            let (xs, ys, zs) =
                (&xs[next..next + 2 * LANES], &ys[next..next + 2 * LANES], &zs[next..next + 2 * LANES]);
            for at in [0, LANES] {
                let apart = Vectors([
                    (i32x8::from_slice(simd, &xs[at..at + LANES]) - own.x).to_float(),
                    (i32x8::from_slice(simd, &ys[at..at + LANES]) - own.y).to_float(),
                    (i32x8::from_slice(simd, &zs[at..at + LANES]) - own.z).to_float(),
                ]);
                let indices = lanes + (next + at) as i32;
                let near: mask32x8<S> = apart.dot(apart).simd_lt(radius) & indices.simd_lt(to as i32);
                indices.compress(near).cast_unsigned().store_slice(&mut list[end..end + LANES]);
                end += near.to_bitmask().count_ones() as usize;
            }
            next += 2 * LANES;
            if next >= to as usize {
                return end;
            }
        }
    }
}
