//! Time per stage.

use std::time::Duration;

/// Totals by stage, in the order in which stages first ran.
#[derive(Debug, Default)]
pub struct Profile {
    on: bool,
    totals: Vec<(&'static str, Duration)>,
}

impl Profile {
    pub fn new(on: bool) -> Self {
        Self { on, totals: Vec::new() }
    }

    pub fn time<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = self.on.then(web_time::Instant::now);
        let result = work();
        if let Some(start) = start {
            self.add(stage, start.elapsed());
        }
        result
    }

    fn add(&mut self, stage: &'static str, time: Duration) {
        match self.totals.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.totals.push((stage, time)),
        }
    }

    pub fn totals(&self) -> Vec<(&'static str, Duration)> {
        self.totals.clone()
    }
}
