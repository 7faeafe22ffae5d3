// What a particle remembers of its pressure from tick to tick, in one word.

import package::constants::{COARSE_SHIFT, COARSE_STEP, FULL, LIMIT_MASK, LIMIT_SHIFT, LIMIT_STEP, LOWEST_LIMIT, VENTED};
import package::params::params;

const BELOW_COARSE = (1u << COARSE_SHIFT) - 1u;

fn limit_steps_of(state: u32) -> u32 {
    return (state >> LIMIT_SHIFT) & LIMIT_MASK;
}

fn limit_of(state: u32) -> f32 {
    return f32(limit_steps_of(state)) * LIMIT_STEP;
}

fn is_full(state: u32) -> bool {
    return limit_of(state) > FULL * params.max_compression
        || (params.max_blocks > 0u && coarse_of(state) > FULL * params.max_coarse_pressure);
}

fn with_limit(state: u32, steps: u32, flags: u32) -> u32 {
    return (state & ~(VENTED - 1u)) | (clamp(steps, LOWEST_LIMIT, LIMIT_MASK) << LIMIT_SHIFT) | flags;
}

fn coarse_of(state: u32) -> f32 {
    return f32(i32(state) >> COARSE_SHIFT) * COARSE_STEP;
}

fn with_coarse(state: u32, heads: f32) -> u32 {
    return (u32(i32(max(abs(round(heads / COARSE_STEP)), 1.0) * sign(heads))) << COARSE_SHIFT) | (state & BELOW_COARSE);
}
