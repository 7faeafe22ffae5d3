//! The water at one tick, in memory and on disk. The format is in [`v1`], in structs of its own.

mod compact;
mod convert;
mod file;
mod loose;
mod v1;

use std::{collections::BTreeMap, fmt, sync::Arc};

use glam::DVec3;

use crate::{
    boundary::colliders::Stance,
    config::{Config, MAX_CAPACITY},
    custom::{Saved, Value},
    error::{Error, Result, check_range},
    geometry::Scale,
    key::Key,
    particles::Record,
    sleep::footprint::cell_bits,
    step::State,
    streaming::Streaming,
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

    /// The spacing of its water, m. A world of another one resamples that, and keeps its volume and its ice.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// About how many particles its water makes at a spacing in m.
    pub fn count_at(&self, spacing: f32) -> u64 {
        let count =
            self.records.len() + self.state.spawned.records().len() + self.state.sleep.particles() as usize;
        (count as f64 * f64::from(self.spacing / spacing).powi(3)).round() as u64
    }

    /// The [origin](crate::World::origin) that its positions are about, m.
    pub fn origin(&self) -> DVec3 {
        self.state.streaming.origin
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
        let fits = |width: usize| !name.is_empty() && T::WIDTH.is_none_or(|own| own == width);
        let stored = self.custom.attributes.iter().find(|stored| stored.name == name && fits(stored.width));
        let awake = stored.map(|stored| pairs(&self.records, stored.values.chunks_exact(stored.width)));
        let asleep = self.state.sleep.sleepers.iter().filter_map(|sleeper| {
            let (_, values) = sleeper.island.extras.values(name).filter(|(width, _)| fits(*width))?;
            Some(pairs(&sleeper.island.records, values))
        });
        let queued = self.state.spawned.given.iter().filter_map(|run| {
            let (_, values) = run.extras.values(name).filter(|(width, _)| fits(*width))?;
            Some(pairs(&self.state.spawned.records()[run.range()], values))
        });
        awake.into_iter().chain(asleep).chain(queued).reduce(|mut all, more| {
            all.extend(more);
            all
        })
    }

    /// Refuses values that no world could have had.
    fn check(&self) -> Result<()> {
        let (slots, spawned) = (self.state.max_particles() as usize, self.state.spawned.records());
        check_range("spacing", self.spacing, Scale::SPACINGS, "m")?;
        check_range("capacity", self.capacity, 1..=MAX_CAPACITY, "")?;
        check_range("particles", self.records.len(), 0..=slots, "")?;
        check_range(
            "slots",
            slots + spawned.len() + self.state.sleep.particles() as usize,
            0..=self.capacity as usize,
            "",
        )?;
        let pieces = self.state.ice.check(self.capacity)?;
        self.records.iter().chain(spawned).try_for_each(|record| record.check(pieces))?;
        self.state.sleep.check(Scale::new(self.spacing), pieces)?;
        let collected =
            self.state.in_flight.iter().filter_map(|step| step.readback.get()?.collected.as_ref());
        collected.into_iter().try_for_each(|copy| copy.check(pieces))?;
        let mut cells =
            self.state.in_flight.iter().filter_map(|step| step.readback.get()).flat_map(|it| &it.cells);
        if !cells.all(|cell| cell.is_sound(cell_bits(Scale::new(self.spacing)))) {
            return Err(Error::invalid("census", "not of cells", "of cells"));
        }
        check_range("origin", self.origin().length(), 0.0..=Streaming::FARTHEST, "m")?;
        self.state.streaming.unloading.values().try_for_each(|it| it.region.check())?;
        self.stances.values().try_for_each(|it| it.pose.check().and(it.rest.0.check()))?;
        self.custom.check(self.records.len())?;
        self.state.check()
    }
}

fn pairs<'a, T: Value>(records: &[Record], values: impl Iterator<Item = &'a [f32]>) -> Vec<(u32, T)> {
    records.iter().map(|record| record.id).zip(values.map(T::from_floats)).collect()
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot(tick {}, {} particles)", self.tick(), self.count_at(self.spacing))
    }
}
