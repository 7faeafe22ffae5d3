//! A body of water that sleeps, as the host hands it over.

use std::fmt;
use std::sync::Arc;

use floe::{DrawParticle, SleepingWater};
use glam::Vec3;

use crate::error::{Error, require, require_within};

/// A body of water or ice that does not change, such as [`SleepingWater`]. It is drawn as one surface with
/// the moving particles, but uploaded and fitted only when it comes into view. A clone is cheap.
///
/// It must be at least 3 spacings from all other water.
#[derive(Clone)]
pub struct StillWater {
    pub(super) id: u64,
    pub(super) bounds: (Vec3, Vec3),
    pub(super) count: u32,
    particles: Arc<dyn Fn() -> Vec<DrawParticle> + Send + Sync>,
}

impl StillWater {
    /// `count` particles whose centres lie between `min` and `max`, m. The same `id` must always mean the same
    /// particles. The renderer calls `particles` when it first needs them, and again if it has given them up.
    pub fn new(
        id: u64,
        (min, max): (Vec3, Vec3),
        count: u32,
        particles: impl Fn() -> Vec<DrawParticle> + Send + Sync + 'static,
    ) -> Self {
        Self { id, bounds: (min, max), count, particles: Arc::new(particles) }
    }

    pub(super) fn check(&self, max_count: u32) -> Result<(), Error> {
        let (min, max) = self.bounds;
        let boxed = self.count == 0 || (min.is_finite() && max.is_finite() && min.cmple(max).all());
        require(boxed, "the bounds of still water", "finite, with min not above max", self)?;
        require_within(
            "the number of particles in one body of still water",
            self.count.into(),
            max_count.into(),
        )
    }

    /// Those of its particles that can be drawn.
    pub(super) fn fetch(&self, spacing: f32) -> Result<Vec<DrawParticle>, Error> {
        let mut particles = (self.particles)();
        let name = "the number of particles that still water gives";
        require(particles.len() == self.count as usize, name, "its count", (particles.len(), self))?;
        // Within the bound of `cloud/sort.wgsl`, so that the sort leaves no record of a page unwritten.
        particles.retain(|it| it.position.abs().cmplt(Vec3::splat(0.99e8 * spacing)).all());
        Ok(particles)
    }
}

impl From<SleepingWater> for StillWater {
    fn from(water: SleepingWater) -> Self {
        Self::new(water.id(), water.bounds(), water.count(), move || water.draw_particles().collect())
    }
}

impl fmt::Debug for StillWater {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("StillWater");
        fields.field("id", &self.id).field("bounds", &self.bounds).field("count", &self.count);
        fields.finish_non_exhaustive()
    }
}
