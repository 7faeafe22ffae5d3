// Between a particle's heat and its temperature.

import package::constants::ROOM_TEMPERATURE;

struct Phases {
    freezing_point: f32,
    boiling_point: f32,
    fusion: f32,
    vaporisation: f32,
}

fn heat_at(phases: Phases, celsius: f32) -> f32 {
    return select(solid_heat_at(phases, celsius), celsius, celsius >= phases.freezing_point);
}

fn solid_heat_at(phases: Phases, celsius: f32) -> f32 {
    return (min(celsius, phases.freezing_point) + phases.freezing_point) / 2.0 - phases.fusion;
}

fn temperature_of(phases: Phases, heat: f32) -> f32 {
    return clamp(heat, phases.freezing_point, phases.boiling_point) + 2.0 * min(heat - frozen_heat(phases), 0.0);
}

fn frozen_heat(phases: Phases) -> f32 {
    return phases.freezing_point - phases.fusion;
}

fn thaws(phases: Phases) -> bool {
    return phases.freezing_point < ROOM_TEMPERATURE;
}
