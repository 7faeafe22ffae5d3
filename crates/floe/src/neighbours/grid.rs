//! The neighbour grid: rows of short cells along x, folded into a table of fixed size.
//!
//! Cell coordinates wrap, so water can go anywhere and memory follows the particle count. The
//! strides follow the water's last known extent, so that cells seldom share an entry.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3, Vec3};

use crate::geometry::{Bounds, Scale};

/// The distance within which particles are listed as neighbours. Under the kernel's support it drops
/// pairs, and the work grows with its cube.
pub const SEARCH_RADIUS: f32 = 2.01;

/// Cells along x in one search radius. With fewer, a search tests more particles that are too far; with
/// more, the table costs more to clear and to scan.
pub const SLICES: u32 = 4;

/// The most cells of one row that a search visits.
const ROW_SPAN: u32 = 2 * SLICES + 2;

const MIN_CELLS: u32 = 4096;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Grid {
    /// A cell's length along x, in position units.
    pub slice: u32,
    pub stride_z: u32,
    pub stride_y: u32,
    /// The table's size, less one.
    pub mask: u32,
    /// Puts the water's lowest corner at the start of the table.
    pub bias: u32,
    pub padding: [u32; 3],
}

impl Grid {
    /// The largest table that this many particles get.
    pub fn max_cells(particles: u32) -> u32 {
        (2 * particles).next_power_of_two().max(MIN_CELLS)
    }

    pub fn covering(water: Bounds, particles: u32, scale: Scale) -> Self {
        let slice = scale.units(SEARCH_RADIUS) as u32 / SLICES + 1;
        let water = if water.is_empty() { Bounds::at(IVec3::ZERO) } else { water };
        let water = water.grown(3 * (slice * SLICES) as i32);
        let mut grid = Self { slice, ..Self::default() };
        let counts = water.size().as_uvec3() / grid.cell_size() + 1;
        let cells = counts.as_u64vec3().element_product().min(Self::max_cells(particles).into());
        grid.mask = (cells as u32).next_power_of_two().max(MIN_CELLS) - 1;
        // Threads each take a run of particles, and share the fewest if the longest axis runs slowest. Most of a
        // splash's height is spray.
        let is_tall = counts.y > 4 * counts.z;
        // Odd strides spread rows over the whole table when the water outgrows it.
        let strides = (counts.x | 1..).step_by(2).flat_map(|row| {
            let layer = row.wrapping_mul(if is_tall { counts.z } else { counts.y } | 1);
            [(row, layer), (row, layer.wrapping_add(3 * ROW_SPAN + 1))]
        });
        for (row, layer) in strides {
            (grid.stride_z, grid.stride_y) = if is_tall { (row, layer) } else { (layer, row) };
            if grid.keeps_rows_apart() {
                break;
            }
        }
        grid.bias = grid.locate(water.min).0.wrapping_neg();
        grid
    }

    /// Whether the nine rows of one search lie apart in the table, so that none is visited twice.
    fn keeps_rows_apart(&self) -> bool {
        let offsets = (0..=2).flat_map(|y| (-2..=2).map(move |z| (y, z))).filter(|&rows| rows != (0, 0));
        offsets.map(|(y, z)| self.row_offset(y, z) & self.mask).all(|gap| gap.min(self.mask - gap) > ROW_SPAN)
    }

    fn cell_size(&self) -> UVec3 {
        UVec3::new(1, SLICES, SLICES) * self.slice
    }

    /// What to add to a key to get to another row.
    #[inline]
    pub fn row_offset(&self, y: i32, z: i32) -> u32 {
        (y as u32).wrapping_mul(self.stride_y).wrapping_add((z as u32).wrapping_mul(self.stride_z))
    }

    /// The key of a position's cell before masking, and where in that cell the position is, from 0 to 1.
    #[inline]
    pub fn locate(&self, position: IVec3) -> (u32, Vec3) {
        // Counted from the far negative end, so that the division never crosses a wrap.
        let from_end = position.as_uvec3() ^ (1 << 31);
        let cell = from_end / self.cell_size();
        let within = (from_end - cell * self.cell_size()).as_ivec3().as_vec3();
        let key = cell.x.wrapping_add(self.row_offset(cell.y as i32, cell.z as i32)).wrapping_add(self.bias);
        (key, within / self.cell_size().as_ivec3().as_vec3())
    }
}
