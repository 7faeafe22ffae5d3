// What the particles and the bodies around a node add up to. Bodies add their terms first, as integers.

import package::constants::{BLOCK_NODES, BODY_GUESS, BODY_SUM_COLUMNS};
import package::pressure::nodes::{Corner, braking, gradient_of};

struct Sums {
    motion: vec4<f32>,
    air: vec4<f32>,
    wall: vec4<f32>,
    state: vec4<f32>,
    down: vec3<f32>,
    up: vec3<f32>,
    outward: vec3<f32>,
    flux: f32,
    skin: f32,
    is_covered: bool,
    mass: f32,
}

fn joined(a: Sums, b: Sums) -> Sums {
    return Sums(
        a.motion + b.motion, a.air + b.air, a.wall + b.wall, a.state + b.state, a.down + b.down, a.up + b.up,
        a.outward + b.outward, a.flux + b.flux, a.skin + b.skin, a.is_covered || b.is_covered, a.mass + b.mass,
    );
}

fn with_edges(before: Sums, corner: Corner, conductance: f32, drive: vec3<f32>) -> Sums {
    var sums = before;
    sums.down += corner.edges * corner.upper * conductance;
    sums.up += corner.edges * (1.0 - corner.upper) * conductance;
    sums.outward += gradient_of(corner);
    sums.flux += dot(gradient_of(corner), drive);
    return sums;
}

// Columns for each block. They are zero between solves.
var<storage, read_write> body_sums: array<atomic<i32>>;

// Finer steps would overflow under the fastest body.
const STEPS = 16384.0;

fn add_body_sums(block: u32, node: u32, sums: Sums) {
    let motion = sums.motion.xyz * braking();
    var terms = array<f32, BODY_SUM_COLUMNS>(
        sums.motion.w, motion.x, motion.y, motion.z, sums.state.x, sums.state.y,
        sums.down.x, sums.down.y, sums.down.z, sums.up.x, sums.up.y, sums.up.z,
        sums.outward.x, sums.outward.y, sums.outward.z, sums.flux, sums.skin, f32(sums.is_covered), sums.mass,
    );
    for (var column = 0u; column < BODY_SUM_COLUMNS; column++) {
        let term = i32(round(terms[column] * STEPS));
        if term != 0 {
            atomicAdd(&body_sums[(block * BODY_SUM_COLUMNS + column) * BLOCK_NODES + node], term);
        }
    }
}

fn take_body_sums(block: u32, node: u32) -> Sums {
    var terms: array<f32, BODY_SUM_COLUMNS>;
    for (var column = 0u; column < BODY_SUM_COLUMNS; column++) {
        let word = (block * BODY_SUM_COLUMNS + column) * BLOCK_NODES + node;
        terms[column] = f32(atomicLoad(&body_sums[word])) / STEPS;
    }
    for (var column = 0u; column < BODY_SUM_COLUMNS; column++) {
        if terms[column] != 0.0 {
            atomicStore(&body_sums[(block * BODY_SUM_COLUMNS + column) * BLOCK_NODES + node], 0);
        }
    }
    // A guess whose weight has rounded to nothing would be divided by that.
    let guess = vec2(terms[4], terms[5]) * select(BODY_GUESS, 0.0, terms[5] == 0.0);
    return Sums(
        vec4(vec3(terms[1], terms[2], terms[3]) / braking(), terms[0]), vec4(0.0), vec4(0.0), vec4(guess, 0.0, 0.0),
        vec3(terms[6], terms[7], terms[8]), vec3(terms[9], terms[10], terms[11]),
        vec3(terms[12], terms[13], terms[14]), terms[15], terms[16], terms[17] != 0.0, terms[18],
    );
}
