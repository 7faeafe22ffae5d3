//! The density that walls add.
//!
//! A wall stands in for the water that would lie behind it, by a density that depends on the distance,
//! as in Koschier and Bender, "Density maps for improved SPH boundary handling" (2017). Floe's own are the
//! profile, a fitted curve in place of a baked integral, and the way in which several walls combine.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{
    Walls,
    contacts::{Contact, Contacts, HIDDEN, MAX_CONTACTS},
};
use crate::{
    dispatch::{CHUNK, Picked, bytes_held},
    geometry::bake::CONTACT_RANGE,
    particles::{Kind, Particles, Position, Velocity},
};

/// The density that a wall adds at half a spacing: about what water lacks there. With less, water crowds
/// against walls and its level sags; with more, it stands off them.
pub const WALL_DENSITY: f32 = 0.175;

/// Nearer than this, a wall gets no steeper. With less, it gets stiffer than a substep can carry; with
/// more, pressure drives particles onto it.
pub const WALL_KNEE: f32 = 0.44;

/// Starts each particle's density as what the walls add, and keeps the contacts for its move. One that has none
/// learns its clearance instead.
pub fn wall_densities(level: Level, walls: Walls, particles: &mut Particles, caches: &mut [ContactCache]) {
    let Particles { positions, velocities, densities, .. } = particles;
    let chunks = (
        positions.par_chunks(CHUNK),
        velocities.par_chunks_mut(CHUNK),
        densities.par_chunks_mut(CHUNK),
        caches,
    );
    chunks.into_par_iter().for_each(|(positions, velocities, densities, cache)| {
        dispatch!(level, _simd => cache.fill(walls, positions, velocities, densities));
    });
}

/// The contacts of those in a chunk of particles that have less clearance than [`CONTACT_RANGE`].
#[derive(Default)]
pub struct ContactCache {
    /// Each one's clearance, and its number of contacts.
    found: Vec<(f32, u32)>,
    contacts: Vec<Contact>,
    slopes: Vec<f32>,
}

#[inline(always)]
fn is_cached(position: &Position, velocity: &Velocity) -> bool {
    (velocity.clearance < CONTACT_RANGE) & !position.tag.is(Kind::Paused)
}

impl ContactCache {
    #[inline(always)]
    fn fill(
        &mut self,
        walls: Walls,
        positions: &[Position],
        velocities: &mut [Velocity],
        densities: &mut [f32],
    ) {
        self.found.clear();
        self.contacts.clear();
        self.slopes.clear();
        densities.fill(0.0);
        let mut near = Picked::NONE;
        for (index, (position, velocity)) in positions.iter().zip(&*velocities).enumerate() {
            near.offer(index, is_cached(position, velocity));
        }
        let mut contacts = Contacts::NONE;
        for index in near.iter() {
            walls.find_contacts(positions[index].value, 0.0, &mut contacts);
            if contacts.clearance >= CONTACT_RANGE {
                velocities[index].clearance = contacts.clearance;
                continue;
            }
            let slopes;
            (densities[index], slopes) = contacts.density();
            self.found.push((contacts.clearance, contacts.len() as u32));
            for (&contact, slope) in contacts.iter().zip(slopes) {
                self.contacts.push(contact);
                self.slopes.push(slope);
            }
        }
    }

    pub fn all(&self) -> &[Contact] {
        &self.contacts
    }

    /// Each particle's clearance, its contacts, and the slope of the density at each.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (f32, &[Contact], &[f32])> {
        let mut end = 0;
        self.found.iter().map(move |&(clearance, count)| {
            let own = end..end + count as usize;
            end = own.end;
            (clearance, &self.contacts[own.clone()], &self.slopes[own])
        })
    }

    /// The contacts of each of the chunk's particles, which start these slices; none for most.
    #[inline(always)]
    pub fn of_each(
        &self,
        positions: &[Position],
        velocities: &[Velocity],
    ) -> impl Iterator<Item = &[Contact]> {
        let mut cached = self.iter().map(|(_, contacts, _)| contacts);
        positions.iter().zip(velocities).map(move |(position, velocity)| {
            if is_cached(position, velocity) { cached.next().unwrap_or_default() } else { &[] }
        })
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.found) + bytes_held(&self.contacts) + bytes_held(&self.slopes)
    }
}

impl Contacts {
    /// The density that the walls add, and its derivative by each face's distance.
    ///
    /// The force must be this exact derivative; any other pumps energy into calm water.
    #[inline(always)]
    pub fn density(&self) -> (f32, [f32; MAX_CONTACTS]) {
        if self.len() == 1 {
            let (density, slope) = wall_density(self[0].distance);
            return (density, [slope, 0.0, 0.0, 0.0]);
        }
        // Each face fills its share of what the faces before it left open.
        let mut open = 1.0;
        let mut slopes = [0.0; MAX_CONTACTS];
        for (k, contact) in self.iter().enumerate() {
            let (alone, slope_alone) = wall_density(contact.distance);
            let mut weight = 1.0;
            let mut log_slopes = [0.0; MAX_CONTACTS];
            for (n, nearer) in self[..k].iter().enumerate() {
                let t = ((contact.rise_above(nearer) - HIDDEN) / (1.0 - HIDDEN)).clamp(1e-4, 1.0);
                weight *= t * t * (3.0 - 2.0 * t);
                let by_rise = 6.0 * (1.0 - t) / (t * (3.0 - 2.0 * t) * (1.0 - HIDDEN));
                let by_own = -by_rise * contact.normal.dot(nearer.normal) / nearer.height();
                log_slopes[k] += by_own;
                log_slopes[n] = -by_own * contact.height() / nearer.height();
            }
            let share = weight * alone;
            for (slope, log_slope) in slopes.iter_mut().zip(log_slopes) {
                *slope = *slope * (1.0 - share) + open * share * log_slope;
            }
            slopes[k] += open * weight * slope_alone;
            open *= 1.0 - share;
        }
        (1.0 - open, slopes)
    }
}

/// The density that one flat wall adds, and its derivative by the distance.
///
/// A steeper wall packs the water into layers that resist waves, and a softer one lets the level
/// sag. It is straight below the knee, so that it is never stiffer than a substep can carry.
#[inline(always)]
pub fn wall_density(distance: f32) -> (f32, f32) {
    let near = ((CONTACT_RANGE - distance.max(WALL_KNEE)) * (CONTACT_RANGE - 0.5).recip()).max(0.0);
    let per_near = WALL_DENSITY * near * near.sqrt();
    let slope = per_near * (-2.5 / (CONTACT_RANGE - 0.5));
    (per_near * near + slope * (distance.max(0.0) - WALL_KNEE).min(0.0), slope)
}
