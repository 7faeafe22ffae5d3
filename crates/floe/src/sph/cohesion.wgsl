// What holds water together in the air.

import package::constants::SPARSE_LACK;
import package::params::params;

fn pull_at(density: f32, liquid: u32) -> f32 {
    return clamp((density - 1.0) / SPARSE_LACK, -1.0, 0.0) * params.liquids[liquid].pull;
}

fn overlap(u: f32) -> f32 {
    let within = saturate(4.0 * u - 3.0);
    return within * within * within;
}
