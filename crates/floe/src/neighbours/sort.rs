//! Puts the particles in grid order, and drops those that are dead or have left the world.

use std::mem;

use bytemuck::cast_slice_mut;
use glam::IVec3;
use rayon::prelude::*;

use super::Grid;
use crate::{
    dispatch::{CHUNK, bytes_held, fit},
    geometry::Scale,
    params::Params,
    particles::{Kind, Particles, Position, Statistics, Velocity},
};

/// Cells that one workgroup of a GPU's prefix sum takes.
pub const SCAN_SPAN: u32 = 4096;

/// A search tests this many particles at a time, and so reads past the last. That covers most rows, which keeps
/// the end of its loop predictable.
pub(super) const SCANNED: usize = 16;

/// The keys of particles that are dropped.
const REJECTED: u32 = u32::MAX;
const DRAINED: u32 = u32::MAX - 1;

/// The grid as the last sort filled it.
#[derive(Default)]
pub struct Sorted {
    /// For each slot after the sort, the slot that its particle had.
    order: Vec<u32>,
    /// The first particle of each cell.
    pub(super) cell_starts: Vec<u32>,
    /// One array for each axis.
    pub(super) anchors: [Vec<i32>; 3],
}

impl Sorted {
    #[inline(always)]
    pub fn anchor(&self, slot: usize) -> IVec3 {
        IVec3::new(self.anchors[0][slot], self.anchors[1][slot], self.anchors[2][slot])
    }

    /// The slots of a row of cubes, and of any that share their entries. There are two ranges if it wraps the table.
    #[inline(always)]
    pub fn row(&self, grid: &Grid, cube: glam::UVec3, cubes: u32) -> [std::ops::Range<usize>; 2] {
        let slices = super::grid::SLICES;
        let key = (cube.x * slices)
            .wrapping_add(grid.row_offset(cube.y as i32, cube.z as i32))
            .wrapping_add(grid.bias);
        let (first, last) = (key & grid.mask, key.wrapping_add(cubes * slices - 1) & grid.mask);
        let start = |cell: u32| self.cell_starts[cell as usize] as usize;
        if last < first {
            [start(first)..start(grid.mask + 1), 0..start(last + 1)]
        } else {
            [start(first)..start(last + 1), 0..0]
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.order) + bytes_held(&self.cell_starts) + 3 * bytes_held(&self.anchors[0])
    }
}

/// The spare arrays trade places with the particles', and end as long as those.
pub fn sort(
    (params, grid, scale): (&Params, &Grid, Scale),
    particles: &mut Particles,
    (spare_positions, spare_velocities): (&mut Vec<Position>, &mut Vec<Velocity>),
    Sorted { order, cell_starts, anchors }: &mut Sorted,
    statistics: &mut Statistics,
) {
    let Particles { positions, velocities, densities, attributes, .. } = particles;
    let anchor = |position: &Position, velocity: &Velocity| {
        scale.moved(position.value, velocity.value * params.sort_lead)
    };

    // The keys are done with before the spare velocities are written.
    fit(spare_velocities, positions.len());
    let keys: &mut [u32] = &mut cast_slice_mut(spare_velocities)[..positions.len()];
    (&mut *keys, &*positions, &*velocities).into_par_iter().with_min_len(4 * CHUNK).for_each(
        |(key, position, velocity)| {
            *key = if position.tag.is(Kind::Rejected) {
                REJECTED
            } else if position.tag.is(Kind::Removed)
                || position.tag.is_fluid() && has_left(position.value, params)
            {
                DRAINED
            } else {
                grid.locate(anchor(position, velocity)).0 & grid.mask
            };
        },
    );

    // Counting two entries ahead leaves each cell's start in place once the slots are dealt.
    cell_starts.clear();
    fit(cell_starts, grid.mask as usize + 3);
    let first_emitted = attributes.len() - params.emitted as usize;
    for (&key, position) in keys.iter().zip(&*positions) {
        match key {
            REJECTED => statistics.rejected += u32::from(position.tag.origin() >= first_emitted),
            DRAINED => statistics.drained += 1,
            _ => cell_starts[key as usize + 2] += 1,
        }
    }
    let mut count = 0;
    for cell in cell_starts.iter_mut() {
        count += *cell;
        *cell = count;
    }
    let count = count as usize;
    fit(order, count);
    for (index, &key) in (0..).zip(&*keys).filter(|(_, key)| **key < DRAINED) {
        let slot = &mut cell_starts[key as usize + 1];
        order[*slot as usize] = index;
        *slot += 1;
    }

    fit(spare_positions, count);
    fit(spare_velocities, count);
    anchors.iter_mut().for_each(|axis| fit(axis, count + SCANNED));
    let [xs, ys, zs] = anchors;
    let rows = (&*order, &mut *spare_positions, &mut *spare_velocities, xs, ys, zs).into_par_iter();
    rows.with_min_len(4 * CHUNK).for_each(|(&from, position, velocity, x, y, z)| {
        (*position, *velocity) = (positions[from as usize], velocities[from as usize]);
        [*x, *y, *z] = anchor(position, velocity).to_array();
    });
    mem::swap(positions, spare_positions);
    mem::swap(velocities, spare_velocities);
    fit(spare_positions, count);
    fit(spare_velocities, count);
    fit(densities, count);
}

fn has_left(position: IVec3, params: &Params) -> bool {
    position.y < params.kill_below
        || position.max_element() > Scale::EDGE
        || position.min_element() < -Scale::EDGE
}
