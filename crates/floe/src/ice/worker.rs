//! The threads that label ice.

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Preparer;

/// A world's own, so that a labelling neither delays a tick's stages nor waits behind a thread that waits
/// for it. They start when ice first forms, and end with the world.
#[derive(Debug, Default)]
pub struct Worker {
    threads: Option<ThreadPool>,
    pub preparer: Option<Preparer>,
}

impl Worker {
    /// Where no thread can be started, the job runs at once.
    pub fn spawn(&mut self, job: impl FnOnce() + Send + 'static) {
        if self.threads.is_none() {
            let count =
                std::thread::available_parallelism().map_or(2, |cores| (cores.get() * 3 / 4).clamp(2, 12));
            let builder =
                ThreadPoolBuilder::new().num_threads(count).thread_name(|n| format!("floe ice {n}"));
            self.threads = builder.build().ok();
        }
        match &self.threads {
            Some(threads) => threads.spawn(job),
            None => job(),
        }
    }
}
