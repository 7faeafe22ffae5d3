//! Loose water at another spacing.
//!
//! The old particles are smoothed into a field, and the sites of the new lattice where that is highest get the new ones:
//! as many as keep the volume. Each kind of ice and the liquid of each pool are done apart, so each keeps its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use crate::{
    boundary::Walls,
    geometry::{Bounds, Scale},
    liquid::MAX_LIQUIDS,
    particles::{
        PressureState, Record,
        piece::{CRUMB, LOOSE},
    },
    sleep::{Island, footprint::cell_bits},
};

/// The field's radius, in the wider of the two spacings. With less, the particles' disorder leaves holes; with more,
/// corners are rounded off.
const RADIUS: f32 = 1.6;

/// A new particle lies at most this many old spacings outside the box of the old ones near it. With more, it may pass a
/// thin wall that is not yet set; with less, the outer layers are crowded.
const OVERHANG: f32 = 0.24;

/// And at least this many new ones from a wall.
const WALL_GAP: f32 = 0.2;

struct Site {
    weight: f32,
    /// The square of the distance to the nearest old particle, and that one's index.
    nearest: (f32, u32),
    around: Bounds,
}

/// `walls` are of the new scale.
pub fn resample<'a>(islands: impl Iterator<Item = &'a Island>, from: Scale, walls: Walls) -> Vec<Island> {
    let ratio = (f64::from(from.spacing()) / f64::from(walls.scale.spacing())).powi(3);
    // What one pool is short of a whole particle goes to the next, so that spray keeps its volume too.
    let mut old_counts = [0.0; MAX_LIQUIDS];
    let mut count_for = |liquid: u8, particles: usize| {
        let old_count = &mut old_counts[usize::from(liquid)];
        let before = (*old_count * ratio).round();
        *old_count += particles as f64;
        ((*old_count * ratio).round() - before) as usize
    };
    let mut pools = Vec::new();
    for island in islands {
        for indices in island.pools(from) {
            let mut kinds = BTreeMap::<(u32, u8), Vec<u32>>::new();
            for index in indices {
                let Record { piece, liquid, .. } = island.records[index as usize];
                kinds.entry((if piece == CRUMB { LOOSE } else { piece }, liquid)).or_default().push(index);
            }
            // Ice takes its sites first.
            pools.push((
                island,
                Vec::from_iter(
                    kinds.into_iter().rev().map(|((_, liquid), kind)| (count_for(liquid, kind.len()), kind)),
                ),
            ));
        }
    }
    let pool = |(island, kinds): (&Island, Vec<(usize, Vec<u32>)>)| {
        let (mut taken, mut placed) = (HashSet::new(), Vec::new());
        kinds.iter().for_each(|(count, indices)| {
            place(&island.records, (indices, *count), (from, walls), &mut taken, &mut placed)
        });
        let new = |&(position, index): &(IVec3, u32)| {
            let old = island.records[index as usize];
            let velocity = old.velocity * (from.spacing() / walls.scale.spacing());
            Record { position, velocity, density: 1.0, pressure_state: PressureState::NEW, ..old }
        };
        let extras = island.extras.picked(placed.iter().map(|&(_, index)| index as usize));
        Island::new(&Vec::from_iter(placed.iter().map(new)), &extras, cell_bits(walls.scale))
    };
    pools.into_par_iter().map(pool).filter(|island| island.len() > 0).collect()
}

/// Finds so many positions for some old particles' water, each with the index of the nearest of those.
fn place(
    records: &[Record],
    (indices, count): (&[u32], usize),
    (from, walls): (Scale, Walls),
    taken: &mut HashSet<IVec3>,
    placed: &mut Vec<(IVec3, u32)>,
) {
    let (to, widening) = (walls.scale, from.spacing() / walls.scale.spacing());
    let (step, radius) = (to.units(1.0), RADIUS * widening.max(1.0));
    let position_of = |index: u32| to.convert(records[index as usize].position, from);
    let mut sites = HashMap::<IVec3, Site>::new();
    for &index in indices.iter().filter(|_| count > 0) {
        let position = position_of(index);
        let (home, reach) = (position.div_euclid(IVec3::splat(step)), radius.round() as i32);
        let within = to.between(home * step + step / 2, position);
        let span = || -reach..=reach;
        for way in span().flat_map(|x| span().flat_map(move |y| span().map(move |z| IVec3::new(x, y, z)))) {
            let square = Vec3::distance_squared(way.as_vec3(), within);
            if square < radius * radius {
                let site = sites.entry(home + way).or_insert(Site {
                    weight: 0.0,
                    nearest: (f32::MAX, 0),
                    around: Bounds::default(),
                });
                site.weight += (1.0 - square / (radius * radius)).powi(2);
                site.nearest = if square < site.nearest.0 { (square, index) } else { site.nearest };
                site.around = site.around.join(Bounds::at(position));
            }
        }
    }
    let mut sites = Vec::from_iter(sites.into_iter().filter(|(key, _)| !taken.contains(key)));
    sites.sort_unstable_by(|one, other| {
        other.1.weight.total_cmp(&one.1.weight).then(one.0.to_array().cmp(&other.0.to_array()))
    });
    let open = sites.into_iter().filter_map(|(key, Site { nearest: (_, index), around, .. })| {
        let Bounds { min, max } = around.grown(to.units(OVERHANG * widening));
        let position = (key * step + step / 2).clamp(min, max);
        let position = to.moved(position, walls.way_clear(position, WALL_GAP)?);
        walls.is_open_between(position_of(index), position).then_some((key, position, index))
    });
    let end = placed.len() + count;
    for (key, position, index) in open.take(count) {
        taken.insert(key);
        placed.push((position, index));
    }
    // Where the lattice has no room, as in a pipe that is narrower than it, the old places do.
    let lacking = end - placed.len();
    placed.extend(
        (0..lacking)
            .map(|nth| indices[nth * indices.len() / lacking])
            .map(|index| (position_of(index), index)),
    );
}
