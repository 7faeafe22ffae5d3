//! One pass of the viscosity that is too strong for the force stage.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    arrays::{Arrays, CHUNK, Chunk, lists},
    lanes::{Pairs, Vectors},
};
use crate::solver::{
    Params,
    kernel::VISCOSITY_SCALE,
    state::{Motion, Place},
};

pub fn thick(arrays: &mut Arrays, params: &Params, diffusion: f32) {
    let Arrays { level, places, motions, other_motions, chunks, .. } = arrays;
    (other_motions.par_chunks_mut(CHUNK), &*chunks).into_par_iter().enumerate().for_each(
        |(index, (out, chunk))| {
            let pass = Pass { places, motions, spacings_per_unit: params.spacings_per_unit, diffusion };
            dispatch!(*level, simd => pass.run(simd, index * CHUNK, chunk, out));
        },
    );
    std::mem::swap(motions, other_motions);
}

struct Pass<'a> {
    places: &'a [Place],
    motions: &'a [Motion],
    spacings_per_unit: f32,
    diffusion: f32,
}

impl Pass<'_> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, first: usize, chunk: &Chunk, out: &mut [Motion]) {
        let strength = VISCOSITY_SCALE * self.diffusion * self.spacings_per_unit.powi(2);
        for (k, (list, _)) in lists(&chunk.neighbours, &chunk.counts).enumerate() {
            let (position, own) = (self.places[first + k].position, self.motions[first + k]);
            let mut kick = Vectors::zero(simd);
            for block in list {
                let pairs = Pairs::new(simd, self.places, block, position, self.spacings_per_unit);
                let u = pairs.nearness;
                kick.add_scaled(
                    pairs.apart,
                    u * u * u * pairs.closing(simd, self.motions, block, own.velocity),
                );
            }
            out[k] = Motion { velocity: own.velocity + kick.sum() * strength, ..own };
        }
    }
}
