//! Lists each particle's neighbours.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*, u32x8};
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
    let search = Search { params, grid, positions, cells: &sorted.cell_starts, anchors: &sorted.anchors };
    lists.par_iter_mut().enumerate().for_each(|(chunk, lists)| {
        let slots = chunk * CHUNK..positions.len().min((chunk + 1) * CHUNK);
        dispatch!(level, simd => search.list(simd, slots, lists));
    });
}

/// Rejects the tentative particles whose place older ones have, or that an emitter would force into full water.
/// It accepts the rest.
pub fn reject_crowded(
    params: &Params,
    Sorted { anchors, .. }: &Sorted,
    lists: &[Lists],
    states: &[PressureState],
    positions: &mut Vec<Position>,
    spare: &mut Vec<Position>,
) {
    let anchor = |slot: usize| IVec3::new(anchors[0][slot], anchors[1][slot], anchors[2][slot]);
    (spare.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(|(chunk, (out, lists))| {
        for ((slot, out), (list, _)) in (chunk * CHUNK..).zip(out).zip(lists.iter()) {
            let Position { value, tag } = positions[slot];
            let crowds = |&other: &u32| {
                if tag.origin() >= states.len() - params.emitted as usize {
                    return states[positions[other as usize].tag.origin()].is_full(params);
                }
                let apart = anchor(slot).wrapping_sub(anchor(other as usize)).as_vec3();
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
    cells: &'a [u32],
    anchors: &'a [Vec<i32>; 3],
}

impl Search<'_> {
    #[inline(always)]
    fn list<S: Simd>(&self, simd: S, particles: Range<usize>, lists: &mut Lists) {
        let grid = self.grid;
        let offsets: [u32; LANES] = std::array::from_fn(|row| grid.row_offset(ROWS[0][row], ROWS[1][row]));
        let offsets = u32x8::load_array(simd, offsets);
        let ys: f32x8<S> = i32x8::load_array(simd, ROWS[0]).to_float();
        let zs: f32x8<S> = i32x8::load_array(simd, ROWS[1]).to_float();
        let (cells, all) = (self.cells, self.cells[grid.mask as usize + 1]);
        let [x, y, z] = self.anchors;
        let scan = Scan {
            anchors: [x, &y[..x.len()], &z[..x.len()]],
            square_radius: (SEARCH_RADIUS * self.params.units_per_spacing).powi(2),
        };
        let mut end = 0;
        lists.counts.clear();
        for index in particles {
            if self.positions[index].tag.is(Kind::Paused) {
                lists.counts.push(0);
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

            let mut rows = [(0, 0); LANES + 1];
            for (row, range) in rows.iter_mut().enumerate() {
                let own_cells = (own_row & grid.mask, key.wrapping_add(SLICES) & grid.mask);
                let (first, last) = if row < LANES { (firsts[row], lasts[row]) } else { own_cells };
                // The slots of a row that wraps the table are counted on past the last.
                *range =
                    (cells[first as usize], cells[last as usize + 1] + if last < first { all } else { 0 });
            }
            let most =
                end + rows.iter().map(|(from, to)| (to - from) as usize).sum::<usize>() + SCANNED + LANES;
            if lists.neighbours.len() < most {
                fit(&mut lists.neighbours, most + 512);
            }
            let (start, list) = (end, lists.neighbours.as_mut_slice());
            for (mut from, mut to) in rows {
                if to > all {
                    end = scan.near(simd, own, from..all, list, end);
                    (from, to) = (0, to - all);
                }
                end = scan.near(simd, own, from..to, list, end);
            }
            lists.counts.push((end - start) as u32);
            list[end..end + LANES].fill(index as u32);
            end = end.next_multiple_of(LANES);
        }
    }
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
        list: &mut [u32],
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
                indices.compress(near).store_slice(cast_slice_mut(&mut list[end..end + width]));
                end += near.to_bitmask().count_ones() as usize;
            }
            next += SCANNED as u32;
            if next >= slots.end {
                return end;
            }
        }
    }
}
