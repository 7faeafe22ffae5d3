// Water that has no room is eased aside.

import package::constants::{DOZING, EASED, INTRUDING, KIND_HELD, LIMIT_STEP};
import package::params::params;
import package::particles::pressure_state::{limit_of, limit_steps_of, with_limit};
import package::particles::state::{is_rigid, kind_of};

fn felt_compression(density: f32, tag: u32, state: u32) -> f32 {
    let is_eased = (state & EASED) != 0u && kind_of(tag) < KIND_HELD;
    return min(clamp(density - 1.0, 0.0, params.max_compression), select(1.0, limit_of(state), is_eased));
}

fn after_tick(density: f32, tag: u32, state: u32) -> u32 {
    let compression = clamp(density - 1.0, 0.0, params.max_compression);
    if is_rigid(tag) {
        return with_limit(state, 0u, EASED | INTRUDING | (state & DOZING));
    }
    if (state & EASED) != 0u && compression > limit_of(state) {
        return with_limit(state, limit_steps_of(state) + params.limit_growth, EASED);
    }
    return with_limit(state, u32(compression / LIMIT_STEP) + 1u, 0u);
}
