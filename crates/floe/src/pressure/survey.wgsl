// What lies beside each particle: a wall, or air.

import package::boundary::candidates::load_candidates;
import package::boundary::collider_part::{arm_to, colliders, velocity_at};
import package::boundary::contact_cache::load_cached_contacts;
import package::boundary::contacts::{contacts, wall_nearness};
import package::boundary::narrow_phase::{IS_PLAIN, find_contacts};
import package::boundary::wall_density::one_wall_density;
import package::constants::{
    BY_ICE, COMPRESSION_ALLOWED, CONTACT_RANGE, DENSITY, EASED, EXCESS_ALLOWED, EXPOSED, EXPOSED_SLOPE,
    FALLING, FLOWS, FREE, FULL_NEARNESS, GROUP, HEAVY_LOAD, HULL_THINNESS, ICE_SLOPE, KIND_HELD, KIND_PAUSED, LACK_ALLOWED, MAX_CONTACTS,
    MAX_EXCESS, OWN_DENSITY, PACKED_ABOVE, SLOPE_SCALE, SURROUNDED, THINNESS_SHIFT, THINNESS_STEPS, THIN_BELOW, THIN_RANGE,
    INTRUDING, SHALLOW, SUCTION, VENTED, WALL_NEARNESS, WEDGE_COSINE, WEDGE_WIDTH,
};
import package::dispatch::slot_of;
import package::neighbours::lists::visit_neighbours;
import package::neighbours::sort::anchors;
import package::params::params;
import package::particles::pressure_state::{coarse_of, limit_of};
import package::particles::state::{
    is_fluid, kind_of, liquid_of, list_length_of, load_position, load_scalars, load_velocity, origin_of, store_coarse_row,
};
import package::pressure::block_table::claim_blocks_together;
import package::pressure::nodes::locate_cube;
import package::pressure::suction::{closing, gets_vented, stays_vented};
import package::pressure::surveys::{is_by_wall, slope_of};
import package::sph::kernel::{nearness_of, polynomial};

var<private> own_slot: u32;
var<private> is_deep: bool;
var<private> own_position: vec3<i32>;
var<private> nearness: f32 = 1.0;
var<private> density: f32 = OWN_DENSITY;
var<private> slope: vec3<f32>;
var<private> ice_slope: vec3<f32>;
var<private> seeks_vent: bool;
var<private> to_vent: vec3<i32>;
var<private> vent_nearness: f32 = -1.0;

fn visit(other: u32) {
    let theirs = load_position(other);
    let apart = vec3<f32>(own_position - theirs.value);
    let u = nearness_of(apart);
    let weight = select(u * u, 0.0, other == own_slot);
    if seeks_vent {
        if u > vent_nearness && (load_scalars(origin_of(theirs.tag)).pressure_state & VENTED) != 0u {
            vent_nearness = u;
            to_vent = theirs.value - own_position;
        }
        return;
    }
    nearness += weight;
    density += weight * polynomial(DENSITY, u);
    slope += apart * weight;
    ice_slope += apart * select(0.0, weight, kind_of(theirs.tag) == KIND_HELD || kind_of(theirs.tag) == KIND_PAUSED);
}

