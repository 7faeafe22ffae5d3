// Tells the open air from a void, so that water can be under suction.

import package::boundary::sight::sees;
import package::constants::{
    CAVITATION, CLOSING_LIMIT, CLOSING_SPEED, EXPOSED_SLOPE, FLAT_SLOPE, FREE_BELOW, FULL_NEARNESS, INTRUDING,
    OPEN_AIR, OPEN_SKY, OPEN_SLOPE, SUCTION, VENTED,
};
import package::geometry::fixed_point::to_units;
import package::geometry::math::normalize_or;
import package::params::params;
import package::particles::pressure_state::coarse_of;
import package::pressure::surveys::{is_by_wall, slope_of, thinness_of, wall_of};

fn stays_vented(state: u32, vacuum: f32) -> bool {
    return (state & VENTED) != 0u || coarse_of(state) < CAVITATION * vacuum;
}

// `to_vent` is the way to the nearest vented neighbour, in units; zero if there is none.
fn gets_vented(position: vec3<i32>, state: u32, survey: vec4<u32>, nearness: f32, is_by_body: bool, to_vent: vec3<i32>) -> bool {
    let slope = slope_of(survey);
    let is_new = (state & INTRUDING) != 0u || coarse_of(state) == 0.0;
    let is_free = nearness < FREE_BELOW * FULL_NEARNESS && abs(coarse_of(state)) < 2.0 * SUCTION && !is_by_wall(survey);
    let has_slope = is_free || (is_new && length(slope) > OPEN_SLOPE);
    let is_open = has_slope || (is_new && thinness_of(survey) >= 1.0);
    let outward = select(wall_of(survey).xyz, normalize_or(slope, vec3(0.0)), has_slope);
    let up = -normalize_or(params.gravity_kick, vec3(0.0));
    let is_spring = !has_slope && is_by_body && dot(slope, up) > EXPOSED_SLOPE;
    let to_air = select(to_vent, to_units(select(outward * OPEN_AIR, up * OPEN_SKY, is_spring)), is_open || is_spring);
    return (is_open || is_spring || any(to_vent != vec3(0))) && sees(position, position + to_air);
}

fn closing(slope: vec3<f32>, pressure: f32, velocity: vec3<f32>, vacuum: f32) -> f32 {
    let spare = max(1.0 - pressure / (CLOSING_LIMIT * vacuum), 0.0);
    return min(dot(slope, velocity) - length(slope) * CLOSING_SPEED * spare * sqrt(params.head), 0.0) / (FLAT_SLOPE * params.easing_rate);
}
