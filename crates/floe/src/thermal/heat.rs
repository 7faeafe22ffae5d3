//! Conducts heat, applies its sources, and works out the phase that each particle is due.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::{
    HeatZone,
    conduction::{CONDUCTION_SCALE, MAX_CONDUCTION, conducted},
};
use crate::{
    boundary::{ColliderPart, Walls, contacts::Contacts},
    dispatch::CHUNK,
    geometry::sequence::chance,
    neighbours::Lists,
    params::Params,
    particles::{
        Kind, Particles,
        piece::{CRUMB, FIRST_FREE, HELD, LIQUID, LOOSE},
    },
    sph::kernel::{SLOPE_SCALE, nearness},
    substance::{Phases, STEAM},
};

/// The default rate of heat zones, and that of colliders with a temperature, 1/s.
pub const DEFAULT_RATE: f32 = 24.0;

/// The temperatures that spells leave, °C; or as far from a freezing point that lies beyond zero.
pub const SPELL_COLD: f32 = -10.0;
pub const SPELL_WARM: f32 = 4.0;

/// Ice nearer than this to a collider has frozen to it. With less, the layer on a wall may miss it; with
/// more, ice hangs from walls that it does not touch.
pub const ANCHOR_RANGE: f32 = 0.9;

/// Ice of a lower density, and crumbs, freeze only to what they lie on. With less, spray studs walls and
/// roofs; with more, a thin sheet slides off them.
pub const MIN_CLINGING_DENSITY: f32 = 0.8;

/// Loose ice with this many frozen neighbours starts a piece. With fewer, spray stops in mid-air; with
/// more, a thin sheet never sets.
pub const MIN_SEED_NEIGHBOURS: u32 = 6;

/// A particle that walls keep this far from its place in a free piece crumbles off. With less, hard knocks wear pieces down.
pub const CRUSHED_OFF: f32 = 2.0;

/// Set beside a piece when the particle touches a collider that anchors ice, and when it lies on any floor.
pub const ANCHORED: u32 = 1 << 31;
pub const RESTING: u32 = 1 << 30;
/// Set when it takes in heat at its boiling point.
pub const BOILS: u32 = 1 << 29;
/// Set for [grit](crate::particles::piece::GRIT), whose piece is then given as liquid, so that it joins nothing.
pub const GRITTY: u32 = 1 << 28;

/// What a particle is due. It takes effect in a stage of its own, since neighbours read the old values here.
#[derive(Clone, Copy, Default)]
pub struct PhaseTarget {
    pub heat: f32,
    /// With the flags above.
    pub piece: u32,
}

impl PhaseTarget {
    #[inline]
    pub fn piece(&self) -> u32 {
        self.piece & (GRITTY - 1)
    }

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.piece & flag != 0
    }

    /// The degrees by which its heat changes. What boils is never at rest, though it gets no hotter.
    #[inline]
    pub fn warming(&self, before: f32) -> f32 {
        if self.has(BOILS) { STEAM } else { (self.heat - before).abs() }
    }
}

/// Gives particles that have just woken one pass of the heat that they missed.
pub fn catch_up(
    scene: (&Params, Walls),
    zones: &[HeatZone],
    lists: &[Lists],
    particles: &mut Particles,
    targets: &mut [PhaseTarget],
) {
    let &Params { first_woken, catch_up_end, catch_up_ticks, .. } = scene.0;
    heat(
        scene,
        (catch_up_ticks, first_woken as usize..catch_up_end as usize),
        zones,
        lists,
        particles,
        targets,
    );
    particles.attributes.iter_mut().zip(targets).for_each(|(own, target)| own.heat = target.heat);
}

