//! Adds the particles' terms to the nodes, a cube at a time, with its eight corners in the lanes of a vector.

use fearless_simd::{f32x8, prelude::*};
use glam::{IVec3, UVec3, Vec3, Vec3A, Vec4};

use super::{
    cavity::opening,
    equation::{Mixture, Sums},
    nodes::{BLOCK_NODES, Corners, Scene, corner_offset, corners_in_block},
    survey::Survey,
};
use crate::{
    geometry::bake::CONTACT_RANGE, neighbours::lanes::Vectors, params::LiquidParams, particles::Particles,
};

/// Adds to the sums of the block at this place, and to its `mixtures` if there are several liquids.
#[inline(always)]
pub fn add_particles<S: Simd, const IS_MIXED: bool>(
    simd: S,
    scene: Scene,
    place: UVec3,
    (particles, surveys): (&Particles, &[Survey]),
    sums: &mut [Sums; BLOCK_NODES],
    mixtures: &mut [Mixture],
) {
    let (fall, braking) = (scene.fall(), scene.braking());
    let (mut last, mut terms) = (None, CubeSums::new(simd));
    scene.around_block(
        place,
        #[inline(always)]
        |slot, cube, within| {
            let (own, velocity) = (&surveys[slot], Vec3A::from(particles.velocities[slot].value));
            if !own.has(Survey::FLOWS) {
                return;
            }
            if let Some(done) = last.replace(cube).filter(|&last| last != cube) {
                terms.add_to::<IS_MIXED>(done, sums, mixtures);
                terms = CubeSums::new(simd);
            }
            let corners = Corners::new(simd, within, own.hidden);
            let mut density = 1.0;
            if IS_MIXED {
                let liquid = scene.params.liquid(particles.liquid_at(slot, scene.params));
                terms.add_liquid(&corners, liquid);
                density = liquid.density;
            }
            terms.add_water(simd, &corners, own, (velocity, density), (fall, braking));
            if !own.is_in_the_bulk() {
                terms.add_boundary(scene, corners.weights, own, velocity);
            }
        },
    );
    if let Some(done) = last {
        terms.add_to::<IS_MIXED>(done, sums, mixtures);
    }
}

/// The terms of [`Sums`] from one cube's particles.
struct CubeSums<S: Simd> {
    motion: [f32x8<S>; 4],
    air: [f32x8<S>; 4],
    wall: [f32x8<S>; 4],
    state: [f32x8<S>; 4],
    /// The edges along each axis, and the flux.
    edges: [f32x8<S>; 4],
    opening: f32x8<S>,
    /// Of a [`Mixture`]: the edges and the weight, times density.
    masses: [f32x8<S>; 4],
    suction_hold: f32x8<S>,
}

#[inline(always)]
fn add<S: Simd>(sums: &mut [f32x8<S>; 4], weights: f32x8<S>, terms: Vec4) {
    for (sum, term) in sums.iter_mut().zip(terms.to_array()) {
        *sum = weights.mul_add(term, *sum);
    }
}

impl<S: Simd> CubeSums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = [f32x8::splat(simd, 0.0); 4];
        Self {
            motion: zero,
            air: zero,
            wall: zero,
            state: zero,
            edges: zero,
            opening: zero[0],
            masses: zero,
            suction_hold: zero[0],
        }
    }

    #[inline(always)]
    fn add_liquid(&mut self, corners: &Corners<S>, liquid: &LiquidParams) {
        let [x, y, z] = corners.edges.0;
        for (sum, weights) in self.masses.iter_mut().zip([x, y, z, corners.weights]) {
            *sum = weights.mul_add(liquid.density, *sum);
        }
        self.suction_hold = corners.weights.mul_add(liquid.suction_hold, self.suction_hold);
    }

    #[inline(always)]
    fn add_water(
        &mut self,
        simd: S,
        corners: &Corners<S>,
        own: &Survey,
        (velocity, density): (Vec3A, f32),
        (fall, braking): (Vec3A, f32),
    ) {
        let (last, weights, drive) = (own.last_pressure(), corners.weights, velocity * braking + fall);
        add(&mut self.motion, weights, velocity.extend(1.0));
        let falling = f32::from(own.has(Survey::FALLING));
        // Water between thin walls may be shut in, where suction would only grow.
        let excess = if own.hidden != 0 { own.excess().max(0.0) } else { own.excess() };
        add(&mut self.state, weights, Vec4::new(last * density, f32::from(last != 0.0), excess, falling));
        // The pressure is carried to the node as in still water, which makes the guess exact there.
        if last != 0.0 && !own.has(Survey::EXPOSED) {
            self.state[0] -= weights * corners.offsets.dot(Vectors::splat(simd, Vec3::from(fall * density)));
        }
        for axis in 0..3 {
            let (edges, side) = (corners.edges.0[axis], Corners::upper(simd).0[axis].mul_add(2.0, -1.0));
            self.edges[axis] += edges;
            self.edges[3] = (edges * side).mul_add(drive[axis], self.edges[3]);
        }
    }

    #[inline(always)]
    fn add_boundary(&mut self, scene: Scene, weights: f32x8<S>, own: &Survey, velocity: Vec3A) {
        let (normal, distance) = own.wall();
        let area = (2.0 * (CONTACT_RANGE - distance)).min(1.0);
        add(&mut self.wall, weights, normal.extend(own.wall_speed(scene.params.collider_speed)) * area);
        add(&mut self.air, weights, own.slope().extend(own.thinness()));
        self.opening += weights * opening(scene, own, velocity);
    }

    #[inline(always)]
    fn add_to<const IS_MIXED: bool>(
        &self,
        cube: IVec3,
        sums: &mut [Sums; BLOCK_NODES],
        mixtures: &mut [Mixture],
    ) {
        let [motion, air, wall] = [transposed(self.motion), transposed(self.air), transposed(self.wall)];
        let [state, edges, masses] =
            [transposed(self.state), transposed(self.edges), transposed(self.masses)];
        corners_in_block(
            cube,
            #[inline(always)]
            |corner, node| {
                let (sums, upper) = (&mut sums[node], corner_offset(corner).as_vec3a());
                let along = Vec3A::from_vec4(edges[corner]);
                sums.motion += motion[corner];
                sums.air += air[corner];
                sums.wall += wall[corner];
                sums.state += state[corner];
                sums.edges[0] += along * upper;
                sums.edges[1] += along * (1.0 - upper);
                sums.outward += along * (2.0 * upper - 1.0);
                sums.flux += edges[corner].w;
                sums.opening += self.opening[corner];
                if IS_MIXED {
                    sums.mass += masses[corner].w;
                    mixtures[node].edge_masses += Vec3A::from_vec4(masses[corner]) * (1.0 - upper);
                    mixtures[node].suction_hold += self.suction_hold[corner];
                }
            },
        );
    }
}

#[inline(always)]
fn transposed<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> [Vec4; 8] {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
}
