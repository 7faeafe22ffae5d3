//! Keeps placed water out of the hulls and closed containers that it only overlaps.

use std::collections::HashMap;

use glam::IVec3;

use crate::geometry::{Bounds, Scale};

/// Sites that are nearer than this are neighbours, however their lattice is stretched or their rings are turned.
const NEIGHBOURLY: f32 = 1.5;

/// Drops the sites within a hull's `bounds` that water could not reach from outside those. If they are most of all, the water
/// was meant for the hull, and they stay. `is_open` tells whether the hull leaves the way between two sites free.
pub fn drop_enclosed(
    sites: &mut Vec<IVec3>,
    bounds: Bounds,
    scale: Scale,
    is_open: impl Fn(IVec3, IVec3) -> bool,
) {
    let around = bounds.grown(scale.units(NEIGHBOURLY));
    let mut reached: Vec<IVec3> =
        sites.iter().copied().filter(|&site| around.holds(site) && !bounds.holds(site)).collect();
    if reached.is_empty() {
        return;
    }
    let cell_of = |site: IVec3| site.div_euclid(IVec3::splat(scale.units(2.0 * NEIGHBOURLY)));
    let mut unreached: HashMap<IVec3, Vec<IVec3>> = HashMap::new();
    sites
        .iter()
        .filter(|&&site| bounds.holds(site))
        .for_each(|&site| unreached.entry(cell_of(site)).or_default().push(site));
    while let Some(from) = reached.pop() {
        let first = cell_of(from - scale.units(NEIGHBOURLY));
        for corner in 0..8 {
            let cell = unreached.get_mut(&(first + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2)));
            let flows =
                |to: &mut IVec3| scale.between(from, *to).length() < NEIGHBOURLY && is_open(from, *to);
            reached.extend(cell.into_iter().flat_map(|cell| cell.extract_if(.., flows)));
        }
    }
    if 2 * unreached.values().map(Vec::len).sum::<usize>() < sites.len() {
        sites.retain(|site| !(bounds.holds(*site) && unreached[&cell_of(*site)].contains(site)));
    }
}
