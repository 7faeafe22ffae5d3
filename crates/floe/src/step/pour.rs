//! Runs the emitters for a tick.

use glam::{IVec3, Vec3};

use super::{Level, Plan, State};
use crate::{
    config::Config,
    sources::spawn_queue::{Batch, Stuff},
};

/// An emitter leaves out a particle that would be nearer to a collider than this, in spacings. With less, it
/// may start on the wrong side of a thin wall; with more, a nozzle set into a wall loses its rim.
const WALL_GAP: f32 = 0.1;

/// Queues the emitters' particles. Returns how many, and whether any emitter had to hold back for lack of room.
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
        let poured = Batch::of(&state.spawned.records()[first..]);
        state.sleep.note_arrival(poured.bounds, poured.max_speed * spacing);
    }
    ((state.spawned.records().len() - before) as u32, has_held_back)
}
