//! The CPU backend's memory.

use std::sync::atomic::AtomicI32;

use fearless_simd::Level;
use rayon::prelude::*;

use super::{
    heat::Due,
    lanes::{Block, LANES},
};
use crate::solver::{
    Sums,
    contacts::Contact,
    heat::Change,
    state::{Motion, Place, Traits},
};

/// Particles are worked on in runs of this length, whatever the number of threads.
pub const CHUNK: usize = 256;

/// The particles, in grid order. Stages read one copy of an array and write the other.
pub struct Arrays {
    pub level: Level,
    pub places: Vec<Place>,
    pub motions: Vec<Motion>,
    pub traits: Vec<Traits>,
    pub other_places: Vec<Place>,
    pub other_motions: Vec<Motion>,
    pub other_traits: Vec<Traits>,
    pub keys: Vec<u32>,
    /// For each slot after a sort, the slot that its particle had.
    pub order: Vec<u32>,
    /// The first particle of each cell.
    pub cells: Vec<u32>,
    /// The coordinates by which particles were sorted, one array for each axis.
    pub anchors: [Vec<i32>; 3],
    pub chunks: Vec<Chunk>,
    pub due: Vec<Due>,
    pub answers: Vec<AtomicI32>,
}

/// What one run of particles keeps between stages.
#[derive(Default)]
pub struct Chunk {
    /// Each particle's neighbours, itself among them, padded to whole blocks with itself.
    pub neighbours: Vec<u32>,
    /// Each particle's number of neighbours, less the padding.
    pub counts: Vec<u32>,
    /// What the density stage found at walls, for the force stage: each particle's clearance and
    /// number of faces if it looked, and then those faces and their slopes.
    pub walls: Vec<(f32, u32)>,
    pub faces: Vec<Contact>,
    pub slopes: Vec<f32>,
    /// What its particles did to bodies in this substep.
    pub pushes: Vec<(u32, Sums)>,
    pub changes: Vec<Change>,
}

/// Each particle's neighbours, and how many of those are padding.
#[inline(always)]
pub fn lists<'a>(neighbours: &'a [u32], counts: &'a [u32]) -> impl Iterator<Item = (&'a [Block], u32)> {
    let mut rest = neighbours.as_chunks().0;
    counts.iter().map(move |&count| {
        let own;
        (own, rest) = rest.split_at((count as usize).div_ceil(LANES));
        (own, count.wrapping_neg() % LANES as u32)
    })
}

/// Runs of two arrays and their chunks, for the threads to share out, each with its first index.
pub fn runs<'a, A: Send, B: Send>(
    first: &'a mut [A],
    second: &'a mut [B],
    chunks: &'a mut [Chunk],
) -> impl IndexedParallelIterator<Item = (usize, &'a mut [A], &'a mut [B], &'a mut Chunk)> {
    let zipped = (first.par_chunks_mut(CHUNK), second.par_chunks_mut(CHUNK), chunks).into_par_iter();
    zipped.enumerate().map(|(run, (first, second, chunk))| (run * CHUNK, first, second, chunk))
}

impl Arrays {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            places: Vec::new(),
            motions: Vec::new(),
            traits: Vec::new(),
            other_places: Vec::new(),
            other_motions: Vec::new(),
            other_traits: Vec::new(),
            keys: Vec::new(),
            order: Vec::new(),
            cells: Vec::new(),
            anchors: Default::default(),
            chunks: Vec::new(),
            due: Vec::new(),
            answers: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        fn held<T>(array: &Vec<T>) -> usize {
            array.capacity() * size_of::<T>()
        }
        let chunk = |chunk: &Chunk| {
            held(&chunk.neighbours)
                + held(&chunk.counts)
                + held(&chunk.walls)
                + held(&chunk.faces)
                + held(&chunk.slopes)
                + held(&chunk.pushes)
                + held(&chunk.changes)
        };
        let rows = held(&self.places) + held(&self.motions) + held(&self.traits);
        let other_rows = held(&self.other_places) + held(&self.other_motions) + held(&self.other_traits);
        let grid = held(&self.keys)
            + held(&self.due)
            + held(&self.order)
            + held(&self.cells)
            + 3 * held(&self.anchors[0]);
        rows + other_rows + grid + held(&self.chunks) + self.chunks.iter().map(chunk).sum::<usize>()
    }
}

/// Sets an array's length. It grows by an eighth, since doubling would waste up to half the memory.
pub fn fit<T: Clone + Default>(array: &mut Vec<T>, length: usize) {
    if length > array.capacity() {
        array.reserve_exact(length.max(array.capacity() + array.capacity() / 8) - array.len());
    }
    array.resize(length, T::default());
}
