//! One tick: the plan up, its stages in order, the readback down.

use std::mem;

use bytemuck::{bytes_of, cast_slice, pod_collect_to_vec, pod_read_unaligned};

use super::{
    GpuWater,
    buffers::census_bytes,
    recorder::{Parts, Recorder},
    rows,
    stages::Dispatcher,
};
use crate::{
    coupling::Proxy,
    device::{UNIFORM_STRIDE, bytes},
    error::Result,
    ice::PhaseChange,
    params::Params,
    particles::Statistics,
    sleep::{Cell, census::CENSUS_WORDS, collect::Collected},
    step::Stage,
};

impl GpuWater {
    pub(super) fn record_tick(&mut self, encoder: &mut wgpu::CommandEncoder, parts: Parts) -> Result<()> {
        self.device.expect_submission(encoder);
        self.fit_slots(encoder, self.plan.params.slots)?;
        self.plan.params.list_blocks = self.list_blocks;
        if self.buffers.fit(&self.device, encoder, &self.plan)? {
            self.pipelines.unbind();
            self.program.unbind();
        }
        let (program, solver, plan) = self.program();
        program.prepare(
            solver,
            encoder,
            plan.custom.as_ref(),
            (&plan.params, plan.schedule.substeps, &plan.arriving_rows),
        )?;
        self.upload_plan(encoder)?;
        self.record_stages(encoder, parts);
        self.download_readback(encoder);
        self.held = self.plan.params.slots;
        Ok(())
    }

    fn upload_plan(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Self { buffers, plan, .. } = self;
        let (words, generation) = plan.meshes.contents();
        let (had, had_generation) = mem::replace(&mut self.meshes_sent, (words.len(), generation));
        let sent = if had_generation == generation { had } else { 0 };
        let preloaded = mem::take(&mut self.preloaded) * u32::from(plan.params.first_new == 0);
        let woken = mem::take(&mut plan.woken.sleepers);
        let ends = Vec::from_iter(woken.iter().scan(0, |end, sleeper| {
            *end += sleeper.island.records.len();
            Some(*end)
        }));
        let (spawned, woken_count) = (&plan.spawned[preloaded as usize..], ends.last().copied().unwrap_or(0));
        let record = |index: usize| match ends.partition_point(|&end| end <= index) {
            nth if nth < woken.len() => {
                woken[nth].record(index + woken[nth].island.records.len() - ends[nth])
            }
            _ => spawned[index - woken_count],
        };
        let arrivals = ((woken_count + spawned.len()) as u32, record);
        rows::write(
            &self.device,
            encoder,
            buffers,
            arrivals,
            plan.params.first_woken + preloaded..plan.params.slots,
        )?;
        let mut writes = vec![
            (&buffers.params, 0, bytes_of(&plan.params)),
            (&buffers.liquid_pairs, 0, cast_slice(&plan.liquid_pairs)),
            (&buffers.neighbour_grid, 0, bytes_of(&plan.grid)),
            (&buffers.statistics, 0, bytes_of(&Statistics::EMPTY)),
            (&buffers.meshes, 16 * sent as u64, cast_slice(&words[sent..])),
            (&buffers.colliders, 0, cast_slice(&plan.bvh.nodes)),
            (&buffers.bodies, 0, cast_slice(&plan.bodies.list)),
            (&buffers.sample_runs, 0, cast_slice(&plan.sample_runs)),
            (&buffers.drains, 0, cast_slice(&plan.drains)),
            (&buffers.pauses, 0, cast_slice(&plan.pauses)),
            (&buffers.force_fields, 0, cast_slice(&plan.force_fields)),
            (&buffers.heat_zones, 0, cast_slice(&plan.heat_zones)),
            (&buffers.probes, 0, cast_slice(&plan.probes.list)),
            (&buffers.answers, 0, cast_slice(&plan.probes.initial)),
            (&buffers.cell_boxes, 0, cast_slice(&plan.cell_boxes)),
            (&buffers.assignments, 0, cast_slice(&plan.assignments)),
        ];
        let weights = (0..).zip(plan.schedule.super_steps.weights());
        writes.extend(
            weights.map(|(pass, weight)| (&buffers.diffusion, pass * UNIFORM_STRIDE, bytes_of(weight))),
        );
        self.device.write(encoder, &writes)?;
        if plan.params.max_cells > 0 {
            encoder.clear_buffer(&buffers.census_table, 0, Some(census_bytes(plan.params.max_cells)));
        }
        if plan.probes.words > 0 && plan.probes.initial.is_empty() {
            encoder.clear_buffer(&buffers.answers, 0, None);
        }
        if !plan.bodies.list.is_empty() {
            let length = buffers.proxies.size().min(buffers.last_proxies.size());
            encoder.copy_buffer_to_buffer(&buffers.proxies, 0, &buffers.last_proxies, 0, length);
        }
        Ok(())
    }

