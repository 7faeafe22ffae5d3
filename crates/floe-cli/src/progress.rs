//! The progress bar, which shows only on a terminal.

use floe_scene::TICKS_PER_SECOND;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar of `steps` steps that clears itself when dropped.
pub fn bar(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30.cyan/blue} {percent:>3}%, {eta} left  {wide_msg}");
    ProgressBar::new(steps)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// The time at which a tick starts, s.
pub fn seconds_at(tick: u64) -> f64 {
    tick as f64 / f64::from(TICKS_PER_SECOND)
}

/// A count with commas between its thousands.
pub fn count(number: impl Into<u64>) -> indicatif::HumanCount {
    indicatif::HumanCount(number.into())
}
