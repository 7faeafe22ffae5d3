//! A tick's part in sleep: what wakes, what dozes off, and what is calmed.

use super::{InFlight, Level, Plan, State};
use crate::{
    config::Config,
    coupling::Controller,
    geometry::{Bounds, Pose, Scale, sequence::scattered},
    key::BodyId,
    sleep::{
        Rules, Sleep, Stir,
        collect::{CellBox, OUTBOX_WORDS},
        dozing::{Doze, MAX_HEAT_PASSES},
        fixtures::{Fixture, FreeBody},
        footprint::cell_bounds,
    },
    sph::calm,
};

/// Has a backend make room for so many particles. Returns whether it could.
pub type Reserve<'a> = &'a mut dyn FnMut(u32) -> bool;

/// All that stands in the level, as the next tick leaves it.
pub fn fixtures(level: &Level, layers: u32, scale: Scale) -> impl Iterator<Item = Fixture> {
    let drains = level.drains.values().map(move |it| {
        let picked = it.liquid.as_ref().map_or(0, |name| crc32fast::hash(name.as_bytes()) >> 8);
        Fixture::zone(1, &it.shape, it.pose, [picked as f32, 0.0], scale)
    });
    let pauses = level.pauses.values().map(move |it| Fixture::zone(2, &it.shape, it.pose, [0.0; 2], scale));
    let heat =
        level.heat.steady.values().map(move |it| Fixture::zone(3, &it.shape, it.pose, it.strength(), scale));
    let colliders =
        level.colliders.on_layers(layers).map(move |(_, placed)| Fixture::collider(placed, scale));
    colliders.chain(drains).chain(pauses).chain(heat)
}

/// Notes all that may disturb the water in the next tick, and lists the free bodies.
fn look_around(config: &Config, level: &Level, state: &mut State, bodies: &mut Vec<FreeBody>) {
    let (State { sleep, settings, controllers, ice, .. }, scale) = (state, config.scale);
    let Sleep { fixtures: known, stirs, .. } = sleep;
    known.renew(fixtures(level, settings.layers, scale), |bounds| stirs.push(Stir { bounds, speed: 0.0 }));
    let bounds = |(min, max)| scale.bounds(min, max);
    for force in level.forces.steady.values().chain(&level.forces.blasts) {
        sleep.stir(bounds(force.shape.bounds(force.pose)), force.strength() * config.tick_seconds);
    }
    level.heat.spells.iter().for_each(|spell| sleep.stir(bounds(spell.shape.bounds(spell.pose)), 0.0));

    let free = |id: BodyId, [from, to]: [Pose; 2], radius: f32, swept: Bounds| {
        let controller = controllers.0.get(&id);
        let can_hold = controller.is_none_or(|it| it.is_wet() || it.is_idle());
        FreeBody {
            id,
            from,
            to,
            radius,
            swept,
            can_hold,
            is_flooding: controller.is_some_and(Controller::is_flooding),
        }
    };
    bodies.clear();
    for (key, placed) in level.colliders.on_layers(settings.layers) {
        let (from, is_free) = (placed.collider.pose, placed.collider.mass.is_some());
        if is_free || placed.target.is_some() {
            let (centre, half) = placed.collider.shape.local_box();
            let path = [from, placed.target.unwrap_or(from)];
            let body =
                free(BodyId::Collider(key), path, centre.length() + half.length(), placed.swept(scale));
            match is_free {
                true => bodies.push(body),
                false => sleep.stir(body.swept, body.distance_from(from) / config.tick_seconds),
            }
        }
    }
    for piece in ice.all(scale).filter(|piece| !piece.is_anchored()) {
        let (from, radius) = (piece.pose(), piece.radius());
        let to = level.ice_targets.get(&piece.id()).copied().unwrap_or(from);
        let swept = piece.bounds().join(piece.bounds().moved(scale.to_units(to.position - from.position)));
        bodies.push(free(BodyId::Ice(piece.id()), [from, to], radius, swept));
    }
}

/// Decides which sleepers come back in the next tick, and which pools leave.
pub fn plan_sleep(config: &Config, level: &Level, state: &mut State, reserve: Reserve, plan: &mut Plan) {
    let rules = &Rules::new(config, &state.settings, state.flowing());
    look_around(config, level, state, &mut plan.free_bodies);
    let (awake, is_unloading) = (state.max_awake(), state.plan_unloading(config.scale, plan));
    let bodies = &plan.free_bodies;
    let State { sleep, settings, time_stepper, ice, settling_ticks, .. } = state;
    let may_sleep = settings.sleep && *settling_ticks == 0 && level.custom.program.allows_sleep();
    if !may_sleep {
        sleep.stir(Bounds::ALL, 0.0);
    }
    let has_census = std::mem::take(&mut sleep.has_census);
    sleep.watch_bodies(bodies, rules);
    sleep.take_stirs(rules);
    sleep.watch_ice(&ice.assignments);
    if has_census {
        sleep.watch_pools(bodies, rules);
    }
    sleep.wake(|more| awake + more <= config.awake_capacity && reserve(awake + more), rules, &mut plan.woken);

    plan.doze = if is_unloading {
        sleep.cancel();
        Doze::Unload
    } else if sleep.cancel_if_due() {
        Doze::Cancel
    } else if !sleep.dozing.pools.is_empty() {
        sleep.go_on_dozing(rules)
    } else if has_census && may_sleep {
        sleep.start_dozing(
            [time_stepper.sound_speed, time_stepper.mean_pressure],
            bodies,
            rules,
            &mut plan.cell_boxes,
        )
    } else {
        Doze::Nothing
    };
    sleep.list_held(&mut plan.held);
    take_in_woken(state, plan);
}

