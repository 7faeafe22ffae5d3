// Gathers bound the density and force stages, so they take each neighbour in 8 bytes: see `spot_of`
// and `pressing_of`. Those keep only the low bits of a position, which is enough between neighbours.

// The places by which the particles were sorted.
@group(0) @binding(2) var<storage, read> other_places: array<Place>;

// A row's range may hold far particles, whose low bits could pass for near.
fn is_listed(slot: u32, other: u32) -> bool {
    let apart = between(other_places[slot].position, other_places[other].position);
    return dot(apart, apart) < SEARCH * SEARCH;
}

// A spot's position is in the high 21 bits, so that differences wrap as they should.
const SPOT_UNIT = 1.0 / 2048.0;

fn position_of_spot(spot: vec2<u32>) -> vec3<i32> {
    return vec3<i32>(vec3(spot & vec2(0xfffff800u), (spot.x << 21u) + ((spot.y & 0x7ffu) << 10u)));
}

// The twin of `pressing` in `solver/state.rs`: 16 bits of each coarse coordinate, 15 of compression, and one for ice.
fn pressing_of(position: vec3<i32>, density: f32, is_ice: bool) -> vec2<u32> {
    let coarse = (vec3<u32>(position) >> vec3(params.coarse_bits)) << vec3(16u);
    let level = u32(clamp(density - 1.0, 0.0, MOST_COMPRESSION) / COMPRESSION_STEP + 0.5);
    return vec2(coarse.y | (coarse.x >> 16u), coarse.z | (level << 1u) | u32(is_ice));
}

fn position_of_pressing(pressing: vec2<u32>) -> vec3<i32> {
    return vec3<i32>(vec3(pressing.x << 16u, pressing & vec2(0xffff0000u)));
}

// In halves of COMPRESSION_STEP.
fn compression_of(pressing: vec2<u32>) -> u32 {
    return pressing.y & 0xfffeu;
}
