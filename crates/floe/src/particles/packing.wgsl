// The two hot gathers. Each takes a neighbour in 8 bytes, and keeps only the low bits of its position,
// which is enough between neighbours. Unpacked, those are the high bits, so that differences wrap.

import package::constants::{COMPRESSION_STEP, MAX_PULL};
import package::params::params;
import package::particles::state::{Position, is_rigid, store_position};

// For the density stage: 21 bits of each coordinate, which span at least 32 spacings.
var<storage, read_write> packed_positions: array<vec2<u32>>;

// For the force stage: 16 bits of each coarse coordinate, 15 of compression, and one for rigid.
var<storage, read_write> packed_pressures: array<vec2<u32>>;

// The spacings in a unit of an unpacked position.
fn packed_position_unit() -> f32 {
    return params.spacings_per_unit * (1.0 / 2048.0);
}

// A position, as unpacking it would give it back.
fn as_unpacked(position: vec3<i32>) -> vec3<i32> {
    return position << vec3(11u);
}

fn pack_position(position: vec3<i32>) -> vec2<u32> {
    let bits = vec3<u32>(as_unpacked(position));
    return bits.xy | vec2(bits.z >> 21u, (bits.z >> 10u) & 0x7ffu);
}

fn unpack_position(packed: vec2<u32>) -> vec3<i32> {
    return vec3<i32>(vec3(packed & vec2(0xfffff800u), (packed.x << 21u) + ((packed.y & 0x7ffu) << 10u)));
}

// Whatever moves a particle between two searches does so through this.
fn move_to(slot: u32, position: Position) {
    store_position(slot, position);
    packed_positions[slot] = pack_position(position.value);
}

fn pack_pressure(position: Position, compression: f32) -> vec2<u32> {
    let coarse = (vec3<u32>(position.value) >> vec3(params.coarse_bits)) << vec3(16u);
    let steps = u32((compression + MAX_PULL) / COMPRESSION_STEP + 0.5);
    return vec2(coarse.y | (coarse.x >> 16u), coarse.z | (steps << 1u) | u32(is_rigid(position.tag)));
}

// Among several liquids, the last bit of each number tells a particle's own.
const LIQUID_BITS = vec2(0x10001u, 0x10002u);

fn pack_pressure_of(position: Position, compression: f32, liquid: u32) -> vec2<u32> {
    let packed = pack_pressure(position, compression + COMPRESSION_STEP / 2.0) & ~LIQUID_BITS;
    return packed | vec2((liquid & 1u) | ((liquid & 4u) << 14u), (liquid & 2u) | ((liquid & 8u) << 13u));
}

fn packed_liquid(packed: vec2<u32>) -> u32 {
    return (packed.x & 1u) | (packed.y & 2u) | ((packed.x >> 14u) & 4u) | ((packed.y >> 13u) & 8u);
}

// The spacings in a unit of a coarse position.
fn coarse_position_unit() -> f32 {
    return params.spacings_per_unit * f32(1u << params.coarse_bits) / 65536.0;
}

fn coarse_position_of(packed: vec2<u32>) -> vec3<i32> {
    return vec3<i32>(vec3(packed.x << 16u, packed & vec2(0xffff0000u)));
}

const PACKED_COMPRESSION_UNIT = COMPRESSION_STEP / 2.0;

// In units of PACKED_COMPRESSION_UNIT. The bits go into a float's own, which is quicker than converting them.
fn compression_of(packed: vec2<u32>) -> f32 {
    return bitcast<f32>((packed.y & 0xfffeu) | 0x4b000000u) - (8388608.0 + MAX_PULL / PACKED_COMPRESSION_UNIT);
}

fn are_both_rigid(one: vec2<u32>, other: vec2<u32>) -> bool {
    return (one.y & other.y & 1u) != 0u;
}
