//! Turns the world into the plain block of inputs for one tick.

use std::{mem, sync::Arc};

use glam::IVec3;

use super::{Flight, Mailbox, World};
use crate::{
    custom::Inputs,
    particle::Record,
    solver::{
        Body, Bounds, Demand, Grid, Obstacles, Outcome, Params, Schedule, Solid, contacts::LOOKOUT,
        heat::Change, sealed, zones,
    },
};

/// How far under the lowest thing in the world water is given up, m.
const FALL_ALLOWED: f32 = 25.0;

/// How fast settling takes speed away, 1/s: near critical damping for a pool a few metres wide.
const SETTLING_RATE: f32 = 6.0;

/// All that a backend needs for one tick. It is reused from tick to tick.
#[derive(Debug)]
pub(crate) struct Plan {
    pub params: Params,
    pub schedule: Schedule,
    pub obstacles: Obstacles,
    pub zones: Zones,
    /// How many words the probes answer in.
    pub answer_words: u32,
    pub arrivals: Vec<Record>,
    pub has_tentative: bool,
    /// Whether the water sleeps through the tick, which then only answers queries.
    pub is_skipped: bool,
    /// Whether the heat stages run.
    pub has_heat: bool,
    /// The pieces that frozen particles now belong to, in order of id.
    pub assignments: Arc<Vec<Change>>,
    pub bodies: Vec<Body>,
    /// The top speed of the bodies on the host's paths, and a bound on that of their proxies; spacings/s.
    pub host_speed: f32,
    pub solid_speed: f32,
    /// What the custom stages read, if there is a program.
    pub custom: Option<Inputs>,
    /// Room for the outcome, and where to leave it.
    pub outcome: Outcome,
    pub mailbox: Option<Mailbox>,
}

#[derive(Debug, Default)]
pub(crate) struct Zones {
    pub drains: Vec<Solid>,
    pub forces: Vec<Solid>,
    pub probes: Vec<Solid>,
    pub heats: Vec<Solid>,
    pub pauses: Vec<Solid>,
    /// See [`sealed::copies`]. There are none unless particles may be rigid.
    pub sealed: Vec<Solid>,
}

impl Plan {
    /// All solids, in the order in which a GPU has them.
    pub fn solids(&self) -> [&[Solid]; 7] {
        let Zones { drains, forces, probes, heats, pauses, sealed } = &self.zones;
        [&self.obstacles.tree, drains, forces, probes, heats, pauses, sealed]
    }

    /// Whether a rigid particle could pass the wall of a sealed container during the tick.
    pub fn needs_confining(&self) -> bool {
        let sealed = &self.zones.sealed;
        sealed.iter().any(|solid| solid.body != Solid::NO_BODY) || !sealed.is_empty() && self.has_free_ice()
    }

    /// Where a rigid particle ends that began the tick at `from`, and would go to `to`.
    #[inline]
    pub fn confined(&self, from: IVec3, to: IVec3) -> IVec3 {
        sealed::confined(&self.zones.sealed, &self.obstacles.tree, from, to, self.obstacles.scale)
    }

    pub fn has_free_ice(&self) -> bool {
        self.obstacles.tree[self.params.first_ice as usize..].iter().any(|seat| seat.body != Solid::NO_BODY)
    }

    /// Whether nothing but still boxes acts on the water.
    pub fn is_plain(&self) -> bool {
        let is_boxy = |solid: &Solid| matches!(solid.kind, Solid::BOX | Solid::BRANCH);
        self.bodies.is_empty()
            && self.zones.forces.is_empty()
            && self.obstacles.tree.len() == self.params.first_ice as usize
            && self.obstacles.tree.iter().all(is_boxy)
    }

    fn clear_level(&mut self) {
        let Zones { drains, forces, probes, heats, pauses, sealed } = &mut self.zones;
        [drains, forces, probes, heats, pauses, sealed].into_iter().for_each(Vec::clear);
        self.bodies.clear();
        (self.answer_words, self.host_speed, self.solid_speed) = (0, 0.0, 0.0);
    }

