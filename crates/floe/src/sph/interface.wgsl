// What acts between particles of two liquids.

import package::constants::MAX_LIQUIDS;

struct LiquidPair {
    weight: f32,
    tension: f32,
    drift: f32,
    repulsion: f32,
    viscosity_kick: vec2<f32>,
    sparse_viscosity_kick: f32,
    thickness: f32,
}

var<uniform> liquid_pairs: array<LiquidPair, (MAX_LIQUIDS * MAX_LIQUIDS)>;

fn pair_of(own: u32, other: u32) -> LiquidPair {
    return liquid_pairs[own * MAX_LIQUIDS + other];
}
