//! The CPU backend's memory, and the call that each stage makes on it.

use std::{
    mem,
    sync::{Arc, atomic::AtomicI32},
};

use bytemuck::cast_slice_mut;
use fearless_simd::Level;

use crate::{
    boundary::wall_density::{ContactCache, wall_densities},
    coupling::{Proxies, load::Loads},
    custom::cpu::CpuProgram,
    dispatch::{PerChunk, bytes_held, fit},
    ice::{
        PhaseChange,
        clusters::{Cluster, find_clusters},
        phase::phase,
        rigid,
    },
    neighbours::{
        Lists,
        search::{reject_crowded, search},
        sort::{Sorted, sort},
    },
    particles::{Attributes, Extras, Particles, Position, PressureState, Statistics, Velocity},
    pressure::{CoarseGrid, immersion::immerse, nodes::Scene},
    queries::probe::probe,
    sleep::{
        Cell,
        census::census,
        collect::{Collected, collect, mark_calming},
        pause::{pause, resume},
    },
    sph::{
        density::density,
        forces::forces,
        room::make_room,
        surface_tension::surface_tension,
        viscosity::{Part, find_parts, viscosity_pass},
    },
    step::{
        Plan, Stage,
        begin::begin,
        drain::drain,
        finish::finish,
        integrate::{Found, integrate},
        shift::shift,
    },
    thermal::heat::{PhaseTarget, catch_up, heat},
};

/// Room for fewer particles than this is not worth giving up.
const MIN_SHRUNK: usize = 16_384;

pub struct Solver {
    /// Of vector instructions.
    pub level: Level,
    pub particles: Particles,
    pub program: CpuProgram,
    proxies: Proxies,
    coarse: CoarseGrid,
    sorted: Sorted,
    pub lists: PerChunk<Lists>,
    contacts: PerChunk<ContactCache>,
    loads: PerChunk<Loads>,
    changes: PerChunk<Vec<PhaseChange>>,
    cells: PerChunk<Vec<Cell>>,
    /// Stages that must not write what they read write these. Between sorts they lend their memory to the
    /// packed pressures, and to the surfaces and kicks, which keeps a substep within the cache.
    spare_positions: Vec<Position>,
    spare_velocities: Vec<Velocity>,
    spare_attributes: Vec<Attributes>,
    spare_states: Vec<PressureState>,
    viscous_parts: Vec<Part>,
    phase_targets: Vec<PhaseTarget>,
    clusters: Vec<Cluster>,
    answers: Vec<AtomicI32>,
}

impl Solver {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            particles: Particles::default(),
            program: CpuProgram::default(),
            proxies: Proxies::default(),
            coarse: CoarseGrid::default(),
            sorted: Sorted::default(),
            lists: PerChunk::default(),
            contacts: PerChunk::default(),
            loads: PerChunk::default(),
            changes: PerChunk::default(),
            cells: PerChunk::default(),
            spare_positions: Vec::new(),
            spare_velocities: Vec::new(),
            spare_attributes: Vec::new(),
            spare_states: Vec::new(),
            viscous_parts: Vec::new(),
            phase_targets: Vec::new(),
            clusters: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// Takes in a tick's new particles, and blanks its readback.
    pub fn start(
        &mut self,
        Plan { params, woken, woken_rows, spawned, custom, probes, readback, .. }: &mut Plan,
    ) {
        match custom {
            Some(inputs) => self.program.start(&inputs.program, self.particles.len(), woken_rows),
            None => self.program.forget(),
        }
        // The host knows only a bound on the particles here.
        let held = self.particles.len() as u32;
        (params.first_woken, params.catch_up_end) = (held, held + (params.catch_up_end - params.first_woken));
        woken.sleepers.drain(..).for_each(|sleeper| self.particles.extend(sleeper.records()));
        self.particles.extend(spawned.iter().copied());
        (readback.statistics, readback.custom, readback.changes, readback.collected) = Default::default();
        readback.cells.clear();
        readback.proxies.clear();
        readback.answers.clear();
        self.answers.extend(probes.initial.iter().copied().map(AtomicI32::new));
        self.answers.resize_with(probes.words as usize, AtomicI32::default);
    }

