// The kick that each particle gets from its neighbours, by pressure, cohesion and explicit viscosity.
//
// It also moves the particles in open water, which saves a pass over them. The rest go on the near-wall
// list for `step/integrate.wgsl`, whose code would take the registers that keep many gathers in flight.

import package::constants::{CALMING, CONTACT_RANGE, EMPTY_TAG, GRADIENT, GROUP, KIND_CARRIED, LEFT_TO_SPH, REPULSION};
import package::dispatch::slot_of;
import package::geometry::fixed_point::to_units;
import package::geometry::math::clamp_length;
import package::neighbours::lists::{first_block, visit_list};
import package::params::params;
import package::particles::near_wall::{NearWallEntry, hand_over};
import package::particles::packing::{
    LIQUID_BITS, PACKED_COMPRESSION_UNIT, are_both_rigid, coarse_position_of, coarse_position_unit, compression_of,
    move_to, packed_liquid, packed_pressures,
};
import package::particles::pressure_state::coarse_of;
import package::particles::state::{
    Position, Velocity, coarse_kick_of, final_state_of, is_rigid, kind_of, load_position, load_velocity, store_velocity,
};
import package::sph::cohesion::overlap;
import package::sph::density::samples;
import package::sph::integrator::{anticipated, limit_speed};
import package::sph::interface::pair_of;
import package::sph::kernel::{nearness_in, polynomial};
import package::sph::viscosity::closing_rate;

var<private> own: vec2<u32>;
var<private> own_velocity: Velocity;
var<private> pair_kick: vec3<f32>;

// The spacings in a unit of a coarse position, and the kick from a unit of packed compression.
var<private> unit: f32;
var<private> stiffness: f32;
var<private> viscosity_kick: f32;

var<private> is_calming: bool;
var<private> liquid: u32;

// With MIXED, a particle that finds another liquid among its neighbours goes over them again. That leaves the usual loop
// without a branch.
const AMONG_ITS_OWN = 0u;
const FINDING_NEAREST = 1u;
const AMONG_OTHERS = 2u;
var<private> turn: u32;
var<private> differing: vec2<u32>;
var<private> nearest: f32 = 1e30;
// Its coarse pressure, in heads, and its share of the drift.
var<private> depth: f32;
var<private> drifts: f32;

// A rigid particle counts as of the liquid that it touches.
fn find_nearest(theirs: vec2<u32>, apart: vec3<f32>) {
    if !are_both_rigid(own, theirs) && dot(apart, apart) < nearest {
        nearest = dot(apart, apart);
        liquid = packed_liquid(theirs);
    }
}

fn meet_other(other: u32, theirs: vec2<u32>, apart: vec3<f32>) {
    let u = nearness_in(apart, unit);
    let pair = pair_of(liquid, select(packed_liquid(theirs), liquid, ((own.y | theirs.y) & 1u) != 0u));
    let heavier_depth = min((2.0 - pair.weight) / pair.weight, 1.0) * depth;
    let background = min(heavier_depth, LEFT_TO_SPH) * (2.0 * params.head * params.dt / stiffness);
    let excess = compression_of(theirs) + compression_of(own) - background + pair.tension / PACKED_COMPRESSION_UNIT;
    var repulsion = (background + pair.weight * excess) * polynomial(GRADIENT, u) + overlap(u) * (pair.repulsion / PACKED_COMPRESSION_UNIT);
    @if(VISCOUS) {
        let sparse = (min(compression_of(theirs), 0.0) + min(compression_of(own), 0.0)) * PACKED_COMPRESSION_UNIT;
        let strength = select(pair.viscosity_kick.x, pair.viscosity_kick.y, is_calming) - sparse * pair.sparse_viscosity_kick;
        repulsion += closing_rate(own_velocity.value, samples[other].velocity, apart) * (u * u * strength * (unit / stiffness));
    }
    pair_kick += apart * (select(u, 0.0, are_both_rigid(own, theirs)) * repulsion);
    drifts += u * u * pair.drift;
}

fn visit(other: u32) {
    let theirs = packed_pressures[other];
    let apart = vec3<f32>(coarse_position_of(own) - coarse_position_of(theirs));
    @if(MIXED) {
        if turn == FINDING_NEAREST {
            find_nearest(theirs, apart);
            return;
        } else if turn == AMONG_OTHERS {
            meet_other(other, theirs, apart);
            return;
        }
        differing |= own ^ theirs;
    }
    let u = nearness_in(apart, unit);
    var repulsion = (compression_of(theirs) + compression_of(own)) * polynomial(GRADIENT, u);
    repulsion += overlap(u) * (params.liquids[liquid].pull * (REPULSION / PACKED_COMPRESSION_UNIT));
    @if(VISCOUS) {
        // The sum is scaled for pressure at the end.
        let sparse = min(compression_of(theirs), 0.0) + min(compression_of(own), 0.0);
        let strength = (viscosity_kick - sparse * (params.liquids[liquid].sparse_viscosity_kick * PACKED_COMPRESSION_UNIT)) * (unit / stiffness);
        repulsion += closing_rate(own_velocity.value, samples[other].velocity, apart) * (u * u * strength);
    }
    // Ice feels only the liquid.
    pair_kick += apart * (select(u, 0.0, are_both_rigid(own, theirs)) * repulsion);
}

@compute @workgroup_size(GROUP)
fn forces(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if slot >= params.slots {
        return;
    }
    let first = first_block(slot);
    let position = load_position(slot);
    own_velocity = load_velocity(slot);
    own = packed_pressures[slot];
    let coarse_kick = coarse_kick_of(slot);
    if position.tag == EMPTY_TAG {
        return;
    }
    let is_ice = is_rigid(position.tag);
    if is_ice && kind_of(position.tag) != KIND_CARRIED {
        store_velocity(slot, Velocity(vec3(0.0), own_velocity.clearance));
        return;
    }
    unit = coarse_position_unit();
    stiffness = params.pressure_kick * PACKED_COMPRESSION_UNIT;
    @if(MIXED) {
        liquid = packed_liquid(own);
    }
    is_calming = (position.tag & CALMING) != 0u;
    viscosity_kick = select(params.liquids[liquid].viscosity_kick.x, params.liquids[liquid].viscosity_kick.y, is_calming);
    visit_list(slot, position.tag, first);
    @if(MIXED)
    if any((differing & LIQUID_BITS) != vec2(0u)) {
        if is_ice {
            turn = FINDING_NEAREST;
            visit_list(slot, position.tag, first);
        }
        turn = AMONG_OTHERS;
        pair_kick = vec3(0.0);
        depth = select(0.0, max(coarse_of(final_state_of(slot)), 0.0), params.max_blocks > 0u);
        visit_list(slot, position.tag, first);
    }
    let kick = pair_kick * (stiffness * unit) + select(coarse_kick * (1.0 + drifts), vec3(0.0), is_ice);
    let velocity = limit_speed(own_velocity.value + clamp_length(kick, params.max_kick) + params.gravity_kick);
    let step = anticipated(velocity, own_velocity.value, liquid) * params.dt;
    let left = own_velocity.clearance - length(step);
    if !is_ice && left >= CONTACT_RANGE {
        move_to(slot, Position(position.value + to_units(step), position.tag));
        store_velocity(slot, Velocity(velocity, left));
        return;
    }
    if !is_ice {
        // Its clearance is spent, so that word takes its compression to the next stage.
        store_velocity(slot, Velocity(own_velocity.value, compression_of(own) * PACKED_COMPRESSION_UNIT));
    }
    hand_over(NearWallEntry(slot, liquid, kick));
}