    pub fn new(world: &World) -> Self {
        Self {
            params: Params::default(),
            schedule: Schedule::default(),
            obstacles: Obstacles::new(world.scale),
            zones: Zones::default(),
            answer_words: 0,
            host_speed: 0.0,
            solid_speed: 0.0,
            arrivals: Vec::new(),
            has_tentative: false,
            is_skipped: false,
            has_heat: false,
            assignments: Arc::default(),
            bodies: Vec::new(),
            custom: None,
            outcome: Outcome::default(),
            mailbox: None,
        }
    }
}

impl World {
    /// Fills in the next tick's inputs and moves the clock on. [`catch_up`](Self::catch_up) must hold.
    pub(crate) fn plan(&mut self, plan: &mut Plan) {
        let settling = self.is_settling();
        plan.custom = self.custom_inputs();
        plan.obstacles.meshes.tidy();
        let mut flight = self.progress.spare.take().unwrap_or_default().renewed(&mut plan.outcome);
        flight.tick = self.tick() + u64::from(!settling);
        plan.clear_level();
        if !settling {
            self.gather_pauses(plan);
            self.pour(&mut flight, plan);
        }
        plan.has_tentative = self.arrivals.hand_over(&mut plan.arrivals, &mut flight, self.scale.spacing());
        flight.travel = self.settings().max_speed * self.tick_seconds;

        let flights = self.progress.in_flight.iter().chain([&flight]);
        let seen = flights.fold(self.progress.bounds, |all, flight| all.join(flight.arrival_bounds));
        let floor = self.lowest_collider();
        if let Some(floor) = floor {
            self.progress.note_height(floor);
        }
        let fallen = self.progress.lowest.map_or(f32::MIN, |lowest| lowest - FALL_ALLOWED);
        let kill_height = self.settings().kill_height.unwrap_or(fallen);
        self.gather_level(seen, kill_height, plan, &mut flight);

        let heat_ticks = self.consider_sleep(plan, floor, &mut flight);
        plan.is_skipped = flight.is_skipped;
        if plan.is_skipped {
            plan.has_heat = false;
            plan.bodies.clear();
            flight.carried.iter_mut().for_each(|carried| carried.index = None);
        }
        self.progress.keep_carried(&flight, settling);
        self.schedule(seen, plan, &flight);
        let params = Params {
            kill_below: self.scale.height(kill_height),
            floor: self.scale.height(floor.unwrap_or(f32::MIN)),
            ..self.params(seen, plan, &flight)
        };
        plan.params = self.heat_params(plan, heat_ticks, params);

        flight.particle_mass = self.terms().particle_mass;
        flight.velocity_unit = self.spacing() / plan.params.velocity_scale;
        flight.substeps = plan.schedule.substeps;
        flight.sound_speed = plan.schedule.sound_speed;
        plan.mailbox = Some(flight.outcome.clone());
        self.progress.tick = flight.tick;
        self.progress.in_flight.push_back(flight);
        if settling {
            self.progress.settling_ticks -= 1;
        } else {
            self.finish_moves();
        }
    }

    /// Adds all that can reach the water, which was last `seen` in a box, to the plan.
    fn gather_level(&mut self, seen: Bounds, kill_height: f32, plan: &mut Plan, flight: &mut Flight) {
        let flights = self.progress.in_flight.iter().chain([&*flight]);
        let travel = flights.map(|flight| flight.travel).sum::<f32>() / self.spacing();
        let reachable = self.custom.reach(seen.grown(self.scale.units(travel + 2.0 * LOOKOUT)));
        self.gather_moving_obstacles(reachable, plan, flight);
        plan.params.first_ice = plan.obstacles.tree.len() as u32;
        self.tend_ice(kill_height);
        self.gather_ice(plan, flight);
        self.gather_probes(reachable, seen, plan, flight);
        flight.speed_gained = self.settings().gravity.length() * self.tick_seconds;
        if !self.is_settling() {
            self.gather_drains(reachable, plan);
            flight.speed_gained += self.gather_forces(reachable, plan);
            flight.speed_gained += self.progress.custom.results.strongest * self.tick_seconds;
            self.gather_heats(reachable, plan);
        }
        plan.has_heat = self.progress.has_heat && !self.is_settling();
        if self.progress.has_heat || !plan.zones.pauses.is_empty() {
            plan.zones.sealed.extend(sealed::copies(&plan.obstacles.tree));
        }
        if !plan.assignments.is_empty() || !self.progress.ice.assignments.is_empty() {
            plan.assignments = mem::take(&mut self.progress.ice.assignments);
        }
    }

