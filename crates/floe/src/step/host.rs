//! The host's half of a tick: from the level and the state to a plan.

use std::mem;

use super::{
    InFlight, Level, Plan, State,
    pour::pour,
    sleep::{Reserve, list_calming, plan_sleep, serve_sleepers},
    stage::list_stages,
};
use crate::{
    boundary::{ColliderPart, colliders::Placed},
    config::Config,
    coupling::{Coupler, proxy::STOKES_DRAG},
    dispatch::GROUP,
    geometry::{Bounds, bake::MAX_CLEARANCE},
    ice::{clusters::LONGEST_WAIT, pieces},
    neighbours::Grid,
    params::Params,
    particles::PressureState,
    pressure::{
        self,
        equation::{EASING_RATE, PROJECTION_INTERVALS},
    },
    queries::{probe::velocity_scale, splashes::watch_steam},
    sleep::{Rules, dozing::Doze},
    sources::drain::DrainZone,
    sph::{
        Demand, calm,
        interface::list_pairs,
        room,
        time_step::{felt, ripple_speed},
    },
    thermal::{HeatZone, set_heat_params},
};

/// How far under the lowest thing in the world water is given up, m. With less, a fall vanishes in plain
/// sight; with more, spilt water takes up capacity for longer.
const FALL_ALLOWED: f32 = 25.0;

/// How fast settling takes speed away, 1/s: near critical damping for a pool a few metres wide. With less
/// it still sloshes, and with more it has not found its level.
const SETTLING_RATE: f32 = 6.0;

/// Coarse pressure beyond this many times what weight and impact could give is taken for crushing, and is cut off.
const MAX_LOADS: f32 = 5.0;

/// Suction is never stronger, Pa.
const ATMOSPHERE: f32 = 101_325.0;

/// Plans the next tick and moves the clock on. All steps that are due must have been retired.
pub fn plan_tick(config: &Config, level: &mut Level, state: &mut State, plan: &mut Plan, reserve: Reserve) {
    plan.clear();
    let step = state.spare.take().unwrap_or_default().renewed(&mut plan.readback);
    let rules = Rules::new(config, &state.settings, state.flowing());
    let mut tick = Tick { is_settling: state.is_settling(), rules, config, level, state, plan, step };

    tick.start();
    tick.add_pauses();
    tick.add_water(reserve);
    let extent = tick.find_extent();
    tick.label_ice(&extent);
    tick.add_colliders_and_ice(&extent);
    tick.add_drains_forces_and_heat(&extent);
    tick.add_probes(&extent);
    tick.add_assignments();
    tick.choose_substeps(&extent);
    tick.fill_params(&extent);
    tick.plan_coarse_pressure(&extent);
    serve_sleepers(tick.level, tick.state, tick.plan, &mut tick.step, &tick.rules);
    tick.launch();
}

struct Tick<'a> {
    config: &'a Config,
    level: &'a mut Level,
    state: &'a mut State,
    plan: &'a mut Plan,
    step: InFlight,
    /// A tick that settles the water has no sources and no moving colliders, and does not count.
    is_settling: bool,
    rules: Rules,
}

/// Where the water that is awake is, as far as the host can know.
struct Extent {
    /// Where it was last reported, and where it has been added since.
    seen: Bounds,
    /// All that it may have got to, or touch, by the end of this tick.
    reachable: Bounds,
    /// Where the rest is, and all that any water may touch.
    asleep: Bounds,
    all: Bounds,
    /// The lowest point of any collider, m.
    floor: Option<f32>,
    /// m.
    kill_height: f32,
}

