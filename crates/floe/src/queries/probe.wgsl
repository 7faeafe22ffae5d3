// Zones that measure the water inside them.

import package::boundary::sight::reaches;
import package::constants::{
    EMPTY_TAG, GROUP, HEAD_SCALE, HEIGHTS, IMMERSION, LENGTH_SCALE, LIQUID, LOOKOUT, LOOKOUT_BINS, LOOKOUT_STEPS, MAX_DEPTH,
    MAX_FINENESS, MAX_SPLASH_WEIGHT, NOISE, POURING, RAY, RAY_RADIUS, RIM, RIM_WORDS, SPLASHES, SPLASH_STEPS, SPLASH_WORDS, SPRAY_DENSITY, SURFACE_DEPTH,
    VOLUME, VOLUME_COPIES, VOLUME_RUN, VOLUME_WORDS, WAKE, LIQUID_COPIES, MAX_LIQUIDS, STEAM, VAPOUR,
};
import package::dispatch::slot_of;
import package::geometry::culling::{mark_nearby, next_nearby};
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::{clamp_length, normalize_or, unrotate};
import package::geometry::primitive::{Primitive, point_at};
import package::geometry::sequence::chance;
import package::geometry::zone::zone_counts;
import package::params::params;
import package::particles::pressure_state::coarse_of;
import package::particles::state::{attributes, liquid_in, load_position, load_scalars, load_velocity, piece_in};

struct Probe {
    zone: Primitive,
    bins: vec3<f32>,
    kind: u32,
    gravity_gain: vec3<f32>,
    splash_scale: f32,
    first_word: u32,
    fineness: f32,
    own: u32,
    spared: u32,
    by_liquid: u32,
}

var<storage, read> probes: array<Probe>;
var<storage, read_write> answers: array<atomic<i32>>;

fn add_vector(first: u32, whole: vec3<i32>) {
    for (var axis = 0u; axis < 3u; axis++) {
        atomicAdd(&answers[first + axis], whole[axis]);
    }
}

fn add_velocity(first: u32, velocity: vec3<f32>) {
    add_vector(first, vec3<i32>(round(clamp_length(velocity, params.max_speed) * params.velocity_scale)));
}

fn depth_of(slot: u32) -> f32 {
    let scalars = load_scalars(slot);
    let by_sph = max(scalars.density - 1.0, 0.0) * params.pressure_kick;
    let by_grid = coarse_of(scalars.pressure_state) * params.head * params.dt;
    let weight = length(params.gravity_kick);
    return select(0.0, min(select(by_sph, by_grid, params.max_blocks > 0u) / weight, MAX_DEPTH), weight > 0.0);
}

// Most particles are below the best so far, and reading is cheaper than contending.
fn raise(word: u32, value: i32) {
    if atomicLoad(&answers[word]) < value {
        atomicMax(&answers[word], value);
    }
}

fn add_to_bin(index: u32, share: vec3<f32>, weight: i32, copy: u32) {
    let bins = probes[index].bins;
    let at = clamp(share * bins, vec3(0.0), bins - 1e-3);
    let bin = select((u32(at.z) * u32(bins.y) + u32(at.y)) * u32(bins.x) + u32(at.x), copy, probes[index].kind == NOISE);
    atomicAdd(&answers[probes[index].first_word + bin * SPLASH_WORDS], weight);
    add_vector(probes[index].first_word + bin * SPLASH_WORDS + 1u, vec3<i32>(fract(at) * SPLASH_STEPS) * weight);
}

