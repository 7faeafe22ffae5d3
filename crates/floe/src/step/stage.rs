//! The stages of a tick, and their order. Both backends run this list, and timers name its entries.

use glam::IVec3;

use super::Plan;
use crate::{coupling::Body, custom::When, sleep::dozing::Doze};

/// One step of a backend's work. Each names the file of its code, which is there as Rust and as WGSL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Moves the particles as the world has been moved: `step/shift`.
    Shift,
    /// Starts each moving collider where its proxy is: `coupling/motion`.
    PlaceBodies,
    /// Hands frozen particles to the pieces that the host has found: `ice/rigid`.
    AssignIce,
    /// Marks the particles that doze, and copies them for the host: `sleep/collect`.
    Collect,
    /// Notes where each particle starts, and what it is: `step/begin`.
    Begin,
    /// Marks the particles of calm pools: `sleep/collect`.
    MarkCalming,
    /// Holds the particles that doze or are in pauses still: `sleep/pause`.
    Pause,
    /// Gives new particles their custom attributes, and marks those that stages removed: `custom`.
    BeginAttributes,
    /// Moves rigid particles, with their pieces or out of the way of walls: `ice/rigid`.
    CarryIce,
    /// Marks the water in drains: `step/drain`.
    Drain,
    /// Puts the particles in grid order, and drops the dead: `neighbours/sort`.
    Sort,
    /// Lists their neighbours, and rejects any tentative ones that have no room: `neighbours/search`.
    Search {
        has_tentative: bool,
    },
    /// Finds the particles near walls, on a GPU: `boundary/broad_phase`.
    BroadPhase,
    /// The program's stage of this index, after so many substeps: `custom`.
    Custom {
        index: usize,
        substep: u32,
    },
    /// Finds contacts, and the density that they add: `boundary/wall_density`. Unless it `is_stale`, a GPU
    /// still has that from each particle's last move.
    WallDensity {
        is_stale: bool,
    },
    /// Prepares the next passes: `sph/wall_grip` on a GPU, and `sph/viscosity` on the CPU.
    GripWalls,
    /// A pass of super-stepped viscosity, by its index in a run: `sph/viscosity`.
    Viscosity {
        pass: usize,
    },
    /// `sph/surface_tension`.
    SurfaceTension,
    /// Eases the water that has been crowded: `sph/room`.
    MakeRoom,
    /// The coarse pressure, step by step: `pressure/survey`, `visibility`, `equation`, `solver` and `apply`.
    Survey,
    HideNodes,
    Assemble,
    Solve {
        iterations: u32,
    },
    ApplyPressure,
    /// Finds the water around slender bodies: `pressure/immersion`.
    Immerse,
    /// Density and pressure: `sph/density`.
    Density {
        is_viscous: bool,
    },
    /// The forces of pressure and of explicit viscosity: `sph/forces`.
    Forces {
        is_viscous: bool,
    },
    /// Applies those, gravity, force fields and walls, and moves the particles: `step/integrate`.
    Integrate,
    /// Moves the proxies, and the colliders with them: `coupling/motion`.
    MoveBodies,
    /// Brings custom attributes to the particles' new slots: `custom`.
    GatherAttributes,
    /// Does the same for Floe's own, and takes the statistics: `step/finish`.
    Finish,
    /// Gives paused particles their velocities back: `sleep/pause`.
    Resume,
    /// A pass of the heat that woken particles have missed: `thermal/heat`.
    CatchUp,
    /// Exchanges heat: `thermal/heat`.
    Heat,
    /// Adds up the particles in each cell: `sleep/census`.
    Census,
    /// Freezes and melts: `ice/clusters` and `phase`.
    Phase,
    /// Answers queries: `queries/probe`.
    Probes,
}

