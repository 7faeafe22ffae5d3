//! Particles that wait for the next tick.

use std::{mem, ops::Deref};

use super::Flight;
use crate::{particle::Record, solver::Bounds};

/// They are summed up as they come, which spares a level's first tick a pass over all its water.
#[derive(Debug, Default)]
pub(crate) struct Arrivals {
    records: Vec<Record>,
    bounds: Bounds,
    /// Spacings/s.
    fastest: f32,
    has_tentative: bool,
}

impl Arrivals {
    pub fn reserve(&mut self, more: usize) {
        self.records.reserve(more);
    }

    pub fn push(&mut self, record: Record) {
        self.bounds = self.bounds.join(Bounds::at(record.position));
        self.fastest = self.fastest.max(record.velocity.length());
        self.has_tentative |= record.flags & Record::TENTATIVE != 0;
        self.records.push(record);
    }

    /// Moves them into a tick's `records`, whose memory serves the next. Returns whether any is tentative.
    pub fn hand_over(&mut self, records: &mut Vec<Record>, flight: &mut Flight, spacing: f32) -> bool {
        records.clear();
        // A level's worth of water is not kept as spare room for a tap's trickle.
        records.shrink_to(2 * self.len().max(1024));
        let handed = mem::replace(self, Self { records: mem::take(records), ..Self::default() });
        (flight.arrived, flight.arrival_bounds) = (handed.len() as u32, handed.bounds);
        flight.arrival_speed = handed.fastest * spacing;
        *records = handed.records;
        handed.has_tentative
    }
}

impl Deref for Arrivals {
    type Target = [Record];

    fn deref(&self) -> &[Record] {
        &self.records
    }
}

impl Extend<Record> for Arrivals {
    fn extend<I: IntoIterator<Item = Record>>(&mut self, records: I) {
        records.into_iter().for_each(|record| self.push(record));
    }
}

impl From<&[Record]> for Arrivals {
    fn from(records: &[Record]) -> Self {
        let mut arrivals = Self::default();
        arrivals.extend(records.iter().copied());
        arrivals
    }
}
