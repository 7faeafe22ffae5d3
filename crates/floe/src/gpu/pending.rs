//! A snapshot that is on its way back from the device.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{Snapshot, particle::Record, world::Memory};

/// What [`GpuWater::request_snapshot`](super::GpuWater::request_snapshot) returns.
pub struct PendingSnapshot {
    memory: Memory,
    records: Arc<Mutex<Option<Vec<Record>>>>,
}

impl PendingSnapshot {
    /// The snapshot, and the call that completes it.
    pub(super) fn new(memory: Memory) -> (Self, impl FnOnce(Vec<Record>) + Send + 'static) {
        let records = Arc::new(Mutex::new(None));
        let shared = records.clone();
        let complete = move |arrived| *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(arrived);
        (Self { memory, records }, complete)
    }

    /// The snapshot, once, when the device has delivered it. This never waits.
    pub fn take(&mut self) -> Option<Snapshot> {
        if !self.memory.progress.is_complete() {
            return None;
        }
        let records = self.records.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        Some(Snapshot::new(self.memory.clone(), records))
    }
}
