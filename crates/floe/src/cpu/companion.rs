//! Keeps a second thread awake through a tick.
//!
//! Rayon's workers go to sleep in the short serial parts between stages, and waking one can take
//! longer than a stage does, above all in a virtual machine.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

/// The companion gives up after this long without work, so that two of them can never wait for each
/// other's tick.
const PATIENCE: Duration = Duration::from_millis(1);

/// Runs `work` in rayon's current pool, while another of its threads looks for jobs without sleeping.
pub fn with_companion(work: impl FnOnce() + Send) {
    let is_done = AtomicBool::new(false);
    let lead = || {
        work();
        is_done.store(true, Relaxed);
    };
    let accompany = || {
        let mut last_job = Instant::now();
        while !is_done.load(Relaxed) && last_job.elapsed() < PATIENCE {
            match rayon::yield_now() {
                Some(rayon::Yield::Executed) => last_job = Instant::now(),
                _ => std::thread::yield_now(),
            }
        }
    };
    rayon::join(lead, accompany);
}
