//! The one place that submits to a GPU and waits for it.

use std::{
    collections::VecDeque,
    panic::{self, AssertUnwindSafe},
    time::{Duration, Instant},
};

use crate::{
    backend::{Driver, Step, gpu::Parts},
    device::Gpu,
    error::{Error, Result},
};

/// A wait may spin for this long first, since a thread that has slept takes a good part of a tick to get going.
const SPIN: Duration = Duration::from_millis(4);

const IS_ON_GPU: &str = "only a driver on a GPU has a submitter";

pub struct Submitter {
    gpu: Gpu,
    pub is_spinning: bool,
    /// The ticks that may not have reported, oldest first.
    ticks: VecDeque<wgpu::SubmissionIndex>,
}

impl Submitter {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), is_spinning: false, ticks: VecDeque::new() }
    }

    pub fn submit(&self, driver: &mut Driver) -> Option<wgpu::SubmissionIndex> {
        driver.submit(self.gpu.queue())
    }

    pub fn step(&mut self, driver: &mut Driver) -> Result<Step> {
        self.ticks.drain(..self.ticks.len().saturating_sub(driver.world().report_lag() as usize));
        let is_idle = driver.world().state.has_reported();
        let mut send = |encoder: wgpu::CommandEncoder| _ = self.gpu.queue().submit([encoder.finish()]);
        let (water, encoder) = driver.as_gpu().expect(IS_ON_GPU);
        let step = water.step_with(encoder, Parts { work: &mut 0, is_idle, hand_on: Some(&mut send) });
        self.ticks.extend(self.submit(driver));
        step
    }

    pub fn preload(&mut self, driver: &mut Driver) -> Result<()> {
        let (water, encoder) = driver.as_gpu().expect(IS_ON_GPU);
        let preloaded = water.preload(encoder);
        self.submit(driver);
        preloaded?;
        self.poll(driver, wgpu::PollType::wait_indefinitely())
    }

    /// Another thread that polls the same device may be the one that runs the callbacks, so they can lag the end
    /// of a wait.
    pub fn until<T>(
        &mut self,
        driver: &mut Driver,
        mut ready: impl FnMut(&mut Driver) -> Option<T>,
    ) -> Result<T> {
        for encoder in driver.take_encoders() {
            // What was recorded for a lost device is invalid, and submitting it would report that instead.
            driver.device().expect(IS_ON_GPU).check_alive()?;
            self.gpu.queue().submit([encoder.finish()]);
        }
        let start = Instant::now();
        loop {
            if let Some(value) = ready(driver) {
                return self.gpu.check().map(|()| value);
            }
            // A software driver needs the core. A wait with a timeout can panic if other threads poll.
            let how = match self.is_spinning && !self.gpu.is_software() && start.elapsed() < SPIN {
                true => wgpu::PollType::Poll,
                false => wgpu::PollType::Wait { submission_index: self.ticks.pop_front(), timeout: None },
            };
            self.poll(driver, how)?;
        }
    }

    fn poll(&self, driver: &Driver, how: wgpu::PollType) -> Result<()> {
        let device = driver.device().expect(IS_ON_GPU);
        self.gpu.check()?;
        device.check_alive()?;
        // wgpu panics if the device is lost meanwhile.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| device.raw.poll(how)));
        self.gpu.check()?;
        let polled = polled.unwrap_or_else(|other| panic::resume_unwind(other));
        polled.map_err(|cause| Error::Device(cause.to_string()))?;
        device.check()
    }
}
