//! The levels of a pyramid of sums along each ray.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::Viewpoint;

const MAX_LEVELS: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Level {
    pub size: UVec2,
    first: u32,
    is_top: u32,
}

pub(super) struct Levels {
    /// A level of no size takes no particles.
    pub levels: [Level; MAX_LEVELS],
    /// Those that have a size.
    pub ranks: Range<usize>,
    /// In all of them.
    pub texels: u32,
}

impl Levels {
    /// Two or more, from the rank `finest` on. Rank 0 has half the picture's size.
    pub fn new(from: &Viewpoint, finest: usize) -> Self {
        let mut levels = [Level::zeroed(); MAX_LEVELS];
        let widest = from.max_spacing_pixels.clamp(1.0, from.size.max_element() as f32);
        let ranks = finest..(widest.log2() as usize + 1).clamp(finest + 2, MAX_LEVELS);
        let mut texels = 0;
        for rank in ranks.clone() {
            let size = from.size.map(|side| side.div_ceil(2 << rank));
            levels[rank] = Level { size, first: texels, is_top: u32::from(rank + 1 == ranks.end) };
            texels += size.element_product();
        }
        Self { levels, ranks, texels }
    }
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    crate::gpu::testing::assert_layout!("surface/pyramid", "Level", Level { size, first, is_top });
}
