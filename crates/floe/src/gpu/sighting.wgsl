// Where solids move, the faces that give a particle its wall density also serve for its first move, so
// they are kept from the one stage to the other. Each slot has SIGHTING_ROWS rows, after the visits.

const SOLIDS_ROW = MOST_CONTACTS;
const FLAGS_ROW = MOST_CONTACTS + 1u;
// Whether the others are yet to be used, and the clearance.
const STATE_ROW = MOST_CONTACTS + 2u;
const_assert STATE_ROW + 1u == SIGHTING_ROWS;

fn sighting_row(slot: u32, row: u32) -> u32 {
    return (1u + row) * (arrayLength(&shore.rows) / (1u + SIGHTING_ROWS)) + slot;
}

fn keep_sighting(slot: u32) {
    var owners: vec4<u32>;
    var flags: vec4<u32>;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        shore.rows[sighting_row(slot, k)] = bitcast<vec4<u32>>(vec4(faces[k].normal, faces[k].distance));
        owners[k] = faces[k].solid;
        flags[k] = faces[k].flags;
    }
    shore.rows[sighting_row(slot, SOLIDS_ROW)] = owners;
    shore.rows[sighting_row(slot, FLAGS_ROW)] = flags;
    shore.rows[sighting_row(slot, STATE_ROW)] = vec4(1u, bitcast<u32>(clearance), 0u, 0u);
}

// Fills in `faces` and `clearance`, if they were kept in this substep, and returns whether they were.
fn take_sighting(slot: u32) -> bool {
    let state = shore.rows[sighting_row(slot, STATE_ROW)];
    let owners = shore.rows[sighting_row(slot, SOLIDS_ROW)];
    let flags = shore.rows[sighting_row(slot, FLAGS_ROW)];
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        let plane = bitcast<vec4<f32>>(shore.rows[sighting_row(slot, k)]);
        faces[k] = Contact(plane.xyz, plane.w, owners[k], flags[k]);
    }
    clearance = bitcast<f32>(state.y);
    shore.rows[sighting_row(slot, STATE_ROW)].x = 0u;
    return state.x != 0u;
}
