//! Where some water is: the box around its particles in each cell of a coarse grid.

use glam::IVec3;

use crate::geometry::{Bounds, Scale};

/// The side of a cell, in spacings. With less, a census has more to read back; with more, pools on both sides of a
/// wall count as one.
pub const CELL_SPACINGS: u32 = 8;

/// Water this many spacings apart is one pool. It is more than particles feel, so that none is torn.
const LINK: f32 = 3.0;

/// Cells are in this order: by x, then y, then z.
pub type CellKey = [i32; 3];

/// The low bits of a position that its cell leaves out.
pub fn cell_bits(scale: Scale) -> u32 {
    (scale.units_per_spacing() as u32 * CELL_SPACINGS).ilog2()
}

#[inline(always)]
pub fn cell_of(position: IVec3, bits: u32) -> CellKey {
    (position >> bits).to_array()
}

/// All of a cell.
pub fn cell_bounds(key: CellKey, bits: u32) -> Bounds {
    let min = IVec3::from(key) << bits;
    Bounds { min, max: min + ((1 << bits) - 1) }
}

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// In order of the cells of their lowest corners. None is larger than a cell.
    pub cells: Vec<Bounds>,
    pub bounds: Bounds,
}

fn root(parents: &mut [u32], mut cell: usize) -> usize {
    while parents[cell] as usize != cell {
        parents[cell] = parents[parents[cell] as usize];
        cell = parents[cell] as usize;
    }
    cell
}

impl Footprint {
    pub fn refill(&mut self, cells: impl IntoIterator<Item = Bounds>) {
        self.cells.clear();
        self.cells.extend(cells);
        self.bounds = self.cells.iter().copied().fold(Bounds::default(), Bounds::join);
    }

    /// Finds the index of each cell's pool, by union-find. Returns how many there are.
    pub fn label(&self, scale: Scale, pool_of: &mut Vec<u32>) -> usize {
        let parents = pool_of;
        parents.clear();
        parents.extend(0..self.cells.len() as u32);
        for (index, cell) in self.cells.iter().enumerate() {
            for other in self.near_from(index + 1, cell.grown(scale.units(LINK)), cell_bits(scale)) {
                let (one, other) = (root(parents, index), root(parents, other));
                parents[one.max(other)] = one.min(other) as u32;
            }
        }
        // No cell comes before its parent, so that has its pool's index by then.
        let mut pools = 0;
        for index in 0..parents.len() {
            let parent = parents[index] as usize;
            parents[index] = if parent < index { parents[parent] } else { pools };
            pools += u32::from(parent == index);
        }
        pools as usize
    }

    pub fn meets(&self, region: Bounds, bits: u32) -> bool {
        self.near(region, bits).next().is_some()
    }

    /// The indices of the boxes that meet a region.
    pub fn near(&self, region: Bounds, bits: u32) -> impl Iterator<Item = usize> {
        self.near_from(if region.meets(self.bounds) { 0 } else { self.cells.len() }, region, bits)
    }

    /// The same, from an index on.
    fn near_from(&self, mut index: usize, region: Bounds, bits: u32) -> impl Iterator<Item = usize> {
        let key = move |cell: &Bounds| cell_of(cell.min, bits);
        let (min, max) = (cell_of(region.min, bits).map(|first| first - 1), cell_of(region.max, bits));
        std::iter::from_fn(move || {
            loop {
                let cell = self.cells.get(index)?;
                let next = match key(cell) {
                    [x, ..] if x > max[0] => return None,
                    [x, ..] if x < min[0] => min,
                    [x, y, _] if y < min[1] => [x, min[1], min[2]],
                    [x, y, _] if y > max[1] => [x + 1, min[1], min[2]],
                    [x, y, z] if z < min[2] => [x, y, min[2]],
                    [x, y, z] if z > max[2] => [x, y + 1, min[2]],
                    _ => {
                        index += 1;
                        match cell.meets(region) {
                            true => return Some(index - 1),
                            false => continue,
                        }
                    }
                };
                // Most skips are short.
                let rest = &self.cells[index..];
                let span = (3..)
                    .map(|power| 1 << power)
                    .find(|&span| rest.get(span).is_none_or(|it| key(it) >= next))?;
                index += rest[..rest.len().min(span)].partition_point(|cell| key(cell) < next).max(1);
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::sequence::scattered;

    #[test]
    fn it_finds_just_the_boxes_that_meet_a_region_also_off_the_grid() {
        let point = |seed: u32, reach: f32| (scattered(seed) * reach).as_ivec3();
        let boxed = |seed: u32, size: f32| Bounds {
            min: point(seed, 200.0),
            max: point(seed, 200.0) + point(7 * seed, size).abs(),
        };
        let mut cells: Vec<_> = (0..3000).map(|seed| boxed(seed, 15.0)).collect();
        cells.sort_by_key(|cell| cell_of(cell.min, 4));
        let mut footprint = Footprint::default();
        footprint.refill(cells.iter().copied());
        let mut found = 0;
        for region in (5000..5300).map(|seed| boxed(seed, 90.0)).chain([Bounds::ALL, Bounds::default()]) {
            let wanted = Vec::from_iter((0..cells.len()).filter(|&index| cells[index].meets(region)));
            assert_eq!(Vec::from_iter(footprint.near(region, 4)), wanted);
            found += wanted.len();
        }
        assert!(found > 4000);
    }
}
