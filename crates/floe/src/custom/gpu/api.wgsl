// What a stage may name in any program; `docs/stages.md` is the reference. `generate.rs` adds what the
// program declares. All that either imports is linked with `floe_` in front of its name.

import package::custom::addition::{list_addition as floe_list_addition, start_addition as floe_start_addition};
import package::custom::context::{
    relative_density as floe_relative_density,
    add_value as floe_add_value, check_finite as floe_check_finite, next_random as floe_next_random,
    report_fault as floe_report_fault, sample_colliders as floe_sample_colliders, seed_random as floe_seed_random,
};
import package::custom::gpu::frame::{
    frame as floe_frame, number_at as floe_number_at, set_number as floe_set_number, value_at as floe_value_at,
    word_at as floe_word_at,
};
import package::custom::grid::{
    CustomChannel as floe_CustomChannel, CustomGrid as floe_CustomGrid, cell_numbered as floe_cell_numbered,
    channel_add as floe_channel_add, channel_load as floe_channel_load, channel_sample as floe_channel_sample,
    channel_splat as floe_channel_splat, grid_centre_of as floe_grid_centre_of, grid_coordinates as floe_grid_coordinates,
    grid_holds as floe_grid_holds, grid_local as floe_grid_local,
};
import package::custom::particle::{
    count_neighbours as floe_count_neighbours, enter_particle as floe_enter_particle, find_neighbour as floe_find_neighbour,
    is_removed as floe_is_removed, leave_particle as floe_leave_particle, own_acceleration as floe_own_acceleration,
};
import package::dispatch::slot_of as floe_slot_of;
@publish import package::custom::particle::visit;

struct ColliderSample {
    distance: f32,
    normal: vec3<f32>,
    velocity: vec3<f32>,
}

var<private> particle: Particle;
var<private> cell: Cell;

fn time() -> f32 {
    return floe_frame.time;
}

fn step_seconds() -> f32 {
    return floe_frame.seconds;
}

fn spacing() -> f32 {
    return floe_frame.spacing;
}

fn rest_density() -> f32 {
    return floe_frame.rest_density * floe_relative_density;
}

fn particle_mass() -> f32 {
    return rest_density() * spacing() * spacing() * spacing();
}

fn gravity() -> vec3<f32> {
    return floe_frame.gravity;
}

fn random() -> f32 {
    return floe_next_random();
}

fn collider_at(position: vec3<f32>) -> ColliderSample {
    return floe_sample_colliders(position);
}

fn accelerate(acceleration: vec3<f32>) {
    floe_own_acceleration += acceleration;
}

fn add_force(force: vec3<f32>) {
    floe_own_acceleration += force / particle_mass();
}

fn remove_particle() {
    floe_is_removed = true;
}

fn neighbour_count() -> u32 {
    return floe_count_neighbours();
}

fn neighbour(number: u32) -> Neighbour {
    return floe_find_neighbour(number);
}
