//! Water that sleeps.

use super::World;
use crate::{
    error::Result,
    geometry::{Bounds, Pose, Shape},
    sleep::SleepingWater,
};

impl World {
    /// Wakes the water in the box around a shape for the next tick, and has it be calm anew before it sleeps again.
    ///
    /// All that Floe knows of wakes water by itself. This is for a custom stage that
    /// [allows sleep](crate::custom::Stage::allows_sleep).
    pub fn wake(&mut self, shape: &Shape, pose: impl Into<Pose>) -> Result<()> {
        let pose = pose.into();
        shape.check().and(pose.check())?;
        let (min, max) = shape.bounds(pose);
        self.state.sleep.stir(self.config.scale.bounds(min, max), 0.0);
        Ok(())
    }

    /// [Wakes](Self::wake) all water.
    pub fn wake_all(&mut self) {
        self.state.sleep.stir(Bounds::ALL, 0.0);
    }

    /// The bodies of water that sleep, for a renderer that keeps its work on them. The rest is a backend's to draw.
    pub fn sleeping_water(&self) -> impl Iterator<Item = SleepingWater> {
        let (tint, phases) = (self.program().tint_field(), self.settings().phases());
        let sleepers = self.state.sleep.sleepers.iter();
        sleepers.map(move |sleeper| SleepingWater::new(sleeper, (self.config.scale, phases), tint.clone()))
    }
}
