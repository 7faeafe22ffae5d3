//! The coarse level of the pressure, which carries the load that sound would be too slow for.
//!
//! Once in each list reuse interval, a pressure `Π` is found on a grid of nodes two spacings apart, as in FLIP: the
//! one that would leave the water without divergence. Most of it acts on the particles as a smooth body force, and
//! SPH carries the rest. The idea is near that of Raveendran, Wojtan and Turk, "Hybrid smoothed particle
//! hydrodynamics" (2011). `docs/method.md` has the equations.
//!
//! The grid never looks at a collider's shape. Its equation is a sum over the particles, so a wall is simply where
//! they end, and still water's answer is exact however the wall lies.
//!
//! | Step | Over | Finds |
//! |---|---|---|
//! | [`survey`] | Particles | The walls and the air beside each |
//! | [`suction`] | Exposed particles | Whether that air is a void |
//! | [`blocks`] | | The nodes that the water needs |
//! | [`visibility`] | Nodes by thin walls | Which particles belong to each |
//! | [`displacers`] | Free bodies and ice | Their terms; and at the end, their lift |
//! | [`cavity`] | Particles beside air, under pressure | A leak for gaps smaller than a cube |
//! | [`equation`] | Nodes | A Poisson equation |
//! | [`solver`] | Nodes | `Π` and its gradient |
//! | [`apply`] | Particles | Each one's kick |

pub mod apply;
pub mod blocks;
pub mod cavity;
pub mod displacers;
pub mod equation;
pub mod immersion;
mod layers;
pub mod nodes;
pub mod solver;
pub mod suction;
pub mod survey;
mod transfer;
pub mod visibility;

use bytemuck::cast_slice;
use fearless_simd::Level;

use self::{
    blocks::{Blocks, Claims},
    displacers::Displacers,
    equation::{EdgeDensities, Equation},
    nodes::Scene,
    solver::Solver,
    survey::Survey,
    visibility::Viewpoints,
};
use crate::{
    boundary::wall_density::ContactCache,
    coupling::Proxy,
    dispatch::{PerChunk, bytes_held, fit},
    neighbours::Lists,
    params::Params,
    particles::{CoarseKick, Particles},
};

/// The CPU backend's coarse grid.
#[derive(Default)]
pub struct CoarseGrid {
    /// By slot. Each ends as its particle's kick.
    surveys: Vec<Survey>,
    claims: PerChunk<Claims>,
    blocks: Blocks,
    viewpoints: Viewpoints,
    displacers: Displacers,
    equations: Vec<Equation>,
    densities: Vec<EdgeDensities>,
    solver: Solver,
    memos: PerChunk<Vec<apply::Memo>>,
}

impl CoarseGrid {
    pub fn survey(
        &mut self,
        (level, scene): (Level, Scene),
        near: (&[Lists], &[ContactCache]),
        particles: &Particles,
        proxies: &[Proxy],
    ) {
        let Self { surveys, blocks, displacers, .. } = self;
        let claims = self.claims.get_mut(particles.len());
        fit(surveys, particles.len());
        survey::survey(level, scene, near, particles, surveys, claims);
        displacers.sample(scene, particles, surveys, proxies);
        blocks.allocate(claims, displacers.cubes(scene), scene.params.max_blocks);
    }

    pub fn hide_nodes(&mut self, scene: Scene, particles: &Particles) {
        self.viewpoints.hide_nodes(scene, &self.blocks, &particles.positions, &mut self.surveys);
    }

    pub fn assemble(&mut self, (level, scene): (Level, Scene), particles: &Particles) {
        let Self { surveys, blocks, displacers, equations, densities, .. } = self;
        displacers.splat(scene, blocks);
        fit(equations, blocks.len());
        fit(densities, blocks.len() * scene.params.is_mixed as usize);
        equation::assemble(level, scene, blocks, (particles, surveys), displacers, (equations, densities));
    }

    pub fn solve(&mut self, scene: Scene, iterations: u32) {
        self.solver.solve(scene, &self.blocks, (&self.equations, &self.densities), iterations);
    }

    pub fn apply(
        &mut self,
        (level, scene): (Level, Scene),
        particles: &mut Particles,
        proxies: &mut [Proxy],
    ) {
        let grid = (&self.blocks, self.solver.nodes());
        let memos = self.memos.get_mut(particles.len());
        apply::apply(level, scene, grid, particles, (&mut self.surveys, memos));
        self.displacers.lift(scene, grid, proxies);
    }

    /// By slot; empty if there is no grid.
    pub fn kicks(&self, params: &Params) -> &[CoarseKick] {
        if params.max_blocks > 0 { cast_slice(&self.surveys) } else { &[] }
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.surveys)
            + self.claims.bytes(bytes_held)
            + self.blocks.bytes()
            + self.viewpoints.bytes()
            + self.displacers.bytes()
            + bytes_held(&self.equations)
            + bytes_held(&self.densities)
            + self.solver.bytes()
            + self.memos.bytes(bytes_held)
    }
}
