//! Conjugate gradients, in the form of Chronopoulos and Gear (1989), which has one round of global sums in each
//! iteration.
//!
//! The preconditioner is additive and multilevel. It is Jacobi's, applied also to the sums over each *octant* of
//! 2³ nodes, over each block, and over each group of blocks. So one iteration reaches across a deep lake.

use glam::{Vec3A, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::{
    blocks::{ABSENT, Block, Blocks, GROUP_LEVELS},
    equation::{EdgeDensities, Equation, Values},
    nodes::{BLOCK_NODES, Scene},
};
use crate::dispatch::{bytes_held, fit};

/// The solve ends once `r · M⁻¹ r` is under this for each block, which leaves errors of about a hundredth of a head.
pub const TOLERANCE: f32 = 0.25;

/// Edges count alike in a node's gradient from this weight up: half that of an edge in deep water.
pub const FULL_EDGE: f32 = 4.0;

/// A node with no edges along an axis has the gradient of still water there, with this weight.
pub const NO_EDGE: f32 = 1e-3;

/// Fewer blocks than this are not worth another thread.
const MIN_SHARED: usize = 32;

/// The iterations for water that spans this many spacings. Water that is mostly new has no answer to start from.
pub fn iterations(extent: f32, is_new: bool) -> u32 {
    let usual = (1.5 * (extent / 4.0).max(1.0).log2()).clamp(4.0, 10.0) as u32;
    if is_new { 8 * usual } else { usual }
}

/// For each node, the gradient of the pressure from node to node over the density, and the pressure. An absent block follows.
pub type Nodes<'a> = &'a [Vec4];

#[derive(Default)]
pub struct Solver {
    states: Vec<State>,
    /// What neighbours read: the residual with the levels up to the block applied, and at the end the pressure.
    shared: Vec<Values>,
    /// For each group, its diagonal and its residual.
    groups: Vec<[f32; 2]>,
    /// For each block, what its groups add to the preconditioned residual.
    lifts: Vec<f32>,
    nodes: Vec<Vec4>,
}

#[derive(Clone, Copy, Default)]
struct State {
    pressure: Values,
    residual: Values,
    direction: Values,
    /// The matrix times the direction, and times the preconditioned residual.
    step: Values,
    product: Values,
    inverse_diagonal: Values,
    /// By y and z, in the lanes of its nodes.
    inverse_octants: [Vec4; 4],
    inverse_block: f32,
    group_diagonals: [f32; GROUP_LEVELS],
    total: f32,
    dots: [f32; 2],
}

/// A row of a block, and its six neighbouring rows, by side and axis.
#[inline(always)]
fn beside(row: usize, own: &Values, blocks: &[[&Values; 3]; 2]) -> [[Vec4; 3]; 2] {
    let (y, z) = (row % 4, row / 4);
    [
        [
            own[row].wxyz().with_x(blocks[0][0][row].w),
            if y > 0 { own[row - 1] } else { blocks[0][1][row + 3] },
            if z > 0 { own[row - 4] } else { blocks[0][2][row + 12] },
        ],
        [
            own[row].yzwx().with_w(blocks[1][0][row].x),
            if y < 3 { own[row + 1] } else { blocks[1][1][row - 3] },
            if z < 3 { own[row + 4] } else { blocks[1][2][row - 12] },
        ],
    ]
}

const ZERO: Values = [Vec4::ZERO; _];

/// The standard library's ways to make an array are not always inlined, and then copy it about.
#[inline(always)]
fn by_rows(row: impl Fn(usize) -> Vec4) -> Values {
    let mut values = ZERO;
    for (index, value) in values.iter_mut().enumerate() {
        *value = row(index);
    }
    values
}

/// One block's rows of the matrix.
struct Stencil<'a> {
    block: &'a Block,
    own: &'a Equation,
    /// The edges of the blocks below, each along its own axis.
    below: [[&'a Values; 3]; 2],
}

impl<'a> Stencil<'a> {
    #[inline(always)]
    fn new(blocks: &'a Blocks, equations: &'a [Equation], index: usize) -> Self {
        let block = &blocks.list[index];
        let below = [0, 1, 2].map(|axis| {
            equations.get(block.neighbours[0][axis] as usize).map_or(&ZERO, |it| &it.edges[axis])
        });
        Self { block, own: &equations[index], below: [below, below] }
    }

    #[inline(always)]
    fn edges(&self, row: usize) -> [[Vec4; 3]; 2] {
        let [x, y, z] = &self.own.edges;
        let down = |edges: &Values, axis: usize| beside(row, edges, &self.below)[0][axis];
        [[down(x, 0), down(y, 1), down(z, 2)], [x[row], y[row], z[row]]]
    }

    #[inline(always)]
    fn neighbours(&self, values: impl Fn(usize) -> Values) -> [[Values; 3]; 2] {
        let mut all = [[ZERO; 3]; 2];
        for (out, &other) in all.as_flattened_mut().iter_mut().zip(self.block.neighbours.as_flattened()) {
            if other != ABSENT {
                *out = values(other as usize);
            }
        }
        all
    }

    /// Differences keep the precision that deep water would lose.
    #[inline(always)]
    fn times(&self, own: &Values, neighbours: &[[Values; 3]; 2]) -> Values {
        let neighbours = [neighbours[0].each_ref(), neighbours[1].each_ref()];
        by_rows(|row| {
            let (edges, others) = (self.edges(row), beside(row, own, &neighbours));
            let terms = edges.as_flattened().iter().zip(others.as_flattened());
            terms.fold(self.own.leak[row] * own[row], |sum, (edge, other)| sum + edge * (own[row] - other))
        })
    }
}

/// Each octant's sum, in the lanes of its nodes.
#[inline(always)]
fn octant_sums(values: &Values) -> [Vec4; 4] {
    [0, 2, 8, 10]
        .map(|row| values[row] + values[row + 1] + values[row + 4] + values[row + 5])
        .map(|sum| sum + sum.yxwz())
}

#[inline(always)]
fn dot(one: &Values, other: &Values) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum::<Vec4>().element_sum()
}

impl State {
    /// An aggregate's diagonal is its leak and the edges that leave it.
    fn start(&mut self, stencil: &Stencil, blocks: &Blocks, equations: &[Equation]) {
        let (own, mut of_octants, mut faces) = (stencil.own, ZERO, [[0.0; 3]; 2]);
        for (row, of_octant) in of_octants.iter_mut().enumerate() {
            let (edges, places) = (stencil.edges(row), [row % 4, row / 4]);
            self.inverse_diagonal[row] = (own.leak[row] + edges.as_flattened().iter().sum::<Vec4>()).recip();
            *of_octant =
                own.leak[row] + Vec4::new(edges[0][0].x, edges[1][0].y, edges[0][0].z, edges[1][0].w);
            faces[0][0] += edges[0][0].x;
            faces[1][0] += edges[1][0].w;
            for (axis, at) in (1..).zip(places) {
                *of_octant += edges[at % 2][axis];
                faces[at % 2][axis] += if at % 3 == 0 { edges[at % 2][axis].element_sum() } else { 0.0 };
            }
        }
        let leak = own.leak.iter().sum::<Vec4>().element_sum();
        let faces = || faces.as_flattened().iter().zip(stencil.block.neighbours.as_flattened());
        self.inverse_octants = octant_sums(&of_octants).map(Vec4::recip);
        self.inverse_block = (leak + faces().map(|(face, _)| face).sum::<f32>()).recip();
        self.group_diagonals = std::array::from_fn(|level| {
            let leaves = |other: u32| {
                blocks
                    .list
                    .get(other as usize)
                    .is_none_or(|it| it.groups[level] != stencil.block.groups[level])
            };
            leak + faces().filter(|(_, other)| leaves(**other)).map(|(face, _)| face).sum::<f32>()
        });
        let product = stencil.times(&own.guess, &stencil.neighbours(|other| equations[other].guess));
        self.residual = by_rows(|row| own.source[row] - product[row]);
        (self.pressure, self.direction, self.step) = (own.guess, ZERO, ZERO);
    }

    #[inline(always)]
    fn precondition(&mut self) -> Values {
        let octants = octant_sums(&self.residual);
        self.total = octants.iter().sum::<Vec4>().element_sum() / 2.0;
        let coarser =
            [0, 1, 2, 3].map(|at| octants[at] * self.inverse_octants[at] + self.total * self.inverse_block);
        by_rows(|row| self.residual[row] * self.inverse_diagonal[row] + coarser[row / 8 * 2 + row % 4 / 2])
    }
}

impl Solver {
    pub fn solve(
        &mut self,
        scene: Scene,
        blocks: &Blocks,
        (equations, densities): (&[Equation], &[EdgeDensities]),
        iterations: u32,
    ) {
        let Self { states, shared, groups, lifts, .. } = self;
        fit(states, blocks.len());
        fit(shared, blocks.len());
        (&mut *states, &mut *shared).into_par_iter().enumerate().with_min_len(MIN_SHARED / 4).for_each(
            |(index, (state, shared))| {
                state.start(&Stencil::new(blocks, equations, index), blocks, equations);
                *shared = state.precondition();
            },
        );
        let (mut last_error, mut last_length) = (f32::INFINITY, 1.0);
        for _ in 0..iterations {
            groups.clear();
            groups.resize(blocks.group_count(), [0.0; 2]);
            for (block, state) in blocks.list.iter().zip(&*states) {
                for (&group, diagonal) in block.groups.iter().zip(state.group_diagonals) {
                    groups[group as usize][0] += diagonal;
                    groups[group as usize][1] += state.total;
                }
            }
            let lift = |group: &u32| groups[*group as usize][1] / groups[*group as usize][0];
            lifts.clear();
            lifts.extend(blocks.list.iter().map(|block| block.groups.iter().map(lift).sum::<f32>()));

            states.par_iter_mut().enumerate().with_min_len(MIN_SHARED).for_each(|(index, state)| {
                let whole = |index: usize| by_rows(|row| shared[index][row] + lifts[index]);
                let (stencil, own) = (Stencil::new(blocks, equations, index), whole(index));
                state.product = stencil.times(&own, &stencil.neighbours(whole));
                state.dots = [dot(&own, &state.residual), dot(&own, &state.product)];
            });
            let [error, curvature] =
                [0, 1].map(|k| states.iter().map(|state| f64::from(state.dots[k])).sum::<f64>() as f32);
            let turn = error / last_error;
            let curvature = curvature - turn * error / last_length;
            if !(error > TOLERANCE * blocks.len() as f32 && curvature > 0.0) {
                break;
            }
            let length = error / curvature;
            (last_error, last_length) = (error, length);

            (&mut *states, &mut *shared, &*lifts).into_par_iter().with_min_len(MIN_SHARED).for_each(
                |(state, shared, &lift)| {
                    for (row, &preconditioned) in shared.iter().enumerate() {
                        state.direction[row] = preconditioned + lift + state.direction[row] * turn;
                        state.step[row] = state.product[row] + state.step[row] * turn;
                        state.pressure[row] += state.direction[row] * length;
                        state.residual[row] -= state.step[row] * length;
                    }
                    *shared = state.precondition();
                },
            );
        }
        self.find_gradients(scene, blocks, equations, densities);
    }

    /// A gradient at each node, unlike one in each cube, gives a force without steps, which would damp waves.
    fn find_gradients(
        &mut self,
        scene: Scene,
        blocks: &Blocks,
        equations: &[Equation],
        densities: &[EdgeDensities],
    ) {
        let (low, high) =
            (Vec4::splat(scene.params.min_node_pressure), Vec4::splat(scene.params.max_node_pressure));
        let (fall, states) = (scene.fall(), &self.states);
        let pressure = |index: usize| by_rows(|row| states[index].pressure[row].clamp(low, high));
        fit(&mut self.nodes, (blocks.len() + 1) * BLOCK_NODES);
        let (present, absent) = self.nodes.split_at_mut(blocks.len() * BLOCK_NODES);
        absent.fill(Vec4::ZERO);
        present.par_chunks_mut(BLOCK_NODES).enumerate().with_min_len(MIN_SHARED / 2).for_each(
            |(index, out)| {
                let (stencil, own) = (Stencil::new(blocks, equations, index), pressure(index));
                let neighbours = stencil.neighbours(pressure);
                for (row, out) in out.chunks_mut(4).enumerate() {
                    let (edges, others) = (
                        stencil.edges(row),
                        beside(row, &own, &[neighbours[0].each_ref(), neighbours[1].each_ref()]),
                    );
                    let [x, y, z] = [0, 1, 2].map(|axis| {
                        let (mut weights, mut rises) = (
                            [edges[0][axis], edges[1][axis]],
                            [own[row] - others[0][axis], others[1][axis] - own[row]],
                        );
                        if let Some(own) = densities.get(index) {
                            let below =
                                densities.get(stencil.block.neighbours[0][axis] as usize).unwrap_or(own);
                            let along =
                                [beside(row, &own[axis], &[below.each_ref(); 2])[0][axis], own[axis][row]];
                            (weights, rises) = (
                                [0, 1].map(|side| weights[side] * along[side]),
                                [0, 1].map(|side| rises[side] / along[side]),
                            );
                        }
                        let [down, up] = weights.map(|weight| weight.min(Vec4::splat(FULL_EDGE)));
                        (down * rises[0] + up * rises[1] + fall[axis] * NO_EDGE) / (down + up + NO_EDGE)
                    });
                    (0..4).for_each(|lane| {
                        out[lane] = Vec3A::new(x[lane], y[lane], z[lane]).extend(own[row][lane])
                    });
                }
            },
        );
    }

    pub fn nodes(&self) -> Nodes<'_> {
        &self.nodes
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.states)
            + bytes_held(&self.shared)
            + bytes_held(&self.groups)
            + bytes_held(&self.lifts)
            + bytes_held(&self.nodes)
    }
}
