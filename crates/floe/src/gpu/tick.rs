//! One tick: inputs up, the stages in order, the outcome back.

use std::mem;

use bytemuck::{bytes_of, cast_slice, pod_collect_to_vec, pod_read_unaligned};

use super::{
    GpuWater,
    buffers::{UNIFORM_STRIDE, bytes, reserve},
    constants::{BODY_GROUPS, GROUP, SCAN_SPAN, SHORE_GROUPS, SUM_COPIES},
    rows::Rows,
    stages::thick_passes,
    timer::{Recorder, SendEarly},
    upload::upload,
};
use crate::{
    Result,
    solver::{Body, Drift, Params, Solid, Sums, Tally, heat::Change},
};

impl GpuWater {
    pub(super) fn record_tick(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        early: Option<SendEarly>,
    ) -> Result<()> {
        self.plan.params.list_blocks = self.list_blocks;
        self.make_room(encoder)?;
        self.prepare_custom(encoder)?;
        self.upload_plan(encoder)?;
        let (mut recorder, slots) = (Recorder::new(encoder, self.timer.as_ref()), self.plan.params.slots);
        if self.plan.is_skipped {
            self.stages.doze.over(recorder.stage("begin"), slots);
        } else {
            self.record_stages(&mut recorder, early);
        }
        if !self.plan.zones.probes.is_empty() {
            self.stages.probes.over(recorder.stage("probes"), slots);
        }
        recorder.end(&self.device, &self.downloads);
        self.download_outcome(encoder);
        self.held = self.plan.params.slots;
        Ok(())
    }

    fn record_stages(&self, recorder: &mut Recorder, mut early: Option<SendEarly>) {
        let Self { plan, stages, thick, .. } = self;
        let (slots, spans) = (plan.params.slots, (plan.params.grid.mask + 1) / SCAN_SPAN);
        let mut custom = self.custom.recording(plan);
        let has_free_ice = plan.has_free_ice();
        // Only the device knows how many particles are on the shore; its threads take turns.
        let shore_groups = slots.div_ceil(GROUP).min(SHORE_GROUPS);
        let shore = if plan.is_plain() { &stages.shore_plain } else { &stages.shore };
        let body_groups = plan.params.body_count.min(BODY_GROUPS);
        if !plan.bodies.is_empty() {
            stages.bodies_begin.groups(recorder.stage("bodies"), body_groups);
        }
        if !plan.assignments.is_empty() {
            stages.ice_assign.over(recorder.stage("ice"), slots);
        }
        stages.begin.over(recorder.stage("begin"), slots);
        custom.begin(recorder);
        if has_free_ice {
            stages.ice_carry.over(recorder.stage("ice"), slots);
        }
        for (window, substeps) in plan.schedule.windows().enumerate() {
            let sort = recorder.stage("sort");
            stages.sort_count.over(sort, slots);
            stages.sort_total.groups(sort, spans);
            stages.sort_scan.groups(sort, spans);
            stages.sort_deal.over(sort, slots);
            stages.sort_move.over(sort, slots);
            stages.search.over(recorder.stage("search"), slots);
            stages.lookout.over(recorder.stage("lookout"), slots);
            for left in (0..substeps).rev() {
                custom.substep(recorder);
                // Among still solids, each substep leaves the walls' density for the next.
                if !plan.bodies.is_empty() || (window, left + 1) == (0, substeps) {
                    stages.shore_density.groups(recorder.stage("shore_density"), shore_groups);
                }
                for pass in plan.schedule.thick.passes() {
                    thick[pass].over(recorder.stage("thick"), slots);
                }
                if plan.params.tension_kick > 0.0 {
                    let tension = recorder.stage("tension");
                    stages.tension_normals.over(tension, slots);
                    stages.tension_pull.over(tension, slots);
                }
                let (density, forces) = match plan.schedule.is_viscous(left) {
                    true => (&stages.density_viscous, &stages.forces_viscous),
                    false => (&stages.density, &stages.forces),
                };
                density.over(recorder.stage("density"), slots);
                forces.over(recorder.stage("forces"), slots);
                shore.groups(recorder.stage("shore"), shore_groups);
                if !plan.bodies.is_empty() {
                    stages.bodies_advance.groups(recorder.stage("bodies"), body_groups);
                }
                if has_free_ice {
                    stages.ice_carry.over(recorder.stage("ice"), slots);
                }
            }
            if let Some(early) = early.take() {
                recorder.send(early);
            }
        }
        if plan.needs_confining() {
            stages.confine.over(recorder.stage("ice"), slots);
        }
        custom.finish(recorder);
        stages.finish.over(recorder.stage("finish"), slots);
        if plan.has_heat {
            let heat = recorder.stage("heat");
            stages.heat.over(heat, slots);
            stages.phase.over(heat, slots);
        }
    }

