//! Conducts heat, applies its sources, and works out the phase that each particle is due.

use glam::Vec3;
use rayon::prelude::*;

use super::arrays::{Arrays, CHUNK, fit, lists};
use crate::{
    solver::{
        Tally,
        heat::{self, ANCHORED, CLINGING, CONDUCTION_SCALE, HELD, LIQUID, SEED},
        kernel::SUPPORT,
        state::PAUSED,
    },
    world::Plan,
};

/// What this stage hands to the phase stage.
#[derive(Clone, Copy, Default)]
pub struct Due {
    pub heat: f32,
    /// With [`ANCHORED`].
    pub piece: u32,
}

pub fn heat(arrays: &mut Arrays, plan: &Plan, tally: &mut Tally) {
    let Arrays { places, motions, traits, chunks, due, .. } = arrays;
    let Plan { params, obstacles, .. } = plan;
    fit(due, places.len());
    let runs = (due.par_chunks_mut(CHUNK), &*chunks).into_par_iter().enumerate();
    let changing = runs.map(|(run, (due, chunk))| {
        let mut changing = 0;
        for ((slot, due), (list, _)) in (run * CHUNK..).zip(due).zip(lists(&chunk.neighbours, &chunk.counts))
        {
            let (position, own) = (places[slot].position, traits[slot]);
            if places[slot].extra & PAUSED != 0 {
                *due = Due { heat: own.heat, piece: own.piece };
                continue;
            }
            let temperature = heat::temperature_of(own.heat);
            let (mut flow, mut frozen, mut lopsided) = (0.0, 0, Vec3::ZERO);
            for &other in list.as_flattened() {
                let warmer = heat::temperature_of(traits[other as usize].heat) - temperature;
                frozen += u32::from(other as usize != slot && traits[other as usize].is_frozen());
                if warmer != 0.0 || params.air_strength > 0.0 {
                    let apart = obstacles.scale.between(places[other as usize].position, position);
                    let weight = (1.0 - apart.length_squared() / (SUPPORT * SUPPORT)).max(0.0).powi(2);
                    (flow, lopsided) = (flow + weight * warmer, lopsided + apart * weight);
                }
            }
            let mut new = own.heat + flow * CONDUCTION_SCALE * params.conduction;
            let contacts = obstacles.contacts(position, 0.0);
            let can_cling = motions[slot].extra >= CLINGING && (!own.is_frozen() || frozen >= SEED);
            let is_anchored;
            (new, is_anchored) = heat::at_walls(new, &contacts, &obstacles.tree, can_cling, params);
            let exposure = heat::exposure(motions[slot].extra, new, lopsided, &contacts);
            new = heat::pulled(new, params.air_temperature, params.air_strength * exposure);
            for zone in plan.zones.heats.iter().filter(|zone| obstacles.holds(zone, position)) {
                new = heat::in_zone(new, zone);
            }
            let piece = heat::phase_at(new, own.piece);
            changing += u32::from(if own.piece >= HELD { piece == LIQUID } else { piece != LIQUID });
            *due = Due { heat: new, piece: piece | if is_anchored { ANCHORED } else { 0 } };
        }
        changing
    });
    tally.changing = changing.sum();
}