impl Tick<'_> {
    /// The steps that have not been retired, and then this one.
    fn steps(&self) -> impl Iterator<Item = &InFlight> {
        self.state.in_flight.iter().chain([&self.step])
    }

    fn start(&mut self) {
        let Self { config, level, state, plan, step, is_settling, .. } = self;
        step.tick = state.tick + u64::from(!*is_settling);
        step.seconds = config.tick_seconds;
        step.travel = state.settings.max_speed * config.tick_seconds;
        step.speed_gained = state.settings.gravity.length() * config.tick_seconds;
        plan.custom = state.custom.next_inputs(&level.custom, config, &state.settings, *is_settling);
    }

    /// All of them, since they hold emitters far from any water too.
    fn add_pauses(&mut self) {
        for pause in self.level.pauses.values().filter(|_| !self.is_settling) {
            self.plan.meshes.zones(&pause.shape, pause.pose, Bounds::ALL, |zone| self.plan.pauses.push(zone));
        }
    }

    /// That which is poured, placed or woken.
    fn add_water(&mut self, reserve: Reserve) {
        let Self { config, level, state, plan, step, is_settling, .. } = self;
        if !*is_settling {
            (step.emitted, step.emitters_paused) = pour(config, level, state, plan);
        }
        plan_sleep(config, level, state, reserve, plan);
        let (mut batch, given) = state.spawned.hand_over(&mut plan.spawned);
        for sleeper in &plan.woken.sleepers {
            (batch.bounds, batch.max_speed) =
                (batch.bounds.join(sleeper.bounds()), batch.max_speed.max(sleeper.island.max_speed));
            batch.flowing = batch.flowing.join(sleeper.island.flowing);
            if let Some(inputs) = &plan.custom {
                inputs.program.add_rows(
                    &sleeper.island.extras,
                    sleeper.island.records.len(),
                    &mut plan.arriving_rows,
                );
            }
        }
        if let Some(inputs) = &plan.custom {
            inputs.program.add_new_rows(&given, plan.spawned.len(), &mut plan.arriving_rows);
        }
        (step.woken, step.asleep) = (plan.woken.particles(), state.sleep.totals());
        step.left = if let Doze::Leave(particles) = plan.doze { particles } else { 0 };
        (step.spawned, step.spawn_bounds) = (plan.spawned.len() as u32, batch.bounds);
        step.spawn_speed = batch.max_speed * config.spacing();
        (plan.has_tentative, step.spawn_liquids) = (batch.has_tentative, batch.flowing);
    }

    fn find_extent(&mut self) -> Extent {
        let seen = self.steps().fold(self.state.bounds, |all, step| all.join(step.spawn_bounds));
        let travel = self.steps().map(|step| step.travel).sum::<f32>() / self.config.spacing();
        let reachable =
            self.level.custom.reach(seen.grown(self.config.scale.units(travel + 2.0 * MAX_CLEARANCE)));
        let floor = self.level.colliders.lowest();
        floor.into_iter().for_each(|floor| self.state.note_height(floor));
        let fallen = self.state.lowest.map_or(f32::MIN, |lowest| lowest - FALL_ALLOWED);
        let asleep = self.state.sleep.bounds();
        Extent {
            seen,
            reachable,
            asleep,
            all: reachable.join(self.rules.around(asleep)),
            floor,
            kill_height: self.state.settings.kill_height.unwrap_or(fallen),
        }
    }

    /// Starts a labelling if the ice has changed or is under strain.
    fn label_ice(&mut self, extent: &Extent) {
        let (config, State { ice, settings, tick, report, .. }) = (self.config, &mut *self.state);
        let Level { colliders, ice_worker, .. } = self.level;
        let region = extent.all;
        ice.remove_fallen(extent.kill_height, config.scale);
        if !self.is_settling {
            colliders
                .released(config.scale)
                .filter(|bounds| bounds.meets(region))
                .for_each(|bounds| ice.release(bounds));
            ice.order_trials(*tick, settings, config);
        }
        if ice.wants_labelling() {
            let (tick, reported_tick) = (*tick, report.tick);
            ice.start_labelling(
                pieces::Surroundings { config, settings, tick, reported_tick, colliders, region },
                ice_worker,
            );
        }
    }

    fn add_colliders_and_ice(&mut self, extent: &Extent) {
        let (State { controllers, ice, in_flight, settings, stamps, sleep, .. }, level) =
            (&mut *self.state, &mut *self.level);
        let Plan { bvh, meshes, bodies, pauses, params, held, .. } = &mut *self.plan;
        let (rules, end) = (&self.rules, sleep.now + f64::from(self.config.tick_seconds));
        // A free body looks out for water ahead of it, which may be asleep.
        let is_near = |placed: &Placed, swept: Bounds| {
            let speed = placed
                .target
                .filter(|_| placed.collider.mass.is_some())
                .map(|to| to.position.distance(placed.collider.pose.position) / rules.tick_seconds);
            swept.meets(extent.reachable)
                && (level.custom.roams() || sleep.pools.may_reach(swept, end, rules))
                || speed.is_some_and(|speed| {
                    sleep.sleepers.iter().any(|it| it.meets(rules.reach(swept, speed), rules.bits))
                })
        };
        let mut coupler = Coupler {
            controllers,
            bodies,
            coupled: &mut self.step.coupled,
            conditions: self.config.conditions(settings),
            pauses,
            water: extent.seen.join(extent.asleep),
            held,
            last_proxy: &|id| in_flight.back()?.proxy_of(id),
            is_settling: self.is_settling,
            stamps,
        };
        coupler.add_colliders(&level.colliders, settings, (extent.reachable, is_near), bvh, meshes);
        params.first_ice = bvh.nodes.len() as u32;
        bvh.nodes.extend(ice.frames(meshes.scale));
        if !self.is_settling {
            ice.move_pieces(
                &level.ice_targets,
                &mut coupler,
                &mut bvh.nodes[params.first_ice as usize..],
                meshes,
            );
            level.ice_targets.clear();
        }
    }

    fn add_probes(&mut self, extent: &Extent) {
        let Self { config, level, state, plan, step, .. } = self;
        if let Some((piece, shape, pose)) = state.ice.sounding(step.tick, config.scale) {
            plan.meshes.zones(&shape, pose, Bounds::ALL, |zone| plan.bodies.lookouts.push(zone));
            step.sounded = Some(piece);
        }
        plan.probes.add_lookouts(&plan.bodies.lookouts);
        let regions = (extent.all, extent.seen);
        level.queries.gather(
            regions,
            (&level.colliders, &plan.bodies.movers),
            (&state.settings, config.conditions(&state.settings), &|name| level.custom.program.summand(name)),
            &mut plan.meshes,
            &mut plan.probes,
            &mut step.layouts,
        );
        let hottest =
            state.heat.hottest.filter(|_| plan.has_heat && !extent.seen.is_empty()).unwrap_or(f32::MIN);
        for liquid in state.settings.liquid_set().numbers() {
            if hottest > state.settings.substance(liquid).phases.boiling_point {
                watch_steam(
                    (liquid as u8, extent.reachable),
                    &mut plan.meshes,
                    &mut plan.probes,
                    &mut step.layouts,
                );
            }
        }
    }

    fn add_drains_forces_and_heat(&mut self, &Extent { reachable, .. }: &Extent) {
        let Self { config, level, state, plan, step, is_settling, .. } = self;
        if !*is_settling {
            for drain in level.drains.values() {
                let spared = state.settings.all_but(&drain.liquid);
                plan.meshes.zones(&drain.shape, drain.pose, reachable, |zone| {
                    plan.drains.push(DrainZone { zone, spared, padding: [0; 3] })
                });
            }
            let strongest = level.forces.gather(reachable, &mut plan.meshes, &mut plan.force_fields);
            step.speed_gained += strongest * config.tick_seconds;
            step.speed_gained += state.custom.results.strongest * config.tick_seconds;
            level.heat.gather(reachable, config.tick_seconds, &mut plan.meshes, &mut plan.heat_zones);
            let walls = plan
                .bvh
                .nodes
                .iter()
                .filter(|part| part.has(ColliderPart::HEATS))
                .map(|part| part.temperature);
            let sources = plan
                .heat_zones
                .iter()
                .map(|zone| zone.temperature)
                .chain(walls)
                .chain(state.settings.air_temperature);
            sources.for_each(|celsius| state.heat.note_source(celsius));
        }
        plan.has_heat = state.heat.is_active && !*is_settling;
    }

    fn add_assignments(&mut self) {
        let Self { state, plan, .. } = self;
        // Taking an empty list would allocate another.
        if !plan.assignments.is_empty() || !state.ice.assignments.is_empty() {
            plan.assignments = mem::take(&mut state.ice.assignments);
        }
    }

    fn choose_substeps(&mut self, extent: &Extent) {
        let known_speed = self.steps().map(|step| step.spawn_speed).fold(self.state.report.fastest, f32::max);
        let speed_gained: f32 = self.steps().map(|step| step.speed_gained).sum();
        let Self { config, state, plan, step, .. } = self;
        let flowing = state.flowing().join(step.spawn_liquids);
        let (collider_speed, ripple) = (
            plan.bodies.host_speed * config.spacing(),
            ripple_speed(&state.settings, flowing, config.spacing()),
        );
        let is_flooding = plan
            .free_bodies
            .iter()
            .any(|body| body.is_flooding && plan.held.binary_search(&body.id).is_err());
        let calm_share = if is_flooding { 0.0 } else { calm::share(ripple, known_speed, collider_speed) };
        let collect_boxes = plan.cell_boxes.len();
        list_calming(&state.sleep, (step.tick, calm_share), ripple, &self.rules, &mut plan.cell_boxes);
        plan.params.collect_boxes = collect_boxes as u32;
        let demand = Demand {
            water_speed: (known_speed + speed_gained).min(state.settings.max_speed),
            collider_speed,
            // A free body that is no faster than the water asks no more than water does at a wall.
            ramming_speed: (plan.bodies.driven_speed * config.spacing())
                .max(plan.bodies.free_speed * config.spacing() - known_speed),
            head: config.scale.to_metres(extent.seen.size()).length() * step.speed_gained
                / config.tick_seconds,
            has_tentative: plan.has_tentative,
            flowing,
            calm_share,
            has_calming: plan.cell_boxes.len() > collect_boxes,
        };
        let mut stepper = state.time_stepper.clone();
        stepper.schedule(demand, &state.settings, config.spacing(), config.tick_seconds, &mut plan.schedule);
        if !extent.seen.is_empty() {
            state.time_stepper = stepper;
        }
    }

    fn fill_params(&mut self, extent: &Extent) {
        let Self { config, state, plan, step, is_settling, .. } = self;
        let (scale, first_woken) = (config.scale, state.max_particles());
        let first_new = first_woken + step.woken;
        let (slots, liquid) = (first_new + step.spawned, plan.schedule.params(&state.settings, scale));
        plan.grid = Grid::covering(extent.seen, slots, scale);
        plan.params = Params {
            tick: step.tick as u32,
            tick_seconds: config.tick_seconds,
            speed_kept: if *is_settling { (-SETTLING_RATE * liquid.dt).exp() } else { 1.0 },
            kill_below: scale.height(extent.kill_height),
            floor: scale.height(extent.floor.unwrap_or(f32::MIN)),
            first_woken,
            first_new,
            collect_boxes: plan.params.collect_boxes,
            slots,
            emitted: step.emitted,
            collider_count: plan.bvh.nodes.len() as u32,
            first_ice: plan.params.first_ice,
            collider_speed: plan.bodies.max_speed,
            body_count: plan.bodies.list.len() as u32,
            drain_count: plan.drains.len() as u32,
            pause_count: plan.pauses.len() as u32,
            force_count: plan.force_fields.len() as u32,
            heat_zone_count: plan.heat_zones.len() as u32,
            probe_count: plan.probes.list.len() as u32,
            assignment_count: plan.assignments.len() as u32,
            assigned_tick: state.ice.assigned_tick as u32,
            max_changes: if plan.has_heat {
                state.heat.max_changes(&plan.heat_zones, step.spawned, slots)
            } else {
                0
            },
            velocity_scale: velocity_scale(
                (slots + step.asleep.particles).next_power_of_two(),
                liquid.max_speed,
            ),
            displacement_scale: self.rules.displacement_scale(),
            limit_growth: room::limit_growth(
                step.tick + u64::from(state.settling_ticks),
                config.tick_seconds,
            ),
            may_wait: u32::from(
                !step.tick.is_multiple_of(LONGEST_WAIT) && !plan.heat_zones.iter().any(HeatZone::is_spell),
            ),
            has_rigid: u32::from(state.heat.is_active || plan.holds_particles()),
            ..liquid
        };
        for (liquid, substance) in plan.params.liquids.iter_mut().zip(state.settings.substances()) {
            liquid.stokes_drag = STOKES_DRAG * substance.diffusivity(scale.spacing());
        }
        set_heat_params(&mut plan.params, &state.settings, scale.spacing(), config.tick_seconds);
        list_pairs(&state.settings, (&plan.params, &plan.schedule), &mut plan.liquid_pairs);
    }

    fn plan_coarse_pressure(&mut self, extent: &Extent) {
        let Self { config, state, plan, step, .. } = self;
        let Plan { params, sample_runs, bvh, meshes, bodies, iterations, woken, schedule, .. } = plan;
        // Weightless water has no load to carry, and SPH alone keeps its momentum exactly.
        if !state.settings.coarse_pressure || step.speed_gained == 0.0 {
            return;
        }
        sample_runs.extend(pressure::displacers::sample_runs(&bvh.nodes, meshes));
        params.has_displacers = u32::from(
            !sample_runs.is_empty()
                || bvh.nodes[params.first_ice as usize..].iter().any(ColliderPart::is_moving),
        );
        params.sample_runs = sample_runs.len() as u32;
        params.max_blocks = pressure::blocks::max_blocks(params.slots, params.sample_runs * GROUP);

        let (spacing, size) = (config.spacing(), extent.seen.size().as_vec3() * params.spacings_per_unit);
        params.projection_seconds =
            PROJECTION_INTERVALS * (2.0 * params.sort_lead + params.dt) * schedule.stretch;
        params.easing_rate = felt(EASING_RATE, spacing);
        let by_weight = size.length() * step.speed_gained / config.tick_seconds / spacing;
        let by_impact =
            bodies.host_speed.powi(2) + (state.report.fastest.max(step.spawn_speed) / spacing).powi(2);
        let (most, [lightest, heaviest]) =
            (MAX_LOADS * (by_weight + by_impact) / params.head, params.densities(schedule.flowing));
        params.max_coarse_pressure = (most * (heaviest / lightest)).min(PressureState::MAX_COARSE);
        params.max_node_pressure = most.min(PressureState::MAX_COARSE) * heaviest;
        let vacuum = ATMOSPHERE / state.settings.density / spacing.powi(2) / params.head;
        params.min_node_pressure = -vacuum.min(params.max_node_pressure);
        for liquid in &mut params.liquids {
            liquid.min_coarse_pressure =
                (params.min_node_pressure / liquid.density).max(-PressureState::MAX_COARSE);
        }
        let unsolved = woken.sleepers.iter().filter(|it| !it.island.has_pressure).map(|it| it.island.len());
        let is_new = step.spawned + unsolved.sum::<u32>() > params.first_new / 4 + 256;
        *iterations = pressure::solver::iterations(size.max_element(), is_new);
    }

    /// Lists the stages, puts the step in flight, and leaves the level as the tick will.
    fn launch(self) {
        let Self { config, level, state, plan, mut step, is_settling, .. } = self;
        let mut stages = mem::take(&mut plan.stages);
        list_stages(plan, &mut stages);
        (plan.stages, plan.reply) = (stages, Some(step.readback.clone()));

        step.particle_mass = config.conditions(&state.settings).particle_mass;
        step.velocity_unit = config.spacing() / plan.params.velocity_scale;
        step.substeps = if plan.params.slots > 0 { plan.schedule.substeps } else { 0 };
        step.sound_speed = plan.schedule.sound_speed;
        state.controllers.follow(&step.coupled, is_settling);
        state.tick = step.tick;
        state.in_flight.push_back(step);
        if is_settling {
            state.settling_ticks -= 1;
        } else {
            level.colliders.finish_moves();
            state.ice.follow_carriers(&level.colliders);
        }
    }
}
