// Zones that measure the water inside them.

import package::constants::{
    EMPTY_TAG, GROUP, HEIGHTS, LENGTH_SCALE, LIQUID, LOOKOUT, LOOKOUT_BINS, LOOKOUT_STEPS, MAX_SPLASH_WEIGHT, RAY, RAY_RADIUS, SPLASHES,
    SPLASH_STEPS, SPLASH_WORDS, SPRAY_DENSITY, VOLUME, VOLUME_COPIES, VOLUME_RUN, VOLUME_WORDS,
};
import package::dispatch::slot_of;
import package::geometry::culling::{mark_nearby, next_nearby};
import package::geometry::fixed_point::between;
import package::geometry::math::{clamp_length, unrotate};
import package::geometry::primitive::{Primitive, point_at};
import package::geometry::zone::zone_counts;
import package::params::params;
import package::particles::state::{attributes, load_position, load_scalars, load_velocity};

struct Probe {
    zone: Primitive,
    bins: vec3<f32>,
    kind: u32,
    gravity_gain: vec3<f32>,
    splash_scale: f32,
    first_word: u32,
}

var<storage, read> probes: array<Probe>;
var<storage, read_write> answers: array<atomic<i32>>;

fn add_vector(first: u32, whole: vec3<i32>) {
    for (var axis = 0u; axis < 3u; axis++) {
        atomicAdd(&answers[first + axis], whole[axis]);
    }
}

// Most particles are below the best so far, and reading is cheaper than contending.
fn raise(word: u32, value: i32) {
    if atomicLoad(&answers[word]) < value {
        atomicMax(&answers[word], value);
    }
}

fn measure(index: u32, slot: u32, position: vec3<i32>) {
    let kind = probes[index].kind;
    let first = probes[index].first_word;
    let size = probes[index].zone.size;
    let bins = probes[index].bins;
    let point = point_at(probes[index].zone, position);
    let share = (point / size + 1.0) / 2.0;
    let velocity = load_velocity(slot).value;
    let is_ice = attributes[slot].piece != LIQUID;
    let ice = u32(is_ice);
    let is_spray = load_scalars(slot).density < SPRAY_DENSITY && !is_ice;

    if kind == VOLUME {
        let copy = first + slot / VOLUME_RUN % VOLUME_COPIES * VOLUME_WORDS;
        atomicAdd(&answers[copy + ice], 1);
        if !is_ice {
            add_vector(copy + 2u, vec3<i32>(round(clamp_length(velocity, params.max_speed) * params.velocity_scale)));
        }
    } else if kind == HEIGHTS && !is_spray {
        let column = vec2<u32>(clamp(share.xz * bins.xz, vec2(0.0), bins.xz - 1.0));
        raise(first + 2u * (column.y * u32(bins.x) + column.x) + ice, i32((point.y + size.y + 0.5) * LENGTH_SCALE));
    } else if kind == RAY && !is_spray {
        let entry = point.y - sqrt(max(RAY_RADIUS * RAY_RADIUS - dot(point.xz, point.xz), 0.0));
        raise(first + ice, i32((size.y - entry) * LENGTH_SCALE));
    } else if kind == LOOKOUT && !is_ice && !is_spray {
        let travel = unrotate(probes[index].zone.rotation, between(attributes[slot].previous, position));
        atomicAdd(&answers[first + min(u32(share.y * f32(LOOKOUT_BINS)), LOOKOUT_BINS - 1u)], 1);
        atomicAdd(&answers[first + LOOKOUT_BINS], i32(round(travel.y * LOOKOUT_STEPS)));
    } else if kind == SPLASHES && !is_ice && any(attributes[slot].previous != position) {
        let mean = between(attributes[slot].previous, position) / params.tick_seconds;
        let blow = 2.0 * (velocity - mean) - probes[index].gravity_gain;
        let weight = i32(min(dot(blow, blow) * probes[index].splash_scale, MAX_SPLASH_WEIGHT));
        if weight > 0 {
            let at = clamp(share * bins, vec3(0.0), bins - 1e-3);
            let bin = first + ((u32(at.z) * u32(bins.y) + u32(at.y)) * u32(bins.x) + u32(at.x)) * SPLASH_WORDS;
            atomicAdd(&answers[bin], weight);
            add_vector(bin + 1u, vec3<i32>(fract(at) * SPLASH_STEPS) * weight);
        }
    }
}

fn primitive_at(index: u32) -> Primitive {
    return probes[index].zone;
}

// Probes are in no tree.
fn skip_from(index: u32) -> u32 {
    return 0u;
}

fn may_reach(index: u32, group_min: vec3<i32>, group_max: vec3<i32>) -> bool {
    return true;
}

@compute @workgroup_size(GROUP)
fn probe(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(thread);
    let own = load_position(min(slot, params.slots - 1u));
    let is_present = slot < params.slots && own.tag != EMPTY_TAG;
    mark_nearby(lane, is_present, own.value, 0, params.probe_count);
    for (var index = next_nearby(); is_present && index < params.probe_count; index = next_nearby()) {
        if zone_counts(probes[index].zone, own.value) {
            measure(index, slot, own.value);
        }
    }
}
