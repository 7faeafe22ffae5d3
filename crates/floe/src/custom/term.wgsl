// A number as a term of a sum of 64 bits, low word first: `to_term`.

import package::custom::constants::{MAX_SUM_TERM, SUM_SCALE};

fn to_term(number: f32) -> vec2<u32> {
    let size = min(abs(number), MAX_SUM_TERM) * SUM_SCALE;
    let high = floor(size / 4294967296.0);
    let term = vec2(u32(round(size - high * 4294967296.0)), u32(high));
    return select(term, ~term + vec2(1u, u32(term.x == 0u)), number < 0.0);
}
