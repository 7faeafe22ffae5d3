//! The kernels that each stage dispatches.

use bytemuck::bytes_of;
use floe_gpu::BoundKernel;

use super::{GpuWater, kernels::Bound};
use crate::{
    coupling::motion::MAX_BODY_GROUPS,
    custom::gpu::GpuProgram,
    dispatch::{GROUP, groups_for},
    error::Result,
    neighbours::sort::SCAN_SPAN,
    params::Params,
    pressure::blocks::table_words,
    step::{Plan, Stage},
};

/// The most workgroups that run over the near-wall list. Only the device knows its length, so threads take
/// turns. With fewer, a large GPU idles; with more, most have nothing to do.
const MAX_NEAR_WALL_GROUPS: u32 = 512;

/// The same for the blocks of the coarse grid, of which most water needs under half the most.
const MAX_BLOCK_GROUPS: u32 = 4096;

pub struct Dispatcher<'a> {
    plan: &'a Plan,
    kernels: &'a Bound,
    program: &'a GpuProgram,
    survey: &'a BoundKernel,
    integrate: &'a BoundKernel,
}

impl<'a> Dispatcher<'a> {
    pub fn new(plan: &'a Plan, kernels: &'a Bound, program: &'a GpuProgram) -> Self {
        let (survey, integrate) = match plan.is_plain() {
            true => (&kernels.survey_plain, &kernels.integrate_plain),
            false => (&kernels.survey, &kernels.integrate),
        };
        Self { plan, kernels, program, survey, integrate }
    }

