// Brings each particle's traits to its new slot, and takes the tick's tally.

@group(0) @binding(4) var<storage, read> places: array<Place>;
@group(0) @binding(5) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(6) var<storage, read> other_motions: array<Motion>;
@group(0) @binding(7) var<storage, read> other_traits: array<Traits>;
@group(0) @binding(8) var<storage, read_write> traits: array<Traits>;
@group(0) @binding(9) var<storage, read_write> tally: Tally;

// Each workgroup tallies its own first, since one address takes atomics slowly.
var<workgroup> part: Tally;

fn count_in(slot: u32) {
    let place = places[slot];
    var own = other_traits[place.extra & ORIGIN];
    let density = other_motions[slot].extra;
    let speed = select(0.0, length(motions[slot].velocity), place.position.y >= params.floor);
    motions[slot].extra = density;
    if (place.extra & PAUSED) != 0u {
        motions[slot].velocity = bitcast<vec3<f32>>(own.previous);
        own.previous = place.position;
        atomicAdd(&part.paused, u32(own.piece == LIQUID));
    }
    traits[slot] = own;

    let travel = between(own.previous, place.position);
    let compression = select(clamp(density - 1.0, 0.0, MOST_COMPRESSION), 0.0, (place.extra & RIGID) != 0u);
    // Dither, so that compressions finer than the scale still add up.
    let dither = f32((own.id * 0x9e3779b9u) >> 8u) / 16777216.0;
    for (var axis = 0u; axis < 3u; axis++) {
        atomicMin(&part.low[axis], place.position[axis]);
        atomicMax(&part.high[axis], place.position[axis]);
    }
    atomicAdd(&part.particles, 1u);
    atomicAdd(&part.compression, u32(compression * COMPRESSION_SCALE + dither));
    atomicAdd(&part.compression_squared, u32(compression * compression * SQUARE_SCALE + dither));
    atomicAdd(&part.stir, u32(min(dot(travel, travel) * params.stir_scale * STIR_SCALE, MOST_STIR) + dither));
    atomicAdd(&part.churn, u32(min(speed * speed * params.dt / params.pressure_kick * SQUARE_SCALE, MOST_STIR) + dither));
    // Floats that are not negative order as their bits do.
    atomicMax(&part.fastest, bitcast<u32>(speed));
}

@compute @workgroup_size(GROUP)
fn finish(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if lane < 3u {
        atomicStore(&part.low[lane], 0x7fffffff);
        atomicStore(&part.high[lane], -0x7fffffff - 1);
    }
    workgroupBarrier();
    let slot = slot_of(thread);
    if slot < params.slots && places[slot].extra != EMPTY {
        count_in(slot);
    }
    workgroupBarrier();
    if lane < 3u {
        atomicMin(&tally.low[lane], atomicLoad(&part.low[lane]));
        atomicMax(&tally.high[lane], atomicLoad(&part.high[lane]));
    }
    if lane == 0u {
        atomicAdd(&tally.particles, atomicLoad(&part.particles));
        atomicAdd(&tally.compression, atomicLoad(&part.compression));
        atomicAdd(&tally.compression_squared, atomicLoad(&part.compression_squared));
        atomicAdd(&tally.paused, atomicLoad(&part.paused));
        atomicAdd(&tally.stir, atomicLoad(&part.stir));
        atomicAdd(&tally.churn, atomicLoad(&part.churn));
        atomicMax(&tally.fastest, atomicLoad(&part.fastest));
    }
}
