// Conducts heat, applies its sources, and works out the phase that each particle is due.

import package::boundary::collider_part::{colliders, frame_of, position_of};
import package::boundary::contacts::{contacts, is_floor, wall_nearness};
import package::boundary::narrow_phase::find_contacts;
import package::constants::{
    ANCHORED, ANCHOR_RANGE, BOILS, CONDUCTION_SCALE, CONTACT_RANGE, CRUMB, CRUSHED_OFF, DEFAULT_RATE, FIRST_FREE, FIXED,
    FREEZES, GRITTY, GROUP, HEATS, HELD, KIND_PAUSED, LIQUID, LOOSE, MAX_CONDUCTION, MAX_CONTACTS, MELTS,
    MIN_CLINGING_DENSITY, MIN_SEED_NEIGHBOURS, RESTING, SHEDS_ICE, SLOPE_SCALE, SPELL_COLD, SPELL_WARM, STEAM,
};
import package::dispatch::slot_of;
import package::geometry::fixed_point::between;
import package::geometry::sequence::chance;
import package::geometry::zone::zone_counts;
import package::neighbours::lists::visit_neighbours;
import package::params::params;
import package::particles::piece::{is_grit, place_in_piece};
import package::particles::state::{attributes, is_used, kind_of, liquid_in, load_position, load_scalars, origin_of, piece_in};
import package::particles::statistics::statistics;
import package::sph::kernel::nearness_of;
import package::substance::{Phases, frozen_heat, heat_at, temperature_of, thaws};
import package::thermal::conduction::conducted;
import package::thermal::sources::{HeatZone, heat_zones};

struct PhaseTarget {
    heat: f32,
    piece: u32,
}

var<storage, read_write> phase_targets: array<PhaseTarget>;

fn piece_due(index: u32) -> u32 {
    return phase_targets[index].piece & (GRITTY - 1u);
}

fn warming_of(index: u32, before: f32) -> f32 {
    return select(abs(phase_targets[index].heat - before), STEAM, (phase_targets[index].piece & BOILS) != 0u);
}

var<private> position: vec3<i32>;
var<private> liquid: u32;
var<private> phases: Phases;
var<private> temperature: f32;
var<private> flow: f32;
var<private> lopsided: vec3<f32>;
var<private> slot: u32;
var<private> frozen: u32;

fn visit(other: u32) {
    let apart = vec3<f32>(position - load_position(other).value);
    let u = nearness_of(apart);
    lopsided += apart * (u * u);
    let matter = attributes[other].matter;
    let theirs = temperature_of(params.liquids[liquid_in(matter)].phases, attributes[other].heat);
    let most = MAX_CONDUCTION * abs(theirs - temperature) * 2.0;
    flow += u * u * clamp(conducted(liquid, temperature, liquid_in(matter), theirs) * ticks_carried(), -most, most);
    frozen += u32(other != slot && piece_in(matter) != LIQUID);
}

// With CATCH_UP, this is a pass of the heat that particles which have just woken have missed.
fn ticks_carried() -> f32 {
    @if(CATCH_UP) return params.catch_up_ticks;
    @else return 1.0;
}

fn takes_part(tag: u32) -> bool {
    @if(CATCH_UP) if origin_of(tag) < params.first_woken || origin_of(tag) >= params.catch_up_end {
        return false;
    }
    return kind_of(tag) != KIND_PAUSED;
}

fn pulled(heat: f32, celsius: f32, strength: f32) -> f32 {
    let goal = heat_at(phases, celsius) + select(0.0, phases.vaporisation, celsius > phases.boiling_point);
    return clamp(heat + (celsius - temperature_of(phases, heat)) * strength, min(heat, goal), max(heat, goal));
}

fn in_zone(heat: f32, source: HeatZone) -> f32 {
    if source.kind == FREEZES {
        return min(heat, heat_at(phases, SPELL_COLD + min(phases.freezing_point, 0.0)));
    }
    if source.kind == MELTS {
        return select(heat, max(heat, min(SPELL_WARM + max(phases.freezing_point, 0.0), phases.boiling_point)), thaws(phases));
    }
    return pulled(heat, source.temperature, source.strength * ticks_carried());
}

