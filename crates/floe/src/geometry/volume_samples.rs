//! Points that stand for the volume of a shape.

use bytemuck::cast;
use glam::{UVec3, Vec3, Vec4};

use super::{Shape, bake::Word};

/// Cells are a spacing wide until there would be more than this many.
const USUAL_CELLS: f32 = 32_768.0;

/// Wider cells, in spacings, would leave nodes of the coarse pressure without a sample.
const WIDEST_CELL: f32 = 2.0;

/// About how many points are tried in a curved shape. More would measure its volume better, and take longer.
const TRIED_POINTS: f32 = 1e5;

/// The middles of the cells of a lattice.
fn middles(counts: UVec3) -> impl Iterator<Item = Vec3> {
    let cell = move |at: u32| UVec3::new(at % counts.x, at / counts.x % counts.y, at / counts.x / counts.y);
    (0..counts.element_product()).map(move |at| cell(at).as_vec3() + 0.5)
}

/// Each is a point from the middle of the shape's box, and its volume, in spacings. The volume is negative at the
/// shape's surface. There are none if the shape has no inside, or would need too many. `taken` tells which
/// points another part counts, if any may.
pub fn volume_samples(shape: &Shape, spacing: f32, taken: Option<impl Fn(Vec3) -> bool>) -> Vec<Word> {
    let (centre, half) = shape.local_box();
    let size = 2.0 * half / spacing;
    let width = (size.max(Vec3::ONE).element_product() / USUAL_CELLS).cbrt().clamp(1.0, WIDEST_CELL);
    let counts = (size / width - 0.01).ceil().max(Vec3::ONE);
    if counts.element_product() > 16.0 * USUAL_CELLS {
        return Vec::new();
    }
    let is_box = matches!(shape, Shape::Cuboid { .. }) && taken.is_none();
    let fine = if is_box { 1 } else { ((TRIED_POINTS / counts.element_product()).cbrt() as u32).clamp(1, 6) };
    let (cell, holds) = (size / counts, |point: &Vec3| shape.contains(centre + *point * spacing));
    let sample = |middle: Vec3| {
        let points =
            middles(UVec3::splat(fine)).map(|at| (middle - 0.5 + at / fine as f32) * cell - size / 2.0);
        let is_own =
            |point: &Vec3| !taken.as_ref().is_some_and(|is_taken| is_taken(centre + *point * spacing));
        let sum: Vec4 = points.filter(holds).filter(is_own).map(|point| point.extend(1.0)).sum();
        (sum.w > 0.0).then(|| {
            let (point, volume) =
                (sum.truncate() / sum.w, sum.w / fine.pow(3) as f32 * cell.element_product());
            let is_inner = Vec3::AXES
                .iter()
                .all(|axis| holds(&(point + axis * width)) && holds(&(point - axis * width)));
            cast(point.extend(if is_inner { volume } else { -volume }))
        })
    };
    middles(counts.as_uvec3()).filter_map(sample).collect()
}
