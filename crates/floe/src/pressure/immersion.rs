//! The water around a body that is too slender for particles to press on.

use glam::{IVec3, UVec3, Vec4};

use super::nodes::Scene;
use crate::{
    coupling::{Body, Proxy},
    liquid::LiquidSet,
    particles::Particles,
    sph::kernel::nearness,
};

/// A long body is tried at up to this many points, two spacings or more apart.
pub const MAX_POINTS: u32 = 8;

/// From a point at the surface, the water nearby lies this far down on average. It rises by about as much over the next
/// spacing of depth. Unlike the amount of water, that does not change beside a wall.
pub const SURFACE_LEAN: f32 = 0.55;

/// Tells the proxy of each slender body its buoyancy, and how the water flows.
pub fn immerse(scene: Scene, particles: &Particles, bodies: &[Body], proxies: &mut [Proxy]) {
    let (params, scale) = (scene.params, scene.walls.scale);
    let up = -params.gravity_kick.normalize_or_zero();
    for (body, proxy) in bodies.iter().zip(proxies).filter(|(body, _)| body.is_slender()) {
        let points = (body.half_length.length() as u32).clamp(1, MAX_POINTS);
        let halfway = proxy.translation + (body.velocity + proxy.velocity) * (params.tick_seconds / 2.0);
        let (mut flow, mut arms, mut immersed, mut liquids) =
            (Vec4::ZERO, Vec4::ZERO, 0.0, LiquidSet::default());
        for point in 0..points {
            let along = (2 * point + 1) as f32 / points as f32 - 1.0;
            let arm = proxy.rotation * (body.middle + body.half_length * along);
            let (motion, lean) =
                around(scene, particles, scale.moved(body.pivot, halfway + arm), &mut liquids);
            let wet = (1.5 + lean.truncate().dot(up) / (SURFACE_LEAN * motion.w.max(1e-6))).clamp(0.0, 1.0)
                * motion.w.min(1.0);
            let (share, density) = (wet / points as f32, lean.w / motion.w.max(1e-6));
            (flow, arms, immersed) =
                (flow + motion, arms + arm.extend(1.0) * (share * density), immersed + share);
        }
        let lift = -params.gravity_kick * (body.volume / params.dt);
        (proxy.lift, proxy.lift_torque) = (lift * arms.w, arms.truncate().cross(lift));
        (proxy.flow, proxy.displaced) = (flow.truncate() / flow.w.max(1e-6), immersed * body.volume);
        proxy.liquids = liquids;
    }
}

/// Weighted sums over the liquid near a position: of its velocity and one, and of the way to it and its density.
fn around(scene: Scene, particles: &Particles, position: IVec3, liquids: &mut LiquidSet) -> (Vec4, Vec4) {
    let first = scene.locate(position).0.wrapping_sub(UVec3::ONE);
    let rows = (0..9)
        .flat_map(|row| scene.sorted.row(scene.grid, first.wrapping_add(UVec3::new(0, row % 3, row / 3)), 3));
    let (mut motion, mut lean) = (Vec4::ZERO, Vec4::ZERO);
    for slot in rows.flatten().filter(|&slot| particles.positions[slot].tag.is_fluid()) {
        let apart = scene.walls.scale.between(position, particles.positions[slot].value);
        let (weight, liquid) = (nearness(apart).powi(2), particles.liquid_at(slot, scene.params));
        liquids.0 |= u32::from(weight > 0.0) << liquid;
        (motion, lean) = (
            motion + particles.velocities[slot].value.extend(1.0) * weight,
            lean + apart.extend(scene.params.liquid(liquid).density) * weight,
        );
    }
    (motion, lean)
}
