//! A snapshot that is on its way back from the device.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{
    Snapshot,
    custom::Saved,
    particle::Record,
    world::{Mailbox, Memory},
};

/// What [`GpuWater::request_snapshot`](super::GpuWater::request_snapshot) returns.
pub struct PendingSnapshot {
    memory: Memory,
    custom: Mailbox<Saved>,
    records: Arc<Mutex<Option<Vec<Record>>>>,
}

impl PendingSnapshot {
    /// The snapshot, and the call that completes it.
    pub(super) fn new(
        memory: Memory,
        custom: Mailbox<Saved>,
    ) -> (Self, impl FnOnce(Vec<Record>) + Send + 'static) {
        let records = Arc::new(Mutex::new(None));
        let shared = records.clone();
        let complete = move |arrived| *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(arrived);
        (Self { memory, custom, records }, complete)
    }

    /// The snapshot, once, when the device has delivered it. This never waits.
    pub fn take(&mut self) -> Option<Snapshot> {
        if !self.memory.progress.is_complete() {
            return None;
        }
        let custom = self.custom.get()?;
        let records = self.records.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        let mut custom = custom.clone();
        custom.truncate(records.len());
        Some(Snapshot::new(Memory { custom: custom.into(), ..self.memory.clone() }, records))
    }
}
