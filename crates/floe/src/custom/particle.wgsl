// A stage's particle and its neighbours. The stage changes its particle in place, and sees the others in the view.

import package::constants::{DENSITY, GRADIENT, KIND_PAUSED, LIQUID};
import package::custom::constants::{HEATED, MAX_ACCELERATION, PUSHED, TELEPORT_DISTANCE};
import package::custom::context::{check_finite, is_within_edge, metres_of, raise_sum, seed_random};
import package::custom::gpu::frame::{
    SEEN_DEAD, SEEN_FROZEN, VIEW_DENSITY, VIEW_FLAGS, VIEW_ID, VIEW_POSITION, VIEW_TEMPERATURE,
    VIEW_VELOCITY, frame, set_number, store, word_at,
};
import package::geometry::fixed_point::{between, to_units};
import package::geometry::math::clamp_length;
import package::neighbours::lists::visit_neighbours;
import package::params::params;
import package::particles::pressure_state::coarse_of;
import package::particles::state::{
    liquid_in, piece_in, Position, is_dead, is_rigid, is_used, kind_of, load_position, load_scalars, load_velocity, origin_attributes,
    origin_of, set_clearance, set_velocity, set_wall_density, store_position,
};
import package::substance::{heat_at, temperature_of};
import package::pressure::apply::carried;
import package::sph::kernel::{nearness_of, polynomial};
import package::sph::room::felt_compression;
import package::root::{Neighbour, Particle, particle};
import package::root::{floe_check_attributes, floe_load_attributes, floe_load_neighbour, floe_store_attributes};

// The neighbours that are listed at one time. A particle with more walks its lists again for the rest.
const AT_ONCE = 48u;

var<private> own_slot: u32;
var<private> own_position: Position;
var<private> before: Particle;
var<private> own_acceleration: vec3<f32>;
var<private> is_removed: bool;

var<private> near_slots: array<u32, AT_ONCE>;
var<private> first_near: u32;
var<private> near_count: u32;
var<private> has_listed: bool;

fn seen_word(column: u32, slot: u32) -> u32 {
    return store[word_at(frame.view, column, slot)];
}

fn seen_vector(column: u32, slot: u32) -> vec3<u32> {
    return vec3(seen_word(column, slot), seen_word(column + 1u, slot), seen_word(column + 2u, slot));
}

// The density and the pressure.
fn seen_density(slot: u32) -> vec2<f32> {
    let share = bitcast<f32>(seen_word(VIEW_DENSITY, slot));
    // No stage changes a particle's origin, or whether it is ice.
    let tag = load_position(slot).tag;
    let state = load_scalars(origin_of(tag)).pressure_state;
    let coarse = select(0.0, carried(coarse_of(state)) * params.head * params.dt / params.pressure_kick, params.max_blocks > 0u);
    return vec2(share * frame.rest_density, (felt_compression(share, tag, state) + coarse) * frame.stiffness);
}

fn visit(other: u32) {
    let u = nearness_of(vec3<f32>(vec3<i32>(seen_vector(VIEW_POSITION, other)) - own_position.value));
    if other != own_slot && u > 0.0 && (seen_word(VIEW_FLAGS, other) & SEEN_DEAD) == 0u {
        if near_count - first_near < AT_ONCE {
            near_slots[near_count - first_near] = other;
        }
        near_count++;
    }
}

fn list_neighbours(first: u32) {
    first_near = first;
    near_count = 0u;
    has_listed = true;
    visit_neighbours(own_slot, own_position.tag);
}

fn count_neighbours() -> u32 {
    if !has_listed {
        list_neighbours(0u);
    }
    return near_count;
}

