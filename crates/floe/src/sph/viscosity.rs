//! Viscosity, along the line between each pair, as in Monaghan and Gingold, "Shock simulation by the
//! particle method SPH" (1983). That form keeps linear and angular momentum. The weight `u³` is Floe's own.
//!
//! What one explicit step can carry is applied within the pair loop of [`forces`](super::forces), by
//! [`closing`]. The rest is applied here, in [super-stepped](super::super_stepping) passes.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::{
    interface::{LiquidPair, pair_index},
    kernel::volume_integral,
    pairs::{Pairs, gather_vectors},
};
use crate::{
    boundary::{ColliderPart, Walls, wall_density::ContactCache},
    dispatch::{CHUNK, fit},
    neighbours::{
        Lists,
        lanes::{Block, Vectors},
    },
    params::Params,
    particles::{Particles, Position, Velocity},
};

/// A pair exchanges `VISCOSITY_SCALE ν u³ (Δv·r) r`, which is `ν ∇²v` in the continuum.
pub const VISCOSITY_SCALE: f32 = 30.0 / volume_integral(3, 4);

/// The fastest rate at which a unit of viscosity damps any motion, in water at twice rest density.
pub const FASTEST_DAMPING: f32 = 2.0 * 1.4 * VISCOSITY_SCALE * volume_integral(3, 2) / 3.0;

/// The layer on a wall loses this times `ν` of its speed along it. Two would hold a continuum; the rest makes up for the
/// pairs that the wall cuts off, and gives Poiseuille's flow in a pipe.
pub const WALL_GRIP: f32 = 3.5;

/// `Δv·r` for eight pairs: each neighbour's velocity less `own`, dotted with the way from it.
#[inline(always)]
pub(super) fn closing<S: Simd>(
    simd: S,
    pairs: &Pairs<S>,
    velocities: &[Velocity],
    block: &Block,
    own: Vec3,
) -> f32x8<S> {
    let (Vectors([x, y, z]), _) = gather_vectors(simd, velocities, block);
    Vectors([x - own.x, y - own.y, z - own.z]).dot(pairs.apart)
}

/// How a particle takes part in a substep's passes, in a world of several liquids.
#[derive(Clone, Copy, Default)]
pub struct Part {
    liquid: u8,
    is_rigid: bool,
    /// Whether all its neighbours are of its liquid.
    is_alone: bool,
}

impl Part {
    /// A rigid particle counts as of the liquid that it meets.
    fn pair_with(self, other: Self) -> usize {
        let own = if self.is_rigid { other.liquid } else { self.liquid };
        pair_index(own, if other.is_rigid { own } else { other.liquid })
    }
}

/// Finds them by slot; none if there is only one liquid.
pub fn find_parts(params: &Params, lists: &[Lists], particles: &Particles, parts: &mut Vec<Part>) {
    fit(parts, particles.len() * params.is_mixed as usize);
    (parts.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(|(chunk, (parts, lists))| {
        for ((slot, part), (list, _)) in (chunk * CHUNK..).zip(parts).zip(lists.iter()) {
            let (liquid, is_rigid) =
                (particles.liquid_at(slot, params), particles.positions[slot].tag.is_rigid());
            let is_like = |&other: &u32| particles.liquid_at(other as usize, params) == liquid;
            // A thin liquid takes no part, whatever it meets.
            let is_thin = !is_rigid && params.liquid(liquid).thickness == 0.0;
            *part = Part { liquid, is_rigid, is_alone: is_thin || list.as_flattened().iter().all(is_like) };
        }
    });
}

/// One explicit pass, whose viscosity times length is `diffusion`. `spare` trades places with the velocities.
pub fn viscosity_pass(
    level: Level,
    (params, diffusion): (&Params, f32),
    (liquid_pairs, parts): (&[LiquidPair], &[Part]),
    (walls, lists, contacts): (Walls, &[Lists], &[ContactCache]),
    Particles { positions, velocities, .. }: &mut Particles,
    spare: &mut Vec<Velocity>,
) {
    let pass = Pass { params, liquid_pairs, parts, positions, velocities, diffusion };
    (spare.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(|(chunk, (out, lists))| {
        dispatch!(level, simd => pass.run(simd, chunk * CHUNK, lists, out));
        pass.grip(walls, chunk * CHUNK, &contacts[chunk], out);
    });
    std::mem::swap(velocities, spare);
}

struct Pass<'a> {
    params: &'a Params,
    liquid_pairs: &'a [LiquidPair],
    parts: &'a [Part],
    positions: &'a [Position],
    velocities: &'a [Velocity],
    diffusion: f32,
}

impl Pass<'_> {
    #[inline(always)]
    fn thickness(&self, slot: usize) -> f32 {
        self.parts.get(slot).map_or(1.0, |part| self.params.liquid(part.liquid).thickness)
    }

    /// Walls hold the liquid within each pass. Once in a substep would be too seldom for a thick one.
    fn grip(&self, walls: Walls, first: usize, contacts: &ContactCache, out: &mut [Velocity]) {
        let (positions, velocities) = (&self.positions[first..], &self.velocities[first..]);
        for (((slot, out), before), contacts) in
            (first..).zip(out).zip(velocities).zip(contacts.of_each(positions, velocities))
        {
            for contact in contacts.iter().filter(|it| !walls.part_of(it).has(ColliderPart::FREE)) {
                out.value += (Vec3::from(contact.velocity) - before.value)
                    * (contact.nearness() * WALL_GRIP * self.diffusion * self.thickness(slot));
            }
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, first: usize, lists: &Lists, out: &mut [Velocity]) {
        let unit = self.params.spacings_per_unit;
        let strength = VISCOSITY_SCALE * self.diffusion * unit.powi(2);
        for ((slot, out), (list, _)) in (first..).zip(out).zip(lists.iter()) {
            let (position, own) = (self.positions[slot].value, self.velocities[slot]);
            let by_others = self.parts.get(slot).filter(|part| !part.is_alone);
            let (mut kick, share) =
                (Vectors::zero(simd), if by_others.is_some() { 1.0 } else { self.thickness(slot) });
            for block in if share > 0.0 { list } else { &[] } {
                let pairs = Pairs::new(simd, self.positions, block, position, unit);
                let u = pairs.nearness;
                let mut rate = u * u * u * closing(simd, &pairs, self.velocities, block, own.value);
                if let Some(part) = by_others {
                    let thickness =
                        |other: u32| self.liquid_pairs[part.pair_with(self.parts[other as usize])].thickness;
                    rate *= f32x8::simd_from(simd, block.map(thickness));
                }
                kick.add_scaled(pairs.apart, rate);
            }
            *out = Velocity { value: own.value + kick.sum() * (strength * share), ..own };
        }
    }
}