fn measure(index: u32, slot: u32, position: vec3<i32>) {
    let liquid = liquid_in(attributes[slot].matter);
    if ((probes[index].spared >> liquid) & 1u) != 0u {
        return;
    }
    let density = params.liquids[liquid].density;
    let kind = probes[index].kind;
    let first = probes[index].first_word;
    let size = probes[index].zone.size;
    let bins = probes[index].bins;
    let point = point_at(probes[index].zone, position);
    let share = (point / size + 1.0) / 2.0;
    let velocity = load_velocity(slot).value;
    let is_ice = piece_in(attributes[slot].matter) != LIQUID;
    let ice = u32(is_ice);
    let is_spray = load_scalars(slot).density < SPRAY_DENSITY && !is_ice;

    let height = point.y + size.y;
    let cell = vec2<u32>(clamp(share.xz * bins.xz, vec2(0.0), bins.xz - 1.0));
    let column = cell.y * u32(bins.x) + cell.x;
    let copy = slot / VOLUME_RUN % VOLUME_COPIES;
    let is_by_liquid = probes[index].by_liquid != 0u;
    let own_word = first + probes[index].by_liquid + (copy % LIQUID_COPIES * MAX_LIQUIDS + liquid) * 2u + ice;

    if kind == VAPOUR && attributes[slot].heat >= STEAM {
        add_to_bin(index, share, 1, copy);
    } else if kind == VOLUME {
        if is_by_liquid {
            atomicAdd(&answers[own_word], 1);
        }
        atomicAdd(&answers[first + copy * VOLUME_WORDS + ice], 1);
        if !is_ice {
            add_velocity(first + copy * VOLUME_WORDS + 2u, velocity);
        }
    } else if kind == HEIGHTS && !is_spray {
        raise(first + 2u * column + ice, i32((height + 0.5) * LENGTH_SCALE));
    } else if kind == IMMERSION && !is_ice && !is_spray && any(cell % (RIM - 1u) == vec2(0u)) {
        let goal = vec3(0.0, min(point.y, max(size.y - 1.5, -0.5)), 0.0);
        let falling = dot(velocity, normalize_or(params.gravity_kick, vec3(0.0)));
        let is_pouring = falling > POURING * sqrt(params.head) && depth_of(slot) < SURFACE_DEPTH;
        // SIGHT brings in all the code of the walls.
        @if(SIGHT)
        if !is_pouring && reaches(position, position + to_units(goal - point), probes[index].own) {
            raise(first + 2u * column, i32((height + 0.5) * LENGTH_SCALE));
            let sums = first + 2u * RIM * RIM + column * RIM_WORDS;
            atomicAdd(&answers[sums], 1);
            if is_by_liquid {
                atomicAdd(&answers[own_word], 1);
            }
            add_velocity(sums + 1u, velocity);
            atomicAdd(&answers[sums + 4u], i32(round((height + depth_of(slot)) * HEAD_SCALE)));
        }
    } else if kind == RAY && !is_spray {
        let entry = point.y - sqrt(max(RAY_RADIUS * RAY_RADIUS - dot(point.xz, point.xz), 0.0));
        raise(first + ice, i32((size.y - entry) * LENGTH_SCALE));
        if is_by_liquid {
            raise(own_word, i32((size.y - entry) * LENGTH_SCALE));
        }
    } else if kind == LOOKOUT && !is_ice && !is_spray {
        let travel = unrotate(probes[index].zone.rotation, between(attributes[slot].previous, position));
        let mass = i32(density) + i32(chance(attributes[slot].id, 0u) < fract(density));
        atomicAdd(&answers[first + min(u32(share.y * f32(LOOKOUT_BINS)), LOOKOUT_BINS - 1u)], mass);
        atomicAdd(&answers[first + LOOKOUT_BINS], i32(round(travel.y * LOOKOUT_STEPS)) * mass);
    } else if (kind == SPLASHES || kind == WAKE || kind == NOISE) && !is_ice && any(attributes[slot].previous != position) {
        let mean = between(attributes[slot].previous, position) / params.tick_seconds;
        let gained = 2.0 * (velocity - mean);
        let blow = gained - probes[index].gravity_gain;
        var square = select(min(dot(blow, blow), dot(gained, gained)), dot(blow, blow), kind == SPLASHES);
        if kind == WAKE && depth_of(slot) < SURFACE_DEPTH {
            square = max(square, 2.0 * min(dot(mean, gained), dot(mean, blow)));
        } else if kind == WAKE && depth_of(slot) >= SURFACE_DEPTH + square / params.head {
            square = 0.0;
        } else if kind == NOISE {
            square *= 1.0 - length(point) / size.x;
        }
        let weight = i32(min(square * density * probes[index].splash_scale, MAX_SPLASH_WEIGHT * min(probes[index].fineness, MAX_FINENESS)));
        if weight > 0 {
            add_to_bin(index, select(share, (point / size.x + 1.0) / 2.0, kind == NOISE), weight, copy);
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