fn find_neighbour(number: u32) -> Neighbour {
    var other: Neighbour;
    if !has_listed || (number < near_count && number / AT_ONCE != first_near / AT_ONCE) {
        list_neighbours(number / AT_ONCE * AT_ONCE);
    }
    if number >= near_count {
        return other;
    }
    let slot = near_slots[number % AT_ONCE];
    let place = vec3<i32>(seen_vector(VIEW_POSITION, slot));
    let apart = between(own_position.value, place);
    let u = nearness_of(vec3<f32>(place - own_position.value));
    other.position = metres_of(place);
    other.velocity = bitcast<vec3<f32>>(seen_vector(VIEW_VELOCITY, slot)) * frame.spacing;
    other.temperature = bitcast<f32>(seen_word(VIEW_TEMPERATURE, slot));
    other.density = seen_density(slot).x;
    other.pressure = seen_density(slot).y;
    other.id = seen_word(VIEW_ID, slot);
    other.frozen = (seen_word(VIEW_FLAGS, slot) & SEEN_FROZEN) != 0u;
    other.offset = apart * frame.spacing;
    other.distance = length(other.offset);
    other.weight = u * u * polynomial(DENSITY, u);
    other.gradient = apart * (u * polynomial(GRADIENT, u) / frame.spacing);
    floe_load_neighbour(&other, slot);
    return other;
}

// Fills in `particle`. Returns whether the stage runs for it.
fn enter_particle(slot: u32, stage: u32, is_spawn: bool, has_density: bool) -> bool {
    if !is_used(slot) {
        return false;
    }
    own_slot = slot;
    own_position = load_position(slot);
    let origin = origin_of(own_position.tag);
    let is_left_out = is_dead(own_position.tag) || kind_of(own_position.tag) == KIND_PAUSED;
    if is_left_out || (is_spawn && origin < params.first_new) || store[frame.rows + origin] != 0u {
        return false;
    }
    let own = origin_attributes[origin];
    particle.position = metres_of(own_position.value);
    particle.velocity = load_velocity(slot).value * frame.spacing;
    particle.temperature = temperature_of(params.liquids[liquid_in(own.matter)].phases, own.heat);
    particle.previous_position = metres_of(own.previous);
    particle.id = own.id;
    particle.frozen = piece_in(own.matter) != LIQUID;
    if has_density {
        particle.density = seen_density(slot).x;
        particle.pressure = seen_density(slot).y;
    }
    floe_load_attributes(origin);
    before = particle;
    seed_random(stage, own.id);
    return true;
}

// Shortens a vector, also one whose square would overflow.
fn shortened(vector: vec3<f32>, limit: f32) -> vec3<f32> {
    return clamp_length(clamp(vector, vec3(-1e15), vec3(1e15)), limit);
}

fn move_particle(origin: u32, is_spawn: bool) {
    if !is_within_edge(particle.position) {
        is_removed = true;
        return;
    }
    // By the difference, since metres are coarser than units far from the origin.
    let jump = (particle.position - before.position) / frame.spacing;
    let place = own_position.value + to_units(jump);
    store_position(own_slot, Position(place, own_position.tag));
    // Nothing is known of the walls at the new place.
    set_clearance(own_slot, 0.0);
    set_wall_density(origin, 0.0);
    if is_spawn || length(jump) > TELEPORT_DISTANCE {
        origin_attributes[origin].previous = place;
    }
}

fn leave_particle(is_spawn: bool) {
    let origin = origin_of(own_position.tag);
    let is_finite = check_finite(vec4(particle.position, particle.temperature)) && check_finite(particle.velocity.xyzz)
        && check_finite(own_acceleration.xyzz) && floe_check_attributes();
    if !is_finite {
        return;
    }
    floe_store_attributes(origin);
    if particle.temperature != before.temperature {
        origin_attributes[origin].heat = heat_at(params.liquids[liquid_in(origin_attributes[origin].matter)].phases, clamp(particle.temperature, -273.15, 10000.0));
        raise_sum(HEATED, 1u);
    }
    if is_rigid(own_position.tag) {
        return;
    }
    if any(particle.velocity != before.velocity) || any(own_acceleration != vec3(0.0)) {
        let allowed = shortened(own_acceleration, MAX_ACCELERATION);
        let speed = shortened(particle.velocity + allowed * frame.seconds, params.max_speed * frame.spacing);
        set_velocity(own_slot, speed / frame.spacing);
        // Floats that are not negative order as their bits do.
        raise_sum(PUSHED, bitcast<u32>(length(allowed)));
    }
    if any(particle.position != before.position) {
        move_particle(origin, is_spawn);
    }
    if is_removed {
        set_number(frame.rows + origin, 1.0);
    }
}
