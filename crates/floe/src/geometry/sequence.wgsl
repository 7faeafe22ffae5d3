// Roberts's low-discrepancy sequence in three dimensions.

import package::constants::{SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z};

fn scattered(index: u32) -> vec3<f32> {
    return vec3<f32>(vec3<i32>(vec3(SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z) * index)) / 2147483648.0;
}

fn chance(one: u32, other: u32) -> f32 {
    var bits = (one * SEQUENCE_X) ^ (other * SEQUENCE_Y);
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return f32(bits >> 8u) / 16777216.0;
}
