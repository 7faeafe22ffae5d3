//! What particles do to a body in one substep.

use glam::Vec3;

use crate::{boundary::ColliderPart, liquid::LiquidSet, params::Params};

/// Impulses times the substep, and stiffnesses, are summed as integers with these scales. Coarser ones lose
/// the push of calm water, and finer ones overflow under a flood.
pub const IMPULSE_SCALE: f32 = 65536.0;
pub const STIFFNESS_SCALE: f32 = 65536.0;

/// How many copies of a load a GPU's threads add to. With fewer they queue at one address, and with more
/// the copies take longer to add up.
pub const LOAD_COPIES: u32 = 8;

/// In integers, so that the order of adding does not matter: impulse, angular impulse over radius, stiffness, and a bit for each
/// liquid that gave it.
pub type Load = [i32; 8];

/// What the particles of one chunk add, each with its body's index.
pub type Loads = Vec<(u32, Load)>;

/// The load of an impulse at `arm` from a collider's pivot. `stiffness` is the direction in which the
/// particle resists, times the root of how much. Both are in units of that particle's mass.
#[inline]
pub fn push(
    part: &ColliderPart,
    arm: Vec3,
    [impulse, stiffness]: [Vec3; 2],
    liquid: u8,
    params: &Params,
) -> Load {
    let (dt, density) = (params.dt, params.liquid(liquid).density);
    let impulse = impulse * density;
    let whole = |impulse: Vec3| (impulse * (dt * IMPULSE_SCALE)).map(f32::round_ties_even).as_ivec3();
    let (linear, angular) = (whole(impulse), whole(arm.cross(impulse) * part.inverse_radius));
    let turning = part.shape.rotation.conjugate() * arm.cross(stiffness);
    let felt = part.inverse_mass * stiffness.length_squared() + part.inverse_inertia.dot(turning * turning);
    let felt = ((felt * density).min(100.0) * STIFFNESS_SCALE).ceil().max(1.0) as i32;
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, felt, LiquidSet::of(liquid).0 as i32]
}

pub fn add(sum: &mut Load, load: &Load) {
    sum[..7].iter_mut().zip(load).for_each(|(sum, term)| *sum = sum.wrapping_add(*term));
    sum[7] |= load[7];
}
