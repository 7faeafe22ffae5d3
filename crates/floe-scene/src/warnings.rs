//! What a scene does that its author surely did not mean.

use crate::error::{Error, Place};
use floe::Report;

const NO_WATER: &str =
    "this [[water]] places nothing: its shape is all in solids or other water, or has no inside";

#[derive(Default)]
pub(crate) struct Warnings {
    due: Vec<Error>,
    /// Water that may yet be left out for other water's sake, with the tick after which it was added.
    unconfirmed: Vec<(Place, u64)>,
    /// How many particles had been placed by the last report that was heard.
    placed: Option<i64>,
}

impl Warnings {
    pub fn add(&mut self, warning: Error) {
        self.due.push(warning);
    }

    pub fn note_fill(&mut self, place: &Place, placed: u32, tick: u64) {
        match placed {
            0 => self.add(place.error(NO_WATER)),
            _ => self.unconfirmed.push((place.clone(), tick)),
        }
    }

    pub fn hear(&mut self, report: &Report) {
        let placed = i64::from(report.particles()) + (report.drained() + report.evaporated()) as i64
            - report.emitted() as i64;
        let is_unchanged = self.placed.replace(placed) == Some(placed);
        for (place, tick) in self.unconfirmed.extract_if(.., |(_, tick)| *tick < report.tick()) {
            // Settling reports the first water before the first tick.
            if is_unchanged && tick > 0 {
                self.due.push(place.error(NO_WATER));
            }
        }
    }

    pub fn take(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.due)
    }
}