    pub fn run(&mut self, stage: Stage, plan: &mut Plan) {
        let Self { particles, program, proxies, coarse, sorted, spare_positions, spare_velocities, .. } =
            self;
        let Plan { params, grid, meshes, bvh, bodies, readback, .. } = plan;
        let (level, scale, count, params) = (self.level, meshes.scale, particles.len(), &*params);
        let (walls, lists, statistics) =
            (bvh.walls(meshes), self.lists.get_mut(count), &mut readback.statistics);
        let scene = Scene { params, grid, walls, sorted };
        let inputs = || plan.custom.as_ref().expect("only a plan with a program lists its stages");
        match stage {
            Stage::Shift => shift(params, &mut particles.positions),
            Stage::PlaceBodies => proxies.place_bodies(&bodies.list, &mut bvh.nodes, scale),
            Stage::AssignIce => rigid::assign((params, walls), &plan.assignments, particles),
            Stage::Begin => statistics.evaporated = begin((params, walls), particles),
            Stage::Collect => {
                let mut found = Collected::default();
                let slots =
                    collect(params, &plan.cell_boxes[..params.collect_boxes as usize], particles, &mut found);
                found.extras = if plan.custom.is_some() { program.extras(&slots) } else { Extras::default() };
                readback.collected = (params.outbox_words > 0).then(|| found.into());
            }
            Stage::MarkCalming => mark_calming(
                params,
                &plan.cell_boxes[params.collect_boxes as usize..],
                &mut particles.positions,
            ),
            Stage::Pause => pause((params, meshes), &plan.pauses, count - plan.spawned.len(), particles),
            Stage::BeginAttributes => {
                program.begin_attributes(inputs(), &mut particles.positions, plan.spawned.len())
            }
            Stage::CarryIce => rigid::carry((params, walls), particles),
            Stage::Drain => drain(&plan.drains, (params, walls), particles),
            Stage::Sort => sort(
                (params, grid, scale),
                particles,
                (spare_positions, spare_velocities),
                sorted,
                statistics,
            ),
            Stage::Search { has_tentative } => {
                search(level, params, grid, sorted, &particles.positions, lists);
                if has_tentative {
                    reject_crowded(
                        params,
                        sorted,
                        lists,
                        &particles.pressure_states,
                        &mut particles.positions,
                        spare_positions,
                    );
                }
            }
            // Each particle's clearance and contacts do as much here.
            Stage::BroadPhase => {}
            Stage::GripWalls => find_parts(params, lists, particles, &mut self.viscous_parts),
            Stage::Custom { index, substep } => {
                program.run((index, substep), inputs(), (params, walls), (particles, lists))
            }
            Stage::WallDensity { .. } => {
                wall_densities(level, walls, particles, self.contacts.get_mut(count))
            }
            Stage::Viscosity { pass } => {
                let diffusion = plan.schedule.super_steps.weights()[pass];
                viscosity_pass(
                    level,
                    (params, diffusion),
                    (&plan.liquid_pairs, &self.viscous_parts),
                    (walls, lists, self.contacts.get(count)),
                    particles,
                    spare_velocities,
                );
            }
            Stage::SurfaceTension => {
                surface_tension(level, params, lists, particles, cast_slice_mut(spare_velocities))
            }
            Stage::MakeRoom => make_room(walls, lists, self.contacts.get(count), particles),
            Stage::Survey => coarse.survey(
                (level, scene),
                (lists, self.contacts.get(count)),
                particles,
                &proxies.current[..bodies.list.len()],
            ),
            Stage::HideNodes => coarse.hide_nodes(scene, particles),
            Stage::Assemble => coarse.assemble((level, scene), particles),
            Stage::Solve { iterations } => coarse.solve(scene, iterations),
            Stage::ApplyPressure => {
                coarse.apply((level, scene), particles, &mut proxies.current[..bodies.list.len()])
            }
            Stage::Immerse => immerse(scene, particles, &bodies.list, &mut proxies.current),
            Stage::Density { .. } => {
                density(level, params, lists, particles, cast_slice_mut(spare_positions))
            }
            Stage::Forces { is_viscous } => {
                let (pressures, kicks) = (cast_slice_mut(spare_positions), cast_slice_mut(spare_velocities));
                let found = (&*pressures, coarse.kicks(params));
                forces(level, (params, &plan.liquid_pairs, is_viscous), lists, particles, found, kicks);
            }
            Stage::Integrate => {
                let (pressures, kicks) = (cast_slice_mut(spare_positions), cast_slice_mut(spare_velocities));
                let found = Found {
                    pressures,
                    kicks,
                    coarse_kicks: coarse.kicks(params),
                    contacts: self.contacts.get(count),
                };
                integrate(
                    level,
                    (params, walls, &plan.force_fields),
                    found,
                    particles,
                    self.loads.get_mut(count),
                );
            }
            Stage::MoveBodies => {
                proxies.move_bodies(params, &bodies.list, self.loads.get(count), &mut bvh.nodes, scale)
            }
            Stage::GatherAttributes => readback.custom = program.gather_attributes(&particles.positions),
            Stage::Finish => {
                *statistics = Statistics::join(
                    finish(level, params, particles, (&mut self.spare_attributes, &mut self.spare_states)),
                    *statistics,
                )
            }
            Stage::Resume => resume(particles),
            Stage::CatchUp => {
                fit(&mut self.phase_targets, count);
                catch_up((params, walls), &plan.heat_zones, lists, particles, &mut self.phase_targets);
            }
            Stage::Census => {
                let targets = if plan.has_heat { &self.phase_targets[..] } else { &[] };
                census(params, particles, targets, (self.cells.get_mut(count), &mut readback.cells));
            }
            Stage::Heat => {
                fit(&mut self.phase_targets, count);
                statistics.changes_due = heat(
                    (params, walls),
                    (1.0, 0..usize::MAX),
                    &plan.heat_zones,
                    lists,
                    particles,
                    &mut self.phase_targets,
                );
            }
            Stage::Phase => {
                let (targets, changes) = (&self.phase_targets[..], self.changes.get_mut(count));
                let has_room = statistics.changes_due <= params.max_changes;
                fit(&mut self.clusters, count);
                fit(&mut self.spare_attributes, count);
                if has_room && statistics.changes_due > 0 {
                    find_clusters((params, walls), (lists, targets), particles, &mut self.clusters);
                }
                let found = (targets, has_room.then_some(&self.clusters[..]));
                statistics.frozen =
                    phase((params, walls), found, particles, (&mut self.spare_attributes, changes));
                if changes.iter().any(|changes| !changes.is_empty()) {
                    readback.changes = Arc::from(changes.concat());
                }
                statistics.changes = readback.changes.len() as u32;
            }
            Stage::Probes => probe(params, &plan.probes.list, walls, particles, &self.answers),
        }
    }

