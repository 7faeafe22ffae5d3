// What the broad phase found for a particle, which spares the narrow phase its walk of the BVH.

import package::constants::{CANDIDATE_COLUMNS_END, ENTRY_COLUMNS_END, MAX_LISTED_NODES, MIN_LISTED_NODES};
import package::geometry::fixed_point::between;
import package::params::params;
import package::particles::near_wall::{near_wall, near_wall_row};

struct Candidates {
    // While the particle stays within `slack` of here, it can meet only these colliders: up to eight, of 16 bits each.
    // More are marked instead, each by the bit of its index modulo MARKED, and the slack is then negated.
    listed_at: vec3<i32>,
    slack: f32,
    indices: vec4<u32>,
}

const MARKED = 128u;

// With more nodes so many share a mark that a walk is quicker.
const MAX_MARKED_NODES = 8u * MARKED;

// Takes the candidate after the last out of `left`. It is past any collider if there is none.
fn next_candidate(last: u32, left: ptr<function, vec4<u32>>) -> u32 {
    let all = *left;
    if candidates.slack > 0.0 {
        *left = (all >> vec4(16u)) | (vec4(all.yzw, 0xffffu) << vec4(16u));
        return all.x & 0xffffu;
    }
    if last + MARKED < params.collider_count {
        return last + MARKED;
    }
    let firsts = select(firstTrailingBit(all) + vec4(0u, 32u, 64u, 96u), vec4(0xffffu), all == vec4(0u));
    let first = min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));
    *left = all & ~mark_of(first);
    return first;
}

// Candidates as they are found.
struct Tally {
    listed: vec4<u32>,
    marked: vec4<u32>,
    count: u32,
}

const NO_TALLY = Tally(vec4(0xffffffffu), vec4(0u), 0u);

fn tally_with(tally: Tally, index: u32) -> Tally {
    let entry = (~index & 0xffffu) << (tally.count % 2u * 16u);
    let listed = tally.listed ^ select(vec4(0u), vec4(entry), vec4(0u, 1u, 2u, 3u) == vec4(tally.count / 2u));
    return Tally(listed, tally.marked | mark_of(index), tally.count + 1u);
}

fn candidates_of(tally: Tally, position: vec3<i32>, slack: f32) -> Candidates {
    let way = select(1.0, -f32(params.collider_count <= MAX_MARKED_NODES), tally.count > 8u);
    return Candidates(position, slack * way, select(tally.listed, tally.marked, tally.count > 8u));
}

// How much further a particle may go before others count.
fn spare_at(position: vec3<i32>) -> f32 {
    return abs(candidates.slack) - length(between(candidates.listed_at, position));
}

fn mark_of(index: u32) -> vec4<u32> {
    return select(vec4(0u), vec4(1u << (index % 32u)), vec4(0u, 1u, 2u, 3u) == vec4(index % MARKED / 32u));
}

// The thread's own. With no slack, as they start, they do not count.
var<private> candidates: Candidates;

// Two columns of the near-wall buffer, by slot.
const CANDIDATE_COLUMN = ENTRY_COLUMNS_END;
const_assert CANDIDATE_COLUMN + 2u == CANDIDATE_COLUMNS_END;

fn has_candidates() -> bool {
    return params.collider_count >= MIN_LISTED_NODES && params.collider_count <= MAX_LISTED_NODES;
}

fn store_candidates(slot: u32, found: Candidates) {
    near_wall.rows[near_wall_row(CANDIDATE_COLUMN, slot)] = vec4(vec3<u32>(found.listed_at), bitcast<u32>(found.slack));
    near_wall.rows[near_wall_row(CANDIDATE_COLUMN + 1u, slot)] = found.indices;
}

fn load_candidates(slot: u32) {
    if has_candidates() {
        let first = near_wall.rows[near_wall_row(CANDIDATE_COLUMN, slot)];
        candidates = Candidates(vec3<i32>(first.xyz), bitcast<f32>(first.w), near_wall.rows[near_wall_row(CANDIDATE_COLUMN + 1u, slot)]);
    }
}
