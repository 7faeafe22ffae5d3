//! Applies pressure, thin viscosity, gravity and walls; then moves each particle.

use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::{
    arrays::{Arrays, CHUNK, Chunk, lists, runs},
    lanes::{Block, Pairs, Vectors, polynomial},
};
use crate::{
    solver::{
        Params, Solid, Sums, body,
        contacts::REACH,
        film,
        heat::FIRST_FREE,
        kernel::{ANTICIPATION, GRADIENT},
        state::{Motion, Place, RIGID},
        walls::Mover,
        zones,
    },
    world::Plan,
};

pub fn forces(arrays: &mut Arrays, plan: &Plan, is_viscous: bool) {
    let Arrays { level, places, motions, other_places, other_motions, chunks, .. } = arrays;
    let water =
        Water { plan, is_viscous, places: other_places, motions: &other_motions[..other_places.len()] };
    runs(places, motions, chunks).for_each(|(first, places, motions, chunk)| {
        dispatch!(*level, simd => water.run(simd, first, places, motions, chunk));
    });
}

/// The particles as the density stage left them.
struct Water<'a> {
    plan: &'a Plan,
    is_viscous: bool,
    places: &'a [Place],
    motions: &'a [Motion],
}

impl Water<'_> {
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        first: usize,
        places: &mut [Place],
        motions: &mut [Motion],
        chunk: &mut Chunk,
    ) {
        let Plan { params, obstacles, zones, .. } = self.plan;
        let Chunk { neighbours, counts, pushes, walls, faces, slopes, .. } = chunk;
        let compressions = || self.places[first..].iter().map(|place| f32::from_bits(place.extra).abs());
        // The pair loop runs by itself, so that the walls' branches do not stall it.
        let mut kicks = [Vec3::ZERO; CHUNK];
        let own = places.iter().zip(&*motions).zip(&self.places[first..]).zip(&mut kicks);
        for ((((place, motion), pressing), kick), (list, _)) in own.zip(lists(neighbours, counts)) {
            if place.extra & RIGID == 0 {
                *kick = self.kick::<S, false>(simd, list, pressing, motion.velocity);
            } else if self.free_seat(motion).is_some() {
                *kick = self.kick::<S, true>(simd, list, pressing, motion.velocity);
            }
        }

        pushes.clear();
        let (mut walls, mut faces, mut slopes) = (walls.iter(), &faces[..], &slopes[..]);
        for (((place, motion), compression), kick) in
            places.iter_mut().zip(motions).zip(compressions()).zip(kicks)
        {
            if place.extra & RIGID != 0 {
                match self.free_seat(motion) {
                    Some(seat) => {
                        let arm = obstacles.scale.between(seat.pivot, place.position);
                        pushes.extend(ice_push(seat, arm, motion.velocity, kick, params.dt));
                    }
                    None => motion.velocity = Vec3::ZERO,
                }
                continue;
            }
            let mut velocity = motion.velocity + kick.clamp_length_max(params.max_kick) + params.gravity_kick;
            for force in zones.forces.iter().filter(|force| obstacles.holds(force, place.position)) {
                let arm = obstacles.scale.between(force.pivot, place.position);
                velocity += zones::acceleration(force, arm) * params.dt;
            }

            let left = motion.extra - (velocity.length() + params.solid_speed) * params.dt;
            if motion.extra >= REACH && left >= REACH / 2.0 {
                let velocity = limited(velocity, params);
                let ahead = (velocity - motion.velocity) * ANTICIPATION;
                place.position = obstacles.scale.moved(place.position, (velocity + ahead) * params.dt);
                *motion = Motion { velocity, extra: left };
                continue;
            }
            let looked = if motion.extra < REACH { walls.next().copied() } else { None };
            let (clearance, count) =
                looked.unwrap_or_else(|| (obstacles.contacts(place.position, 0.0).clearance, 0));
            let (own_faces, own_slopes);
            ((own_faces, faces), (own_slopes, slopes)) =
                (faces.split_at(count as usize), slopes.split_at(count as usize));
            if count > 1 && params.body_count > 0 && compression > 0.0 {
                let pressing = (own_faces, own_slopes, compression);
                film::push_bodies((obstacles, params), place.position, pressing, |body, sums| {
                    pushes.push((body, sums))
                });
            }
            let pushed = |solid: u32, at, impulse, stiffness| {
                let solid = &obstacles.tree[solid as usize];
                if solid.flags & Solid::FREE != 0 {
                    let arm = obstacles.scale.between(solid.pivot, at);
                    pushes.push((solid.body, body::push(solid, arm, impulse, stiffness, params.dt)));
                }
            };
            let mut mover = Mover { params, obstacles, position: place.position, velocity, pushed };
            mover.feel(own_faces, own_slopes, compression);
            let own = limited(mover.velocity, params);
            let swept = own + (own - motion.velocity) * ANTICIPATION;
            mover.velocity = swept;
            let extra = mover.sweep(own_faces, clearance);
            // The anticipation is taken off again, except where a wall has already stopped it.
            let halted = mover.velocity - swept;
            let mut velocity = own;
            if halted.length_squared() > 1e-20 {
                velocity += halted + (swept - own).project_onto(halted);
            }
            (place.position, *motion) = (mover.position, Motion { velocity, extra });
        }
    }

    /// The solid that carries a particle of rigid ice, if the water can move that.
    #[inline(always)]
    fn free_seat(&self, motion: &Motion) -> Option<&Solid> {
        let slot = (motion.extra as u32).checked_sub(FIRST_FREE)?;
        Some(&self.plan.obstacles.tree[(self.plan.params.first_ice + slot) as usize])
            .filter(|seat| seat.flags & Solid::FREE != 0)
    }

    /// Ice feels only the liquid.
    #[inline(always)]
    fn kick<S: Simd, const IS_ICE: bool>(
        &self,
        simd: S,
        list: &[Block],
        own: &Place,
        velocity: Vec3,
    ) -> Vec3 {
        let (params, compression) = (&self.plan.params, f32::from_bits(own.extra).abs());
        let viscosity = params.viscosity_kick * params.spacings_per_unit / params.pressure_kick;
        let mut kick = Vectors::zero(simd);
        for block in list {
            let pairs = Pairs::new(simd, self.places, block, own.position, params.spacings_per_unit);
            let u = pairs.nearness;
            let mut repulsion = (pairs.extra.abs() + compression) * polynomial(GRADIENT, u);
            if self.is_viscous {
                repulsion =
                    pairs.closing(simd, self.motions, block, velocity).mul_add(u * u * viscosity, repulsion);
            }
            if IS_ICE {
                repulsion = pairs.extra.is_sign_negative().select(f32x8::splat(simd, 0.0), repulsion);
            }
            kick.add_scaled(pairs.apart, u * repulsion);
        }
        kick.sum() * (params.pressure_kick * params.spacings_per_unit)
    }
}

/// What a particle of ice passes on to its piece: this stage's kick, and what earlier ones added to
/// its velocity.
#[inline(always)]
fn ice_push(seat: &Solid, arm: Vec3, velocity: Vec3, kick: Vec3, dt: f32) -> Option<(u32, Sums)> {
    let impulse = kick + (velocity - seat.velocity_at(arm));
    let stiffness = kick.normalize_or_zero() * body::ICE_STIFFNESS;
    (impulse.length() * dt * body::IMPULSE_SCALE > 0.25)
        .then(|| (seat.body, body::push(seat, arm, impulse, stiffness, dt)))
}

#[inline(always)]
fn limited(velocity: Vec3, params: &Params) -> Vec3 {
    (velocity * params.speed_kept).clamp_length_max(params.max_speed)
}
