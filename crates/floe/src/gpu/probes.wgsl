// Answers the tick's queries: the twin of `measure` in `solver/zones.rs`.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> traits: array<Traits>;
@group(0) @binding(7) var<storage, read_write> answers: array<atomic<i32>>;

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

fn measure(index: u32, slot: u32, place: vec3<i32>) {
    let kind = solids[index].flags;
    let first = solids[index].body;
    let size = solids[index].size;
    let numbers = solids[index].effect;
    let point = own_point(index, between(solids[index].pivot, place));
    let share = (point / size + 1.0) / 2.0;
    let motion = motions[slot];
    let is_ice = traits[slot].piece != LIQUID;
    let ice = u32(is_ice);
    let is_spray = motion.extra < SPRAY && !is_ice;

    if kind == VOLUME {
        let copy = first + slot / RUN % COPIES * VOLUME_WORDS;
        atomicAdd(&answers[copy + ice], 1);
        if !is_ice {
            add_vector(copy + 2u, vec3<i32>(round(at_most(motion.velocity, params.max_speed) * params.velocity_scale)));
        }
    } else if kind == HEIGHTS && !is_spray {
        let column = vec2<u32>(clamp(share.xz * numbers.xy, vec2(0.0), numbers.xy - 1.0));
        raise(first + 2u * (column.y * u32(numbers.x) + column.x) + ice, i32((point.y + size.y + 0.5) * LENGTH_SCALE));
    } else if kind == RAY && !is_spray {
        let entry = point.y - sqrt(max(RAY_RADIUS * RAY_RADIUS - dot(point.xz, point.xz), 0.0));
        raise(first + ice, i32((size.y - entry) * LENGTH_SCALE));
    } else if kind == SPLASHES && !is_ice && any(traits[slot].previous != place) {
        let mean = between(traits[slot].previous, place) / params.tick_seconds;
        let blow = 2.0 * (motion.velocity - mean) - solids[index].velocity;
        let weight = i32(min(dot(blow, blow) * numbers.w, MOST_SPLASH_WEIGHT));
        if weight > 0 {
            let at = clamp(share * numbers.xyz, vec3(0.0), numbers.xyz - 1e-3);
            let bin = first + ((u32(at.z) * u32(numbers.y) + u32(at.y)) * u32(numbers.x) + u32(at.x)) * SPLASH_WORDS;
            atomicAdd(&answers[bin], weight);
            add_vector(bin + 1u, vec3<i32>(fract(at) * SPLASH_STEPS) * weight);
        }
    }
}

fn may_reach(index: u32, low: vec3<i32>, high: vec3<i32>) -> bool {
    return true;
}

@compute @workgroup_size(GROUP)
fn probes(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(thread);
    let place = places[min(slot, params.slots - 1u)];
    let is_present = slot < params.slots && place.extra != EMPTY;
    mark_nearby(lane, is_present, place.position, 0, params.forces_end, params.probes_end);
    for (var index = next_nearby(); is_present && index < params.probes_end; index = next_nearby()) {
        if holds(index, place.position) {
            measure(index, slot, place.position);
        }
    }
}
