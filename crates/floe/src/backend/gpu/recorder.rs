//! Records a tick's stages into one compute pass, or into a timed pass each, and cuts a long tick into parts.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use floe_gpu::PassTimer;

use crate::device::Device;

pub struct Timer {
    passes: PassTimer,
    totals: Arc<Mutex<Vec<(&'static str, Duration)>>>,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<Self> {
        Some(Self {
            passes: PassTimer::new(device, queue, wgpu::QUERY_SET_MAX_QUERIES / 2)?,
            totals: Arc::default(),
        })
    }

    pub fn totals(&self) -> Vec<(&'static str, Duration)> {
        self.totals.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The most work in one submission. At 0.4 ns for each, a large card takes 12 ms over it, and one that is a hundred times
/// slower stays within the 2 s of Windows' watchdog.
const MAX_WORK: u64 = 30_000_000;

/// How a tick is cut into submissions.
pub struct Parts<'a> {
    /// What the encoder holds: the particles, added up over the stages.
    pub work: &'a mut u64,
    /// Whether the device waits, and so should start before all of the tick is recorded.
    pub is_idle: bool,
    /// Takes each encoder that is full. Without it a part is only a pass, which wgpu gives a command buffer.
    pub hand_on: Option<&'a mut dyn FnMut(wgpu::CommandEncoder)>,
}

pub struct Recorder<'a> {
    encoder: &'a mut wgpu::CommandEncoder,
    timer: Option<&'a mut Timer>,
    pass: Option<wgpu::ComputePass<'static>>,
}

impl<'a> Recorder<'a> {
    pub fn new(encoder: &'a mut wgpu::CommandEncoder, timer: Option<&'a mut Timer>) -> Self {
        Self { encoder, timer, pass: None }
    }

    /// The pass to record the stage of this name into.
    pub fn pass(&mut self, name: &'static str) -> &mut wgpu::ComputePass<'static> {
        if self.timer.is_some() {
            self.pass = None;
        }
        self.pass.get_or_insert_with(|| {
            let timestamp_writes = self.timer.as_mut().and_then(|timer| timer.passes.compute_pass(name));
            let descriptor = wgpu::ComputePassDescriptor { label: Some("floe"), timestamp_writes };
            self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
        })
    }

    /// Makes room for a stage over so many particles.
    pub fn make_room(&mut self, device: &Device, parts: &mut Parts, particles: u32, must_cut: bool) {
        if must_cut || *parts.work + u64::from(particles) > MAX_WORK {
            (self.pass, *parts.work) = (None, 0);
            if let Some(hand_on) = &mut parts.hand_on {
                hand_on(std::mem::replace(self.encoder, device.encoder()));
                device.expect_submission(self.encoder);
            }
        }
        *parts.work += u64::from(particles);
    }

    pub fn end(self, device: &Device) {
        let Self { encoder, timer, pass } = self;
        drop(pass);
        let Some(timer) = timer else { return };
        let ((timestamps, passes), totals) = (timer.passes.resolve(encoder), timer.totals.clone());
        device.read(encoder, [(timestamps, 0, passes.bytes())], move |[bytes]| {
            passes.add_to(&mut totals.lock().unwrap_or_else(PoisonError::into_inner), bytes);
        });
    }
}
