// Old foam is lace. A few specks are not drawn but are the middles of holes, which the flow carries like any other, and
// floating foam drifts away from the nearest.

import package::foam::speck::{HOLE_EVERY, Speck, Specks, is_hole};
import package::liquid::{liquid, lively_speed};
import package::math::unit_or;

// As in mod.rs.
const HOLE_CELLS = 4096u;
// In spacings. A cell is twice as wide as the widest hole.
const MAX_HOLE_RADIUS = 5.0;

// A list of holes for each cell. Entries are a hole's number plus one.
struct Holes {
    first: array<atomic<u32>, HOLE_CELLS>,
    list: array<Hole>,
}

struct Hole {
    position: vec3<f32>,
    next: u32,
}

var<storage, read_write> specks: Specks;
var<storage, read_write> holes: Holes;

fn is_afloat(speck: Speck) -> bool {
    return speck.life > 0.0 && abs(unpack2x16snorm(speck.age_and_place).y) < 0.5;
}

fn hole_cell(position: vec3<f32>, offset: vec3<i32>) -> u32 {
    let cell = vec3<u32>(vec3<i32>(floor(position / (2.0 * MAX_HOLE_RADIUS * liquid.spacing))) + offset);
    return (cell.x + 37u * cell.z + 1237u * cell.y) % HOLE_CELLS;
}

@compute @workgroup_size(128)
fn list_holes(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < liquid.specks / HOLE_EVERY && is_afloat(specks.list[id.x * HOLE_EVERY]) {
        let position = specks.list[id.x * HOLE_EVERY].position;
        holes.list[id.x] = Hole(position, atomicExchange(&holes.first[hole_cell(position, vec3(0))], id.x + 1u));
    }
}

@compute @workgroup_size(128)
fn open_holes(@builtin(global_invocation_id) id: vec3<u32>) {
    if !is_afloat(specks.list[id.x]) || is_hole(id.x) {
        return;
    }
    let position = specks.list[id.x].position;
    // From the nearest hole and the next, with the square of the distance, in spacings.
    var nearest = vec4(0.0, 0.0, 0.0, MAX_HOLE_RADIUS * MAX_HOLE_RADIUS);
    var next = nearest.w;
    for (var which = 0; which < 8; which++) {
        let cell = hole_cell(position - MAX_HOLE_RADIUS * liquid.spacing, vec3(which & 1, (which >> 1u) & 1, which >> 2u));
        var entry = atomicLoad(&holes.first[cell]);
        for (var listed = 0; listed < 12 && entry != 0u; listed++) {
            let away = (position - holes.list[entry - 1u].position) / liquid.spacing;
            next = min(next, max(nearest.w, dot(away, away)));
            nearest = select(nearest, vec4(away, dot(away, away)), dot(away, away) < nearest.w);
            entry = holes.list[entry - 1u].next;
        }
    }
    let level = unit_or(nearest.xyz - liquid.up * dot(nearest.xyz, liquid.up), vec3(0.0));
    let age = unpack2x16snorm(specks.list[id.x].age_and_place).x;
    // It stops short of the border between two holes by its own amount, which gives the threads a width.
    let room = max(0.5 * (sqrt(next) - sqrt(nearest.w)) - 0.3 * fract(f32(id.x) * 0.618034), 0.0) * liquid.spacing;
    let drift = min(0.45 * lively_speed() * smoothstep(0.1, 0.6, age) * f32(liquid.turns) * liquid.seconds, min(room, 0.2 * liquid.spacing));
    specks.list[id.x].position = position + level * drift;
}
