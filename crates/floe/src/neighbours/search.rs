//! Lists each particle's neighbours.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*};
use glam::IVec3;
use rayon::prelude::*;

use super::{
    Grid, Lists,
    grid::{SEARCH_RADIUS, SLICES},
    lanes::LANES,
    sort::{SCANNED, Sorted},
};
use crate::{
    dispatch::{CHUNK, fit},
    params::Params,
    particles::{Kind, Position, PressureState},
};

/// New water nearer than this to older water is left out. With less it starts under pressure and
/// bursts; from 1 up, rounding would reject water that is placed beside a lattice.
pub const MIN_SPAWN_DISTANCE: f32 = 0.95;

/// How far up a rejected particle is put, in position units, so that it touches no water until it is dropped.
pub const DEAD_OFFSET: i32 = 1 << 30;

/// The y and z of the eight rows around a particle's own.
const ROWS: [[i32; LANES]; 2] = [[-1, -1, -1, 0, 0, 1, 1, 1], [-1, 0, 1, -1, 1, -1, 0, 1]];

pub fn search(
    level: Level,
    params: &Params,
    grid: &Grid,
    sorted: &Sorted,
    positions: &[Position],
    lists: &mut [Lists],
) {
    let search = Search { params, grid, positions, sorted };
    lists.par_iter_mut().enumerate().for_each(|(chunk, lists)| {
        let slots = chunk * CHUNK..positions.len().min((chunk + 1) * CHUNK);
        dispatch!(level, simd => search.list(simd, slots, lists));
    });
}

/// Rejects the tentative particles whose place older ones have, or that an emitter would force into full water.
/// It accepts the rest.
pub fn reject_crowded(
    params: &Params,
    sorted: &Sorted,
    lists: &[Lists],
    states: &[PressureState],
    positions: &mut Vec<Position>,
    spare: &mut Vec<Position>,
) {
    (spare.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(|(chunk, (out, lists))| {
        for ((slot, out), (list, _)) in (chunk * CHUNK..).zip(out).zip(lists.iter()) {
            let Position { value, tag } = positions[slot];
            let crowds = |&other: &u32| {
                if tag.origin() >= states.len() - params.emitted as usize {
                    return states[positions[other as usize].tag.origin()].is_full(params);
                }
                let apart = sorted.anchor(slot).wrapping_sub(sorted.anchor(other as usize)).as_vec3();
                // The host has kept what was placed in one tick apart.
                let is_older = !positions[other as usize].tag.is(Kind::Tentative);
                is_older && apart.length() * params.spacings_per_unit < MIN_SPAWN_DISTANCE
            };
            *out = if !tag.is(Kind::Tentative) {
                Position { value, tag }
            } else if list.as_flattened().iter().any(crowds) {
                Position { value: value.wrapping_add(IVec3::Y * DEAD_OFFSET), tag: tag.with(Kind::Rejected) }
            } else {
                Position { value, tag: tag.with(Kind::Fluid) }
            };
        }
    });
    std::mem::swap(positions, spare);
}

struct Search<'a> {
    params: &'a Params,
    grid: &'a Grid,
    positions: &'a [Position],
    sorted: &'a Sorted,
}

