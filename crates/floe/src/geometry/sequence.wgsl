// Roberts's low-discrepancy sequence in three dimensions.

import package::constants::{SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z};

fn scattered(index: u32) -> vec3<f32> {
    return vec3<f32>(vec3<i32>(vec3(SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z) * index)) / 2147483648.0;
}