    pub fn run(&self, stage: Stage, pass: &mut wgpu::ComputePass) {
        let Self { plan, kernels, program, survey, integrate } = *self;
        let (slots, each_slot) = (plan.params.slots, groups_for(plan.params.slots));
        let near_walls = [slots.div_ceil(GROUP).min(MAX_NEAR_WALL_GROUPS), 1, 1];
        let bodies = [plan.params.body_count.min(MAX_BODY_GROUPS), 1, 1];
        let blocks = [(plan.params.max_blocks / 2).min(MAX_BLOCK_GROUPS), 1, 1];
        // Runs of samples, and then of slots.
        let runs = plan.params.sample_runs + if plan.has_free_ice() { slots.div_ceil(GROUP) } else { 0 };
        let on_displacers = |kernel: &BoundKernel, pass: &mut wgpu::ComputePass| {
            if runs > 0 {
                kernel.dispatch(pass, groups_for(runs * GROUP));
            }
        };
        match stage {
            Stage::PlaceBodies => kernels.place_bodies.dispatch(pass, bodies),
            Stage::AssignIce => kernels.assign_ice.dispatch(pass, each_slot),
            Stage::Begin => kernels.begin.dispatch(pass, each_slot),
            Stage::Pause => kernels.pause.dispatch(pass, each_slot),
            Stage::BeginAttributes => program.begin_attributes(pass, plan.program_inputs(), slots),
            Stage::CarryIce => kernels.carry_ice.dispatch(pass, each_slot),
            Stage::Drain => kernels.drain.dispatch(pass, each_slot),
            Stage::Sort => {
                let spans = [(plan.grid.mask + 1) / SCAN_SPAN, 1, 1];
                kernels.sort_count.dispatch(pass, each_slot);
                kernels.total_spans.dispatch(pass, spans);
                kernels.scan_spans.dispatch(pass, spans);
                kernels.sort_deal.dispatch(pass, each_slot);
                kernels.sort_move.dispatch(pass, each_slot);
            }
            Stage::Search { .. } => kernels.search.dispatch(pass, each_slot),
            Stage::BroadPhase => kernels.broad_phase.dispatch(pass, each_slot),
            Stage::Custom { index, substep } => {
                program.run(pass, (index, substep), plan.program_inputs(), slots)
            }
            Stage::WallDensity { is_stale: true } => kernels.wall_densities.dispatch(pass, near_walls),
            Stage::WallDensity { is_stale: false } => {}
            Stage::Viscosity { pass: index } => kernels.viscosity[index].dispatch(pass, each_slot),
            Stage::MakeRoom => kernels.make_room.dispatch(pass, each_slot),
            Stage::GripWalls => kernels.grip_walls.dispatch(pass, each_slot),
            Stage::Survey => {
                kernels.clear_blocks.dispatch(pass, groups_for(table_words(plan.params.max_blocks)));
                survey.dispatch(pass, each_slot);
                on_displacers(&kernels.claim_for_bodies, pass);
            }
            Stage::HideNodes => {
                kernels.link_blocks.dispatch(pass, blocks);
                kernels.hide_nodes.dispatch(pass, each_slot);
            }
            Stage::Assemble => {
                on_displacers(&kernels.splat_bodies, pass);
                kernels.assemble.dispatch(pass, blocks);
            }
            Stage::Solve { iterations } => {
                kernels.start_solver.dispatch(pass, blocks);
                for _ in 0..iterations {
                    kernels.multiply.dispatch(pass, blocks);
                    kernels.advance.dispatch(pass, blocks);
                }
                kernels.find_gradients.dispatch(pass, blocks);
            }
            Stage::ApplyPressure => {
                kernels.apply_pressure.dispatch(pass, each_slot);
                on_displacers(&kernels.lift_bodies, pass);
                if runs > 0 {
                    kernels.sum_lifts.dispatch(pass, groups_for(plan.params.body_count));
                }
            }
            Stage::Immerse => kernels.immerse.dispatch(pass, groups_for(plan.params.body_count)),
            Stage::SurfaceTension => {
                kernels.find_surfaces.dispatch(pass, each_slot);
                kernels.pull_surfaces.dispatch(pass, each_slot);
            }
            Stage::Density { is_viscous: false } => kernels.density.dispatch(pass, each_slot),
            Stage::Density { is_viscous: true } => kernels.density_viscous.dispatch(pass, each_slot),
            // These also integrate each particle that no wall or force field is near.
            Stage::Forces { is_viscous: false } => kernels.forces.dispatch(pass, each_slot),
            Stage::Forces { is_viscous: true } => kernels.forces_viscous.dispatch(pass, each_slot),
            Stage::Integrate => integrate.dispatch(pass, near_walls),
            Stage::MoveBodies => kernels.move_bodies.dispatch(pass, bodies),
            Stage::GatherAttributes => program.gather_attributes(pass, slots),
            Stage::Finish => kernels.finish.dispatch(pass, each_slot),
            Stage::Resume => kernels.resume.dispatch(pass, each_slot),
            Stage::Heat => kernels.exchange_heat.dispatch(pass, each_slot),
            Stage::Phase => {
                for kernel in [
                    &kernels.start_clusters,
                    &kernels.link_clusters,
                    &kernels.sum_clusters,
                    &kernels.change_phase,
                ] {
                    kernel.dispatch(pass, each_slot);
                }
            }
            Stage::Skip => kernels.skip.dispatch(pass, each_slot),
            Stage::Probes => kernels.probe.dispatch(pass, each_slot),
        }
    }
}

impl GpuWater {
    /// Runs the kernels of every tick on no particles, since a driver finishes loading each at its first use.
    pub(super) fn warm_up(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.device.write_once(encoder, &[(&self.buffers.params, 0, bytes_of(&Params::default()))])?;
        let (it, pass) = (&self.bound, &mut encoder.begin_compute_pass(&Default::default()));
        let sort = [&it.sort_count, &it.total_spans, &it.scan_spans, &it.sort_deal, &it.sort_move];
        let pairs = [&it.search, &it.density, &it.density_viscous, &it.forces, &it.forces_viscous];
        let rest = [&it.begin, &it.wall_densities, &it.integrate, &it.integrate_plain, &it.finish];
        let surveys =
            [&it.make_room, &it.clear_blocks, &it.survey, &it.survey_plain, &it.link_blocks, &it.hide_nodes];
        let solver = [
            &it.assemble,
            &it.start_solver,
            &it.multiply,
            &it.advance,
            &it.find_gradients,
            &it.apply_pressure,
        ];
        sort.into_iter()
            .chain(pairs)
            .chain(rest)
            .chain(surveys)
            .chain(solver)
            .for_each(|kernel| kernel.dispatch(pass, [1; 3]));
        Ok(())
    }
}
