// Lists the particles that stages add. `addition.rs` explains the lists.

import package::custom::constants::{
    ADDED_LISTS, ADDED_WORDS, FIRST_ADDED, MAX_ADDED, MAX_ADDED_AT_ONCE, SAMPLE_BITS, SAMPLE_ROWS,
};
import package::custom::context::{check_finite, check_sound, custom_sums, running_id, running_stage, scramble};
import package::custom::gpu::frame::{frame, store};

var<private> added_count: u32;
var<private> added_row: array<u32, ADDED_WORDS>;

// Returns how many of the lists take the particle; none if it is a fault.
fn start_addition(position: vec3<f32>, source: vec3<f32>, velocity: vec3<f32>, celsius: f32, liquid: u32) -> u32 {
    let is_finite = check_finite(vec4(position, celsius)) && check_finite(velocity.xyzz);
    if !is_finite || !check_sound(liquid < frame.liquid_count && added_count < MAX_ADDED_AT_ONCE) {
        return 0u;
    }
    added_count++;
    added_row[0] = (frame.substep << 16u) | (running_stage << 8u) | added_count;
    added_row[1] = running_id;
    for (var axis = 0u; axis < 3u; axis++) {
        added_row[2u + axis] = bitcast<u32>(position[axis]);
        added_row[5u + axis] = bitcast<u32>(source[axis]);
        added_row[8u + axis] = bitcast<u32>(velocity[axis]);
    }
    added_row[11] = bitcast<u32>(celsius);
    added_row[12] = liquid;
    let hash = scramble(scramble(scramble(frame.seed + running_stage) ^ running_id) + added_count);
    return min(1u + countLeadingZeros(hash) / SAMPLE_BITS, ADDED_LISTS);
}

// Gives that particle a row of a list. Returns the word that its attributes count their columns from, or zero if there is no room.
fn list_addition(list: u32) -> u32 {
    let room = select(SAMPLE_ROWS, MAX_ADDED, list == 0u);
    let counter = 2u * (FIRST_ADDED + list);
    // Once it has overflowed, it counts no further.
    if atomicLoad(&custom_sums[counter]) > room {
        return 0u;
    }
    let row = atomicAdd(&custom_sums[counter], 1u);
    if row >= room {
        return 0u;
    }
    let first = frame.added + (MAX_ADDED + list * SAMPLE_ROWS - room + row) * (ADDED_WORDS + frame.row_width - 1u);
    for (var word = 0u; word < ADDED_WORDS; word++) {
        store[first + word] = added_row[word];
    }
    return first + ADDED_WORDS - 1u;
}