    /// Runs the kernels of every tick on no particles, since a driver finishes loading each at its first use.
    pub(super) fn warm_up(&self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        upload(&self.device, encoder, &[(&self.buffers.params, 0, bytes_of(&Params::default()))])?;
        let (stages, pass) = (&self.stages, &mut encoder.begin_compute_pass(&Default::default()));
        let sort =
            [&stages.sort_count, &stages.sort_total, &stages.sort_scan, &stages.sort_deal, &stages.sort_move];
        let pairs = [
            &stages.search,
            &stages.density,
            &stages.density_viscous,
            &stages.forces,
            &stages.forces_viscous,
        ];
        let rest = [&stages.begin, &stages.shore_density, &stages.shore, &stages.shore_plain, &stages.finish];
        sort.into_iter().chain(pairs).chain(rest).for_each(|kernel| kernel.groups(pass, 1));
        Ok(())
    }

    fn make_room(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Self { device, buffers, plan, .. } = self;
        let bodies = u64::from(plan.params.body_count);
        let mut has_grown = bodies > 0 && buffers.reserve_sightings(device)?;
        for (buffer, size) in [
            (&mut buffers.solids, bytes::<Solid>(plan.params.sealed_end.into())),
            (&mut buffers.meshes, size_of_val(plan.obstacles.meshes.contents().0) as u64),
            (&mut buffers.bodies, bytes::<Body>(bodies)),
            (&mut buffers.drifts, bytes::<Drift>(bodies)),
            (&mut buffers.last_drifts, bytes::<Drift>(bodies)),
            (&mut buffers.answers, bytes::<i32>(plan.answer_words.into())),
            (&mut buffers.sums, bytes::<Sums>(bodies * u64::from(SUM_COPIES))),
        ] {
            has_grown |= reserve(device, encoder, buffer, size)?;
        }
        if has_grown {
            self.stages = self.kernels.bind(device, buffers);
            self.custom.unbind();
        }
        if self.thick.is_empty() && !plan.schedule.thick.weights().is_empty() {
            self.thick = thick_passes(device, buffers);
        }
        Ok(())
    }

    fn upload_plan(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Self { buffers, plan, .. } = self;
        let (words, generation) = plan.obstacles.meshes.contents();
        let (had, had_generation) = mem::replace(&mut self.meshes_sent, (words.len(), generation));
        let sent = if had_generation == generation { had } else { 0 };
        let preloaded = mem::take(&mut self.preloaded);
        let slots = plan.params.first_arrival + preloaded..plan.params.slots;
        Rows::write(&self.device, encoder, buffers, &plan.arrivals[preloaded as usize..], slots)?;
        let mut writes = vec![
            (&buffers.params, 0, bytes_of(&plan.params)),
            (&buffers.tally, 0, bytes_of(&Tally::EMPTY)),
            (&buffers.meshes, 16 * sent as u64, cast_slice(&words[sent..])),
            (&buffers.other_traits, 0, cast_slice(&plan.assignments)),
            (&buffers.bodies, 0, cast_slice(&plan.bodies)),
        ];
        let mut end = 0;
        for solids in plan.solids() {
            writes.push((&buffers.solids, end, cast_slice(solids)));
            end += size_of_val(solids) as u64;
        }
        let weights = (0..).zip(plan.schedule.thick.weights());
        writes.extend(
            weights.map(|(pass, weight)| (&buffers.diffusion, pass * UNIFORM_STRIDE, bytes_of(weight))),
        );
        self.uploads.write(&self.device, encoder, &writes)?;
        if plan.answer_words > 0 {
            encoder.clear_buffer(&buffers.answers, 0, None);
        }
        if !plan.bodies.is_empty() {
            let length = buffers.drifts.size().min(buffers.last_drifts.size());
            encoder.copy_buffer_to_buffer(&buffers.drifts, 0, &buffers.last_drifts, 0, length);
        }
        Ok(())
    }

    fn download_outcome(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Self { buffers, plan, .. } = self;
        let (Some(mailbox), mut outcome) = (plan.mailbox.take(), mem::take(&mut plan.outcome)) else {
            return;
        };
        let reads = [
            (&buffers.tally, bytes::<Tally>(1)),
            (&buffers.drifts, bytes::<Drift>(plan.bodies.len() as u64)),
            (&buffers.answers, bytes::<i32>(plan.answer_words.into())),
            (&buffers.other_traits, bytes::<Change>(plan.params.most_changes.into())),
            self.custom.reported().unwrap_or((&buffers.tally, 0)),
        ];
        let program = plan.custom.as_ref().map(|inputs| inputs.program.clone());
        self.downloads.read(&self.device, encoder, reads, move |[tally, drifts, answers, changes, sums]| {
            outcome.custom = program.map(|it| it.results(&pod_collect_to_vec(sums))).unwrap_or_default();
            outcome.tally = pod_read_unaligned(tally);
            outcome.drifts = pod_collect_to_vec(drifts);
            outcome.answers = pod_collect_to_vec(answers);
            outcome.changes =
                pod_collect_to_vec(&changes[..bytes::<Change>(outcome.tally.changed.into()) as usize]);
            mailbox.post(outcome);
        });
    }
}
