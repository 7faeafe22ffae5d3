//! Water that is placed all at once.

use std::collections::HashMap;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::{Pose, Shape, World, sites::Sites};
use crate::{
    error::{Error, Result, check_memory, check_temperature, check_vector},
    particle::Record,
    solver::{Bounds, Obstacles, Scale, kernel::CROWDED},
};

/// A shape full of water.
#[derive(Clone, Debug, PartialEq)]
pub struct Water {
    shape: Shape,
    pose: Pose,
    velocity: Vec3,
    temperature: f32,
}

impl Water {
    /// Still water at 10 °C in this shape, at the origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, velocity: Vec3::ZERO, temperature: 10.0 }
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

    /// Its temperature, °C.
    pub fn temperature(mut self, celsius: f32) -> Self {
        self.temperature = celsius;
        self
    }

    /// An upper bound on the particles that it makes at this spacing in m. Takes no time to find.
    pub fn most_particles(&self, spacing: f32) -> u64 {
        Sites::new(&self.shape, spacing).len()
    }
}

/// Particles nearer to a solid than this, in spacings, would start under pressure.
const WALL_GAP: f32 = 0.45;

/// Sites are tried in batches, so that too much water is refused before it is all made.
const BATCH: u64 = 1 << 18;

impl World {
    /// Fills a shape with water, except where the colliders set so far or other water are.
    ///
    /// Returns how many particles it placed. Those among them that meet water of earlier ticks are
    /// left out when the next tick runs.
    pub fn add_water(&mut self, water: &Water) -> Result<u32> {
        water.shape.check()?;
        water.pose.check()?;
        check_vector("velocity", water.velocity, 1000.0, "m/s")?;
        check_temperature(water.temperature)?;
        let (low, high) = water.shape.bounds(water.pose);
        self.scale.check_holds(low, high)?;

        let places = self.free_places(water, self.scale.bounds(low, high))?;
        let flags = if self.progress.most_particles() > 0 { Record::TENTATIVE } else { 0 };
        self.arrivals.reserve(places.len());
        for &place in &places {
            self.spawn(place, water.velocity, water.temperature, flags);
        }
        if !places.is_empty() {
            let head = self.progress.settings.gravity.abs().dot(high - low);
            self.progress.pace.expect_head(head);
            self.progress.note_height(low.y);
        }
        Ok(places.len() as u32)
    }

    fn free_places(&self, water: &Water, bounds: Bounds) -> Result<Vec<IVec3>> {
        let room = u64::from(self.room());
        let too_many = |wanted| Error::TooManyParticles { wanted, room, limit: "the capacity left" };
        let sites = Sites::new(&water.shape, self.spacing());
        if sites.len() > 8 * u64::from(Self::MAX_CAPACITY) {
            return Err(too_many(sites.len()));
        }
        check_memory(sites.len().min(room) as usize, 2 * size_of::<IVec3>() + size_of::<Record>())?;
        let reach = bounds.grown(self.scale.units(2.0));
        let mut solids = Obstacles::new(self.scale);
        self.gather_obstacles(reach, &mut solids);
        let others = Crowd::new(self.scale, self.arrivals.iter().map(|r| r.position), reach);
        let centre = self.scale.to_units(water.pose.position);

        let mut places = Vec::new();
        for start in (0..sites.len()).step_by(BATCH as usize) {
            places.par_extend((start..sites.len().min(start + BATCH)).into_par_iter().filter_map(|site| {
                let offset = water.pose.rotation.normalize() * sites.get(site, &water.shape)?;
                let place = centre.wrapping_add(self.scale.to_units(offset));
                (solids.is_clear(place, WALL_GAP) && !others.crowds(place)).then_some(place)
            }));
            if places.len() as u64 > room {
                let tried = sites.len().min(start + BATCH);
                return Err(too_many(places.len() as u64 * sites.len() / tried));
            }
        }
        Ok(places)
    }
}

/// Particles that wait for the next tick, found by place.
struct Crowd {
    scale: Scale,
    cells: HashMap<IVec3, Vec<IVec3>>,
}

impl Crowd {
    fn new(scale: Scale, places: impl Iterator<Item = IVec3>, within: Bounds) -> Self {
        let mut crowd = Self { scale, cells: HashMap::new() };
        for place in places.filter(|&place| within.meets(Bounds::at(place))) {
            crowd.cells.entry(crowd.cell(place)).or_default().push(place);
        }
        crowd
    }

    fn cell(&self, place: IVec3) -> IVec3 {
        place.div_euclid(IVec3::splat(self.scale.units(2.0)))
    }

    fn crowds(&self, place: IVec3) -> bool {
        let corner = self.cell(place - self.scale.units(1.0));
        let near = |other: &IVec3| self.scale.between(place, *other).length() < CROWDED;
        !self.cells.is_empty()
            && (0..8)
                .filter_map(|k| self.cells.get(&(corner + IVec3::new(k & 1, k >> 1 & 1, k >> 2))))
                .any(|cell| cell.iter().any(near))
    }
}
