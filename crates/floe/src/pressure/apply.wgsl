// From the grid's pressure to each particle's kick, which replaces its survey.

import package::constants::{ABSENT, BORNE, DEAD_BAND, EMPTY_TAG, FALLING, GROUP, HIDDEN_LOAD, KIND_PAUSED, VENTED};
import package::dispatch::slot_of;
import package::geometry::math::clamp_length;
import package::neighbours::sort::anchors;
import package::params::params;
import package::particles::pressure_state::{coarse_of, with_coarse};
import package::particles::state::{
    kind_of, liquid_in, load_coarse_row, load_position, load_scalars, origin_of, set_pressure_state, store_coarse_row,
};
import package::pressure::block_table::{block_count, blocks_at, node_at};
import package::pressure::nodes::{corner_of, fall, locate_cube, pitch};
import package::pressure::storage::answer_of;
import package::pressure::surveys::hidden_of;

fn carried_share(pressure: f32) -> f32 {
    return saturate(abs(pressure) - DEAD_BAND);
}

fn carried(pressure: f32) -> f32 {
    return (carried_share(pressure) * carried_share(pressure) / 2.0 + max(abs(pressure) - DEAD_BAND - 1.0, 0.0)) * sign(pressure);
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
    let surveyed = load_coarse_row(slot).w;
    let last = coarse_of(surveyed);
    if tag == EMPTY_TAG || kind_of(tag) == KIND_PAUSED {
        return;
    }
    let scalars = load_scalars(origin_of(tag));
    let liquid = liquid_in(scalars.matter);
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
    let mean = (sum.w / params.liquids[liquid].density + select(dot(fall(), seen.xyz), 0.0, hidden == 0u)) / seen.w;
    if hidden != 0u {
        let still = fall() * seen.w;
        sum = vec4(still + clamp_length(sum.xyz - still, HIDDEN_LOAD * pitch() * seen.w / (1.001 - seen.w)), sum.w);
    }
    let pressure = clamp(mean, params.liquids[liquid].min_coarse_pressure, params.max_coarse_pressure);
    let kick = sum.xyz * (-carried_share(select((pressure + last) / 2.0, pressure, last == 0.0)) * params.head * params.dt / (pitch() * seen.w));
    let falling = select(0u, FALLING, dot(sum.xyz, fall()) < BORNE * dot(fall(), fall()) * seen.w);
    let state = with_coarse((scalars.pressure_state & (VENTED - 1u)) | (surveyed & VENTED) | falling, pressure);
    store_coarse_row(slot, vec4(bitcast<vec3<u32>>(kick), state));
    set_pressure_state(origin_of(tag), state);
}
