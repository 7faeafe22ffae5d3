//! One tick by brute force: every pair, in double precision, with no grid and no lists.

use glam::DVec3;

use super::kernel::{nearness, slope, weight};
use crate::{
    boundary::wall_density::wall_density,
    boundary::wall_forces::FILM_FROM,
    geometry::bake::CONTACT_RANGE,
    params::Params,
    particles::packing::COMPRESSION_STEP,
    sph::{
        cohesion::{REPULSION, SPARSE_LACK},
        kernel::{SLOPE_SCALE, SUPPORT},
        surface_tension::NORMAL_NOISE,
        viscosity::{VISCOSITY_SCALE, WALL_GRIP},
    },
    step::Plan,
};

#[derive(Clone, Copy, Debug)]
pub struct State {
    pub position: DVec3,
    pub velocity: DVec3,
    pub density: f64,
}

/// The plan's new particles at the end of its tick. The only collider that it knows is a floor at zero, without
/// non-penetration. It has no coarse pressure, and eases nothing.
pub fn tick(plan: &Plan, has_floor: bool) -> Vec<State> {
    let start = plan.spawned.iter().map(|record| State {
        position: record.position.as_dvec3() / f64::from(plan.params.units_per_spacing),
        velocity: record.velocity.as_dvec3(),
        density: 0.0,
    });
    let mut water: Vec<State> = start.collect();
    for left in plan.schedule.intervals().flat_map(|substeps| (0..substeps).rev()) {
        for pass in plan.schedule.super_steps.passes() {
            let strength = VISCOSITY_SCALE * plan.schedule.super_steps.weights()[pass];
            let mut kicks = shear(&water, |_, _| 1.0);
            for (kick, state) in kicks.iter_mut().zip(&water).filter(|_| has_floor) {
                *kick -= state.velocity
                    * wetness(state.position.y as f32)
                    * f64::from(WALL_GRIP / VISCOSITY_SCALE);
            }
            kick(&mut water, kicks, strength);
        }
        let kicks = tension(&water);
        kick(&mut water, kicks, plan.params.liquids[0].tension_kick);
        substep(&mut water, plan, plan.schedule.is_viscous(left), has_floor);
    }
    water
}

/// For each particle `i`, the sum of a term over all `j` in reach, which also gets the way from `j` to `i`.
fn over_pairs<T: std::iter::Sum>(water: &[State], term: impl Fn(usize, usize, DVec3) -> T) -> Vec<T> {
    let sum = |i: usize| {
        let pairs = water.iter().map(|other| water[i].position - other.position).enumerate();
        let near = pairs.filter(|(_, apart)| apart.length() < SUPPORT.into());
        near.map(|(j, apart)| term(i, j, apart)).sum()
    };
    (0..water.len()).map(sum).collect()
}

fn kick(water: &mut [State], kicks: Vec<DVec3>, strength: f32) {
    water.iter_mut().zip(kicks).for_each(|(state, kick)| state.velocity += kick * f64::from(strength));
}

fn wetness(height: f32) -> f64 {
    f64::from(2.0 * (CONTACT_RANGE - height)).clamp(0.0, 1.0)
}

fn shear(water: &[State], strength: impl Fn(usize, usize) -> f64) -> Vec<DVec3> {
    over_pairs(water, |i, j, apart| {
        apart
            * strength(i, j)
            * nearness(apart.length()).powi(3)
            * (water[j].velocity - water[i].velocity).dot(apart)
    })
}

/// The divergence of a stress that acts along the surface only.
fn tension(water: &[State]) -> Vec<DVec3> {
    let outward = |apart: DVec3| apart * nearness(apart.length()).powi(2) * f64::from(SLOPE_SCALE);
    let slopes = over_pairs(water, |_, _, apart| outward(apart));
    let stress = |k: usize, across: DVec3| {
        let area = (slopes[k].length() - f64::from(NORMAL_NOISE)).max(0.0);
        across.reject_from_normalized(slopes[k].normalize_or_zero()) * area
    };
    over_pairs(water, |i, j, apart| -stress(i, outward(apart)) - stress(j, outward(apart)))
}

/// The position from which pairs push each other.
fn coarse(position: DVec3, params: &Params) -> DVec3 {
    let (units, step) = (f64::from(params.units_per_spacing), f64::from(1 << params.coarse_bits));
    ((position * units).round() / step).floor() * step / units
}

fn substep(water: &mut [State], plan: &Plan, is_viscous: bool, has_floor: bool) {
    let params = &plan.params;
    let (dt, stiffness) = (f64::from(params.dt), f64::from(params.pressure_kick));
    let height = |state: &State| if has_floor { state.position.y as f32 } else { CONTACT_RANGE };
    let densities = over_pairs(water, |_, _, apart| weight(apart.length()));
    for (state, density) in water.iter_mut().zip(densities) {
        state.density = density + f64::from(wall_density(height(state)).0);
    }
    let step = f64::from(COMPRESSION_STEP);
    let pull = f64::from(params.liquids[0].pull);
    let compression = |state: &State| {
        let (excess, most) = (state.density - 1.0, params.max_compression.into());
        let exact = excess.clamp(0.0, most) + pull * (excess / f64::from(SPARSE_LACK)).clamp(-1.0, 0.0);
        (exact / step).round() * step
    };
    let tension = |state: &State| (-compression(state)).max(0.0);
    let coarse: Vec<State> =
        water.iter().map(|state| State { position: coarse(state.position, params), ..*state }).collect();
    let pressures = over_pairs(&coarse, |i, j, apart| {
        -apart.normalize_or_zero() * slope(apart.length()) * (compression(&water[i]) + compression(&water[j]))
            + apart
                * nearness(apart.length())
                * (1.0 - apart.length_squared()).max(0.0).powi(3)
                * f64::from(REPULSION)
                * pull
    });
    let shears = shear(&coarse, |i, j| {
        let sparse =
            f64::from(params.liquids[0].sparse_viscosity_kick) * (tension(&water[i]) + tension(&water[j]));
        (f64::from(params.liquids[0].viscosity_kick.x) + sparse) * f64::from(is_viscous)
    });
    for ((state, pressure), shear) in water.iter_mut().zip(pressures).zip(shears) {
        let kick = (pressure * stiffness + shear).clamp_length_max(params.max_kick.into());
        let mut velocity = state.velocity + kick + params.gravity_kick.as_dvec3();

        let slide = velocity.with_y(0.0);
        let sparse = (tension(state) / (f64::from(FILM_FROM) * pull)).min(1.0);
        let friction = f64::from(params.liquids[0].wall_friction) + sparse * f64::from(params.film_friction);
        let pinning = sparse * f64::from(params.pinning_kick) / slide.length().max(1e-3);
        let drag = wetness(height(state))
            * (f64::from(params.liquids[0].wall_grip.x) + friction * slide.length() * dt + pinning);
        velocity -= slide * drag / (1.0 + drag);
        velocity.y -= stiffness * compression(state) * f64::from(wall_density(height(state)).1);

        let velocity = velocity.clamp_length_max(params.max_speed.into());
        state.position +=
            (velocity + (velocity - state.velocity) * f64::from(params.liquids[0].anticipation)) * dt;
        state.velocity = velocity;
    }
}
