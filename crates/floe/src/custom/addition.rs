//! Particles that stages add. They come back with the tick's report, and the host pours them.
//!
//! Threads fill a list in any order, so which rows are in one that overflows is chance. Each addition therefore goes into
//! the first list and, by its hash, into ever smaller samples. The host takes the first that is whole, and sorts it.

use std::{
    mem,
    ops::Range,
    sync::{Mutex, PoisonError},
};

use bytemuck::cast_slice;
use glam::Vec3;

use super::{Attribute, Context, Program, Value, context::scramble};
use crate::{
    error::{Error, Result},
    particles::Extras,
};

/// The most particles that stages add in a tick, and that one run of a stage adds for one particle or cell.
pub const MAX_ADDED: usize = 4096;
pub const MAX_ADDED_AT_ONCE: u32 = 64;

/// Each list after the first has room for this many, and takes one in two to the `SAMPLE_BITS` of the one before.
pub const ADDED_LISTS: usize = 5;
pub const SAMPLE_ROWS: usize = 1024;
pub const SAMPLE_BITS: u32 = 3;

/// The words of a row before its attributes: two that order it, and those of an [`Addition`].
pub const ADDED_WORDS: usize = 13;

/// The rows that a list has room for, among those of all.
pub fn rows_of(list: usize) -> Range<usize> {
    let end = MAX_ADDED + list * SAMPLE_ROWS;
    if list == 0 { 0..end } else { end - SAMPLE_ROWS..end }
}

/// In SI.
#[derive(Clone, Copy, Debug)]
pub struct Addition {
    pub position: Vec3,
    /// Where the particle or cell was that added it.
    pub source: Vec3,
    pub velocity: Vec3,
    pub temperature: f32,
    pub liquid: u8,
}

/// Those of one tick, in an order that repeats.
#[derive(Clone, Debug, Default)]
pub struct Additions {
    pub particles: Vec<Addition>,
    pub extras: Extras,
    /// Whether these are only a sample of too many.
    pub is_thinned: bool,
}

impl Additions {
    /// `list` gives the words of a list, unless that has overflowed.
    pub fn from_lists(program: &Program, mut list: impl FnMut(usize) -> Option<Vec<u32>>) -> Self {
        let whole = (0..ADDED_LISTS).find_map(|index| Some((index > 0, list(index)?)));
        let (is_thinned, words) = whole.unwrap_or((true, Vec::new()));
        let mut rows = Vec::from_iter(words.chunks_exact(program.added_words()));
        rows.sort_unstable();
        let fields = program.attributes().map(|(name, initial)| (name.into(), initial.len())).collect();
        let mut added =
            Self { particles: Vec::new(), extras: Extras { fields, rows: Vec::new() }, is_thinned };
        for row in rows {
            let numbers: &[f32] = cast_slice(row);
            let [position, source, velocity] = [2, 5, 8].map(|first| Vec3::from_slice(&numbers[first..]));
            added.particles.push(Addition {
                position,
                source,
                velocity,
                temperature: numbers[11],
                liquid: row[12] as u8,
            });
            added.extras.rows.extend(&numbers[ADDED_WORDS..]);
        }
        added
    }

    pub fn moved(mut self, metres: Vec3) -> Self {
        for particle in &mut self.particles {
            (particle.position, particle.source) = (particle.position + metres, particle.source + metres);
        }
        self
    }

    /// Refuses values that no stage could have added.
    pub fn check(&self) -> Result<()> {
        let is_finite =
            |it: &Addition| it.position.is_finite() && it.velocity.is_finite() && it.temperature.is_finite();
        if !self.particles.iter().all(is_finite) {
            return Err(Error::invalid("added particle", "not finite", "finite"));
        }
        self.extras.check(self.particles.len())
    }
}

impl Program {
    /// The words of an added particle. It has no mark of removal.
    pub(crate) fn added_words(&self) -> usize {
        ADDED_WORDS + self.row_width() - 1
    }
}

/// The CPU's lists. One that has overflowed has a row too many.
#[derive(Default)]
pub struct AddedLists(Mutex<[Vec<u32>; ADDED_LISTS]>);

impl AddedLists {
    pub fn take(&mut self, program: &Program) -> Option<Additions> {
        let mut lists = mem::take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        let has_any = !lists[0].is_empty();
        let list = |list: usize| {
            Some(mem::take(&mut lists[list]))
                .filter(|words| words.len() <= rows_of(list).len() * program.added_words())
        };
        has_any.then(|| Additions::from_lists(program, list))
    }
}

/// A particle that a stage is about to [add](Context::add_particle).
#[derive(Clone)]
pub struct NewParticle<'a> {
    /// World position, m.
    pub position: Vec3,
    /// Velocity, m/s.
    pub velocity: Vec3,
    /// Temperature, °C.
    pub temperature: f32,
    /// The [number](Context::liquid_number) of its liquid.
    pub liquid: u8,
    pub(super) source: Vec3,
    pub(super) program: &'a Program,
    pub(super) row: Vec<f32>,
}

impl NewParticle<'_> {
    /// The value of one of its attributes.
    pub fn get<T: Value>(&self, attribute: Attribute<T>) -> T {
        T::from_floats(&self.row[self.program.attributes[attribute.0].range()])
    }

    /// Changes one of its attributes.
    pub fn set<T: Value>(&mut self, attribute: Attribute<T>, value: T) {
        let numbers = &mut self.row[self.program.attributes[attribute.0].range()];
        numbers.iter_mut().zip(value.floats()).for_each(|(old, &new)| *old = new);
    }
}

impl Context<'_> {
    /// Adds a particle after this tick's [report](crate::World::report), as an emitter would: unless it is in a collider or
    /// the world is full. One run of a stage may add 64, and a tick 4,096; of more than that, a random share is added.
    pub fn add_particle(&self, particle: &NewParticle) {
        let &NewParticle { position, velocity, temperature, liquid, source, ref row, .. } = particle;
        let vectors = [position, source, velocity];
        let is_sound = self.check_finite(row)
            && self.check_finite(cast_slice(&[position, velocity, Vec3::splat(temperature)]))
            && self.check_liquid(liquid)
            && self.check(self.added.get() < MAX_ADDED_AT_ONCE);
        if !is_sound {
            return;
        }
        self.added.update(|count| count + 1);
        let ((substep, stage), nth) = (self.shared.stage_at, self.added.get());
        let (order, rest) =
            ([substep << 16 | stage << 8 | nth, self.id], [temperature.to_bits(), liquid.into()]);
        let words = [&order, cast_slice(&vectors), &rest, cast_slice(&row[1..])].concat();
        let hash = scramble(scramble(scramble(self.shared.seed) ^ self.id).wrapping_add(nth));
        let mut lists = self.shared.added.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (index, list) in
            lists.iter_mut().enumerate().take(1 + (hash.leading_zeros() / SAMPLE_BITS) as usize)
        {
            if list.len() <= rows_of(index).len() * words.len() {
                list.extend(&words);
            }
        }
    }
}
