// Finds what each connected lump of loose ice touches, and how it moves. The union-find takes no locks.

import package::constants::{
    ANCHORED, BOND_RANGE, BY_COLLIDER, BY_HELD, BY_ITSELF, BY_PIECE, CLUSTER_STEPS, CROWDED_DENSITY, CROWDED_VOTES,
    FALLING, GROUP, HELD, KIND_PAUSED, LIQUID, LOOSE, MIN_SEED_NEIGHBOURS, RESTING, RESTING_VOTES,
};
import package::dispatch::slot_of;
import package::geometry::fixed_point::between;
import package::neighbours::lists::visit_neighbours;
import package::params::params;
import package::particles::state::{is_used, kind_of, load_position, load_scalars, load_velocity, piece_in};
import package::thermal::heat::{phase_targets, piece_due};

struct Cluster {
    root: atomic<u32>,
    sets_by: atomic<u32>,
    count: atomic<i32>,
    falling: atomic<i32>,
    crowding: atomic<i32>,
    velocity: array<atomic<i32>, 3>,
}

var<storage, read_write> clusters: array<Cluster>;

var<private> own_slot: u32;
var<private> sets_by: u32;
var<private> frozen: u32;

fn is_loose(slot: u32) -> bool {
    return is_used(slot) && piece_due(slot) != LIQUID && piece_in(load_scalars(slot).matter) < HELD
        && kind_of(load_position(slot).tag) != KIND_PAUSED;
}

fn root_of(start: u32) -> u32 {
    var slot = start;
    for (var above = atomicLoad(&clusters[slot].root); above != slot; above = atomicLoad(&clusters[slot].root)) {
        let further = atomicLoad(&clusters[above].root);
        if further != above {
            atomicMin(&clusters[slot].root, further);
        }
        slot = further;
    }
    return slot;
}

fn unite(one: u32, other: u32) {
    var roots = vec2(root_of(one), root_of(other));
    while roots.x != roots.y {
        let low = min(roots.x, roots.y);
        // If another thread has hung that root elsewhere meanwhile, that tree is next.
        let was = atomicMin(&clusters[max(roots.x, roots.y)].root, low);
        roots = vec2(root_of(low), root_of(was));
    }
}

fn visit(other: u32) {
    let theirs = piece_due(other);
    if theirs == LIQUID || other == own_slot || length(between(load_position(own_slot).value, load_position(other).value)) >= BOND_RANGE {
        return;
    }
    frozen++;
    if theirs >= HELD {
        sets_by = max(sets_by, other | select(BY_PIECE, BY_HELD, theirs == HELD));
    } else if other < own_slot && is_loose(other) {
        unite(own_slot, other);
    }
}

@compute @workgroup_size(GROUP)
fn start_clusters(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if is_loose(slot) {
        atomicStore(&clusters[slot].root, slot);
        atomicStore(&clusters[slot].count, 0);
        atomicStore(&clusters[slot].falling, 0);
        atomicStore(&clusters[slot].crowding, 0);
        for (var axis = 0u; axis < 3u; axis++) {
            atomicStore(&clusters[slot].velocity[axis], 0);
        }
    }
}

@compute @workgroup_size(GROUP)
fn link_clusters(@builtin(global_invocation_id) thread: vec3<u32>) {
    own_slot = slot_of(thread);
    if is_loose(own_slot) {
        sets_by = select(0u, BY_COLLIDER, (phase_targets[own_slot].piece & ANCHORED) != 0u);
        visit_neighbours(own_slot, load_position(own_slot).tag);
        let is_seed = piece_due(own_slot) == LOOSE && frozen >= MIN_SEED_NEIGHBOURS;
        atomicStore(&clusters[own_slot].sets_by, max(sets_by, select(0u, BY_ITSELF, is_seed)));
    }
}

@compute @workgroup_size(GROUP)
fn sum_clusters(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_loose(slot) {
        return;
    }
    let root = root_of(slot);
    atomicMin(&clusters[slot].root, root);
    let own = atomicLoad(&clusters[slot].sets_by);
    let known = atomicLoad(&clusters[root].sets_by);
    if own > known {
        atomicMax(&clusters[root].sets_by, own);
    }
    if params.may_wait != 0u {
        atomicAdd(&clusters[root].crowding, select(-1, CROWDED_VOTES, load_scalars(slot).density > CROWDED_DENSITY));
    }
    // Only a cluster that sets by itself needs the sums, and one address takes atomics slowly.
    if max(own, known) < BY_PIECE {
        let steps = vec3<i32>(round(load_velocity(slot).value * (params.tick_seconds * CLUSTER_STEPS)));
        for (var axis = 0u; axis < 3u; axis++) {
            atomicAdd(&clusters[root].velocity[axis], steps[axis]);
        }
        let vote = select(-1, 1, (load_scalars(slot).pressure_state & FALLING) != 0u);
        atomicAdd(&clusters[root].falling, select(vote, -RESTING_VOTES, (phase_targets[slot].piece & RESTING) != 0u));
        atomicAdd(&clusters[root].count, 1);
    }
}
