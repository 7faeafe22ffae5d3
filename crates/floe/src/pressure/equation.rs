//! The Poisson equation, as a sum over the particles.
//!
//! With `N` a node's trilinear weight, it asks that `Σ ∇N · (v + τ (g - ∇Π))` be zero. The terms in `∇Π` are lumped
//! onto the edges of each particle's cube, which gives a stencil of seven nodes. Air adds a *leak* to zero.
//! Pressures are in heads, and each row is multiplied by the square of the pitch.
//!
//! Among several liquids `Π` is in heads of the main one, and each edge divides its difference by its mean density. Particles take
//! the mean of those accelerations, so that layers at rest are borne exactly, wherever the interface lies.

use fearless_simd::{Level, dispatch};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    blocks::{ABSENT, Block, Blocks},
    cavity::leak_of_opening,
    displacers::Displacers,
    nodes::{BLOCK_NODES, Corner, Scene},
    survey::Survey,
    transfer::add_particles,
};
use crate::particles::Particles;

/// `τ`, in intervals. From about one down, the grid drives the sound that has twice the interval for its period.
/// With more, it leaves more of an impact to SPH.
pub const PROJECTION_INTERVALS: f32 = 1.5;

/// How fast the grid takes an excess of density away, 1/s. Faster, crowded water is thrown; slower, it piles up.
/// Big water takes longer, as it does to fall.
pub const EASING_RATE: f32 = 18.0;

/// The leak for each unit of surface. It puts zero pressure just outside the last particles. With less, a
/// collapsing column lags.
pub const LEAK: f32 = 9.5;

/// A surface leaks less from this many heads of suction on. With more, a thread of honey snaps.
pub const HELD_BELOW: f32 = 0.5;

/// The leak for each unit of a body's skin in the air. With less, pressure lingers above the waterline and pumps the bobbing.
pub const BODY_LEAK: f32 = 60.0;

/// That skin is in the air where a node is less full than this. With less, a light ball bobs for ever.
pub const BARE_BELOW: f32 = 0.9;

/// From this many heads down, no air lies between a body and a wall. With less, small floats by a wall are shot up.
pub const COVERED_DEPTH: f32 = 2.0;

/// Disorder gives a node a mean slope of up to this, which is no surface. Water that was this many heads deep
/// needs more evidence, since a false leak does the more harm the deeper it is.
pub const SLOPE_NOISE: f32 = 0.12;
pub const DEEP_SLOPE_NOISE: f32 = 0.15;
pub const DEEP: f32 = 20.0;

/// A mean thinness of up to this is no film. With less, a sheet that strikes a wall does not climb it.
pub const FILM_NOISE: f32 = 0.6;

/// Water gives this much to a change of its pressure, so that the equation of a sealed, full tank has an answer.
pub const GIVE: f32 = 1e-4;

/// An edge with less liquid than about this has the density of its node.
pub const THIN_EDGE: f32 = 0.02;

/// One number for each node of a block, in rows along x.
pub type Values = [Vec4; BLOCK_NODES / 4];

/// One block's rows.
#[derive(Clone, Copy, Default)]
pub struct Equation {
    /// The weights of each node's edges up each axis.
    pub edges: [Values; 3],
    pub leak: Values,
    pub source: Values,
    /// What to start from: the pressure that the particles remember.
    pub guess: Values,
}

/// What the particles and the bodies around a node add up to. Each term is weighted by `N` unless it is of edges.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// Velocity, and one.
    pub motion: Vec4,
    /// The slope toward the air, and thinness.
    pub air: Vec4,
    /// The walls' normal, and their speed along it, times their area.
    pub wall: Vec4,
    /// The last pressure, one where there is such, the excess of density, and one where it is falling.
    pub state: Vec4,
    /// The weights of the edges down and up each axis.
    pub edges: [Vec3A; 2],
    /// `∇N`, and `∇N · (v / τ + g)`.
    pub outward: Vec3A,
    pub flux: f32,
    /// Into cavities.
    pub opening: f32,
    /// Of bodies: how much of their surface is here, and whether a wall covers any.
    pub skin: f32,
    pub is_covered: bool,
    /// Among several liquids: the density.
    pub mass: f32,
}

/// What only several liquids need of a node's particles.
#[derive(Clone, Copy, Default)]
pub struct Mixture {
    /// The weights of the edges up each axis, times density.
    pub edge_masses: Vec3A,
    pub suction_hold: f32,
}

/// The mean density along the edges up each axis.
pub type EdgeDensities = [Values; 3];

impl Scene<'_> {
    /// The difference of pressure from node to node that takes away a unit of speed within `τ`.
    #[inline(always)]
    pub fn braking(&self) -> f32 {
        self.pitch() / (self.params.projection_seconds * self.params.head)
    }
}

