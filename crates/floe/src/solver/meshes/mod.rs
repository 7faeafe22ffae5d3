//! Baked meshes, in one array that both backends read.

use super::{Scale, Solid};
use crate::{Pose, Shape};

#[derive(Debug, Default)]
pub struct Meshes {
    words: Vec<[u32; 4]>,
    generation: u64,
}

impl Meshes {
    /// Hands `found` the solids that make up a shape at rest, and keeps what they need for this tick.
    pub fn parts(&mut self, shape: &Shape, pose: Pose, scale: Scale, mut found: impl FnMut(Solid)) {
        shape.for_each_part(pose, |part, pose| found(Solid::new(part, pose, scale)));
    }

    /// Called before each tick's first [`parts`](Self::parts): no older solid is used after it.
    pub fn tidy(&mut self) {}

    /// The array only grows while the generation stays the same.
    pub fn contents(&self) -> (&[[u32; 4]], u64) {
        (&self.words, self.generation)
    }
}