/// Lists a planned tick's stages in order.
pub(super) fn list_stages(plan: &Plan, stages: &mut Vec<Stage>) {
    use Stage::*;
    let (schedule, has_program) = (&plan.schedule, plan.custom.is_some());
    let (has_bodies, has_pauses) = (!plan.bodies.list.is_empty(), !plan.pauses.is_empty());
    let has_slender = plan.bodies.list.iter().any(Body::is_slender);
    let has_tension = schedule.flowing.numbers().any(|number| plan.params.liquids[number].tension_kick > 0.0);
    let custom = |when: When, substep: u32| {
        let inputs = plan.custom.iter().filter(move |inputs| inputs.runs(when));
        inputs
            .flat_map(move |inputs| inputs.program.stages_at(when))
            .map(move |(index, _)| Custom { index, substep })
    };

    stages.clear();
    if plan.is_skipped {
        return;
    }
    stages.extend((plan.params.shift != IVec3::ZERO).then_some(Shift));
    stages.extend(has_bodies.then_some(PlaceBodies));
    stages.extend((!plan.assignments.is_empty()).then_some(AssignIce));
    stages.extend(matches!(plan.doze, Doze::Start(_) | Doze::Cancel | Doze::Unload).then_some(Collect));
    stages.push(Begin);
    stages.extend((plan.params.calming_boxes > 0).then_some(MarkCalming));
    stages.extend(plan.holds_particles().then_some(Pause));
    stages.extend(has_program.then_some(BeginAttributes));
    let mut substep = 0;
    for interval in schedule.intervals() {
        stages.extend((!plan.drains.is_empty()).then_some(Drain));
        stages.extend([Sort, Search { has_tentative: plan.has_tentative && substep == 0 }, BroadPhase]);
        if substep == 0 && !plan.spawned.is_empty() {
            stages.extend(custom(When::Spawn, 0));
        }
        for left in (0..interval).rev() {
            let is_viscous = schedule.is_viscous(left);
            stages.extend(custom(When::Substep, substep));
            stages.push(WallDensity { is_stale: has_bodies || substep == 0 });
            stages.extend((substep == 0).then_some(MakeRoom));
            stages.extend((!schedule.super_steps.weights().is_empty()).then_some(GripWalls));
            stages.extend(schedule.super_steps.passes().map(|pass| Viscosity { pass }));
            stages.extend(has_tension.then_some(SurfaceTension));
            if left + 1 == interval && plan.params.max_blocks > 0 {
                stages.extend([
                    Survey,
                    HideNodes,
                    Assemble,
                    Solve { iterations: plan.iterations },
                    ApplyPressure,
                ]);
            }
            stages.extend((has_slender && substep == 0).then_some(Immerse));
            stages.extend([Density { is_viscous }, Forces { is_viscous }, Integrate]);
            stages.extend(has_bodies.then_some(MoveBodies));
            stages.extend(plan.moves_rigid().then_some(CarryIce));
            substep += 1;
        }
    }
    stages.extend(custom(When::Tick, substep));
    stages.extend(has_program.then_some(GatherAttributes));
    stages.push(Finish);
    stages.extend(has_pauses.then_some(Resume));
    stages.extend((0..plan.heat_passes).map(|_| CatchUp));
    stages.extend(plan.has_heat.then_some(Heat));
    stages.extend((plan.params.max_cells > 0).then_some(Census));
    stages.extend(plan.has_heat.then_some(Phase));
    stages.extend((!plan.probes.list.is_empty()).then_some(Probes));
}

impl Stage {
    /// The name that its time is added up under.
    pub fn name(self, plan: &Plan) -> &'static str {
        match self {
            Self::Shift | Self::Begin => "begin",
            Self::Collect | Self::MarkCalming | Self::Census => "sleep",
            Self::Pause | Self::Resume => "pause",
            Self::PlaceBodies | Self::Immerse | Self::MoveBodies => "bodies",
            Self::AssignIce | Self::CarryIce => "ice",
            Self::BeginAttributes | Self::GatherAttributes => "attributes",
            Self::Drain => "drain",
            Self::Sort => "sort",
            Self::Search { .. } => "search",
            Self::BroadPhase => "broad_phase",
            Self::Custom { index, .. } => plan.program_inputs().labels[index],
            Self::WallDensity { .. } => "wall_density",
            Self::GripWalls | Self::Viscosity { .. } => "viscosity",
            Self::SurfaceTension => "surface_tension",
            Self::MakeRoom => "room",
            Self::Survey => "survey",
            Self::HideNodes => "visibility",
            Self::Assemble => "assemble",
            Self::Solve { .. } => "solve",
            Self::ApplyPressure => "apply",
            Self::Density { .. } => "density",
            Self::Forces { .. } => "forces",
            Self::Integrate => "integrate",
            Self::Finish => "finish",
            Self::CatchUp | Self::Heat | Self::Phase => "heat",
            Self::Probes => "probes",
        }
    }
}
