//! An island where it lies in a world, with what it would wake for.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use glam::{IVec3, Vec3, Vec4};

use super::Island;
use crate::{
    geometry::{Bounds, Pose, Scale},
    key::BodyId,
    particles::{DrawParticle, Record},
    substance::PhaseTable,
};

#[derive(Clone, Debug, Default)]
pub struct Sleeper {
    pub island: Arc<Island>,
    /// From the island's positions to the world's.
    pub offset: IVec3,
    /// The free bodies in it and where they were, in order of id. They are held there.
    pub bodies: Vec<(BodyId, Pose)>,
    /// When it fell asleep, by the clock of [`Sleep`](super::Sleep).
    pub since: f64,
    /// For how long it may sleep before it catches up on heat, s. None if its heat does not change.
    pub nap: Option<f32>,
    /// Its liquid in pauses.
    pub paused: u32,
    /// The speed of sound in m/s and the mean pressure that it had, which it will need again.
    pub stiffness: [f32; 2],
    /// Whether it wakes as soon as there is room.
    pub is_due: bool,
    /// Whether it is new water that has had no room for its first tick.
    pub is_new: bool,
}

impl Sleeper {
    /// Water that is to wake at once.
    pub fn due(island: impl Into<Arc<Island>>, offset: IVec3) -> Self {
        Self { island: island.into(), offset, is_due: true, ..Self::default() }
    }

    pub fn bounds(&self) -> Bounds {
        self.island.footprint.bounds.moved(self.offset)
    }

    pub fn meets(&self, region: Bounds, bits: u32) -> bool {
        self.island.footprint.meets(region.moved(-self.offset), bits)
    }

    pub fn cells(&self) -> impl Iterator<Item = Bounds> {
        self.island.footprint.cells.iter().map(|cell| cell.moved(self.offset))
    }

    pub fn record(&self, index: usize) -> Record {
        self.island.records[index].moved(self.offset)
    }

    pub fn records(&self) -> impl ExactSizeIterator<Item = Record> {
        (0..self.island.records.len()).map(|index| self.record(index))
    }
}

/// One body of sleeping water, for a renderer. Clones share its particles, which are in main memory.
#[derive(Clone)]
pub struct SleepingWater {
    island: Arc<Island>,
    offset: IVec3,
    scale: Scale,
    phases: PhaseTable,
    /// The attribute that tints it, with its initial value.
    tint: Option<(Arc<str>, Vec4)>,
}

impl SleepingWater {
    pub(crate) fn new(
        sleeper: &Sleeper,
        (scale, phases): (Scale, PhaseTable),
        tint: Option<(Arc<str>, Vec4)>,
    ) -> Self {
        Self { island: sleeper.island.clone(), offset: sleeper.offset, scale, phases, tint }
    }

    /// A number that stays the same for as long as its particles do, so that work on them can be kept.
    pub fn id(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let tint = self.tint.as_ref().map(|(name, initial)| (name, initial.to_array().map(f32::to_bits)));
        (self.island.id, self.offset, tint).hash(&mut hasher);
        hasher.finish()
    }

    /// The lowest and highest corners of its particles, m.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let Bounds { min, max } = self.island.footprint.bounds.moved(self.offset);
        (self.scale.to_metres(min), self.scale.to_metres(max))
    }

    /// How many particles it has.
    pub fn count(&self) -> u32 {
        self.island.len()
    }

    /// Its particles.
    pub fn draw_particles(&self) -> impl Iterator<Item = DrawParticle> {
        let stored = self.tint.as_ref().and_then(|(name, _)| self.island.extras.values(name));
        let mut tints = stored.filter(|(width, _)| *width == 4).map(|(_, values)| values);
        self.island.records.iter().map(move |record| {
            let drawn =
                record.moved(self.offset).drawn(Vec3::ZERO, self.scale, &self.phases).with_boiling(false);
            let stored = tints.as_mut().and_then(Iterator::next).map(Vec4::from_slice);
            self.tint.as_ref().map_or(drawn, |&(_, initial)| drawn.with_tint(stored.unwrap_or(initial)))
        })
    }
}

impl fmt::Debug for SleepingWater {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SleepingWater({} particles in {:?})", self.count(), self.bounds())
    }
}
