//! Sorts the gathered particles into the groups that hang together.

use std::{cmp::Reverse, collections::BTreeMap};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    clusters::BOND_RANGE,
    components::{ANY_GROUP, components},
    gather::{FrozenParticle, Source},
    table::MAX_SLOTS,
    vicinity::Vicinity,
};
use crate::{geometry::Scale, key::PieceId};

#[derive(Clone, Default)]
pub struct Group {
    pub particles: Vec<FrozenParticle>,
    /// The piece whose core it hangs on.
    pub core: Option<PieceId>,
}

/// Those with cores first and then the largest, so that the largest part of a piece keeps its name. Pieces that merely touch stay
/// apart: only new ice welds them. None if a core may have split, or has met another.
pub fn groups(
    mut particles: Vec<FrozenParticle>,
    vicinities: &BTreeMap<PieceId, Vicinity>,
    scale: Scale,
) -> Option<Vec<Group>> {
    let (mut labels, rims) = rayon::join(
        || labels_of(&particles, scale),
        || vicinities.par_iter().map(|(&id, vicinity)| (id, vicinity.rim_labels(scale))).collect::<Vec<_>>(),
    );
    let mut groups = vec![Group::default(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut merged = Vec::from_iter(0..groups.len() as u32);
    for (id, before) in rims {
        let rim = particles.iter().zip(&labels).filter(|(it, _)| it.is_rim && it.source == Source::Piece(id));
        let (mut became, first) = (FxHashMap::default(), *rim.clone().next()?.1);
        for ((_, &label), before) in rim.zip(before) {
            if *became.entry(before).or_insert(label) != label
                || *groups[label as usize].core.get_or_insert(id) != id
            {
                return None;
            }
            merged[label as usize] = first;
        }
    }
    let mut sizes = vec![0; groups.len()];
    for label in &mut labels {
        *label = merged[*label as usize];
        sizes[*label as usize] += 1;
    }
    // The largest stays where it is, since fresh memory for it would cost more than the labelling.
    let Some(largest) = (0..sizes.len()).max_by_key(|&label| sizes[label]) else { return Some(groups) };
    let mut labels = labels.into_iter().map(|label| label as usize);
    particles.retain(|particle| {
        let label = labels.next().unwrap_or(largest);
        if label != largest {
            groups[label].particles.push(*particle);
        }
        label == largest
    });
    groups[largest].particles = particles;
    groups.retain(|group| !group.particles.is_empty());
    groups.sort_by_key(|group| (group.core.is_none(), Reverse(group.particles.len())));
    Some(groups)
}

fn labels_of(particles: &[FrozenParticle], scale: Scale) -> Vec<u32> {
    let points: Vec<_> =
        particles.iter().map(|particle| scale.between(particles[0].position, particle.position)).collect();
    let body = |particle: &FrozenParticle| match particle.source {
        Source::New => ANY_GROUP,
        Source::Floe(_, number) => MAX_SLOTS as u32 + 1 + number,
        _ => particle.parent.map_or(0, |(slot, _)| slot + 1),
    };
    components(&points, &particles.iter().map(body).collect::<Vec<_>>(), BOND_RANGE)
}
