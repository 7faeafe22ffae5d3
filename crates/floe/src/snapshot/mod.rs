//! The water at one tick, in memory and on disk. The format is in [`v1`], in structs of its own.

mod convert;
mod file;
mod v1;

use std::{collections::BTreeMap, fmt, sync::Arc};

use crate::{
    boundary::colliders::Stance,
    config::{Config, MAX_CAPACITY},
    custom::{Saved, Stored, Value},
    error::{Result, check_range, check_vector},
    geometry::Scale,
    key::Key,
    particles::Record,
    step::State,
};

/// The water, the settings, the clock and the reports in flight. It resumes exactly on the backend
/// that made it, and closely on the other.
///
/// It holds no colliders, emitters or drains: a host sets those again under the same keys.
///
/// ```
/// use floe::{Headless, Snapshot};
/// # let world = floe::World::builder(0.1).build()?;
/// let mut water = Headless::cpu(world);
/// let bytes = water.snapshot()?.to_bytes();
/// water.step()?;
/// water.restore(&Snapshot::from_bytes(&bytes)?)?;
/// assert_eq!(water.world().tick(), 0);
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    /// m.
    spacing: f32,
    capacity: u32,
    pub(crate) state: State,
    pub(crate) stances: BTreeMap<Key, Stance>,
    pub(crate) records: Vec<Record>,
    pub(crate) custom: Arc<Saved>,
    host_data: Vec<u8>,
}

impl Snapshot {
    /// The host's part. A backend adds its particles and custom values, and waits until the state is complete.
    pub(crate) fn of(config: &Config, state: &State, stances: BTreeMap<Key, Stance>) -> Self {
        Self {
            spacing: config.spacing(),
            capacity: config.capacity,
            state: State { spare: None, ..state.clone() },
            stances,
            records: Vec::new(),
            custom: Arc::default(),
            host_data: Vec::new(),
        }
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The spacing that a world needs to take it, m.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// The capacity of the world that it was taken from.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// What the host stored with it.
    pub fn host_data(&self) -> &[u8] {
        &self.host_data
    }

    /// Stores bytes of the host's own with it, such as the state of a physics engine.
    pub fn with_host_data(self, host_data: Vec<u8>) -> Self {
        Self { host_data, ..self }
    }

    /// Each particle's id and its value of a [custom attribute](crate::custom::Program::attribute), in no
    /// useful order. It is `None` unless an attribute has this name and the width of `T`.
    pub fn attribute<T: Value>(&self, name: &str) -> Option<Vec<(u32, T)>> {
        let is_it =
            |stored: &&Stored| stored.name == name && T::WIDTH.is_none_or(|width| width == stored.width);
        let stored = self.custom.attributes.iter().find(is_it).filter(|_| !name.is_empty())?;
        let values = stored.values.chunks_exact(stored.width).map(T::from_floats);
        Some(self.records.iter().map(|record| record.id).zip(values).collect())
    }

    /// Refuses values that no world could have had.
    fn check(&self) -> Result<()> {
        let (slots, spawned) = (self.state.max_particles() as usize, self.state.spawned.records());
        check_range("spacing", self.spacing, Scale::SPACINGS, "m")?;
        check_range("capacity", self.capacity, 1..=MAX_CAPACITY, "")?;
        check_range("particles", self.records.len(), 0..=slots, "")?;
        check_range("slots", slots + spawned.len(), 0..=self.capacity as usize, "")?;
        let pieces = self.state.ice.check(self.capacity)?;
        for record in self.records.iter().chain(spawned) {
            check_vector("velocity", record.velocity, 1e12, "spacings/s")?;
            check_range("density", record.density, 0.0..=1e9, "")?;
            check_range("heat", record.heat, -1e6..=1e6, "")?;
            check_range("piece", record.piece, 0..=pieces - 1, "")?;
        }
        self.stances.values().try_for_each(|it| it.pose.check().and(it.rest.0.check()))?;
        self.custom.check(self.records.len())?;
        self.state.check()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot(tick {}, {} particles)", self.tick(), self.records.len())
    }
}
