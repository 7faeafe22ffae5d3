//! Points sorted into rows along x, to find near ones in memory that follows their number.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

/// The y and z of a row, in widths, and the run of points in it.
pub type Row = ([i32; 2], Range<usize>);

pub struct Rows {
    width: f32,
    /// By row, then by x.
    pub points: Vec<Vec3>,
    /// Where each point was before sorting.
    pub sources: Vec<u32>,
    /// Those that have points.
    pub rows: Vec<Row>,
}

impl Rows {
    pub fn new(points: &[Vec3], width: f32) -> Self {
        let key = |(index, &point): (usize, &Vec3)| {
            let [y, z] = row_of(point, width).map(|at| at as u32 ^ SIGN);
            [y, z, sortable(point.x), index as u32]
                .into_iter()
                .fold(0, |key, part| key << 32 | u128::from(part))
        };
        let mut keys: Vec<u128> = points.par_iter().enumerate().map(key).collect();
        keys.par_sort_unstable();
        let sources: Vec<u32> = keys.iter().map(|&key| key as u32).collect();
        let points: Vec<Vec3> = sources.iter().map(|&source| points[source as usize]).collect();
        let mut end = 0;
        let rows = keys.chunk_by(|a, b| a >> 64 == b >> 64).map(|row| {
            let start = end;
            end += row.len();
            (row_of(points[start], width), start..end)
        });
        Self { width, rows: rows.collect(), points, sources }
    }

    pub fn row(&self, row: [i32; 2]) -> Range<usize> {
        self.rows.binary_search_by_key(&row, |(at, _)| *at).map_or(0..0, |found| self.rows[found].1.clone())
    }

    /// Whether any point is within one row's width of a place.
    pub fn any_near(&self, place: Vec3) -> bool {
        let [y, z] = row_of(place, self.width);
        [0, -1, 1].into_iter().flat_map(|dy| [0, -1, 1].map(|dz| [y + dy, z + dz])).any(|row| {
            let row = &self.points[self.row(row)];
            let first = row.partition_point(|point| point.x < place.x - self.width);
            let mut abreast = row[first..].iter().take_while(|point| point.x <= place.x + self.width);
            abreast.any(|point| point.distance_squared(place) <= self.width * self.width)
        })
    }
}

const SIGN: u32 = 1 << 31;

/// In double precision, so that rounding never puts near points two rows apart.
fn row_of(point: Vec3, width: f32) -> [i32; 2] {
    // Truncating a positive number is much quicker than a call to `floor`.
    [point.y, point.z]
        .map(|at| ((f64::from(at) / f64::from(width) + 1e9).clamp(0.0, 2e9) as i32) - 1_000_000_000)
}

/// Bits that sort as the number does.
fn sortable(number: f32) -> u32 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | SIGN }
}