    /// Completes a tick's readback.
    pub fn end(&mut self, Plan { bodies, readback, .. }: &mut Plan) {
        readback.proxies.extend(&self.proxies.current[..bodies.list.len()]);
        readback.answers.extend(self.answers.drain(..).map(AtomicI32::into_inner));
    }

    /// Gives up its memory once it has room for far more particles than are awake.
    pub fn shrink(&mut self) {
        let room = self.particles.positions.capacity();
        if room > 2 * self.particles.len() + MIN_SHRUNK {
            let mut fresh = Self {
                program: mem::take(&mut self.program),
                proxies: mem::take(&mut self.proxies),
                ..Self::new(self.level)
            };
            fresh.particles.extend((0..self.particles.len()).map(|slot| self.particles.record(slot)));
            fresh.program.shrink();
            *self = fresh;
        }
    }

    pub fn bytes(&self) -> usize {
        let spares = bytes_held(&self.spare_positions)
            + bytes_held(&self.spare_velocities)
            + bytes_held(&self.spare_attributes)
            + bytes_held(&self.spare_states);
        let chunks = self.lists.bytes(Lists::bytes)
            + self.contacts.bytes(ContactCache::bytes)
            + self.loads.bytes(bytes_held)
            + self.cells.bytes(bytes_held)
            + self.changes.bytes(bytes_held);
        self.particles.bytes()
            + self.program.bytes()
            + self.sorted.bytes()
            + self.coarse.bytes()
            + bytes_held(&self.viscous_parts)
            + bytes_held(&self.phase_targets)
            + bytes_held(&self.clusters)
            + spares
            + chunks
    }
}
