//! Particles that wait for the next tick.

use std::mem;

use glam::{IVec3, Vec3};

use crate::{
    geometry::Bounds,
    particles::{
        PressureState, Record,
        enthalpy::heat_at,
        piece::{LIQUID, LOOSE},
    },
};

#[derive(Clone, Debug, Default)]
pub struct SpawnQueue {
    pub next_id: u32,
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
    pub fn spawn(&mut self, position: IVec3, velocity: Vec3, celsius: f32, is_tentative: bool) {
        let (id, piece) = (self.next_id, if celsius < 0.0 { LOOSE } else { LIQUID });
        self.next_id = id.wrapping_add(1);
        self.push(Record {
            position,
            id,
            velocity,
            heat: heat_at(celsius),
            density: 1.0,
            pressure_state: PressureState::NEW,
            is_tentative,
            piece,
            bond: [0; 2],
        });
    }

    pub fn push(&mut self, record: Record) {
        self.batch.bounds = self.batch.bounds.join(Bounds::at(record.position));
        self.batch.max_speed = self.batch.max_speed.max(record.velocity.length());
        self.batch.has_tentative |= record.is_tentative;
        self.records.push(record);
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