/// `densities` is empty if there is only one liquid.
pub fn assemble(
    level: Level,
    scene: Scene,
    blocks: &Blocks,
    water: (&Particles, &[Survey]),
    displacers: &Displacers,
    (equations, densities): (&mut [Equation], &mut [EdgeDensities]),
) {
    let body_sums = |index: usize| displacers.sums.get(index).copied().unwrap_or([Sums::default(); _]);
    let each = (&blocks.list, equations).into_par_iter().enumerate().with_min_len(4);
    if scene.params.is_mixed == 0 {
        return each.for_each(|(index, (block, out))| {
            let mut sums = body_sums(index);
            dispatch!(level, simd => add_particles::<_, false>(simd, scene, block.place, water, &mut sums, &mut []));
            for (node, sums) in sums.iter().enumerate() {
                out.set_row(node, block, sums, sums.row(scene, 1.0, scene.params.liquids[0].suction_hold));
            }
        });
    }
    each.zip(densities).for_each(|((index, (block, out)), densities)| {
        let (mut sums, mut mixtures) = (body_sums(index), [Mixture::default(); BLOCK_NODES]);
        let body_edges = sums.each_mut().map(|sums| std::mem::take(&mut sums.edges));
        dispatch!(level, simd => add_particles::<_, true>(simd, scene, block.place, water, &mut sums, &mut mixtures));
        for (node, ((sums, mixture), [down, up])) in sums.iter_mut().zip(mixtures).zip(body_edges).enumerate() {
            let density = (sums.mass + 1e-6) / (sums.motion.w + 1e-6);
            let along = (mixture.edge_masses + THIN_EDGE * density) / (sums.edges[1] + THIN_EDGE);
            sums.edges = [down + sums.edges[0] / density, up + sums.edges[1] / along];
            (0..3).for_each(|axis| densities[axis][node / 4][node % 4] = along[axis]);
            out.set_row(node, block, sums, sums.row(scene, density, mixture.suction_hold / sums.motion.w.max(1e-9)));
        }
    });
}

impl Equation {
    #[inline(always)]
    fn set_row(
        &mut self,
        node: usize,
        block: &Block,
        sums: &Sums,
        (mut leak, source, guess): (f32, f32, f32),
    ) {
        let (row, lane) = (node / 4, node % 4);
        for axis in 0..3 {
            self.edges[axis][row][lane] = sums.edges[1][axis];
            // An absent block is air, and has not the edges that lead to it.
            if node >> (2 * axis) & 3 == 0 && block.neighbours[0][axis] == ABSENT {
                leak += sums.edges[0][axis];
            }
        }
        (self.leak[row][lane], self.source[row][lane], self.guess[row][lane]) = (leak, source, guess);
    }
}

impl Sums {
    /// `conductance` is one over the density.
    #[inline(always)]
    pub fn add_edges(&mut self, corner: &Corner, conductance: f32, drive: Vec3A) {
        self.edges[0] += corner.edges * corner.upper * conductance;
        self.edges[1] += corner.edges * (1.0 - corner.upper) * conductance;
        self.outward += corner.gradient();
        self.flux += corner.gradient().dot(drive);
    }

    /// The node's leak, source and guess. It works in heads of its own liquid.
    fn row(&self, scene: Scene, density: f32, suction_hold: f32) -> (f32, f32, f32) {
        let (fill, pitch, braking) = (self.motion.w, scene.pitch(), scene.braking());
        if fill == 0.0 && self.flux == 0.0 {
            return (GIVE, 0.0, 0.0);
        }
        let (full, guess) = (fill / pitch.powi(3), self.state.x / (self.state.y.max(1e-9) * density));

        // Where the water ends, `Σ ∇N` is its boundary. That moves with the water, except that a wall has its own
        // speed along its normal. Elsewhere the sum is noise, and taking it away keeps moving water from feeling it.
        let (mean, wall) = (Vec3A::from_vec4(self.motion) / fill.max(1e-9), Vec3A::from_vec4(self.wall));
        let into_wall = (wall.dot(mean) - self.wall.w) / (wall.length_squared() + 1e-3 * fill * fill + 1e-12);
        // The boundary of falling water falls too. Its weight would pass the leak, and the pressure of that would slow it.
        let is_in_the_air = wall == Vec3A::ZERO && self.skin == 0.0;
        let falling = if is_in_the_air { self.state.w / fill.max(1e-9) } else { 0.0 };
        let boundary = (mean - wall * into_wall) * braking + scene.fall() * falling;
        let flux = self.flux - self.outward.dot(boundary);

        // Slopes are added as vectors, so that those of neighbours cancel. The square spares nodes well under the surface.
        let slope = Vec3A::from_vec4(self.air).length() / (fill + 0.1);
        let noise = SLOPE_NOISE + DEEP_SLOPE_NOISE * (guess / DEEP).clamp(0.0, 1.0);
        let by_slope = 6.0 * (slope - noise).max(0.0) * slope * fill * ((1.05 - full) * 5.0).clamp(0.0, 1.0);
        // Slow water on a floor leaks for any thinness, or the grid would keep a shore lapping.
        let on_floor = -2.0 * wall.normalize_or_zero().dot(scene.fall().normalize_or_zero());
        let shore = on_floor.clamp(0.0, 1.0) * (1.0 - mean.length_squared() / scene.params.head).max(0.0);
        let by_film = (self.air.w - FILM_NOISE * (1.0 - shore) * fill - 0.1).max(0.0);
        // A wall keeps the air from a body's skin only under water.
        let bare = if self.is_covered || wall != Vec3A::ZERO {
            (1.0 - guess / COVERED_DEPTH).clamp(0.0, 1.0)
        } else {
            1.0
        };
        let by_body = bare * self.skin * ((BARE_BELOW - full) * 5.0).clamp(0.0, 1.0);

        // Only water that hangs bears suction. A surface that faces up would climb by it.
        let upward = -Vec3A::from_vec4(self.air).normalize_or_zero().dot(scene.fall().normalize_or_zero());
        let held = (-guess - HELD_BELOW).clamp(0.0, 1.0) * (1.0 - 2.0 * upward).clamp(0.0, 1.0);
        let by_air = (by_slope + by_film) / (1.0 + suction_hold * held);
        let give = GIVE * (fill + 1.0);
        let source = flux + self.state.z * (scene.params.easing_rate * pitch * braking) + give * guess;
        (
            (LEAK * by_air + BODY_LEAK * by_body + self.opening * leak_of_opening(scene, guess) + give)
                / density,
            source,
            guess * density,
        )
    }
}
