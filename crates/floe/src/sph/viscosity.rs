//! Viscosity, along the line between each pair, as in Monaghan and Gingold, "Shock simulation by the
//! particle method SPH" (1983). That form keeps linear and angular momentum. The weight `u³` is Floe's own.
//!
//! What one explicit step can carry is applied within the pair loop of [`forces`](super::forces), by
//! [`closing`]. The rest is applied here, in [super-stepped](super::super_stepping) passes.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::{
    kernel::volume_integral,
    pairs::{Pairs, gather_vectors},
};
use crate::{
    boundary::{ColliderPart, Walls, wall_density::ContactCache},
    dispatch::CHUNK,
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

/// One explicit pass, whose viscosity times length is `diffusion`. `spare` trades places with the velocities.
pub fn viscosity_pass(
    level: Level,
    (params, diffusion): (&Params, f32),
    (walls, lists, contacts): (Walls, &[Lists], &[ContactCache]),
    Particles { positions, velocities, .. }: &mut Particles,
    spare: &mut Vec<Velocity>,
) {
    let pass = Pass { positions, velocities, spacings_per_unit: params.spacings_per_unit, diffusion };
    (spare.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate().for_each(|(chunk, (out, lists))| {
        dispatch!(level, simd => pass.run(simd, chunk * CHUNK, lists, out));
        pass.grip(walls, chunk * CHUNK, &contacts[chunk], out);
    });
    std::mem::swap(velocities, spare);
}

struct Pass<'a> {
    positions: &'a [Position],
    velocities: &'a [Velocity],
    spacings_per_unit: f32,
    diffusion: f32,
}

impl Pass<'_> {
    /// Walls hold the liquid within each pass. Once in a substep would be too seldom for a thick one.
    fn grip(&self, walls: Walls, first: usize, contacts: &ContactCache, out: &mut [Velocity]) {
        let (positions, velocities) = (&self.positions[first..], &self.velocities[first..]);
        for ((out, before), contacts) in
            out.iter_mut().zip(velocities).zip(contacts.of_each(positions, velocities))
        {
            for contact in contacts.iter().filter(|it| !walls.part_of(it).has(ColliderPart::FREE)) {
                out.value += (Vec3::from(contact.velocity) - before.value)
                    * (contact.nearness() * WALL_GRIP * self.diffusion);
            }
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, first: usize, lists: &Lists, out: &mut [Velocity]) {
        let strength = VISCOSITY_SCALE * self.diffusion * self.spacings_per_unit.powi(2);
        for (k, (list, _)) in lists.iter().enumerate() {
            let (position, own) = (self.positions[first + k].value, self.velocities[first + k]);
            let mut kick = Vectors::zero(simd);
            for block in list {
                let pairs = Pairs::new(simd, self.positions, block, position, self.spacings_per_unit);
                let u = pairs.nearness;
                kick.add_scaled(
                    pairs.apart,
                    u * u * u * closing(simd, &pairs, self.velocities, block, own.value),
                );
            }
            out[k] = Velocity { value: own.value + kick.sum() * strength, ..own };
        }
    }
}
