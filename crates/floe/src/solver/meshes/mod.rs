//! Baked meshes, in one array that both backends read.

mod bake;
mod boxes;
pub mod cells;
mod faces;
mod pieces;
mod simplify;
mod surface;
mod triangle;
mod volume;
mod zone;

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
};

pub use bake::Refusal;
use glam::Vec3;
pub use volume::Volume;

use super::{
    Scale, Solid,
    contacts::{Contact, Contacts},
};
use crate::{Mesh, Pose, Shape};

pub type Word = [u32; 4];

/// What a mesh is baked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Walls,
    Zone,
}

impl Role {
    pub fn bake(self, mesh: &Mesh, spacing: f32) -> Result<Vec<Word>, Refusal> {
        match self {
            Self::Walls => bake::walls(mesh, spacing),
            Self::Zone => Ok(zone::bake(mesh.volume(), mesh.local_box().1, spacing)),
        }
    }
}

/// A mesh that has not been used for this many ticks may be dropped from the array.
const IDLE_TICKS: u64 = 120;

#[derive(Debug)]
pub struct Meshes {
    words: Vec<Word>,
    generation: u64,
    /// By the mesh's id and its role, the index of its [`Held`].
    indices: HashMap<(u64, Role), usize>,
    held: Vec<Held>,
    tick: u64,
}

#[derive(Debug)]
struct Held {
    start: usize,
    length: usize,
    volume: Arc<Volume>,
    /// Dead once the host has dropped the mesh.
    source: Weak<Vec<Word>>,
    last_used: u64,
}

impl Default for Meshes {
    fn default() -> Self {
        // No two arrays share a generation, so a backend cannot take one for another.
        static NEXT_GENERATION: AtomicU64 = AtomicU64::new(1);
        let generation = NEXT_GENERATION.fetch_add(1, Ordering::Relaxed);
        Self { words: Vec::new(), generation, indices: HashMap::new(), held: Vec::new(), tick: 0 }
    }
}

impl Meshes {
    /// Hands `found` the solids that make up a zone at rest, and keeps what they need for this tick.
    pub fn parts(&mut self, shape: &Shape, pose: Pose, scale: Scale, found: impl FnMut(Solid)) {
        self.parts_as(Role::Zone, shape, pose, scale, found);
    }

    /// As [`parts`](Self::parts), for either role. A mesh that cannot be baked is left out.
    pub fn parts_as(
        &mut self,
        role: Role,
        shape: &Shape,
        pose: Pose,
        scale: Scale,
        mut found: impl FnMut(Solid),
    ) {
        shape.for_each_part(pose, |part, pose| {
            let solid = Solid::new(part, pose, scale);
            let Shape::Mesh(mesh) = part else { return found(solid) };
            if let Some(index) = self.hold(mesh, role, scale.spacing()) {
                found(Solid { mesh: self.held[index].start as u32, padding: index as u32, ..solid });
            }
        });
    }

    fn hold(&mut self, mesh: &Mesh, role: Role, spacing: f32) -> Option<usize> {
        if let Some(&index) = self.indices.get(&(mesh.id(), role)) {
            self.held[index].last_used = self.tick;
            return Some(index);
        }
        let (baked, index) = (mesh.baked(role, spacing).ok()?, self.held.len());
        self.held.push(Held {
            start: self.words.len(),
            length: baked.len(),
            volume: mesh.volume().clone(),
            source: Arc::downgrade(&baked),
            last_used: self.tick,
        });
        self.words.extend_from_slice(&baked);
        self.indices.insert((mesh.id(), role), index);
        Some(index)
    }

    /// Called before each tick's first [`parts`](Self::parts): no older solid is used after it.
    pub fn tidy(&mut self) {
        let is_stale =
            |held: &&Held| held.source.strong_count() == 0 || self.tick - held.last_used > IDLE_TICKS;
        let waste: usize = self.held.iter().filter(is_stale).map(|held| held.length).sum();
        if waste > self.words.len() / 4 {
            *self = Self::default();
        }
        self.tick += 1;
    }

    /// The array only grows while the generation stays the same.
    pub fn contents(&self) -> (&[Word], u64) {
        (&self.words, self.generation)
    }

    /// Adds a mesh collider's faces near a point in its own frame, each much `like` this one.
    #[inline(always)]
    pub fn add_faces(&self, solid: &Solid, point: Vec3, like: Contact, contacts: &mut Contacts) {
        faces::add_faces(&self.words[solid.mesh as usize..], solid, point, like, contacts);
    }

    /// Whether a mesh zone holds a point in its own frame.
    pub fn holds(&self, zone: &Solid, point: Vec3) -> bool {
        zone::holds(&self.words[zone.mesh as usize..], point)
    }

    /// Whether a point in a mesh collider's own frame is in its material.
    pub fn buries(&self, solid: &Solid, point: Vec3, scale: Scale) -> bool {
        solid.flags & Solid::THIN == 0
            && self.held[solid.padding as usize].volume.is_solid(point * scale.spacing())
    }
}

/// Numbers in words, with the last filled up.
fn words(numbers: &[u32]) -> impl Iterator<Item = Word> {
    numbers.chunks(4).map(|some| std::array::from_fn(|k| some.get(k).copied().unwrap_or(0)))
}
