//! Records a tick's stages into one compute pass, or into a timed pass each.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use wgpu::BufferUsages as Usage;

use super::{buffers, download::Downloads};
use crate::profile::Profile;

/// Timestamps around each stage.
pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    nanoseconds_per_count: f32,
    profile: Arc<Mutex<Profile>>,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<Self> {
        let (ty, count) = (wgpu::QueryType::Timestamp, wgpu::QUERY_SET_MAX_QUERIES);
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count }),
            resolved: buffers::create(
                device,
                "timestamps",
                Usage::QUERY_RESOLVE | Usage::COPY_SRC,
                8 * u64::from(count),
            ),
            nanoseconds_per_count: queue.get_timestamp_period(),
            profile: Arc::new(Mutex::new(Profile::new(true))),
        })
    }

    pub fn totals(&self) -> Vec<(&'static str, Duration)> {
        self.profile.lock().unwrap_or_else(PoisonError::into_inner).totals()
    }
}

/// Submits what an encoder holds, and leaves a new one in its place.
pub type SendEarly<'a> = &'a mut dyn FnMut(&mut wgpu::CommandEncoder);

pub struct Recorder<'a> {
    encoder: &'a mut wgpu::CommandEncoder,
    timer: Option<&'a Timer>,
    pass: Option<wgpu::ComputePass<'static>>,
    timed: Vec<&'static str>,
}

impl<'a> Recorder<'a> {
    pub fn new(encoder: &'a mut wgpu::CommandEncoder, timer: Option<&'a Timer>) -> Self {
        Self { encoder, timer, pass: None, timed: Vec::new() }
    }

    /// The pass to record this stage into.
    pub fn stage(&mut self, name: &'static str) -> &mut wgpu::ComputePass<'static> {
        let first = 2 * self.timed.len() as u32;
        let timestamp_writes = self.timer.filter(|_| first < wgpu::QUERY_SET_MAX_QUERIES).map(|timer| {
            self.pass = None;
            self.timed.push(name);
            wgpu::ComputePassTimestampWrites {
                query_set: &timer.queries,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("floe"), timestamp_writes };
        self.pass.get_or_insert_with(|| self.encoder.begin_compute_pass(&descriptor).forget_lifetime())
    }

    pub fn send(&mut self, early: SendEarly) {
        self.pass = None;
        early(self.encoder);
    }

    pub fn end(self, device: &wgpu::Device, downloads: &Downloads) {
        let Self { encoder, timer, pass, timed } = self;
        drop(pass);
        let Some(timer) = timer else { return };
        encoder.resolve_query_set(&timer.queries, 0..2 * timed.len() as u32, &timer.resolved, 0);
        let (profile, period) = (timer.profile.clone(), f64::from(timer.nanoseconds_per_count));
        downloads.read(device, encoder, [(&timer.resolved, 16 * timed.len() as u64)], move |[bytes]| {
            let mut profile = profile.lock().unwrap_or_else(PoisonError::into_inner);
            for (name, [start, end]) in
                timed.into_iter().zip(bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(bytes))
            {
                profile.add(name, Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64));
            }
        });
    }
}