/// Water wakes as stiff as it fell asleep. That which has never had a tick is spawned.
fn take_in_woken(state: &mut State, plan: &mut Plan) {
    let is_alone = state.max_particles() == 0;
    for sleeper in plan.woken.sleepers.extract_if(.., |sleeper| sleeper.is_new) {
        sleeper.records().for_each(|record| state.spawned.push(record));
    }
    let stiffness = plan.woken.sleepers.iter().map(|sleeper| sleeper.stiffness);
    if let Some(stiffness) = stiffness.reduce(|one, other| [0, 1].map(|k| one[k].max(other[k]))) {
        state.time_stepper.resume(stiffness, is_alone);
    }
}

/// Lists the cells of the pools that are calmer than the water as a whole, which has this share of the calm viscosity.
///
/// There is one strength for all, so a pool has it in its own share of the ticks.
pub fn list_calming(
    sleep: &Sleep,
    (tick, share): (u64, f32),
    ripple: f32,
    rules: &Rules,
    boxes: &mut Vec<CellBox>,
) {
    let (pools, turn) = (&sleep.pools, (scattered(tick as u32).x + 1.0) / 2.0);
    let is_calming = |pool: u32| {
        let pool = &pools.list[pool as usize];
        let own = calm::share(ripple, pool.sum.max_speed * rules.scale.spacing(), pool.body_speed);
        !pool.is_gone
            && pools.is_worthwhile(pool.sum.particles)
            && pool.calm_since <= pools.seen_at
            && own - share > turn * (1.0 - share)
    };
    if pools.list.len() + pools.arrivals.len() > 1
        && share < 1.0
        && (0..pools.list.len() as u32).any(is_calming)
    {
        let cells = pools.cells.iter().filter(|(_, pool)| is_calming(*pool));
        boxes.extend(cells.map(|(cell, _)| CellBox::new(cell_bounds(cell.key(rules.bits), rules.bits), 0)));
    }
}

/// Ends a plan with the parameters of sleep's stages, and answers for the water that sleeps.
pub fn serve_sleepers(
    level: &mut Level,
    state: &mut State,
    plan: &mut Plan,
    step: &mut InFlight,
    rules: &Rules,
) {
    let Plan { params, woken, probes, meshes, .. } = plan;
    let (sleep, (particles, seconds)) = (&mut state.sleep, woken.catching_up);
    plan.heat_passes = if plan.has_heat && particles > 0 {
        (seconds / rules.heat_step).ceil().min(MAX_HEAT_PASSES) as u32
    } else {
        0
    };
    params.catch_up_end = params.first_woken + particles;
    params.catch_up_ticks =
        (seconds / plan.heat_passes.max(1) as f32).min(rules.heat_step) / rules.tick_seconds;
    let is_unloading = plan.doze == Doze::Unload;
    (params.cell_bits, params.collect_bits) = (rules.bits, if is_unloading { 0 } else { rules.bits });
    params.shift = std::mem::take(&mut state.streaming.shift);
    params.calming_boxes = plan.cell_boxes.len() as u32 - params.collect_boxes;
    params.drops_dozing = u32::from(step.left > 0 || is_unloading);
    if let Some(rows) = plan.doze.most_copied() {
        params.outbox_rows = rows.min(params.first_woken);
        params.outbox_words =
            OUTBOX_WORDS + plan.custom.as_ref().map_or(0, |it| it.program.row_width() as u32);
    }
    if state.settings.sleep && params.slots > 0 {
        params.max_cells = sleep.order_census(params.slots, rules);
    } else {
        sleep.forget_pools();
    }
    (step.middle, step.max_cells) = (sleep.now + f64::from(rules.tick_seconds) / 2.0, params.max_cells);
    level.sleeping_answers.measure(
        sleep,
        (&level.colliders, state.settings.layers),
        (params, meshes),
        probes,
    );
    sleep.now += f64::from(rules.tick_seconds);
    plan.is_skipped = params.slots == 0 && plan.custom.is_none() && plan.bodies.list.is_empty();
    step.is_skipped = plan.is_skipped;
}
