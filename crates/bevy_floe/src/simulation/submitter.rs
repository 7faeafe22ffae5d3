//! A thread that submits the water's ticks as soon as a frame's are recorded, and brings their reports back.
//!
//! Left to Bevy's render thread, a tick would start a frame later and report two frames after that. A browser has
//! no threads and needs no polling, so there the sender submits.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    thread::{self, Thread},
    time::{Duration, Instant},
};

/// The thread polls this often while work is out. A blocking poll would hold up Bevy's submissions.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// How often an idle thread looks whether it is still wanted.
const IDLE_INTERVAL: Duration = Duration::from_millis(200);

/// A device that has finished its work and still gives no report after this long has failed.
const PATIENCE: Duration = Duration::from_secs(30);

/// Clones share the thread, which ends after the last of them.
#[derive(Clone)]
pub(crate) struct Submitter {
    shared: Arc<Shared>,
    thread: Option<Thread>,
}

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    recorded: Mutex<Vec<wgpu::CommandEncoder>>,
    /// Locked while submitting, which keeps the order.
    is_held: Mutex<bool>,
    unfinished: Arc<AtomicUsize>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Submitter {
    pub fn start(device: &wgpu::Device, queue: &wgpu::Queue) -> floe::Result<Self> {
        let (recorded, is_held, unfinished) = Default::default();
        let shared =
            Arc::new(Shared { device: device.clone(), queue: queue.clone(), recorded, is_held, unfinished });
        if cfg!(target_arch = "wasm32") {
            return Ok(Self { shared, thread: None });
        }
        let weak = Arc::downgrade(&shared);
        let spawned = thread::Builder::new().name("floe submitter".into()).spawn(move || serve(&weak));
        let handle =
            spawned.map_err(|cause| floe::Error::Device(format!("no thread to submit from: {cause}")))?;
        Ok(Self { shared, thread: Some(handle.thread().clone()) })
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.shared.device
    }

    pub fn send(&self, encoders: Vec<wgpu::CommandEncoder>) {
        if !encoders.is_empty() {
            lock(&self.shared.recorded).extend(encoders);
            self.wake();
        }
    }

    fn wake(&self) {
        self.thread.as_ref().map_or_else(|| self.flush(), Thread::unpark);
    }

    /// Makes sure that all that was sent is in the queue, ahead of what the caller submits next.
    pub fn flush(&self) {
        self.shared.submit();
    }

    /// Stops or resumes submitting. wgpu cannot resize a window's surface while another thread submits.
    pub fn hold(&self, is_held: bool) {
        *lock(&self.shared.is_held) = is_held;
        if !is_held && !lock(&self.shared.recorded).is_empty() {
            self.wake();
        }
    }

    pub fn wait_until(&self, limit: Option<Duration>, mut is_done: impl FnMut() -> bool) -> bool {
        let (start, mut last_busy) = (Instant::now(), Instant::now());
        while !is_done() {
            if limit.is_some_and(|limit| start.elapsed() > limit) {
                return false;
            } else if self.shared.unfinished.load(Ordering::Acquire) > 0 {
                last_busy = Instant::now();
            } else if last_busy.elapsed() > PATIENCE {
                return false;
            }
            thread::sleep(POLL_INTERVAL);
        }
        true
    }
}

impl Shared {
    fn submit(&self) {
        let is_held = lock(&self.is_held);
        let recorded = if *is_held { Vec::new() } else { std::mem::take(&mut *lock(&self.recorded)) };
        if recorded.is_empty() {
            return;
        }
        // One by one, for the watchdog's sake.
        recorded.into_iter().for_each(|encoder| _ = self.queue.submit([encoder.finish()]));
        let unfinished = self.unfinished.clone();
        unfinished.fetch_add(1, Ordering::Release);
        self.queue.on_submitted_work_done(move || _ = unfinished.fetch_sub(1, Ordering::Release));
    }
}

fn serve(weak: &Weak<Shared>) {
    while let Some(shared) = weak.upgrade() {
        shared.submit();
        let is_busy = shared.unfinished.load(Ordering::Acquire) > 0;
        // wgpu panics if it finds the device lost. The water's next step reports that.
        let poll = || panic::catch_unwind(AssertUnwindSafe(|| shared.device.poll(wgpu::PollType::Poll)));
        if is_busy && !matches!(poll(), Ok(Ok(_))) {
            shared.unfinished.store(0, Ordering::Release);
        }
        drop(shared);
        thread::park_timeout(if is_busy { POLL_INTERVAL } else { IDLE_INTERVAL });
    }
}