@compute @workgroup_size(GROUP)
fn exchange_heat(@builtin(global_invocation_id) thread: vec3<u32>) {
    slot = slot_of(thread);
    if !is_used(slot) {
        return;
    }
    position = load_position(slot).value;
    let tag = load_position(slot).tag;
    var own = PhaseTarget(attributes[slot].heat, piece_in(attributes[slot].matter));
    if !takes_part(tag) || own.heat >= STEAM {
        phase_targets[slot] = own;
        return;
    }
    liquid = liquid_in(attributes[slot].matter);
    phases = params.liquids[liquid].phases;
    temperature = temperature_of(phases, own.heat);
    visit_neighbours(slot, tag);
    own.heat += flow * CONDUCTION_SCALE;

    find_contacts(position, 0.0);
    let density = load_scalars(slot).density;
    let can_cling = density >= MIN_CLINGING_DENSITY && (own.piece == LIQUID || frozen >= MIN_SEED_NEIGHBOURS);
    var flags = 0u;
    var outward = lopsided * (SLOPE_SCALE * params.spacings_per_unit);
    for (var k = 0u; k < MAX_CONTACTS; k++) {
        let contact = contacts[k];
        if contact.distance < CONTACT_RANGE && (contact.flags & HEATS) != 0u {
            own.heat = pulled(own.heat, colliders[contact.collider].temperature, DEFAULT_RATE * params.tick_seconds * ticks_carried() * wall_nearness(contact));
        }
        outward -= contact.normal * select(0.0, min(dot(outward, contact.normal), 0.0), contact.distance < CONTACT_RANGE);
        let clings = can_cling || is_floor(contact);
        flags |= select(0u, RESTING, is_floor(contact) && contact.distance < CONTACT_RANGE);
        flags |= select(0u, ANCHORED, clings && contact.distance < ANCHOR_RANGE && (contact.flags & (FIXED | SHEDS_ICE)) == FIXED);
    }
    let thinness = select((0.98 - density) * 8.0, 0.0, contacts[0].distance < CONTACT_RANGE && own.heat < phases.freezing_point);
    let exposure = saturate(max(thinness, (length(outward) - 0.2) * 4.0));
    own.heat = pulled(own.heat, params.air_temperature, params.air_strength * ticks_carried() * exposure);
    for (var index = 0u; index < params.heat_zone_count; index++) {
        if zone_counts(heat_zones[index].zone, position) {
            own.heat = in_zone(own.heat, heat_zones[index]);
        }
    }
    if own.heat > phases.boiling_point && own.piece == LIQUID {
        let goes = chance(attributes[slot].id, params.tick) * phases.vaporisation < own.heat - phases.boiling_point;
        own.heat = select(phases.boiling_point, STEAM, goes);
        flags |= BOILS;
    }

    var piece = select(own.piece, LOOSE, own.piece == LIQUID && own.heat <= frozen_heat(phases));
    if piece >= FIRST_FREE && length(between(position, position_of(frame_of(piece), place_in_piece(attributes[slot])))) > CRUSHED_OFF {
        piece = CRUMB;
    }
    piece = select(piece, LIQUID, own.heat >= phases.freezing_point);
    if piece == CRUMB && is_grit(attributes[slot]) {
        piece = LIQUID;
        flags |= GRITTY;
    }
    @if(!CATCH_UP)
    if select(piece != LIQUID, (piece < HELD), own.piece >= HELD) {
        atomicAdd(&statistics.changes_due, 1u);
    }
    phase_targets[slot] = PhaseTarget(own.heat, piece | flags);
}

// Ends a pass of catching up.
@compute @workgroup_size(GROUP)
fn keep_heat(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if is_used(slot) {
        attributes[slot].heat = phase_targets[slot].heat;
    }
}
