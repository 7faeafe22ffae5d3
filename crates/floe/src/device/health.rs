//! Notices a lost or full device. Its callbacks belong to the host, so Floe goes by how its own requests fare.

use std::{
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    task::{Context, Poll, Waker},
};

use super::{Device, Spares};
use crate::error::{Error, Result};

/// Clones share it.
#[derive(Clone)]
pub(super) struct Health {
    failure: Arc<OnceLock<&'static str>>,
    /// Why some work that the host counts on never reached a device that is sound.
    incomplete: Arc<Mutex<Option<String>>>,
    /// Tiny buffers for [`Device::check_alive`].
    heartbeats: Spares,
}

impl Health {
    pub fn new() -> Self {
        Self { failure: Arc::default(), incomplete: Arc::default(), heartbeats: Spares::small() }
    }

    fn incomplete(&self) -> MutexGuard<'_, Option<String>> {
        self.incomplete.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_failed_read(&self) {
        self.failure.get_or_init(|| "a report did not come back, as the device was lost or is out of memory");
    }
}

/// Travels with an encoder, and is emptied when that has run.
struct Receipt(Option<Health>);

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(health) = &self.0 {
            health
                .incomplete()
                .get_or_insert_with(|| "an encoder that it had recorded into was never submitted".into());
        }
    }
}

impl Device {
    /// Has [`check_complete`](Self::check_complete) fail if this encoder is dropped.
    pub fn expect_submission(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut receipt = Receipt(Some(self.health.clone()));
        encoder.on_submitted_work_done(move || {
            let receipt = &mut receipt;
            receipt.0 = None;
        });
    }

    pub fn note_incomplete(&self, cause: &Error) {
        self.health.incomplete().get_or_insert_with(|| cause.to_string());
    }

    /// Fails if the device lacks some work, until [`take_incomplete`](Self::take_incomplete).
    pub fn check_complete(&self) -> Result<()> {
        let lost =
            |why| Err(Error::Device(format!("the water is lost until a restore or a reset, since {why}")));
        self.health.incomplete().as_ref().map_or(Ok(()), lost)
    }

    pub fn take_incomplete(&self) -> bool {
        self.health.incomplete().take().is_some()
    }

    /// Fails once any mapping has.
    pub fn check(&self) -> Result<()> {
        self.health.failure.get().map_or(Ok(()), |&why| Err(Error::Device(why.into())))
    }

    /// Asks for a mapping first. A live device grants it at some later poll, and a lost one refuses at once.
    pub fn check_alive(&self) -> Result<()> {
        self.check()?;
        let beat = self.health.heartbeats.take(4);
        let beat = beat.unwrap_or_else(|| self.buffer("heartbeat", wgpu::BufferUsages::MAP_READ, 4));
        let (health, mapped) = (self.health.clone(), beat.clone());
        beat.map_async(wgpu::MapMode::Read, .., move |result| match result {
            Ok(()) => {
                mapped.unmap();
                health.heartbeats.keep(mapped);
            }
            Err(_) => _ = health.failure.get_or_init(|| "the device was lost"),
        });
        self.check()
    }

    /// Makes resources, and fails unless they can be used.
    pub fn allocate<T>(&self, make: impl FnOnce() -> T) -> Result<T> {
        let scope = self.raw.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        if error_now(scope).is_some() {
            return Err(Error::Device("it is out of memory".into()));
        }
        self.check_alive().map(|()| made)
    }
}

/// The error that a scope has caught. A native device knows at once; in a browser, a later mapping fails.
fn error_now(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(error) => error,
        Poll::Pending => None,
    }
}
