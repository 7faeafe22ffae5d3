//! What acts between particles of two liquids.
//!
//! All particles have one volume, so density stays a count of neighbours, as in Solenthaler and Pajarola, "Density contrast
//! SPH interfaces" (2008). A pair's pressure is weighted by density as in Adami, Hu and Adams (2010), which keeps momentum and
//! the length of the substep. The background and the drift are Floe's own. With `w = 2 ρⱼ / (ρᵢ + ρⱼ)`, a pair has
//!
//! ```text
//! 2 b + w (pᵢ + pⱼ - 2 b + tension)
//! ```
//!
//! in place of `pᵢ + pⱼ`. The *background* `b` is what the coarse pressure leaves to the heavier particle. That only keeps
//! particles in touch, and weighing it would open a gap.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::{
    Schedule,
    cohesion::{MAX_SPARSE_DIFFUSION, REPULSION},
    viscosity::VISCOSITY_SCALE,
};
use crate::{
    liquid::{LiquidSet, MAX_LIQUIDS},
    params::{LiquidParams, Params},
    settings::Settings,
};

/// The heads that the coarse pressure leaves to particles in deep water.
pub const LEFT_TO_SPH: f32 = 0.75;

/// Liquids that keep apart repel each other by this many heads. With less, an interface is ragged; with more, drops do not
/// sink through it.
const TENSION: f32 = 0.3;

/// Liquids that mix draw each other by this many heads, and so diffuse. With less, a heavy one stays on top of a light one;
/// with more, a mixture clings more than its parts.
const ATTRACTION: f32 = 1.2;

/// The coarse pressure sorts lumps but not particles. So where a heavy one lies above a light one that it does not mix with, they *drift*
/// past each other. The lighter gets this share of the coarse acceleration, times `u²` and the spacings of height between them. With less,
/// drops hang in the wrong layer; with more, an interface simmers.
const DRIFT: f32 = 1.5;

/// The weights do not keep energy, so unlike pairs get this viscosity times their Atwood number, in units of the speed of sound
/// times the spacing. With less, an interface simmers; with more, its waves die.
const VISCOSITY: f32 = 0.05;

/// The contrast is whole from this Atwood number on.
const WHOLE_CONTRAST: f32 = 0.01;

/// What a particle of one liquid feels of one of another, or of its own. The rest are as in [`LiquidParams`].
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct LiquidPair {
    /// `w`.
    pub weight: f32,
    /// As a compression.
    pub tension: f32,
    pub drift: f32,
    /// The repulsion of cohesion.
    pub repulsion: f32,
    pub viscosity_kick: Vec2,
    pub sparse_viscosity_kick: f32,
    pub thickness: f32,
}

/// Where the pair of a particle's liquid and its neighbour's is.
#[inline(always)]
pub fn pair_index(own: u8, other: u8) -> usize {
    usize::from(own) * MAX_LIQUIDS + usize::from(other)
}

/// Fills in all pairs; none for a world of one liquid.
pub fn list_pairs(
    settings: &Settings,
    (params, schedule): (&Params, &Schedule),
    pairs: &mut Vec<LiquidPair>,
) {
    pairs.clear();
    if params.is_mixed == 0 {
        return;
    }
    let mut mixes: [_; MAX_LIQUIDS] = std::array::from_fn(|number| LiquidSet::of(number as u8));
    for (number, liquid) in (1..).zip(&settings.liquids) {
        for other in liquid.mixes_with.iter().filter_map(|name| settings.liquid_number(name).ok()) {
            mixes[number] = mixes[number].join(LiquidSet::of(other));
        }
    }
    let sound_speed = (params.pressure_kick / params.dt).sqrt();
    let damping =
        VISCOSITY_SCALE * (VISCOSITY * sound_speed * schedule.viscous_seconds()).min(MAX_SPARSE_DIFFUSION);
    let head = params.head * params.dt / params.pressure_kick;
    for (own, other) in
        (0..MAX_LIQUIDS as u8).flat_map(|own| (0..MAX_LIQUIDS as u8).map(move |other| (own, other)))
    {
        let mut pair = LiquidPair::new(params.liquid(own), params.liquid(other));
        pair.viscosity_kick += damping * pair.weight * (pair.weight - 1.0).abs();
        pairs.push(match mixes[usize::from(own)].has(other) || mixes[usize::from(other)].has(own) {
            _ if own == other => pair,
            true => LiquidPair { tension: -ATTRACTION * head, ..pair },
            false => {
                let contrast = ((pair.weight - 1.0) / WHOLE_CONTRAST).clamp(-1.0, 1.0);
                LiquidPair {
                    tension: TENSION * head,
                    drift: DRIFT * contrast * (pair.weight / (2.0 - pair.weight)).min(1.0),
                    ..pair
                }
            }
        });
    }
}

impl LiquidPair {
    fn new(own: &LiquidParams, other: &LiquidParams) -> Self {
        let weight = 2.0 * other.density / (own.density + other.density);
        // The harmonic mean of the dynamic viscosities, over its own density.
        let mean = |ours: f32, theirs: f32| {
            2.0 * ours * theirs * other.density / (ours * own.density + theirs * other.density).max(1e-30)
        };
        let (ours, theirs) = (own.viscosity_kick, other.viscosity_kick);
        Self {
            weight,
            repulsion: weight * REPULSION * own.pull.min(other.pull),
            viscosity_kick: Vec2::new(mean(ours.x, theirs.x), mean(ours.y, theirs.y)),
            sparse_viscosity_kick: weight * own.sparse_viscosity_kick.min(other.sparse_viscosity_kick),
            thickness: mean(own.thickness, other.thickness),
            ..Self::default()
        }
    }
}

/// The pairs of one liquid with each, by columns, from which the CPU picks for eight neighbours at once.
pub struct PairTable {
    pub weight: Column,
    pub drift: Column,
    pub repulsion: Column,
    pub viscosity_kick: [Column; 2],
    pub sparse_viscosity_kick: Column,
    /// `w` times the tension; the heavier's depth over its own; and `2 (1 - w)` heads.
    tension: Column,
    depth_share: Column,
    per_background: Column,
}

type Column = [f32; MAX_LIQUIDS];

impl PairTable {
    pub fn of_all(pairs: &[LiquidPair], params: &Params) -> [Self; MAX_LIQUIDS] {
        let head = params.head * params.dt / params.pressure_kick;
        std::array::from_fn(|own| {
            let column = |value: &dyn Fn(&LiquidPair) -> f32| {
                std::array::from_fn(|other| value(&pairs[own * MAX_LIQUIDS + other]))
            };
            Self {
                weight: column(&|it| it.weight),
                drift: column(&|it| it.drift),
                repulsion: column(&|it| it.repulsion),
                viscosity_kick: [0, 1].map(|calm| column(&|it| it.viscosity_kick[calm])),
                sparse_viscosity_kick: column(&|it| it.sparse_viscosity_kick),
                tension: column(&|it| it.weight * it.tension),
                depth_share: column(&|it| ((2.0 - it.weight) / it.weight).min(1.0)),
                per_background: column(&|it| 2.0 * (1.0 - it.weight) * head),
            }
        })
    }

    /// What each pair has beside `w (pᵢ + pⱼ)`, for a particle under this coarse pressure, in heads.
    #[inline(always)]
    pub fn offsets(&self, depth: f32) -> Column {
        let mut offsets = self.tension;
        for ((offset, share), per_background) in
            offsets.iter_mut().zip(self.depth_share).zip(self.per_background)
        {
            *offset += (share * depth).clamp(0.0, LEFT_TO_SPH) * per_background;
        }
        offsets
    }
}