// From the sums over its neighbours, and its contacts if it has any.
fn survey_among(has_contacts: bool, state: u32, is_surrounded: bool) -> vec4<u32> {
    var allowed = FULL_NEARNESS;
    var on_hull = 0.0;
    var flags = FLOWS;
    var wall: vec4<f32>;
    var wall_speed = 0.0;
    var is_wedge = false;
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let contact = contacts[k];
        if !has_contacts || contact.distance >= CONTACT_RANGE {
            continue;
        }
        is_wedge |= dot(contact.normal, contacts[0].normal) < WEDGE_COSINE && contact.distance + contacts[0].distance < WEDGE_WIDTH;
        let is_free = !IS_PLAIN && (colliders[contact.collider].flags & FREE) != 0u;
        density += one_wall_density(contact.distance).x;
        if is_free && colliders[contact.collider].samples == 0u {
            on_hull = max(on_hull, wall_nearness(contact));
            continue;
        }
        let near = min(4.0 * (CONTACT_RANGE - contact.distance), 1.0);
        allowed *= 1.0 - WALL_NEARNESS * near;
        slope += contact.normal * clamp(-dot(slope, contact.normal), 0.0, near);
        if wall.w == 0.0 && !is_free && contact.distance > 0.0 {
            wall = vec4(contact.normal, 1.0 - contact.distance / CONTACT_RANGE);
            if !IS_PLAIN {
                wall_speed = dot(velocity_at(contact.collider, arm_to(contact.collider, own_position)), contact.normal);
            }
        }
    }
    if wall.w == 0.0 && length(ice_slope) > ICE_SLOPE {
        wall = vec4(normalize(ice_slope), min(length(ice_slope), 0.5) / CONTACT_RANGE);
        flags |= BY_ICE;
    }
    var thinness = saturate((THIN_BELOW - nearness / allowed) / THIN_RANGE);
    let is_wedged = is_wedge && (state & VENTED) == 0u;
    if is_surrounded || nearness > PACKED_ABOVE * allowed || is_wedged || (has_contacts && contacts[0].distance < 0.0) {
        slope = vec3(0.0);
        thinness = 0.0;
    }
    let is_exposed = thinness > 0.5 || length(slope) > EXPOSED_SLOPE;
    let impact = (limit_of(state) - COMPRESSION_ALLOWED * params.max_compression) * HEAVY_LOAD / max(coarse_of(state), HEAVY_LOAD);
    var excess = max(select(impact, density - 1.0 - EXCESS_ALLOWED, (state & EASED) != 0u), 0.0);
    if !is_surrounded && !is_exposed && !(has_contacts && contacts[0].distance < CONTACT_RANGE) {
        excess += min(density - 1.0 + LACK_ALLOWED, 0.0);
    }
    flags |= select(0u, EXPOSED, is_exposed) | (u32((thinness + HULL_THINNESS * on_hull) * THINNESS_STEPS + 0.5) << THINNESS_SHIFT);
    return vec4(
        pack4x8snorm(wall),
        pack4x8snorm(vec4(slope, 0.0)),
        pack2x16snorm(vec2(wall_speed / max(params.collider_speed, 1e-9), excess / MAX_EXCESS)),
        (state & ~(FALLING - 1u)) | flags,
    );
}

fn survey_one() -> vec4<u32> {
    let own = load_position(own_slot);
    let has_contacts = load_velocity(own_slot).clearance < CONTACT_RANGE;
    let is_surrounded = list_length_of(own.tag) > SURROUNDED / 4u;
    if !is_fluid(own.tag) {
        return vec4(0u);
    }
    own_position = own.value;
    let state = load_scalars(origin_of(own.tag)).pressure_state;
    is_deep = is_surrounded || coarse_of(state) > SHALLOW || coarse_of(state) < 0.0 || (state & INTRUDING) != 0u;
    if !is_surrounded || params.has_rigid != 0u || (state & EASED) != 0u {
        visit_neighbours(own_slot, own.tag);
        slope *= SLOPE_SCALE * params.spacings_per_unit;
        ice_slope *= SLOPE_SCALE * params.spacings_per_unit;
    }
    if has_contacts && (IS_PLAIN || params.body_count == 0u || !load_cached_contacts(own_slot, own.value)) {
        load_candidates(own_slot);
        find_contacts(own.value, 0.0);
    }
    let found = survey_among(has_contacts, state, is_surrounded);
    if (found.w & EXPOSED) == 0u {
        return found;
    }
    let vacuum = params.liquids[liquid_of(own.tag)].min_coarse_pressure;
    var is_vented = stays_vented(state, vacuum);
    if !is_vented {
        seeks_vent = true;
        visit_neighbours(own_slot, own.tag);
        var is_by_body = false;
        for (var k = 0u; k < MAX_CONTACTS && has_contacts && !IS_PLAIN; k++) {
            is_by_body |= (contacts[k].flags & FREE) != 0u;
        }
        is_vented = gets_vented(own.value, state, found, nearness, is_by_body, to_vent);
    }
    if is_vented || coarse_of(state) >= -SUCTION {
        return found | vec4(0u, 0u, 0u, select(0u, VENTED, is_vented));
    }
    let excess = pack2x16snorm(vec2(0.0, closing(slope_of(found), coarse_of(state), load_velocity(own_slot).value, vacuum) / MAX_EXCESS));
    return vec4(found.x, 0u, (found.z & 0xffffu) | excess, found.w & ~(EXPOSED | (63u << THINNESS_SHIFT)));
}

@compute @workgroup_size(GROUP)
fn survey(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    own_slot = slot_of(thread);
    var found: vec4<u32>;
    var cube: vec3<u32>;
    if own_slot < params.slots {
        cube = locate_cube(anchors[own_slot].value).cube;
        found = survey_one();
        store_coarse_row(own_slot, found);
    }
    claim_blocks_together(lane, is_deep && (found.w & EXPOSED) == 0u, cube, is_by_wall(found));
}
