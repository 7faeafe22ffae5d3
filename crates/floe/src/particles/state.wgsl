// A particle's state, and the only way to it.

import package::constants::{
    EMPTY_TAG, KIND_PAUSED, KIND_REJECTED, KIND_REMOVED, KIND_SHIFT, KIND_TENTATIVE, LIQUID_SHIFT, LIST_SHIFT, ORIGIN_MASK,
    PARTICLE_COLUMNS,
};
import package::params::params;

struct Position {
    value: vec3<i32>,
    tag: u32,
}

struct Velocity {
    value: vec3<f32>,
    clearance: f32,
}

struct Attributes {
    previous: vec3<i32>,
    id: u32,
    heat: f32,
    matter: u32,
    bond: vec2<u32>,
}

struct Scalars {
    // At the end of the last tick.
    density: f32,
    // What the walls add to the density in this substep. It is zero while the particle has clearance.
    wall_density: f32,
    // As in its attributes.
    matter: u32,
    pressure_state: u32,
}

// Columns as long as the capacity: positions and velocities by slot, scalars by origin, and coarse rows by slot.
// They share a buffer because a kernel may bind only eight, so one more value for each particle takes no binding.
var<storage, read_write> particles: array<vec4<u32>>;
const VELOCITY_COLUMN = 1u;
const SCALAR_COLUMN = 2u;
const COARSE_COLUMN = 3u;

// By slot, between ticks. During a tick, kernels use the copy that stays in order of origin.
var<storage, read_write> attributes: array<Attributes>;
var<storage, read_write> origin_attributes: array<Attributes>;

fn capacity() -> u32 {
    return arrayLength(&particles) / PARTICLE_COLUMNS;
}

fn load_position(slot: u32) -> Position {
    let row = particles[slot];
    return Position(vec3<i32>(row.xyz), row.w);
}

fn store_position(slot: u32, position: Position) {
    particles[slot] = vec4(vec3<u32>(position.value), position.tag);
}

fn set_tag(slot: u32, tag: u32) {
    particles[slot].w = tag;
}

fn load_velocity(slot: u32) -> Velocity {
    let row = bitcast<vec4<f32>>(particles[VELOCITY_COLUMN * capacity() + slot]);
    return Velocity(row.xyz, row.w);
}

fn store_velocity(slot: u32, velocity: Velocity) {
    particles[VELOCITY_COLUMN * capacity() + slot] = bitcast<vec4<u32>>(vec4(velocity.value, velocity.clearance));
}

// Leaves the clearance as it is.
fn set_velocity(slot: u32, value: vec3<f32>) {
    store_velocity(slot, Velocity(value, load_velocity(slot).clearance));
}

fn set_clearance(slot: u32, distance: f32) {
    particles[VELOCITY_COLUMN * capacity() + slot].w = bitcast<u32>(distance);
}

fn load_scalars(origin: u32) -> Scalars {
    let row = particles[SCALAR_COLUMN * capacity() + origin];
    return Scalars(bitcast<f32>(row.x), bitcast<f32>(row.y), row.z, row.w);
}

fn store_scalars(origin: u32, scalars: Scalars) {
    let numbers = vec2(scalars.density, scalars.wall_density);
    particles[SCALAR_COLUMN * capacity() + origin] = vec4(bitcast<vec2<u32>>(numbers), scalars.matter, scalars.pressure_state);
}

fn set_wall_density(origin: u32, share: f32) {
    particles[SCALAR_COLUMN * capacity() + origin].y = bitcast<u32>(share);
}

fn set_pressure_state(origin: u32, state: u32) {
    particles[SCALAR_COLUMN * capacity() + origin].w = state;
}

fn liquid_in(matter: u32) -> u32 {
    return matter >> LIQUID_SHIFT;
}

fn piece_in(matter: u32) -> u32 {
    return matter & ((1u << LIQUID_SHIFT) - 1u);
}

fn with_piece(matter: u32, piece: u32) -> u32 {
    return (liquid_in(matter) << LIQUID_SHIFT) | piece;
}

// During a tick. A world of one liquid is spared the look.
fn liquid_of(tag: u32) -> u32 {
    if params.is_mixed == 0u {
        return 0u;
    }
    return liquid_in(particles[SCALAR_COLUMN * capacity() + origin_of(tag)].z);
}

// During a solve of the coarse pressure, a particle's survey. After it, its kick and its pressure state.
fn load_coarse_row(slot: u32) -> vec4<u32> {
    return particles[COARSE_COLUMN * capacity() + slot];
}

fn store_coarse_row(slot: u32, row: vec4<u32>) {
    particles[COARSE_COLUMN * capacity() + slot] = row;
}

fn coarse_kick_of(slot: u32) -> vec3<f32> {
    return select(vec3(0.0), bitcast<vec3<f32>>(load_coarse_row(slot).xyz), params.max_blocks > 0u);
}

// The last word of that row takes the pressure state to the end of the tick, when all move to their slots.
fn set_final_state(slot: u32, state: u32) {
    particles[COARSE_COLUMN * capacity() + slot].w = state;
}

fn final_state_of(slot: u32) -> u32 {
    return load_coarse_row(slot).w;
}

// Whether a slot holds a particle.
fn is_used(slot: u32) -> bool {
    return slot < params.slots && load_position(slot).tag != EMPTY_TAG;
}

fn new_tag(kind: u32, origin: u32) -> u32 {
    return (kind << KIND_SHIFT) | origin;
}

fn origin_of(tag: u32) -> u32 {
    return tag & ORIGIN_MASK;
}

fn kind_of(tag: u32) -> u32 {
    return tag >> KIND_SHIFT;
}

fn with_kind(tag: u32, kind: u32) -> u32 {
    return new_tag(kind, origin_of(tag));
}

// The blocks in a particle's list of neighbours: up to 15.
fn list_length_of(tag: u32) -> u32 {
    return (tag >> LIST_SHIFT) & 15u;
}

fn with_list_length(tag: u32, blocks: u32) -> u32 {
    return (tag & ~(15u << LIST_SHIFT)) | (blocks << LIST_SHIFT);
}

fn is_fluid(tag: u32) -> bool {
    return kind_of(tag) <= KIND_TENTATIVE;
}

fn is_dead(tag: u32) -> bool {
    return kind_of(tag) == KIND_REJECTED || kind_of(tag) == KIND_REMOVED;
}

// An empty slot counts as rigid.
fn is_rigid(tag: u32) -> bool {
    return kind_of(tag) >= KIND_PAUSED;
}
