//! Ctrl-C ends the process at once, unless there are results to write: then it asks for a clean stop after the
//! current tick, and a second one ends the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What shells report for a process that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);

pub fn listen() {
    // Without a handler Ctrl-C still ends the process, and finished files are still whole.
    let _ = ctrlc::set_handler(|| {
        if HAS_COME.swap(true, Relaxed) || !IS_DEFERRED.load(Relaxed) {
            std::process::exit(EXIT_CODE.into());
        }
    });
}

/// From now on the caller looks at [`has_come`], and stops by itself.
pub fn defer() {
    IS_DEFERRED.store(true, Relaxed);
}

pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}