/// Carries the heat of so many `ticks` to the particles of some `origins`. Returns how many may be due to join or leave rigid ice.
pub fn heat(
    (params, walls): (&Params, Walls),
    (ticks, origins): (f32, Range<usize>),
    zones: &[HeatZone],
    lists: &[Lists],
    Particles { positions, densities, attributes, .. }: &Particles,
    targets: &mut [PhaseTarget],
) -> u32 {
    let chunks = (targets.par_chunks_mut(CHUNK), lists).into_par_iter().enumerate();
    let changes_due = chunks.map(|(chunk, (targets, lists))| {
        let mut changes_due = 0;
        for ((slot, target), (list, _)) in (chunk * CHUNK..).zip(targets).zip(lists.iter()) {
            let (position, own) = (positions[slot].value, attributes[slot]);
            let is_left_out =
                positions[slot].tag.is(Kind::Paused) || !origins.contains(&positions[slot].tag.origin());
            if is_left_out || own.heat >= STEAM {
                *target = PhaseTarget { heat: own.heat, piece: own.piece() };
                continue;
            }
            let liquid = params.liquid(own.liquid());
            let (phases, temperature) = (&liquid.phases, liquid.phases.temperature_of(own.heat));
            let (mut flow, mut frozen, mut lopsided) = (0.0, 0, Vec3::ZERO);
            for &other in list.as_flattened() {
                let theirs = &attributes[other as usize];
                let their_liquid = params.liquid(theirs.liquid());
                let their_temperature = their_liquid.phases.temperature_of(theirs.heat);
                frozen += u32::from(other as usize != slot && theirs.is_frozen());
                if their_temperature != temperature || params.air_strength > 0.0 {
                    let apart = walls.scale.between(positions[other as usize].value, position);
                    let gain = conducted(
                        (liquid, temperature),
                        (their_liquid, their_temperature),
                        params.tick_seconds,
                    );
                    let most = MAX_CONDUCTION * (their_temperature - temperature).abs() * 2.0;
                    let weight = nearness(apart).powi(2);
                    (flow, lopsided) =
                        (flow + weight * (gain * ticks).max(-most).min(most), lopsided + apart * weight);
                }
            }
            let contacts = walls.contacts(position, 0.0);
            let can_cling = densities[slot] >= MIN_CLINGING_DENSITY
                && (!own.is_frozen() || frozen >= MIN_SEED_NEIGHBOURS);
            let (mut heat, mut flags) = at_walls(
                (own.heat + flow * CONDUCTION_SCALE, phases),
                &contacts,
                walls,
                can_cling,
                (params, ticks),
            );
            let exposure = exposure(densities[slot], heat < phases.freezing_point, lopsided, &contacts);
            heat = pulled(heat, phases, params.air_temperature, params.air_strength * ticks * exposure);
            for source in walls.meshes.holding(zones, |source| &source.zone, position) {
                heat = in_zone(heat, phases, source, ticks);
            }
            if heat > phases.boiling_point && !own.is_frozen() {
                (heat, flags) = (boiled(heat, phases, own.id, params.tick), flags | BOILS);
            }
            let had = own.piece();
            let place = || walls.frame_of(had, params).position_of(own.place_in_piece(), walls.scale);
            let is_crushed =
                had >= FIRST_FREE && walls.scale.between(position, place()).length() > CRUSHED_OFF;
            let mut piece = phase_at(heat, phases, if is_crushed { CRUMB } else { had });
            if piece == CRUMB && own.is_grit(params) {
                (piece, flags) = (LIQUID, flags | GRITTY);
            }
            changes_due += u32::from(if had >= HELD { piece < HELD } else { piece != LIQUID });
            *target = PhaseTarget { heat, piece: piece | flags };
        }
        changes_due
    });
    changes_due.sum()
}

/// Heat beyond the boiling point would turn a share of the particle to steam. It goes whole or not at all, by that chance, so a
/// pool boils down steadily.
#[inline]
fn boiled(heat: f32, phases: &Phases, id: u32, tick: u32) -> f32 {
    if chance(id, tick) * phases.vaporisation < heat - phases.boiling_point {
        STEAM
    } else {
        phases.boiling_point
    }
}

/// The heat after a source at `celsius` has acted for a tick. It never overshoots.
#[inline]
fn pulled(heat: f32, phases: &Phases, celsius: f32, strength: f32) -> f32 {
    let goal =
        phases.heat_at(celsius) + if celsius > phases.boiling_point { phases.vaporisation } else { 0.0 };
    (heat + (celsius - phases.temperature_of(heat)) * strength).clamp(heat.min(goal), heat.max(goal))
}

#[inline]
fn in_zone(heat: f32, phases: &Phases, zone: &HeatZone, ticks: f32) -> f32 {
    match zone.kind {
        HeatZone::FREEZES => heat.min(phases.heat_at(SPELL_COLD + phases.freezing_point.min(0.0))),
        HeatZone::MELTS if phases.thaws() => {
            heat.max((SPELL_WARM + phases.freezing_point.max(0.0)).min(phases.boiling_point))
        }
        HeatZone::MELTS => heat,
        _ => pulled(heat, phases, zone.temperature, zone.strength * ticks),
    }
}

/// The heat of a particle among these contacts, and its flags.
#[inline]
fn at_walls(
    (mut heat, phases): (f32, &Phases),
    contacts: &Contacts,
    walls: Walls,
    can_cling: bool,
    (params, ticks): (&Params, f32),
) -> (f32, u32) {
    let mut flags = 0;
    for contact in contacts.iter() {
        let part = walls.part_of(contact);
        if part.has(ColliderPart::HEATS) {
            heat = pulled(
                heat,
                phases,
                part.temperature,
                DEFAULT_RATE * params.tick_seconds * ticks * contact.nearness(),
            );
        }
        let is_floor = contact.is_floor(params.gravity_kick);
        let is_anchored = (can_cling || is_floor)
            && part.has(ColliderPart::FIXED)
            && !part.has(ColliderPart::SHEDS_ICE)
            && contact.distance < ANCHOR_RANGE;
        flags |= (u32::from(is_anchored) * ANCHORED) | (u32::from(is_floor) * RESTING);
    }
    (heat, flags)
}

/// How much of a particle is open to the air, from 0 to 1. Spray has a low density. The top of a pool has
/// not, but its neighbours lie to one side: `lopsided` is the sum of `u²` times the way from each.
#[inline]
fn exposure(density: f32, is_cold: bool, lopsided: Vec3, contacts: &Contacts) -> f32 {
    let outward = contacts.iter().fold(lopsided * SLOPE_SCALE, |outward, contact| {
        outward - Vec3::from(contact.normal) * outward.dot(contact.normal.into()).min(0.0)
    });
    // Rigid ice has no wall density, so there a wall would pass for air.
    let thinness = if is_cold && !contacts.is_empty() { 0.0 } else { (0.98 - density) * 8.0 };
    thinness.max((outward.length() - 0.2) * 4.0).clamp(0.0, 1.0)
}

/// The `piece` that a particle would have with this heat.
#[inline]
fn phase_at(heat: f32, phases: &Phases, piece: u32) -> u32 {
    match piece {
        LIQUID if heat <= phases.frozen_heat() => LOOSE,
        _ if heat >= phases.freezing_point => LIQUID,
        _ => piece,
    }
}
