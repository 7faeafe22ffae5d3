//! Ctrl-C asks for a clean stop after the current tick; a second one ends the process at once.

use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a process that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);

pub fn listen() {
    // Without a handler Ctrl-C still ends the process, and finished files are still whole.
    let _ = ctrlc::set_handler(|| {
        if HAS_COME.swap(true, Ordering::Relaxed) {
            std::process::exit(EXIT_CODE.into());
        }
    });
}

pub fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}
