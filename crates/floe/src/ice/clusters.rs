//! Finds what each connected lump of loose ice touches, and how it moves, so that all of it sets in the same way.

use glam::{IVec3, Vec3};

use crate::{
    boundary::Walls,
    dispatch::CHUNK,
    neighbours::Lists,
    params::Params,
    particles::{
        Kind, Particles, PressureState,
        piece::{HELD, LIQUID, LOOSE},
    },
    thermal::heat::{ANCHORED, MIN_SEED_NEIGHBOURS, PhaseTarget, RESTING},
};

/// Frozen particles nearer than this belong together. With less, a stretched sheet freezes into shards; with
/// more, ice bridges gaps that can be seen.
pub const BOND_RANGE: f32 = 1.6;

/// What a cluster sets by, weakest first: ice that is thick enough alone, a free piece, held ice, or a collider.
/// The low bits are the slot of the rigid particle that it touches.
pub const BY_ITSELF: u32 = 1 << 24;
pub const BY_PIECE: u32 = 2 << 24;
pub const BY_HELD: u32 = 3 << 24;
pub const BY_COLLIDER: u32 = 4 << 24;

/// Velocities are summed in this many steps of a spacing a tick.
pub const CLUSTER_STEPS: f32 = 64.0;

/// A particle that lies on a floor outvotes this many that seem to fall, as those of a shallow puddle all do.
pub const RESTING_VOTES: i32 = 8;

/// Water that rams ice would set at twice its density, in the shock. So a cluster waits while more than one in so many of its
/// particles is denser than this; but not past a multiple of so many ticks, nor under a spell.
pub const CROWDED_VOTES: i32 = 12;
pub const CROWDED_DENSITY: f32 = 1.2;
pub const LONGEST_WAIT: u64 = 8;

/// One for each slot of loose ice. Only a root's has the whole cluster's sums.
#[derive(Clone, Copy, Default)]
pub struct Cluster {
    pub root: u32,
    pub sets_by: u32,
    count: i32,
    falling: i32,
    crowding: i32,
    velocity: IVec3,
}

impl Cluster {
    /// Spacings a tick.
    pub fn mean_velocity(&self) -> Vec3 {
        self.velocity.as_vec3() / (self.count as f32 * CLUSTER_STEPS)
    }

    pub fn is_crowded(&self) -> bool {
        self.crowding > 0
    }

    pub fn is_falling(&self) -> bool {
        self.falling > 0
    }
}

fn root_of(clusters: &mut [Cluster], mut slot: usize) -> usize {
    while clusters[slot].root as usize != slot {
        clusters[slot].root = clusters[clusters[slot].root as usize].root;
        slot = clusters[slot].root as usize;
    }
    slot
}

pub fn find_clusters(
    (params, walls): (&Params, Walls),
    (lists, targets): (&[Lists], &[PhaseTarget]),
    Particles { positions, velocities, attributes, pressure_states, densities, .. }: &Particles,
    clusters: &mut [Cluster],
) {
    let is_loose = |slot: &usize| {
        targets[*slot].piece() != LIQUID
            && attributes[*slot].piece() < HELD
            && !positions[*slot].tag.is(Kind::Paused)
    };
    let loose = || (0..positions.len()).filter(is_loose);
    loose().for_each(|slot| clusters[slot] = Cluster { root: slot as u32, ..Cluster::default() });
    let lists = lists.iter().enumerate().flat_map(|(chunk, lists)| (chunk * CHUNK..).zip(lists.iter()));
    for (slot, (list, _)) in lists.filter(|(slot, _)| is_loose(slot)) {
        let (mut sets_by, mut frozen) = (if targets[slot].has(ANCHORED) { BY_COLLIDER } else { 0 }, 0);
        for other in list.as_flattened().iter().map(|&other| other as usize).filter(|&other| other != slot) {
            let theirs = targets[other].piece();
            if theirs == LIQUID
                || walls.scale.between(positions[slot].value, positions[other].value).length() >= BOND_RANGE
            {
                continue;
            }
            frozen += 1;
            if theirs >= HELD {
                sets_by = sets_by.max(other as u32 | if theirs == HELD { BY_HELD } else { BY_PIECE });
            } else if is_loose(&other) {
                let roots = [slot, other].map(|slot| root_of(clusters, slot));
                clusters[roots[0].max(roots[1])].root = roots[0].min(roots[1]) as u32;
            }
        }
        let is_seed = targets[slot].piece() == LOOSE && frozen >= MIN_SEED_NEIGHBOURS;
        clusters[slot].sets_by = sets_by.max(if is_seed { BY_ITSELF } else { 0 });
    }
    for slot in loose() {
        let (root, sets_by) = (root_of(clusters, slot), clusters[slot].sets_by);
        clusters[slot].root = root as u32;
        let (sums, is_falling) = (&mut clusters[root], pressure_states[slot].has(PressureState::FALLING));
        let steps = (velocities[slot].value * (params.tick_seconds * CLUSTER_STEPS)).round().as_ivec3();
        (sums.sets_by, sums.count, sums.velocity) =
            (sums.sets_by.max(sets_by), sums.count + 1, sums.velocity.wrapping_add(steps));
        sums.crowding +=
            params.may_wait as i32 * if densities[slot] > CROWDED_DENSITY { CROWDED_VOTES } else { -1 };
        sums.falling +=
            if targets[slot].has(RESTING) { -RESTING_VOTES } else { 2 * i32::from(is_falling) - 1 };
    }
}
