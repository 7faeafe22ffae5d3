// Where colliders move, the contacts that give a particle its wall density also serve for its first move,
// so they are kept from the one stage to the other, in the last columns of the near-wall buffer. So are
// the few candidates that it can meet in this substep.

import package::boundary::candidates::{Candidates, candidates};
import package::boundary::contacts::{Contact, clearance, contacts};
import package::constants::{CANDIDATE_COLUMNS_END, CONTACT_COLUMNS_END, MAX_CONTACTS};
import package::particles::near_wall::{near_wall, near_wall_row};

const COLLIDERS_ROW = MAX_CONTACTS;
const FLAGS_ROW = MAX_CONTACTS + 1u;
const CANDIDATES_ROW = MAX_CONTACTS + 2u;
// Whether the others are yet to be used, the clearance, and the candidates' slack.
const STATE_ROW = MAX_CONTACTS + 3u;
const_assert CANDIDATE_COLUMNS_END + STATE_ROW + 1u == CONTACT_COLUMNS_END;

fn cache_row(slot: u32, row: u32) -> u32 {
    return near_wall_row(CANDIDATE_COLUMNS_END + row, slot);
}

fn cache_contacts(slot: u32) {
    var owners: vec4<u32>;
    var flags: vec4<u32>;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        near_wall.rows[cache_row(slot, k)] = bitcast<vec4<u32>>(vec4(contacts[k].normal, contacts[k].distance));
        owners[k] = contacts[k].collider;
        flags[k] = contacts[k].flags;
    }
    near_wall.rows[cache_row(slot, COLLIDERS_ROW)] = owners;
    near_wall.rows[cache_row(slot, FLAGS_ROW)] = flags;
    near_wall.rows[cache_row(slot, CANDIDATES_ROW)] = candidates.indices;
    near_wall.rows[cache_row(slot, STATE_ROW)] = vec4(1u, bitcast<u32>(clearance), bitcast<u32>(candidates.slack), 0u);
}

// Fills in `contacts`, `clearance` and `candidates`, if they were kept in this substep, and returns whether they were.
fn load_cached_contacts(slot: u32, position: vec3<i32>) -> bool {
    let state = near_wall.rows[cache_row(slot, STATE_ROW)];
    let owners = near_wall.rows[cache_row(slot, COLLIDERS_ROW)];
    let flags = near_wall.rows[cache_row(slot, FLAGS_ROW)];
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let plane = bitcast<vec4<f32>>(near_wall.rows[cache_row(slot, k)]);
        contacts[k] = Contact(plane.xyz, plane.w, owners[k], flags[k]);
    }
    clearance = bitcast<f32>(state.y);
    let indices = near_wall.rows[cache_row(slot, CANDIDATES_ROW)];
    candidates = Candidates(position, select(0.0, bitcast<f32>(state.z), state.x != 0u), indices);
    return state.x != 0u;
}

fn drop_cached_contacts(slot: u32) {
    near_wall.rows[cache_row(slot, STATE_ROW)].x = 0u;
}
