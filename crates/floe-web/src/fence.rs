//! Tells when a device has done what it was given.

use floe::Gpu;
use futures_channel::oneshot;

pub struct Fence {
    index: wgpu::SubmissionIndex,
    done: oneshot::Receiver<()>,
}

impl Fence {
    /// Stands behind all that has been submitted.
    pub fn new(gpu: &Gpu) -> Self {
        let index = gpu.queue().submit([]);
        let (sender, done) = oneshot::channel();
        gpu.queue().on_submitted_work_done(move || _ = sender.send(()));
        Self { index, done }
    }

    /// A browser goes on with the page meanwhile, and ignores the poll.
    pub async fn wait(self, gpu: &Gpu) -> anyhow::Result<()> {
        gpu.device().poll(wgpu::PollType::Wait { submission_index: Some(self.index), timeout: None })?;
        self.done.await?;
        Ok(gpu.check()?)
    }
}
