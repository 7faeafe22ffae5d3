//! The kernels that each stage dispatches.

use bytemuck::bytes_of;

use super::{GpuWater, buffers::Buffers, kernels::Name, pipelines::Pipelines};
use crate::{
    coupling::motion::MAX_BODY_GROUPS,
    custom::gpu::GpuProgram,
    dispatch::{GROUP, groups_for},
    error::Result,
    neighbours::sort::SCAN_SPAN,
    params::Params,
    pressure::blocks::table_words,
    queries::Probe,
    step::{Plan, Stage},
};

/// The most workgroups that run over the near-wall list. Only the device knows its length, so threads take
/// turns. With fewer, a large GPU idles; with more, most have nothing to do.
const MAX_NEAR_WALL_GROUPS: u32 = 512;

/// The same for the blocks of the coarse grid, of which most water needs under half the most.
const MAX_BLOCK_GROUPS: u32 = 4096;

pub struct Dispatcher<'a> {
    pub plan: &'a Plan,
    pub pipelines: &'a Pipelines,
    pub buffers: &'a Buffers,
    pub program: &'a GpuProgram,
}

impl Dispatcher<'_> {
    pub fn run(&self, stage: Stage, is_plain: bool, pass: &mut wgpu::ComputePass) {
        let Self { plan, pipelines, buffers, program } = *self;
        let mut run = |name: Name, groups: [u32; 3]| pipelines.get(name, buffers).dispatch(pass, groups);
        let (slots, each_slot) = (plan.params.slots, groups_for(plan.params.slots));
        let near_walls = [slots.div_ceil(GROUP).min(MAX_NEAR_WALL_GROUPS), 1, 1];
        let bodies = [plan.params.body_count.min(MAX_BODY_GROUPS), 1, 1];
        let blocks = [(plan.params.max_blocks / 2).min(MAX_BLOCK_GROUPS), 1, 1];
        // Runs of samples, and then of slots.
        let runs = plan.params.sample_runs + if plan.has_free_ice() { slots.div_ceil(GROUP) } else { 0 };
        let displacers = (runs > 0).then(|| groups_for(runs * GROUP));
        let is_mixed = plan.params.is_mixed != 0;
        match stage {
            Stage::Shift => run(Name::Shift, each_slot),
            Stage::PlaceBodies => run(Name::PlaceBodies, bodies),
            Stage::AssignIce => run(Name::AssignIce, each_slot),
            Stage::Begin => run(Name::Begin, each_slot),
            Stage::Collect => {
                run(Name::Collect, each_slot);
                if plan.custom.is_some() && plan.params.outbox_rows > 0 {
                    program.collect_attributes(pass, plan.params.outbox_rows);
                }
            }
            Stage::MarkCalming => run(Name::MarkCalming, each_slot),
            Stage::Pause => run(Name::Pause, each_slot),
            Stage::BeginAttributes => program.begin_attributes(pass, plan.program_inputs(), slots),
            Stage::CarryIce => run(Name::CarryIce, each_slot),
            Stage::Drain => run(Name::Drain, each_slot),
            Stage::Sort => {
                let spans = [(plan.grid.mask + 1) / SCAN_SPAN, 1, 1];
                run(Name::SortCount, each_slot);
                run(Name::TotalSpans, spans);
                run(Name::ScanSpans, spans);
                run(Name::SortDeal, each_slot);
                run(Name::SortMove, each_slot);
            }
            Stage::Search { .. } => run(Name::Search, each_slot),
            Stage::BroadPhase => run(Name::BroadPhase, each_slot),
            Stage::Custom { index, substep } => {
                program.run(pass, (index, substep), plan.program_inputs(), slots)
            }
            Stage::WallDensity { is_stale: true } => run(Name::WallDensities, near_walls),
            Stage::WallDensity { is_stale: false } => {}
            Stage::Viscosity { pass: index } => {
                pipelines.viscosity(index, is_mixed, buffers).dispatch(pass, each_slot)
            }
            Stage::MakeRoom => run(Name::MakeRoom, each_slot),
            Stage::GripWalls => run(Name::GripWalls, each_slot),
            Stage::Survey => {
                run(Name::ClearBlocks, groups_for(table_words(plan.params.max_blocks)));
                run(if is_plain { Name::SurveyPlain } else { Name::Survey }, each_slot);
                if let Some(groups) = displacers {
                    run(Name::ClaimForBodies, groups);
                }
            }
            Stage::HideNodes => {
                run(Name::LinkBlocks, blocks);
                run(Name::HideNodes, each_slot);
            }
            Stage::Assemble => {
                if let Some(groups) = displacers {
                    run(Name::SplatBodies, groups);
                }
                run(if is_mixed { Name::AssembleMixed } else { Name::Assemble }, blocks);
            }
            Stage::Solve { iterations } => {
                run(Name::StartSolver, blocks);
                for _ in 0..iterations {
                    run(Name::Multiply, blocks);
                    run(Name::Advance, blocks);
                }
                run(Name::FindGradients, blocks);
            }
            Stage::ApplyPressure => {
                run(Name::ApplyPressure, each_slot);
                if let Some(groups) = displacers {
                    run(Name::LiftBodies, groups);
                    run(Name::SumLifts, groups_for(plan.params.body_count));
                }
            }
            Stage::Immerse => run(Name::Immerse, groups_for(plan.params.body_count)),
            Stage::SurfaceTension => {
                run(Name::FindSurfaces, each_slot);
                run(Name::PullSurfaces, each_slot);
            }
            Stage::Density { is_viscous: false } => run(Name::Density, each_slot),
            Stage::Density { is_viscous: true } => run(Name::DensityViscous, each_slot),
            // These also integrate each particle that no wall or force field is near.
            Stage::Forces { is_viscous: false } => {
                run(if is_mixed { Name::ForcesMixed } else { Name::Forces }, each_slot)
            }
            Stage::Forces { is_viscous: true } => {
                run(if is_mixed { Name::ForcesViscousMixed } else { Name::ForcesViscous }, each_slot)
            }
            Stage::Integrate => {
                run(if is_plain { Name::IntegratePlain } else { Name::Integrate }, near_walls)
            }
            Stage::MoveBodies => run(Name::MoveBodies, bodies),
            Stage::GatherAttributes => program.gather_attributes(pass, slots),
            Stage::Finish => run(Name::Finish, each_slot),
            Stage::Resume => run(Name::Resume, each_slot),
            Stage::CatchUp => {
                run(Name::CatchUp, each_slot);
                run(Name::KeepHeat, each_slot);
            }
            Stage::Census => run(Name::Census, each_slot),
            Stage::Heat => run(Name::ExchangeHeat, each_slot),
            Stage::Phase => {
                for name in [Name::StartClusters, Name::LinkClusters, Name::SumClusters, Name::ChangePhase] {
                    run(name, each_slot);
                }
            }
            Stage::Probes if plan.probes.list.iter().any(|probe| probe.kind == Probe::IMMERSION) => {
                run(Name::ProbeWithSight, each_slot)
            }
            Stage::Probes => run(Name::Probe, each_slot),
            Stage::SumAttributes => program.sum_attributes(pass, slots),
        }
    }
}

impl GpuWater {
    /// Runs the kernels of every tick on no particles, since a driver finishes loading each at its first use.
    pub(super) fn warm_up(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.device.write_once(encoder, &[(&self.buffers.params, 0, bytes_of(&Params::default()))])?;
        use Name::*;
        let sort = [SortCount, TotalSpans, ScanSpans, SortDeal, SortMove];
        let pairs = [Search, Density, DensityViscous, Forces, ForcesViscous];
        let rest = [Begin, BroadPhase, WallDensities, Integrate, IntegratePlain, Finish, Census];
        let surveys = [MakeRoom, ClearBlocks, Survey, SurveyPlain, LinkBlocks, HideNodes];
        let solver = [Assemble, StartSolver, Multiply, Advance, FindGradients, ApplyPressure];
        let pass = &mut encoder.begin_compute_pass(&Default::default());
        for name in [&sort[..], &pairs, &rest, &surveys, &solver].concat() {
            self.pipelines.get(name, &self.buffers).dispatch(pass, [1; 3]);
        }
        Ok(())
    }
}
