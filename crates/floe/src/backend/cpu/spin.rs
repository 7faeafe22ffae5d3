//! Runs a tick in the thread pool, and can keep a second thread awake through it.
//!
//! Rayon's workers go to sleep in the short serial parts between stages, and waking one can take
//! longer than a stage does, above all in a virtual machine.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use web_time::Instant;

/// The spinner gives up after this long without work, so that two of them can never wait for each
/// other's tick.
const PATIENCE: Duration = Duration::from_millis(1);

/// Runs `work` in rayon's current pool. If it `is_spinning`, another thread looks for jobs meanwhile, without sleeping.
pub fn in_pool(work: impl FnOnce() + Send, is_spinning: bool) {
    let is_done = AtomicBool::new(!is_spinning);
    let lead = || {
        work();
        is_done.store(true, Relaxed);
    };
    let spin = || {
        let mut last_job = Instant::now();
        while !is_done.load(Relaxed) && last_job.elapsed() < PATIENCE {
            match rayon::yield_now() {
                Some(rayon::Yield::Executed) => last_job = Instant::now(),
                _ => std::thread::yield_now(),
            }
        }
    };
    rayon::join(lead, spin);
}
