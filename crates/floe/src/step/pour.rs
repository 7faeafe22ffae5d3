//! Runs the emitters for a tick, and pours what stages have added.

use std::{collections::BTreeMap, mem};

use glam::{IVec3, Vec3};

use super::{Level, Plan, State};
use crate::{
    config::Config,
    custom::{Addition, Additions, TELEPORT_DISTANCE},
    geometry::{Bounds, sequence::scattered},
    sources::spawn_queue::{Batch, Stuff},
};

/// An emitter leaves out a particle that would be nearer to a collider than this, in spacings. With less, it
/// may start on the wrong side of a thin wall; with more, a nozzle set into a wall loses its rim.
const WALL_GAP: f32 = 0.1;

/// An added particle lies up to this many spacings off its place, since two in one place would never part.
const JITTER: f32 = 0.01;

/// Added particles wake the water around them in cubes of this many spacings. With more, they wake pools that they
/// do not touch; with less, there are more cubes to compare.
const ARRIVAL_CUBE: f32 = 16.0;

/// Queues the particles of emitters and stages. Returns how many, and whether any of those had to hold back for lack of room.
pub fn pour(config: &Config, level: &Level, state: &mut State, plan: &mut Plan) -> (u32, bool) {
    let (scale, spacing, seconds) = (config.scale, config.spacing(), config.tick_seconds);
    let (before, mut has_held_back) = (state.spawned.records().len(), false);
    state.emitters.retain(|key, _| level.emitters.contains_key(key));
    for (&key, emitter) in &level.emitters {
        let (min, max) = emitter.bounds(spacing, seconds);
        state.note_height(min.y);
        let own_velocity = state.emitters.entry(key).or_default().follow(emitter.pose.position, seconds);
        let origin = scale.to_units(emitter.pose.position);
        let liquid = state.settings.number_of(&emitter.liquid).ok();
        let Some(liquid) = liquid.filter(|_| !plan.meshes.any_holds(&plan.pauses, origin)) else { continue };
        let stuff = Stuff::new(&state.settings, liquid, emitter.temperature);
        // The plan's BVH is free until the tick's colliders go in.
        let around = scale.bounds(min - spacing, max + spacing);
        level.colliders.build_still(state.settings.layers, around, &mut plan.bvh, &mut plan.meshes);
        let (walls, room) = (plan.walls(), state.room(config).min(state.awake_room(config)));
        let first = state.spawned.records().len();
        let is_reached = |position: IVec3| emitter.is_volume() || walls.is_open_between(origin, position);
        let spawn = |offset: Vec3, velocity: Vec3| {
            let position = origin.wrapping_add(scale.to_units(offset));
            if is_reached(position) && walls.is_clear(position, WALL_GAP) {
                state.heat.note(stuff.heat, &stuff.phases);
                state.spawned.spawn(
                    position,
                    (velocity + own_velocity) / spacing,
                    stuff,
                    state.report.crowded_ticks > 0,
                );
            }
        };
        has_held_back |= emitter.pour(state.emitters.entry(key).or_default(), spacing, seconds, room, spawn);
        state.spawned.give_all(first, &emitter.attributes);
        let poured = Batch::of(&state.spawned.records()[first..]);
        state.sleep.note_arrival(poured.bounds, poured.max_speed * spacing);
    }
    for added in mem::take(&mut state.custom.added) {
        has_held_back |= pour_added(&added, config, level, state, plan);
    }
    ((state.spawned.records().len() - before) as u32, has_held_back)
}

/// Returns whether some were left out for lack of room.
fn pour_added(added: &Additions, config: &Config, level: &Level, state: &mut State, plan: &mut Plan) -> bool {
    let (scale, spacing) = (config.scale, config.spacing());
    let particles = added
        .particles
        .iter()
        .enumerate()
        .filter(|(_, it)| scale.check_holds(it.position, it.position).is_ok());
    let places = particles.clone().map(|(_, it)| Bounds::at(scale.to_units(it.position)));
    let around = places.fold(Bounds::default(), Bounds::join).grown(scale.units(TELEPORT_DISTANCE + 1.0));
    level.colliders.build_still(state.settings.layers, around, &mut plan.bvh, &mut plan.meshes);
    let (walls, room) = (plan.walls(), state.room(config).min(state.awake_room(config)));
    let (mut poured, mut cubes, mut has_held_back) =
        (Vec::new(), BTreeMap::<_, Bounds>::new(), added.is_thinned);
    let mut fastest = 0.0_f32;
    for (index, &Addition { position: metres, source, velocity, temperature, liquid }) in particles {
        let position = scale.moved(scale.to_units(metres), scattered(state.spawned.next_id) * JITTER);
        // What is put beside its source does not pass a thin wall. What is put further off is meant to be there.
        let is_beside = metres.distance(source) <= TELEPORT_DISTANCE * spacing;
        let is_free = state.settings.liquid_names().count() > liquid.into()
            && !plan.meshes.any_holds(&plan.pauses, position)
            && walls.is_clear(position, WALL_GAP)
            && (!is_beside || walls.is_open_between(scale.to_units(source), position));
        if !is_free {
            continue;
        }
        if poured.len() == room as usize {
            has_held_back = true;
            break;
        }
        let stuff = Stuff::new(&state.settings, liquid, Some(temperature.clamp(-273.15, 10_000.0)));
        let velocity =
            velocity.clamp(Vec3::splat(-1e15), Vec3::splat(1e15)).clamp_length_max(state.settings.max_speed);
        state.heat.note(stuff.heat, &stuff.phases);
        state.spawned.spawn(position, velocity / spacing, stuff, state.report.crowded_ticks > 0);
        // No more than this, or water that adds as it falls would never be given up.
        state.lowest.get_or_insert(metres.y);
        let cube =
            cubes.entry(position.div_euclid(IVec3::splat(scale.units(ARRIVAL_CUBE))).to_array()).or_default();
        (*cube, fastest) = (cube.join(Bounds::at(position)), fastest.max(velocity.length()));
        poured.push(index);
    }
    state.spawned.give(added.extras.picked(poured.into_iter()));
    cubes.into_values().for_each(|bounds| state.sleep.note_arrival(bounds, fastest));
    has_held_back
}
