//! Takes the water that drains reach.

use glam::{IVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::{
    boundary::Walls,
    dispatch::CHUNK,
    geometry::{Primitive, sequence::scattered},
    params::Params,
    particles::{Kind, Particles, liquid_of},
    sources::drain::{CLOGGING_WIDTH, DrainZone, SEEN_SHARE},
};

/// Marks the fluid inside any drain, for the sort to drop.
pub fn drain(
    drains: &[DrainZone],
    (params, walls): (&Params, Walls),
    Particles { positions, attributes, .. }: &mut Particles,
) {
    let phase = scattered(params.tick);
    positions.par_iter_mut().with_min_len(4 * CHUNK).for_each(|own| {
        let liquid = liquid_of(own.tag, attributes, params);
        if own.tag.is_fluid()
            && drains.iter().any(|it| !it.spared.has(liquid) && takes(&it.zone, walls, own.value, phase))
        {
            own.tag = own.tag.with(Kind::Removed);
        }
    });
}

#[inline]
fn takes(drain: &Primitive, walls: Walls, position: IVec3, phase: Vec3) -> bool {
    let Walls { meshes, scale, .. } = walls;
    if !drain.bounds().grown(scale.units(CLOGGING_WIDTH)).holds(position) {
        return false;
    }
    let way = way_into(drain, drain.point_at(position, scale), phase);
    meshes.zone_holds(drain, position)
        || meshes.zone_holds(drain, scale.moved(position, way))
            && walls.sees(position, scale.moved(position, way * SEEN_SHARE))
}

/// How far a particle at a point in a small drain's frame reaches for it. The thinnest side takes no part in
/// wandering, since the flow follows the other two.
fn way_into(drain: &Primitive, point: Vec3, phase: Vec3) -> Vec3 {
    let half = drain.size + Vec3::Y * if drain.kind == Primitive::CAPSULE { drain.size.x } else { 0.0 };
    let reach = (CLOGGING_WIDTH / 2.0 - half).max(Vec3::ZERO);
    let across = (point.clamp(-half / 2.0, half / 2.0) - point).clamp(-reach, reach);
    let axis = [Vec3::Y, Vec3::X, Vec3::Z][half.yxz().min_position()];
    drain.rotation * (across * axis + reach * phase * (1.0 - axis))
}
