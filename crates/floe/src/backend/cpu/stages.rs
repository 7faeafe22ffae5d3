//! The CPU backend's memory, and the call that each stage makes on it.

use std::sync::{Arc, atomic::AtomicI32};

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
    particles::{Attributes, Particles, Position, PressureState, Statistics, Velocity},
    pressure::{CoarseGrid, immersion::immerse, nodes::Scene},
    queries::probe::probe,
    sleep::pause::{pause, resume},
    sph::{
        density::density, forces::forces, room::make_room, surface_tension::surface_tension,
        viscosity::viscosity_pass,
    },
    step::{
        Plan, Stage,
        begin::{begin, skip},
        drain::drain,
        finish::finish,
        integrate::{Found, integrate},
    },
    thermal::heat::{PhaseTarget, heat},
};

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
    /// Stages that must not write what they read write these. Between sorts they lend their memory to the
    /// packed pressures, and to the surfaces and kicks, which keeps a substep within the cache.
    spare_positions: Vec<Position>,
    spare_velocities: Vec<Velocity>,
    spare_attributes: Vec<Attributes>,
    spare_states: Vec<PressureState>,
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
            spare_positions: Vec::new(),
            spare_velocities: Vec::new(),
            spare_attributes: Vec::new(),
            spare_states: Vec::new(),
            phase_targets: Vec::new(),
            clusters: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// Takes in a tick's new particles, and blanks its readback.
    pub fn start(&mut self, Plan { spawned, custom, probes, readback, .. }: &mut Plan) {
        self.particles.extend(spawned);
        if custom.is_none() {
            self.program.forget();
        }
        (readback.statistics, readback.custom, readback.changes) = Default::default();
        readback.proxies.clear();
        readback.answers.clear();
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
            Stage::PlaceBodies => proxies.place_bodies(&bodies.list, &mut bvh.nodes, scale),
            Stage::AssignIce => rigid::assign((params, walls), &plan.assignments, particles),
            Stage::Begin => begin((params, walls), particles),
            Stage::Pause => pause(&plan.pauses, meshes, count - plan.spawned.len(), particles),
            Stage::BeginAttributes => {
                program.begin_attributes(inputs(), &mut particles.positions, plan.spawned.len())
            }
            Stage::CarryIce => rigid::carry((params, walls), particles),
            Stage::Drain => drain(&plan.drains, (walls, params.tick), &mut particles.positions),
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
            Stage::BroadPhase | Stage::GripWalls => {}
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
                forces(level, (params, is_viscous), lists, particles, pressures, kicks);
            }
            Stage::Integrate => {
                let (pressures, kicks) = (cast_slice_mut(spare_positions), cast_slice_mut(spare_velocities));
                let coarse_kicks = if params.max_blocks > 0 { coarse.kicks() } else { &[] };
                let found = Found { pressures, kicks, coarse_kicks, contacts: self.contacts.get(count) };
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
            Stage::Heat => {
                fit(&mut self.phase_targets, count);
                statistics.changes_due =
                    heat((params, walls), &plan.heat_zones, lists, particles, &mut self.phase_targets);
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
            Stage::Skip => skip(particles),
            Stage::Probes => probe(params, &plan.probes.list, walls, particles, &self.answers),
        }
    }

    /// Completes a tick's readback.
    pub fn end(&mut self, Plan { bodies, readback, .. }: &mut Plan) {
        readback.proxies.extend(&self.proxies.current[..bodies.list.len()]);
        readback.answers.extend(self.answers.drain(..).map(AtomicI32::into_inner));
    }

    pub fn bytes(&self) -> usize {
        let spares = bytes_held(&self.spare_positions)
            + bytes_held(&self.spare_velocities)
            + bytes_held(&self.spare_attributes)
            + bytes_held(&self.spare_states);
        let chunks = self.lists.bytes(Lists::bytes)
            + self.contacts.bytes(ContactCache::bytes)
            + self.loads.bytes(bytes_held)
            + self.changes.bytes(bytes_held);
        self.particles.bytes()
            + self.program.bytes()
            + self.sorted.bytes()
            + self.coarse.bytes()
            + bytes_held(&self.phase_targets)
            + bytes_held(&self.clusters)
            + spares
            + chunks
    }
}
