//! The draw buffers: one of the water that is awake, and one of all.

use std::sync::{Mutex, OnceLock, PoisonError};

use bytemuck::{bytes_of, cast_slice};

use super::{GpuWater, buffers::Buffers, kernels::Name};
use crate::{
    device::{STORAGE, bytes, largest_buffer},
    dispatch::groups_for,
    error::Result,
    particles::DrawParticle,
    pending::Pending,
    sleep::SleepingWater,
};

/// Sleeping water goes up this many particles at a time.
const BATCH: usize = 1 << 16;

/// A buffer, with the id of each body of water in it and where that starts.
type LaidOut = (wgpu::Buffer, Vec<(u64, u32)>);

/// The sleeping water, and then the rest. It takes no memory until a host asks for it.
#[derive(Default)]
pub struct AllDrawn {
    /// Set only while the world cannot change.
    lent: OnceLock<wgpu::Buffer>,
    kept: Mutex<Option<LaidOut>>,
}

impl AllDrawn {
    /// To be called before the sleepers may change.
    pub fn take_back(&mut self) {
        self.lent.take();
    }

    pub fn bytes(&self) -> u64 {
        self.kept
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map_or(0, |(buffer, _)| buffer.size())
    }
}

fn row_at(index: u32) -> u64 {
    DrawParticle::HEADER_BYTES + bytes::<DrawParticle>(index)
}

impl GpuWater {
    /// Fills the [draw buffer](DrawParticle) with the particles as they were `blend` of the way (0 to
    /// 1) through the last tick. Returns it, with an upper bound on its count.
    ///
    /// Sleeping water takes 48 bytes a particle there, as far as the device's largest buffer goes. For a level of it, draw
    /// the [`awake_buffer`](Self::awake_buffer) and the [sleeping water](crate::World::sleeping_water) apart.
    pub fn draw_buffer(&self, encoder: &mut wgpu::CommandEncoder, blend: f32) -> (&wgpu::Buffer, u32) {
        let mut room = ((largest_buffer(&self.device.raw) - row_at(0)) / bytes::<DrawParticle>(1_u32))
            .saturating_sub(self.buffers.capacity());
        let fits =
            |water: &SleepingWater| room.checked_sub(water.count().into()).map(|left| room = left).is_some();
        let sleeping = Vec::from_iter(self.world.sleeping_water().filter(fits));
        let mut kept = self.all_drawn.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let laid_out =
            if sleeping.is_empty() { None } else { self.lay_out(encoder, &sleeping, kept.take()).ok() };
        *kept = laid_out;
        let Some((all, _)) = &*kept else { return self.awake_buffer(encoder, blend) };
        let asleep = sleeping.iter().map(SleepingWater::count).sum();
        let (drawn, awake) = self.export(encoder, blend, asleep);
        encoder.copy_buffer_to_buffer(drawn, 0, all, 0, row_at(0));
        encoder.copy_buffer_to_buffer(drawn, row_at(0), all, row_at(asleep), bytes::<DrawParticle>(awake));
        (self.all_drawn.lent.get_or_init(|| all.clone()), asleep + awake)
    }

    /// A buffer that starts with this water. Only what the `last` one lacks is sent.
    fn lay_out(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        sleeping: &[SleepingWater],
        last: Option<LaidOut>,
    ) -> Result<LaidOut> {
        let mut end = 0;
        let places = Vec::from_iter(sleeping.iter().map(|water| {
            end += water.count();
            (water.id(), end - water.count())
        }));
        let last = match last {
            Some((buffer, had)) if had == places && buffer.size() >= row_at(end + self.held) => {
                return Ok((buffer, had));
            }
            last => last,
        };
        let size = row_at(end + (2 * self.held + 1024).min(self.buffers.capacity() as u32));
        let buffer = self.device.allocate(|| self.device.buffer("all drawn", STORAGE, size))?;
        for (water, &(id, first)) in sleeping.iter().zip(&places) {
            if let Some((old, start)) =
                last.as_ref().and_then(|(old, had)| Some((old, had.iter().find(|it| it.0 == id)?.1)))
            {
                encoder.copy_buffer_to_buffer(
                    old,
                    row_at(start),
                    &buffer,
                    row_at(first),
                    bytes::<DrawParticle>(water.count()),
                );
                continue;
            }
            let mut particles = water.draw_particles();
            for start in (first..first + water.count()).step_by(BATCH) {
                let batch = Vec::from_iter(particles.by_ref().take(BATCH));
                self.device.write_once(encoder, &[(&buffer, row_at(start), cast_slice(&batch))])?;
            }
        }
        Ok((buffer, places))
    }

    /// The same as [`draw_buffer`](Self::draw_buffer) without the [sleeping water](crate::World::sleeping_water).
    pub fn awake_buffer(&self, encoder: &mut wgpu::CommandEncoder, blend: f32) -> (&wgpu::Buffer, u32) {
        self.export(encoder, blend, 0)
    }

    /// The buffer's count includes so many `more`.
    fn export(&self, encoder: &mut wgpu::CommandEncoder, blend: f32, more: u32) -> (&wgpu::Buffer, u32) {
        let (scale, Buffers { request, drawn, .. }) = (self.world.config.scale, &self.buffers);
        let numbers = [blend, scale.spacing(), scale.spacing() / scale.units_per_spacing()].map(f32::to_bits);
        let shift = self.world.state.streaming.shift.as_uvec3();
        let words = [numbers[0], numbers[1], numbers[2], self.held, shift.x, shift.y, shift.z, more];
        let asked = [bytes_of(&words), bytes_of(&self.world.settings().phases())].concat();
        // A device that has failed draws nothing, and the next step says why.
        if self
            .device
            .write(encoder, &[(request, 0, &asked), (drawn, 0, bytes_of(&[more, 0, 0, 0]))])
            .is_err()
        {
            return (drawn, 0);
        }
        if self.held > 0 {
            let export = self.pipelines.get(Name::ExportDrawn, &self.buffers);
            export.dispatch(&mut encoder.begin_compute_pass(&Default::default()), groups_for(self.held));
        }
        self.program.tint(&self.device, encoder, self.held);
        (drawn, self.held)
    }

    pub(in crate::backend) fn request_draw_particles(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        blend: f32,
    ) -> Pending<Vec<DrawParticle>> {
        let ((buffer, at_most), (pending, deliver)) = (self.awake_buffer(encoder, blend), Pending::channel());
        let sleeping = Vec::from_iter(self.world.sleeping_water());
        let reads = [(buffer, 0, 4), (buffer, row_at(0), bytes::<DrawParticle>(at_most))];
        self.device.read_bulk(encoder, reads, move |[count, rows]| {
            let mut particles: Vec<DrawParticle> = bytemuck::pod_collect_to_vec(rows);
            particles.truncate(bytemuck::pod_read_unaligned::<u32>(count) as usize);
            particles.extend(sleeping.iter().flat_map(SleepingWater::draw_particles));
            deliver(particles);
        });
        pending
    }
}
