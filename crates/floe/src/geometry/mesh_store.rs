//! The baked meshes in use, in one array that both backends read, and the primitives that point into it.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::{IVec3, Vec3};

use super::{
    Bounds, Mesh, Pose, Primitive, Scale, Shape,
    bake::{Role, Volume, Word, voxels},
    volume_samples::volume_samples,
};

/// A mesh that has not been used for this many ticks may be dropped from the array. With fewer, one
/// that comes and goes is sent again each time; with more, the array holds dead weight.
const IDLE_TICKS: u64 = 120;

#[derive(Debug)]
pub struct MeshStore {
    pub scale: Scale,
    words: Vec<Word>,
    generation: u64,
    /// By the mesh's id and its role, the index of its entry.
    indices: HashMap<(u64, Role), usize>,
    /// In the order of their words.
    entries: Vec<Entry>,
    tick: u64,
    zones_made: u32,
    /// By a primitive's kind, mesh, size, compound and index, where its volume samples start and when they were last used.
    samples: HashMap<[u32; 7], (u32, u64)>,
}

#[derive(Debug)]
struct Entry {
    start: usize,
    length: usize,
    volume: Arc<Volume>,
    /// Dead once the host has dropped the mesh.
    source: Weak<Vec<Word>>,
    last_used: u64,
}

impl MeshStore {
    pub fn new(scale: Scale) -> Self {
        // No two arrays share a generation, so a backend cannot take one for another.
        static NEXT_GENERATION: AtomicU64 = AtomicU64::new(1);
        let generation = NEXT_GENERATION.fetch_add(1, Ordering::Relaxed);
        Self {
            scale,
            words: Vec::new(),
            generation,
            indices: HashMap::new(),
            entries: Vec::new(),
            tick: 0,
            zones_made: 0,
            samples: HashMap::new(),
        }
    }

    /// Hands `found` the primitives that make up a shape, and keeps what they need for this tick. A mesh
    /// that cannot be baked is left out.
    pub fn primitives(&mut self, role: Role, shape: &Shape, pose: Pose, mut found: impl FnMut(Primitive)) {
        shape.for_each_part(pose, |part, pose| {
            let primitive = Primitive::new(part, pose, self.scale);
            let Shape::Mesh(mesh) = part else { return found(primitive) };
            if let Some(start) = self.keep(mesh, role) {
                found(Primitive { mesh: start as u32, ..primitive });
            }
        });
    }

    /// The same for a zone, and only those that reach into `region`.
    pub fn zones(&mut self, shape: &Shape, pose: Pose, region: Bounds, mut found: impl FnMut(Primitive)) {
        let (min, max) = shape.bounds(pose);
        if self.scale.bounds(min, max).meets(region) {
            self.zones_made += 1;
            let group = self.zones_made;
            self.primitives(Role::Zone, shape, pose, |zone| {
                if zone.bounds().meets(region) {
                    found(Primitive { group, ..zone });
                }
            });
        }
    }

    /// Keeps the [`volume_samples`] of the part of a shape that has this index and primitive. Returns where they start, or
    /// zero if there are none.
    pub fn keep_samples(&mut self, whole: &Shape, index: usize, primitive: &Primitive) -> u32 {
        let [x, y, z] = primitive.size.to_array().map(f32::to_bits);
        let (shape, compound) = match whole {
            Shape::Compound(compound) => (&compound.parts()[index].0, Some(compound)),
            shape => (shape, None),
        };
        let key = [primitive.kind, primitive.mesh, x, y, z, compound.map_or(0, |it| it.id), index as u32];
        let (start, last_used) = self.samples.entry(key).or_insert_with(|| {
            let taken =
                compound.filter(|it| it.may_overlap(index)).map(|it| move |point| it.is_taken(index, point));
            let samples = volume_samples(shape, self.scale.spacing(), taken);
            // Their number goes before them.
            self.words.push([samples.len() as u32, 0, 0, 0]);
            let start = if samples.is_empty() { 0 } else { self.words.len() as u32 };
            self.words.extend(samples);
            (start, 0)
        });
        *last_used = self.tick;
        *start
    }

    /// None at zero.
    pub fn samples_at(&self, start: u32) -> &[Word] {
        let count = start.checked_sub(1).map_or(0, |before| self.words[before as usize][0]);
        &self.words[start as usize..][..count as usize]
    }

    /// Returns where a mesh's words start.
    fn keep(&mut self, mesh: &Mesh, role: Role) -> Option<usize> {
        if let Some(&index) = self.indices.get(&(mesh.id(), role)) {
            self.entries[index].last_used = self.tick;
            return Some(self.entries[index].start);
        }
        let (baked, start) = (mesh.baked(role, self.scale.spacing()).ok()?, self.words.len());
        self.indices.insert((mesh.id(), role), self.entries.len());
        self.entries.push(Entry {
            start,
            length: baked.len(),
            volume: mesh.volume().clone(),
            source: Arc::downgrade(&baked),
            last_used: self.tick,
        });
        self.words.extend_from_slice(&baked);
        Some(start)
    }

    /// Starts a tick, after which no older primitive is used.
    pub fn begin_tick(&mut self) {
        let is_stale =
            |entry: &&Entry| entry.source.strong_count() == 0 || self.tick - entry.last_used > IDLE_TICKS;
        let waste: usize = self.entries.iter().filter(is_stale).map(|entry| entry.length).sum();
        let idle = self.samples.values().filter(|(_, last_used)| self.tick - last_used > IDLE_TICKS);
        if waste + idle.map(|&(start, _)| 1 + self.samples_at(start).len()).sum::<usize>()
            > self.words.len() / 4
        {
            *self = Self::new(self.scale);
        }
        (self.tick, self.zones_made) = (self.tick + 1, 0);
    }

    /// The array, which only grows while its generation stays the same.
    pub fn contents(&self) -> (&[Word], u64) {
        (&self.words, self.generation)
    }

    /// The words from a mesh's first on.
    #[inline(always)]
    pub fn words_of(&self, mesh: &Primitive) -> &[Word] {
        &self.words[mesh.mesh as usize..]
    }

    /// Whether a position is inside the filled shape of a zone.
    #[inline]
    pub fn zone_holds(&self, zone: &Primitive, position: IVec3) -> bool {
        zone.bounds().holds(position) && {
            let point = zone.point_at(position, self.scale);
            match zone.kind {
                Primitive::MESH => voxels::holds(self.words_of(zone), point),
                _ => zone.contains(point),
            }
        }
    }

    /// Those of the `sources` whose zones hold a position. A compound's parts follow each other, and count once.
    #[inline(always)]
    pub fn holding<'a, T>(
        &self,
        sources: impl IntoIterator<Item = &'a T>,
        zone: impl Fn(&T) -> &Primitive,
        position: IVec3,
    ) -> impl Iterator<Item = &'a T>
    where
        T: 'a,
    {
        let mut counted = u32::MAX;
        sources.into_iter().filter(move |source| {
            let counts = zone(source).group != counted && self.zone_holds(zone(source), position);
            counted = if counts { zone(source).group } else { counted };
            counts
        })
    }

    #[inline]
    pub fn any_holds(&self, zones: &[Primitive], position: IVec3) -> bool {
        zones.iter().any(|zone| self.zone_holds(zone, position))
    }

    /// Whether a point in a mesh's own frame is in its material.
    pub fn is_solid_at(&self, mesh: &Primitive, point: Vec3) -> bool {
        let index = self.entries.partition_point(|entry| entry.start < mesh.mesh as usize);
        self.entries[index].volume.is_solid(point * self.scale.spacing())
    }
}
