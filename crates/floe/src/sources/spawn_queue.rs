//! Particles that wait for the next tick.

use std::mem;

use glam::{IVec3, Vec3};

use crate::{
    geometry::Bounds,
    liquid::LiquidSet,
    particles::{
        PressureState, Record,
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

    /// Takes out those for which this holds.
    pub fn take_if(&mut self, mut is_taken: impl FnMut(usize, &Record) -> bool) -> Vec<Record> {
        let mut indices = 0..;
        let taken =
            self.records.extract_if(.., |record| is_taken(indices.next().unwrap_or(0), record)).collect();
        (self.batch, self.is_as_sent) = (Batch::of(&self.records), false);
        taken
    }

    /// Moves them into a tick's `records`, whose memory serves the next.
    pub fn hand_over(&mut self, records: &mut Vec<Record>) -> Batch {
        records.clear();
        // A level's worth of water is not kept as spare room for a tap's trickle.
        records.shrink_to(2 * self.records.len().max(1024));
        mem::swap(&mut self.records, records);
        mem::take(&mut self.batch)
    }
}
