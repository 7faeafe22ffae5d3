// What a tick adds up over its particles.

import package::constants::{DISPLACEMENT_SCALE, MAX_TERM, SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z};
import package::geometry::fixed_point::between;
import package::params::params;
import package::particles::state::Attributes;

struct Statistics {
    min: array<atomic<i32>, 3>,
    particles: atomic<u32>,
    max: array<atomic<i32>, 3>,
    drained: atomic<u32>,
    rejected: atomic<u32>,
    compression: atomic<u32>,
    compression_squared: atomic<u32>,
    // The bits of a float. Those that are not negative order as their bits do.
    max_speed: atomic<u32>,
    changes_due: atomic<u32>,
    changes: atomic<u32>,
    frozen: atomic<u32>,
    paused: atomic<u32>,
    square_mach: atomic<u32>,
    crowded: atomic<u32>,
    hash: atomic<u32>,
    dozing: atomic<u32>,
    cells: atomic<u32>,
    collected: atomic<u32>,
    evaporated: atomic<u32>,
    flowing: atomic<u32>,
}

var<storage, read_write> statistics: Statistics;

fn dither_of(own: Attributes) -> f32 {
    return f32((own.id * 0x9e3779b9u) >> 8u) / 16777216.0;
}

fn displacement_term(position: vec3<i32>, own: Attributes) -> u32 {
    let travel = between(own.previous, position);
    return u32(min(dot(travel, travel) * params.displacement_scale * DISPLACEMENT_SCALE, MAX_TERM) + dither_of(own));
}

fn hash_of(position: vec3<i32>, velocity: vec3<f32>, own: Attributes) -> u32 {
    let weights = vec3(SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z);
    var words = vec3(own.id, bitcast<u32>(own.heat), own.matter) * weights;
    words = ((words ^ (words >> vec3(15u))) + vec3<u32>(position)) * weights;
    words = ((words ^ (words >> vec3(15u))) + bitcast<vec3<u32>>(velocity)) * weights;
    let hash = words.x ^ (words.y << 11u) ^ (words.y >> 21u) ^ (words.z << 22u) ^ (words.z >> 10u);
    return (hash ^ (hash >> 15u)) * SEQUENCE_X;
}
