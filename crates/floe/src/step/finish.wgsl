// Brings each particle's attributes to its new slot, and takes the tick's statistics.

import package::constants::{
    COMPRESSION_SCALE, DOZING, EASED, GROUP, HELD, KIND_PAUSED, LIQUID, MAX_TERM, SQUARE_SCALE,
};
import package::dispatch::slot_of;
import package::params::params;
import package::particles::pressure_state::is_full;
import package::particles::state::{
    Scalars, attributes, final_state_of, is_rigid, is_used, kind_of, liquid_in, load_position, load_velocity,
    origin_attributes, origin_of, piece_in, store_scalars,
};
import package::particles::statistics::{dither_of, hash_of, statistics};
import package::sph::density::samples;
import package::sph::room::{after_tick, felt_compression};

// Each workgroup adds up its own first, since one address takes atomics slowly.
var<workgroup> part: Part;

// As in `Statistics`, whose types have a layout that workgroup memory must not.
struct Part {
    min: array<atomic<i32>, 4>,
    max: array<atomic<i32>, 4>,
    flowing: atomic<u32>,
    particles: atomic<u32>,
    compression: atomic<u32>,
    compression_squared: atomic<u32>,
    crowded: atomic<u32>,
    paused: atomic<u32>,
    hash: atomic<u32>,
    dozing: atomic<u32>,
    square_mach: atomic<u32>,
    max_speed: atomic<u32>,
}

fn count_in(slot: u32) {
    let position = load_position(slot);
    var own = origin_attributes[origin_of(position.tag)];
    let density = samples[slot].density;
    let speed = select(0.0, length(load_velocity(slot).value), position.value.y >= params.floor);
    if kind_of(position.tag) == KIND_PAUSED {
        own.previous = position.value;
        atomicAdd(&part.paused, u32(piece_in(own.matter) == LIQUID));
        atomicAdd(&part.dozing, u32(piece_in(own.matter) == LIQUID && (final_state_of(slot) & DOZING) != 0u));
    }
    attributes[slot] = own;
    let state = after_tick(density, position.tag, final_state_of(slot));
    store_scalars(slot, Scalars(density, 0.0, own.matter, state));
    if (state & EASED) != 0u && is_full(state) {
        atomicAdd(&part.crowded, 1u);
    }

    let compression = select(felt_compression(density, position.tag, final_state_of(slot)), 0.0, is_rigid(position.tag));
    let dither = dither_of(own);
    for (var axis = 0u; axis < 3u; axis++) {
        atomicMin(&part.min[axis], position.value[axis]);
        atomicMax(&part.max[axis], position.value[axis]);
    }
    atomicAdd(&part.particles, 1u);
    atomicOr(&part.flowing, u32(piece_in(own.matter) < HELD) << liquid_in(own.matter));
    atomicAdd(&part.compression, u32(compression * COMPRESSION_SCALE + dither));
    atomicAdd(&part.compression_squared, u32(compression * compression * SQUARE_SCALE + dither));
    atomicAdd(&part.hash, hash_of(position.value, load_velocity(slot).value, own));
    atomicAdd(&part.square_mach, u32(min(speed * speed * params.dt / params.pressure_kick * SQUARE_SCALE, MAX_TERM) + dither));
    atomicMax(&part.max_speed, bitcast<u32>(speed));
}

@compute @workgroup_size(GROUP)
fn finish(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if lane < 3u {
        atomicStore(&part.min[lane], 0x7fffffff);
        atomicStore(&part.max[lane], -0x7fffffff - 1);
    } else if lane == 3u {
        atomicStore(&part.flowing, 0u);
        atomicStore(&part.particles, 0u);
        atomicStore(&part.compression, 0u);
        atomicStore(&part.compression_squared, 0u);
        atomicStore(&part.crowded, 0u);
        atomicStore(&part.paused, 0u);
        atomicStore(&part.hash, 0u);
        atomicStore(&part.dozing, 0u);
        atomicStore(&part.square_mach, 0u);
        atomicStore(&part.max_speed, 0u);
    }
    workgroupBarrier();
    let slot = slot_of(thread);
    if is_used(slot) {
        count_in(slot);
    }
    workgroupBarrier();
    // Each warp passes a part of it on.
    if lane < 3u {
        atomicMin(&statistics.min[lane], atomicLoad(&part.min[lane]));
        atomicMax(&statistics.max[lane], atomicLoad(&part.max[lane]));
    }
    if lane == 32u {
        atomicOr(&statistics.flowing, atomicLoad(&part.flowing));
        atomicAdd(&statistics.particles, atomicLoad(&part.particles));
        atomicAdd(&statistics.compression, atomicLoad(&part.compression));
    }
    if lane == 64u {
        atomicAdd(&statistics.compression_squared, atomicLoad(&part.compression_squared));
        atomicAdd(&statistics.hash, atomicLoad(&part.hash));
        atomicAdd(&statistics.square_mach, atomicLoad(&part.square_mach));
        atomicMax(&statistics.max_speed, atomicLoad(&part.max_speed));
    }
    if lane == 96u && (atomicLoad(&part.crowded) | atomicLoad(&part.paused)) != 0u {
        atomicAdd(&statistics.crowded, atomicLoad(&part.crowded));
        atomicAdd(&statistics.paused, atomicLoad(&part.paused));
        atomicAdd(&statistics.dozing, atomicLoad(&part.dozing));
    }
}
