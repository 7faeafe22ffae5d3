//! The world's part of a snapshot.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Progress, World};
use crate::{
    Snapshot,
    custom::Saved,
    error::{Error, Result, check_range, check_vector},
    particle::Record,
    solver::Scale,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// m.
    pub spacing: f32,
    pub capacity: u32,
    pub progress: Progress,
    #[serde(default)]
    pub custom: Arc<Saved>,
    /// Stored in a section of their own.
    #[serde(skip)]
    pub arrivals: Vec<Record>,
}

impl Memory {
    /// Refuses values that no world could have had along with these particles.
    pub fn check(&self, records: &[Record]) -> Result<()> {
        check_range("spacing", self.spacing, Scale::SPACINGS, "m")?;
        check_range("capacity", self.capacity, 1..=World::MAX_CAPACITY, "")?;
        let slots = self.progress.most_particles() as usize;
        check_range("particles", records.len(), 0..=slots, "")?;
        check_range("slots", slots + self.arrivals.len(), 0..=self.capacity as usize, "")?;
        let pieces = self.progress.ice.check(self.capacity)?;
        for record in records.iter().chain(&self.arrivals) {
            check_vector("velocity", record.velocity, 1e12, "spacings/s")?;
            check_range("density", record.density, 0.0..=1e9, "")?;
            check_range("heat", record.heat, -1e6..=1e6, "")?;
            check_range("piece", record.piece, 0..=pieces - 1, "")?;
        }
        self.custom.check(records.len())?;
        self.progress.check()
    }
}

impl World {
    pub(crate) fn memory(&self) -> Memory {
        let progress = Progress { spare: None, ..self.progress.clone() };
        Memory {
            spacing: self.spacing(),
            capacity: self.capacity,
            progress,
            custom: Arc::default(),
            arrivals: self.arrivals.to_vec(),
        }
    }

    /// Takes on a snapshot's memory; the backend takes its particles.
    pub(crate) fn recall(&mut self, snapshot: &Snapshot) -> Result<()> {
        let memory = snapshot.memory();
        if memory.spacing != self.spacing() {
            let (theirs, ours) = (memory.spacing, self.spacing());
            return Err(Error::Snapshot(format!("its spacing is {theirs} m, but this world's is {ours} m")));
        }
        let wanted = u64::from(memory.progress.most_particles()) + memory.arrivals.len() as u64;
        let wanted = wanted.max(memory.progress.ice.most_assignments() as u64);
        if wanted > self.capacity.into() {
            return Err(Error::TooManyParticles {
                wanted,
                room: self.capacity.into(),
                limit: "the capacity",
            });
        }
        (self.progress, self.arrivals) = (memory.progress.clone(), memory.arrivals[..].into());
        self.forget_next_tick();
        self.progress.links.values_mut().for_each(|link| link.index = None);
        self.catch_up();
        Ok(())
    }
}