    /// Chooses the stiffness and the substeps.
    fn schedule(&mut self, seen: Bounds, plan: &mut Plan, flight: &Flight) {
        let flights = || self.progress.in_flight.iter().chain([flight]);
        let known_speed = flights().map(|flight| flight.arrival_speed).fold(self.report().fastest, f32::max);
        let speed_gained: f32 = flights().map(|flight| flight.speed_gained).sum();
        let demand = Demand {
            water_speed: (known_speed + speed_gained).min(self.settings().max_speed),
            solid_speed: plan.host_speed * self.spacing(),
            head: self.scale.to_metres(seen.size()).length() * flight.speed_gained / self.tick_seconds,
            has_tentative: plan.has_tentative,
        };
        let mut pace = self.progress.pace.clone();
        pace.schedule(demand, self.settings(), self.spacing(), self.tick_seconds, &mut plan.schedule);
        // Water wakes as stiff as it fell asleep.
        if !plan.is_skipped {
            self.progress.pace = pace;
        }
    }

    fn params(&self, seen: Bounds, plan: &Plan, flight: &Flight) -> Params {
        let first_arrival = self.progress.most_particles();
        let slots = first_arrival + flight.arrived;
        let params = Params::new(self.settings(), self.scale, &plan.schedule);
        let mut end = 0;
        let [tree_end, drains_end, forces_end, probes_end, heats_end, pauses_end, sealed_end] =
            plan.solids().map(|solids| {
                end += solids.len() as u32;
                end
            });
        Params {
            grid: Grid::covering(seen, slots, self.scale),
            speed_kept: if self.is_settling() { (-SETTLING_RATE * params.dt).exp() } else { 1.0 },
            first_arrival,
            slots,
            emitted: flight.emitted,
            tree_end,
            drains_end,
            forces_end,
            probes_end,
            heats_end,
            pauses_end,
            sealed_end,
            first_ice: plan.params.first_ice,
            tick: flight.tick as u32,
            body_count: plan.bodies.len() as u32,
            solid_speed: plan.solid_speed,
            tick_seconds: self.tick_seconds,
            velocity_scale: zones::velocity_scale(slots, params.max_speed),
            stir_scale: self.stir_scale(),
            ..params
        }
    }

    fn pour(&mut self, flight: &mut Flight, plan: &mut Plan) {
        let (emitters, mut taps) = (mem::take(&mut self.emitters), mem::take(&mut self.progress.taps));
        let (spacing, seconds, before) = (self.spacing(), self.tick_seconds, self.arrivals.len());
        taps.retain(|key, _| emitters.contains_key(key));
        for (&key, emitter) in &emitters {
            let (low, high) = emitter.bounds(spacing, seconds);
            self.progress.note_height(low.y);
            let origin = self.scale.to_units(emitter.pose.position);
            if plan.pauses(origin) {
                continue;
            }
            let obstacles = &mut plan.obstacles;
            self.gather_obstacles(self.scale.bounds(low - spacing, high + spacing), obstacles);
            let flags = if emitter.is_volume() { Record::TENTATIVE } else { 0 };
            let tap = taps.entry(key).or_default();
            flight.emitters_paused |= emitter.pour(tap, spacing, seconds, self.room(), |offset, velocity| {
                let place = origin.wrapping_add(self.scale.to_units(offset));
                let reached = emitter.is_volume() || obstacles.is_open_between(origin, place);
                if reached && obstacles.is_clear(place, 0.1) {
                    self.spawn(place, velocity, emitter.temperature, flags);
                }
            });
        }
        flight.emitted = (self.arrivals.len() - before) as u32;
        (self.emitters, self.progress.taps) = (emitters, taps);
    }

    fn gather_drains(&self, region: Bounds, plan: &mut Plan) {
        for drain in self.drains.values() {
            plan.obstacles.zone_parts(&drain.shape, drain.pose, region, |part| plan.zones.drains.push(part));
        }
    }
}
