//! Particles that wait for the next tick.

use std::{collections::BTreeMap, mem, ops::Range};

use glam::{IVec3, Vec3};

use crate::{
    error::{Result, check_range},
    geometry::Bounds,
    liquid::LiquidSet,
    particles::{
        Extras, PressureState, Record,
        piece::{LIQUID, LOOSE},
    },
    settings::Settings,
    substance::Phases,
};

#[derive(Clone, Debug, Default)]
pub struct SpawnQueue {
    pub next_id: u32,
    /// Whether none has been taken out since a backend set this.
    pub is_as_sent: bool,
    records: Vec<Record>,
    batch: Batch,
    /// In order, and apart. Other particles start with the initial values.
    pub given: Vec<Given>,
}

/// The custom attributes that a run of new particles starts with.
#[derive(Clone, Debug)]
pub struct Given {
    pub first: usize,
    pub extras: Extras,
}

impl Given {
    pub fn range(&self) -> Range<usize> {
        self.first..self.first.saturating_add(self.extras.count())
    }
}

/// New particles in sum. They are summed up as they come, which spares a level's first tick a pass over all its water.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch {
    pub bounds: Bounds,
    /// Spacings/s.
    pub max_speed: f32,
    pub has_tentative: bool,
    pub flowing: LiquidSet,
}

/// What new particles are made of.
#[derive(Clone, Copy, Debug)]
pub struct Stuff {
    pub liquid: u8,
    pub heat: f32,
    pub phases: Phases,
}

impl Stuff {
    /// Without a temperature in °C, it has its liquid's.
    pub fn new(settings: &Settings, liquid: u8, celsius: Option<f32>) -> Self {
        let substance = settings.substance(liquid);
        Self {
            liquid,
            heat: substance.phases.heat_at(celsius.unwrap_or(substance.temperature)),
            phases: substance.phases,
        }
    }
}

impl Batch {
    pub fn of(records: &[Record]) -> Self {
        let mut batch = Self::default();
        records.iter().for_each(|record| batch.add(record));
        batch
    }

    fn add(&mut self, record: &Record) {
        self.bounds = self.bounds.join(Bounds::at(record.position));
        self.max_speed = self.max_speed.max(record.velocity.length());
        self.has_tentative |= record.is_tentative;
        self.flowing = self.flowing.join(record.flowing());
    }
}

impl SpawnQueue {
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn bounds(&self) -> Bounds {
        self.batch.bounds
    }

    pub fn reserve(&mut self, more: usize) {
        self.records.reserve(more);
    }

    /// Queues a new particle; its velocity is in spacings/s.
    pub fn spawn(
        &mut self,
        position: IVec3,
        velocity: Vec3,
        Stuff { liquid, heat, phases }: Stuff,
        is_tentative: bool,
    ) {
        let (id, piece) = (self.next_id, if heat < phases.freezing_point { LOOSE } else { LIQUID });
        self.next_id = id.wrapping_add(1);
        self.push(Record {
            position,
            id,
            velocity,
            heat,
            liquid,
            density: 1.0,
            pressure_state: PressureState::NEW,
            is_tentative,
            piece,
            bond: [0; 2],
        });
    }

    pub fn push(&mut self, record: Record) {
        self.batch.add(&record);
        self.records.push(record);
    }

    /// Gives the last particles these attributes, a row each.
    pub fn give(&mut self, extras: Extras) {
        if !extras.rows.is_empty() {
            self.given.push(Given { first: self.records.len() - extras.count(), extras });
        }
    }

    /// Gives those from the `first` on the same values, by name.
    pub fn give_all(&mut self, first: usize, values: &BTreeMap<String, Vec<f32>>) {
        self.give(Extras::repeated(values, self.records.len() - first));
    }

    /// Its particles in groups that are given the same attributes. The first has those that are given none.
    pub fn groups(&self) -> Vec<(Vec<Record>, Extras)> {
        let (mut groups, mut end) = (vec![(Vec::new(), Extras::default())], 0);
        for run in &self.given {
            groups[0].0.extend(&self.records[end..run.first]);
            let (records, extras) = (&self.records[run.range()], &run.extras);
            match groups.iter_mut().find(|(_, like)| like.fields == extras.fields) {
                Some(group) => {
                    group.0.extend(records);
                    group.1.rows.extend(&extras.rows);
                }
                None => groups.push((records.into(), extras.clone())),
            }
            end = run.range().end;
        }
        groups[0].0.extend(&self.records[end..]);
        groups
    }

    /// Takes out those for which this holds.
    pub fn take_if(&mut self, is_taken: impl Fn(usize, &Record) -> bool) -> Self {
        let old = mem::take(self);
        let [kept, taken] = [false, true].map(|side| {
            let is_picked = |index: &usize| is_taken(*index, &old.records[*index]) == side;
            let (mut part, mut end) = (Self { next_id: old.next_id, ..Self::default() }, 0);
            for run in &old.given {
                (end..run.range().end).filter(is_picked).for_each(|index| part.push(old.records[index]));
                part.give(run.extras.picked(run.range().filter(is_picked).map(|index| index - run.first)));
                end = run.range().end;
            }
            (end..old.records.len()).filter(is_picked).for_each(|index| part.push(old.records[index]));
            part
        });
        *self = kept;
        taken
    }

    /// Moves them by so many position units.
    pub fn shift(&mut self, offset: IVec3) {
        self.records.iter_mut().for_each(|record| *record = record.moved(offset));
        (self.batch, self.is_as_sent) = (Batch::of(&self.records), false);
    }

    /// Refuses attributes that its particles could not have been given.
    pub fn check(&self) -> Result<()> {
        let mut end = 0;
        for run in &self.given {
            run.extras.fields.iter().try_for_each(|(_, width)| check_range("width", *width, 1..=64, ""))?;
            run.extras.check(run.extras.count())?;
            check_range("attributes", run.first, end..=usize::MAX, "")?;
            end = run.range().end;
        }
        check_range("attributes", end, 0..=self.records.len(), "rows")
    }

    /// Moves them into a tick's `records`, whose memory serves the next.
    pub fn hand_over(&mut self, records: &mut Vec<Record>) -> (Batch, Vec<Given>) {
        records.clear();
        // A level's worth of water is not kept as spare room for a tap's trickle.
        records.shrink_to(2 * self.records.len().max(1024));
        mem::swap(&mut self.records, records);
        (mem::take(&mut self.batch), mem::take(&mut self.given))
    }
}
