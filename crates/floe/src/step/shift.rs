//! Moves everything at once, so that a large world can keep its origin near the player.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::{Level, State, sleep::fixtures};
use crate::{
    config::Config, dispatch::CHUNK, geometry::Pose, params::Params, particles::Position, sleep::Stir,
};

/// Moves the particles that a backend held when the world was shifted.
pub fn shift(params: &Params, positions: &mut [Position]) {
    let held = positions[..params.first_woken as usize].par_iter_mut().with_min_len(16 * CHUNK);
    held.for_each(|own| own.value = own.value.wrapping_add(params.shift));
}

/// Moves all that the host holds by so many position units, which are so many metres.
pub fn shift_world(config: &Config, level: &mut Level, state: &mut State, offset: IVec3, metres: Vec3) {
    let (scale, layers) = (config.scale, state.settings.layers);
    state.finish_labelling(config);
    // What has changed since the last tick must not pass for the shift, nor the shift for a change.
    let stirs = &mut state.sleep.stirs;
    state
        .sleep
        .fixtures
        .renew(fixtures(level, layers, scale), |bounds| stirs.push(Stir { bounds, speed: 0.0 }));
    level.colliders.shift(metres, &mut state.stamps);
    let poses = level.emitters.values_mut().map(|it| &mut it.pose);
    let poses = poses
        .chain(level.drains.values_mut().map(|it| &mut it.pose))
        .chain(level.pauses.values_mut().map(|it| &mut it.pose));
    let poses =
        poses.chain(level.forces.steady.values_mut().chain(&mut level.forces.blasts).map(|it| &mut it.pose));
    let poses =
        poses.chain(level.heat.steady.values_mut().chain(&mut level.heat.spells).map(|it| &mut it.pose));
    let poses = poses.chain(level.queries.poses_mut()).chain(level.ice_targets.values_mut());
    poses.for_each(|pose: &mut Pose| pose.position += metres);
    state.sleep.fixtures.renew(fixtures(level, layers, scale), drop);

    for height in [&mut state.lowest, &mut state.settings.kill_height].into_iter().flatten() {
        *height += metres.y;
    }
    state.bounds = state.bounds.moved(offset);
    state.spawned.shift(offset);
    state
        .emitters
        .values_mut()
        .filter_map(|emitter| emitter.position.as_mut())
        .for_each(|position| *position += metres);
    state.ice.shift(offset, metres);
    state.answers.shift(metres);
    state.sleep.shift(offset, metres, scale);
    state.custom.shift(&level.custom.program, metres);
    for (min, max) in state.streaming.unloading.values_mut().filter_map(|it| it.wanted.as_mut()) {
        (*min, *max) = (*min + metres, *max + metres);
    }
    for step in &mut state.in_flight {
        (step.shift, step.spawn_bounds) = (step.shift.wrapping_add(offset), step.spawn_bounds.moved(offset));
        step.released = step.released.moved(offset);
        // Its census is of another grid.
        step.max_cells = 0;
        step.layouts.iter_mut().for_each(|(_, layout)| layout.shift(metres));
    }
    state.streaming.shift = state.streaming.shift.wrapping_add(offset);
}
