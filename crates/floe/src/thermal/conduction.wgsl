// The heat that passes between two particles.

import package::constants::{MAX_CONDUCTION, QUENCH_RATE, RADIANT_FROM};
import package::params::params;

fn conducted(own: u32, ours: f32, other: u32, theirs: f32) -> f32 {
    let glow = max((max(ours, theirs) + 273.15) / RADIANT_FROM, 1.0);
    let is_quench = theirs > params.liquids[own].phases.boiling_point || ours > params.liquids[other].phases.boiling_point;
    let plain = min(params.liquids[own].conduction, params.liquids[other].conduction) * glow * glow * glow;
    let conduction = min(max(plain, select(0.0, QUENCH_RATE * params.tick_seconds, is_quench)), MAX_CONDUCTION);
    let capacities = vec2(params.liquids[own].heat_capacity, params.liquids[other].heat_capacity);
    return (theirs - ours) * conduction * (2.0 * capacities.y / (capacities.x + capacities.y));
}