impl Search<'_> {
    #[inline(always)]
    fn list<S: Simd>(&self, simd: S, particles: Range<usize>, lists: &mut Lists) {
        let (starts, [x, y, z]) = (self.sorted.cell_starts.as_slice(), &self.sorted.anchors);
        let all = starts[self.grid.mask as usize + 1];
        let scan = Scan {
            anchors: [x, &y[..x.len()], &z[..x.len()]],
            square_radius: (SEARCH_RADIUS * self.params.units_per_spacing).powi(2),
        };
        // Apart from the scans, so that those do not wait for each particle's divisions and root.
        let mut cells = [[[0; LANES + 1]; 2]; CHUNK];
        for (index, cells) in particles.clone().zip(&mut cells) {
            self.find_cells(simd, self.sorted.anchor(index), cells);
        }
        let mut end = 0;
        lists.counts.clear();
        for (index, [firsts, lasts]) in particles.zip(&cells) {
            if self.positions[index].tag.is(Kind::Paused) {
                lists.counts.push(0);
                continue;
            }
            let (own, start) = (self.sorted.anchor(index), end);
            for (&first, &last) in firsts.iter().zip(lasts) {
                let (mut from, to) = (starts[first as usize], starts[last as usize + 1]);
                if last < first {
                    end = scan.near(simd, own, from..all, &mut lists.neighbours, end);
                    from = 0;
                }
                end = scan.near(simd, own, from..to, &mut lists.neighbours, end);
            }
            lists.counts.push((end - start) as u32);
            room_from(&mut lists.neighbours, end)[..LANES].fill(index as u32);
            end = end.next_multiple_of(LANES);
        }
    }

    /// The first and the last cell of each row that a search reaches; its own row comes last. A row may wrap the table.
    #[inline(always)]
    fn find_cells<S: Simd>(&self, simd: S, own: IVec3, [firsts, lasts]: &mut [[u32; LANES + 1]; 2]) {
        let grid = self.grid;
        let (ys, zs) = (i32x8::load_array(simd, ROWS[0]), i32x8::load_array(simd, ROWS[1]));
        let offsets = ys.cast_unsigned() * grid.stride_y + zs.cast_unsigned() * grid.stride_z;
        let (ys, zs): (f32x8<S>, f32x8<S>) = (ys.to_float(), zs.to_float());
        let (key, within) = grid.locate(own);
        // The further off a row is, the fewer of its cells the search radius reaches.
        let gap_y = (ys - within.y).max(-ys - (1.0 - within.y)).max(0.0);
        let gap_z = (zs - within.z).max(-zs - (1.0 - within.z)).max(0.0);
        let left = gap_y.mul_add(-gap_y, gap_z.mul_add(-gap_z, 1.0));
        let half = left.max(0.0).sqrt() * SLICES as f32;
        let (middle, own_row) = (within.x + SLICES as f32, key.wrapping_sub(SLICES));
        let first: i32x8<S> = (-half + middle).to_int();
        let last: i32x8<S> = (half + middle).to_int();
        ((offsets + own_row + first.cast_unsigned()) & grid.mask).store_slice(&mut firsts[..LANES]);
        ((offsets + own_row + last.cast_unsigned()) & grid.mask).store_slice(&mut lasts[..LANES]);
        (firsts[LANES], lasts[LANES]) = (own_row & grid.mask, key.wrapping_add(SLICES) & grid.mask);
    }
}

/// As many entries of a list as one scan may write, from `end` on.
#[inline(always)]
fn room_from(list: &mut Vec<u32>, end: usize) -> &mut [u32] {
    if list.len() < end + SCANNED {
        fit(list, end + 512);
    }
    &mut list[end..end + SCANNED]
}

/// Of equal lengths, so that one check of bounds serves all three.
struct Scan<'a> {
    anchors: [&'a [i32]; 3],
    square_radius: f32,
}

impl Scan<'_> {
    /// Writes those of a range of particles that are near `own` from `end` on, and returns the new end.
    #[inline(always)]
    fn near<S: Simd>(
        &self,
        simd: S,
        own: IVec3,
        slots: Range<u32>,
        list: &mut Vec<u32>,
        mut end: usize,
    ) -> usize {
        let ([xs, ys, zs], width) = (self.anchors, S::i32s::LEN);
        let lanes = S::i32s::from_fn(simd, |lane| lane as i32);
        let mut next = slots.start;
        loop {
            for at in (next as usize..).step_by(width).take(SCANNED / width) {
                let x: S::f32s = (S::i32s::from_slice(simd, &xs[at..at + width]) - own.x).to_float();
                let y: S::f32s = (S::i32s::from_slice(simd, &ys[at..at + width]) - own.y).to_float();
                let z: S::f32s = (S::i32s::from_slice(simd, &zs[at..at + width]) - own.z).to_float();
                let indices = lanes + at as i32;
                let near = x.mul_add(x, y.mul_add(y, z * z)).simd_lt(self.square_radius)
                    & indices.simd_lt(slots.end as i32);
                indices.compress(near).store_slice(cast_slice_mut(&mut room_from(list, end)[..width]));
                end += near.to_bitmask().count_ones() as usize;
            }
            next += SCANNED as u32;
            if next >= slots.end {
                return end;
            }
        }
    }
}
