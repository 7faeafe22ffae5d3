// From the grid's pressure to each particle's kick, which replaces its survey.

import package::constants::{ABSENT, DEAD_BAND, EMPTY_TAG, GROUP, KIND_PAUSED, LOAD_RAMP, SUCTION_RAMP};
import package::dispatch::slot_of;
import package::neighbours::sort::anchors;
import package::params::params;
import package::particles::pressure_state::with_coarse;
import package::particles::state::{
    kind_of, load_coarse_row, load_position, load_scalars, origin_of, set_pressure_state, store_coarse_row,
};
import package::pressure::block_table::{block_count, blocks_at, node_at};
import package::pressure::nodes::{corner_of, fall, locate_cube, pitch};
import package::pressure::storage::answer_of;
import package::pressure::surveys::hidden_of;

fn carried(pressure: f32) -> f32 {
    let beyond = abs(pressure) - DEAD_BAND;
    let ramp = select(SUCTION_RAMP, LOAD_RAMP, pressure > 0.0);
    let within = clamp(beyond, 0.0, ramp);
    return (within * within / (2.0 * ramp) + max(beyond - ramp, 0.0)) * sign(pressure);
}

fn carried_share(pressure: f32) -> f32 {
    return saturate(max((pressure - DEAD_BAND) / LOAD_RAMP, (-pressure - DEAD_BAND) / SUCTION_RAMP));
}

@compute @workgroup_size(GROUP)
fn apply_pressure(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let tag = load_position(slot).tag;
    let at = locate_cube(anchors[slot].value);
    let hidden = hidden_of(load_coarse_row(slot));
    if tag == EMPTY_TAG || kind_of(tag) == KIND_PAUSED {
        return;
    }
    let state = load_scalars(origin_of(tag)).pressure_state;
    var sum: vec4<f32>;
    var seen = vec4(vec3(0.0), 1e-9);
    if block_count() > 0u {
        let blocks = blocks_at(at.cube);
        for (var index = 0u; index < 8u; index++) {
            let corner = corner_of(index, at.within);
            let weight = select(0.0, corner.weight, ((hidden >> index) & 1u) == 0u);
            let is_absent = blocks[index] == ABSENT;
            sum += answer_of(select(blocks[index], 0u, is_absent), node_at(at.cube, index)) * select(weight, 0.0, is_absent);
            seen += vec4(at.within - corner.upper, 1.0) * weight;
        }
    }
    let mean = (sum.w + select(dot(fall(), seen.xyz), 0.0, hidden == 0u)) / seen.w;
    let pressure = clamp(mean, params.min_coarse_pressure, params.max_coarse_pressure);
    let kick = sum.xyz * (-carried_share(pressure) * params.head * params.dt / (pitch() * seen.w));
    store_coarse_row(slot, vec4(bitcast<vec3<u32>>(kick), 0u));
    set_pressure_state(origin_of(tag), with_coarse(state, pressure));
}
