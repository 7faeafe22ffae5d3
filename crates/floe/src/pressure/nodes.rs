//! Where the nodes are. They stand at the corners of *cubes*, which are whole cells of the neighbour grid, so the
//! particles of a cube lie together. A particle counts where it will be half way through the interval.

use fearless_simd::{f32x8, prelude::*};
use glam::{IVec3, UVec3, Vec3A, Vec3Swizzles};

use crate::{
    boundary::Walls,
    neighbours::{Grid, grid::SLICES, lanes::Vectors, sort::Sorted},
    params::Params,
};

/// A block has four nodes along each axis, x first.
pub const BLOCK_NODES: usize = 64;

/// What each step of a solve reads.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub params: &'a Params,
    pub grid: &'a Grid,
    pub walls: Walls<'a>,
    pub sorted: &'a Sorted,
}

impl Scene<'_> {
    /// A cube's side, in position units.
    #[inline(always)]
    fn side(&self) -> u32 {
        self.grid.slice * SLICES
    }

    /// The same in spacings.
    #[inline(always)]
    pub fn pitch(&self) -> f32 {
        self.side() as f32 * self.params.spacings_per_unit
    }

    /// How still water's pressure grows from node to node along each axis, in heads.
    #[inline(always)]
    pub fn fall(&self) -> Vec3A {
        Vec3A::from(self.params.gravity_kick) * (self.pitch() / (self.params.dt * self.params.head))
    }

    /// A position's cube, and where in that it is, from 0 to 1.
    #[inline(always)]
    pub fn locate(&self, position: IVec3) -> (UVec3, Vec3A) {
        let from_end = position.as_uvec3() ^ (1 << 31);
        let cube = from_end / self.side();
        (cube, (from_end - cube * self.side()).as_ivec3().as_vec3a() / self.side() as f32)
    }

    /// Visits the particles of all cubes that touch a block's nodes. It gives each one's slot, its cube, counted
    /// from the block's first node, and where in that it is.
    #[inline(always)]
    pub fn around_block(&self, place: UVec3, mut visit: impl FnMut(usize, IVec3, Vec3A)) {
        let first = (place * 4).wrapping_sub(UVec3::ONE);
        let (origin, side) = (((first * self.side()) ^ (1 << 31)).as_ivec3(), self.side() as i32);
        for row in (0..25).map(|row| IVec3::new(0, row % 5, row / 5)) {
            let start = origin.wrapping_add(row * side);
            for range in self.sorted.row(self.grid, first + row.as_uvec3(), 5) {
                for slot in range {
                    let offset = self.sorted.anchor(slot).wrapping_sub(start);
                    if offset.as_uvec3().cmplt(UVec3::new(5, 1, 1) * side as u32).all() {
                        let along = IVec3::X * (1..5).map(|k| i32::from(offset.x >= k * side)).sum::<i32>();
                        visit(
                            slot,
                            row + along - 1,
                            (offset - along * side).as_vec3a() * (side as f32).recip(),
                        );
                    }
                }
            }
        }
    }
}

/// A corner of a cube, and what it means to a point in there.
#[derive(Clone, Copy)]
pub struct Corner {
    /// One along the axes where it is the cube's upper end, else zero.
    pub upper: Vec3A,
    /// The trilinear weight.
    pub weight: f32,
    /// The bilinear weight of each of the cube's edges that meet there.
    pub edges: Vec3A,
}

impl Corner {
    /// Bit `n` of `index` is for axis `n`.
    #[inline(always)]
    pub fn new(index: usize, within: Vec3A) -> Self {
        let upper = corner_offset(index).as_vec3a();
        let factors = (within + (upper - 1.0)).abs();
        let edges = factors.yzx() * factors.zxy();
        Self { upper, weight: edges.x * factors.x, edges }
    }

    /// The weight's gradient, times the pitch.
    #[inline(always)]
    pub fn gradient(&self) -> Vec3A {
        self.edges * (2.0 * self.upper - 1.0)
    }
}

/// All eight [`Corner`]s, one in each lane.
#[derive(Clone, Copy)]
pub struct Corners<S: Simd> {
    pub weights: f32x8<S>,
    pub edges: Vectors<S>,
    /// From each to the point.
    pub offsets: Vectors<S>,
}

impl<S: Simd> Corners<S> {
    /// Those whose bits are in `hidden` have no weight, and no edge leads to them.
    #[inline(always)]
    pub fn new(simd: S, within: Vec3A, hidden: u8) -> Self {
        let Vectors([x, y, z]) = Self::upper(simd);
        let offsets = Vectors([-x + within.x, -y + within.y, -z + within.z]);
        let [x, y, z] = offsets.0;
        let [x, y, z] = [-x.abs() + 1.0, -y.abs() + 1.0, -z.abs() + 1.0];
        let (mut weights, mut edges) = (x * y * z, [y * z, z * x, x * y]);
        if hidden != 0 {
            let seen =
                |flip: usize| f32x8::from_fn(simd, |index| f32::from(hidden >> (index ^ flip) & 1 == 0));
            weights *= seen(0);
            edges = [0, 1, 2].map(|axis| edges[axis] * seen(0) * seen(1 << axis));
        }
        Self { weights, edges: Vectors(edges), offsets }
    }

    /// See [`Corner::upper`].
    #[inline(always)]
    pub fn upper(simd: S) -> Vectors<S> {
        Vectors([
            f32x8::load_array(simd, [0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0]),
            f32x8::load_array(simd, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]),
            f32x8::load_array(simd, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]),
        ])
    }
}

#[inline(always)]
pub fn corner_offset(index: usize) -> UVec3 {
    UVec3::new(index as u32, index as u32 >> 1, index as u32 >> 2) & 1
}

/// A node's index in its block.
#[inline(always)]
pub fn node_index(node: UVec3) -> usize {
    (node & 3).dot(UVec3::new(1, 4, 16)) as usize
}

/// Visits those corners of a cube that are nodes of the block from which it is counted, each with its index in both.
#[inline(always)]
pub fn corners_in_block(cube: IVec3, mut visit: impl FnMut(usize, usize)) {
    let ends = |at: i32, lower: u32| (if at >= 0 { lower } else { 0 }) | (if at < 3 { !lower } else { 0 });
    let (inside, first) =
        (ends(cube.x, 0x55) & ends(cube.y, 0x33) & ends(cube.z, 0x0f), cube.dot(IVec3::new(1, 4, 16)));
    macro_rules! unrolled {
        ($($index:literal)*) => {$(
            if inside >> $index & 1 != 0 {
                visit($index, (first + node_index(corner_offset($index)) as i32) as usize % BLOCK_NODES);
            }
        )*};
    }
    unrolled!(0 1 2 3 4 5 6 7);
}