    fn record_stages(&mut self, encoder: &mut wgpu::CommandEncoder, mut parts: Parts) {
        let Self { plan, pipelines, buffers, program, .. } = self;
        // An app that never makes water compiles nothing.
        if plan.is_skipped {
            return;
        }
        let (dispatcher, is_plain) = (Dispatcher { plan, pipelines, buffers, program }, plan.is_plain());
        let mut recorder = Recorder::new(encoder, self.timer.as_mut());
        for &stage in plan.stages.iter().filter(|&&stage| stage != Stage::WallDensity { is_stale: false }) {
            // An idle device starts on the neighbours while the pressure is recorded.
            let is_early =
                matches!(stage, Stage::Assemble | Stage::Density { .. }) && mem::take(&mut parts.is_idle);
            recorder.make_room(&self.device, &mut parts, plan.params.slots, is_early);
            dispatcher.run(stage, is_plain, recorder.pass(stage.name(plan)));
        }
        recorder.end(&self.device);
    }

    fn download_readback(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Self { buffers, plan, .. } = self;
        let (Some(reply), mut readback) = (plan.reply.take(), mem::take(&mut plan.readback)) else { return };
        let [sums, added] = self.program.reported().unwrap_or([(&buffers.statistics, 0, 0); 2]);
        let reads = [
            (&buffers.statistics, 0, bytes::<Statistics>(1_u32)),
            (&buffers.proxies, 0, bytes::<Proxy>(plan.params.body_count)),
            (&buffers.answers, 0, bytes::<i32>(plan.probes.words)),
            (&buffers.phase_changes, 0, bytes::<PhaseChange>(plan.params.max_changes)),
            sums,
            added,
            (
                &buffers.census_table,
                0,
                if plan.params.max_cells > 0 { census_bytes(plan.params.max_cells) } else { 0 },
            ),
            (&buffers.outbox, 0, bytes::<u32>(plan.params.outbox_rows) * u64::from(plan.params.outbox_words)),
        ];
        let Params { cell_bits, outbox_words, outbox_rows, max_cells, .. } = plan.params;
        let program = plan.custom.as_ref().map(|inputs| inputs.program.clone());
        self.device.read(
            encoder,
            reads,
            move |[statistics, proxies, answers, changes, sums, added, census, outbox]| {
                readback.statistics = pod_read_unaligned(statistics);
                readback.proxies = pod_collect_to_vec(proxies);
                readback.answers = pod_collect_to_vec(answers);
                let changes =
                    changes.chunks_exact(size_of::<PhaseChange>()).take(readback.statistics.changes as usize);
                readback.changes = changes.map(pod_read_unaligned).collect();
                readback.cells.clear();
                if readback.statistics.cells <= max_cells {
                    let entries = census
                        .as_chunks::<{ 4 * CENSUS_WORDS as usize }>()
                        .0
                        .iter()
                        .filter(|entry| entry[..4] != [0; 4]);
                    readback.cells.extend(entries.map(|entry| Cell::from_words(pod_read_unaligned(entry))));
                    readback.cells.sort_unstable_by_key(|cell| cell.key(cell_bits));
                } else {
                    // How far the count ran over is chance.
                    readback.statistics.cells = u32::MAX;
                }
                let rows =
                    Some(readback.statistics.collected).filter(|&rows| rows <= outbox_rows).unwrap_or(0);
                let extras = || program.as_ref().map(|it| it.blank_extras()).unwrap_or_default();
                readback.collected = (outbox_words > 0)
                    .then(|| Collected::from_outbox(outbox, (rows, outbox_words), extras()).into());
                readback.custom = program.map(|it| it.read_results(sums, added)).unwrap_or_default();
                reply.send(readback);
            },
        );
    }
}
