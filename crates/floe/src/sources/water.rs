//! Water that is placed all at once.

use std::collections::HashMap;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use crate::{
    config::MAX_CAPACITY,
    error::{Error, Result, check_memory, check_temperature, check_vector},
    geometry::{Bounds, Lattice, Pose, Scale, Shape},
    particles::Record,
};

/// A shape full of water.
///
/// ```
/// use floe::{Shape, Water, glam::Vec3};
/// # let mut world = floe::World::builder(0.1).build()?;
/// let cube = Water::new(Shape::Cuboid { size: Vec3::ONE }).velocity(Vec3::X);
/// assert_eq!(world.add_water(&cube)?, 1000); // particles, 0.1 m apart
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Water {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) velocity: Vec3,
    pub(crate) temperature: Option<f32>,
    pub(crate) liquid: Option<String>,
}

impl Water {
    /// Still water in this shape, at the origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, velocity: Vec3::ZERO, temperature: None, liquid: None }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Its velocity in the world, m/s.
    pub fn velocity(mut self, velocity: Vec3) -> Self {
        self.velocity = velocity;
        self
    }

    /// Its temperature, °C. The default is [its liquid's](crate::Liquid::temperature): 10 for water.
    pub fn temperature(mut self, celsius: f32) -> Self {
        self.temperature = Some(celsius);
        self
    }

    /// The name of its [liquid](crate::Liquid); the main one by default.
    pub fn liquid(mut self, name: impl Into<String>) -> Self {
        self.liquid = Some(name.into());
        self
    }

    /// An upper bound on the particles that it makes at this spacing in m. It tries no site, so it is quick.
    pub fn most_particles(&self, spacing: f32) -> u64 {
        Lattice::new(&self.shape, spacing).len()
    }
}

/// Particles nearer to a collider than this, in spacings, are moved out to it. With less, the wall crowds them;
/// with more, their neighbours do.
const WALL_GAP: f32 = 0.35;

/// A site is taken if other particles' cubes fill this share of its own. About a half keeps the volume where two
/// shapes meet; with less, their seam is a gap.
const TAKEN: f32 = 0.45;

/// Sites are tried in batches, so that too much water is refused before it is all made.
const BATCH: u64 = 1 << 18;

impl Water {
    pub(crate) fn check(&self, scale: Scale) -> Result<()> {
        self.shape.check()?;
        self.pose.check()?;
        check_vector("velocity", self.velocity, 1000.0, "m/s")?;
        self.temperature.map_or(Ok(()), check_temperature)?;
        let (min, max) = self.shape.bounds(self.pose);
        scale.check_holds(min, max)
    }

    /// Where colliders and other water matter to it.
    pub(crate) fn surroundings(&self, scale: Scale) -> Bounds {
        let (min, max) = self.shape.bounds(self.pose);
        scale.bounds(min, max).grown(scale.units(2.0))
    }

    /// The sites of its lattice that are free of the `queued` particles, and that have a `way_clear` of colliders
    /// by a gap. It fails if there are more than `room`.
    pub(crate) fn free_sites(
        &self,
        scale: Scale,
        room: u64,
        queued: &[Record],
        way_clear: impl Fn(IVec3, f32) -> Option<Vec3> + Sync,
    ) -> Result<Vec<IVec3>> {
        let too_many = |wanted| Error::TooManyParticles { wanted, room, limit: "the capacity left" };
        let sites = Lattice::fitted(&self.shape, scale.spacing());
        if sites.len() > 8 * u64::from(MAX_CAPACITY) {
            return Err(too_many(sites.len()));
        }
        check_memory(sites.len().min(room) as usize, 2 * size_of::<IVec3>() + size_of::<Record>())?;
        let others =
            SpatialHash::new(scale, queued.iter().map(|record| record.position), self.surroundings(scale));
        let (centre, rotation) = (scale.to_units(self.pose.position), self.pose.rotation.normalize());

        let mut free = Vec::new();
        for start in (0..sites.len()).step_by(BATCH as usize) {
            free.par_extend((start..sites.len().min(start + BATCH)).into_par_iter().filter_map(|site| {
                let point = sites.get(site, &self.shape)?;
                let position = centre.wrapping_add(scale.to_units(rotation * point));
                let way = way_clear(position, WALL_GAP)?;
                // A shape that pokes a little through a thin wall puts no water beyond it.
                let beyond = point + rotation.conjugate() * way.normalize_or_zero() * scale.spacing();
                let is_meant = way == Vec3::ZERO || self.shape.contains(beyond);
                (is_meant && !others.crowds(position)).then(|| scale.moved(position, way))
            }));
            if free.len() as u64 > room {
                let tried = sites.len().min(start + BATCH);
                return Err(too_many(free.len() as u64 * sites.len() / tried));
            }
        }
        Ok(free)
    }
}

/// Particles that wait for the next tick, found by position.
struct SpatialHash {
    scale: Scale,
    cells: HashMap<IVec3, Vec<IVec3>>,
}

impl SpatialHash {
    fn new(scale: Scale, positions: impl Iterator<Item = IVec3>, within: Bounds) -> Self {
        let mut hash = Self { scale, cells: HashMap::new() };
        for position in positions.filter(|&position| within.meets(Bounds::at(position))) {
            hash.cells.entry(hash.cell(position)).or_default().push(position);
        }
        hash
    }

    fn cell(&self, position: IVec3) -> IVec3 {
        position.div_euclid(IVec3::splat(self.scale.units(2.0)))
    }

    fn crowds(&self, position: IVec3) -> bool {
        let corner = self.cell(position - self.scale.units(1.0));
        let shared = |&other: &IVec3| {
            (1.0 - self.scale.between(position, other).abs()).max(Vec3::ZERO).element_product()
        };
        let cells = (0..8).filter_map(|k| self.cells.get(&(corner + IVec3::new(k & 1, k >> 1 & 1, k >> 2))));
        !self.cells.is_empty() && cells.flatten().map(shared).sum::<f32>() > TAKEN
    }
}
