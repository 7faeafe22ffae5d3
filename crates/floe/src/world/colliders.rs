//! Colliders, and the water's push on those that are free.

use super::World;
use crate::{
    boundary::Collider,
    coupling::Impulse,
    error::Result,
    geometry::Pose,
    key::{BodyId, Key},
};

impl World {
    /// Adds a collider or replaces one. It is simply there: to push water, use
    /// [`move_collider`](Self::move_collider).
    pub fn set_collider(&mut self, key: impl Into<Key>, mut collider: Collider) -> Result<()> {
        collider.check()?;
        collider.shape.bake(self.spacing())?;
        collider.shape = collider.shape.mended(self.spacing());
        let key = key.into();
        if let Some(old) = self.level.colliders.get(key).filter(|old| old.collider != collider) {
            // Sleeping water tells colliders apart by their size and place, which two meshes may share.
            if old.collider.shape != collider.shape {
                self.state.sleep.stir(old.swept(self.config.scale), 0.0);
            }
            self.release_ice(key);
        }
        self.level.colliders.set(key, collider);
        Ok(())
    }

    /// Sweeps a collider to `pose` during the next tick, carrying and throwing the water in its way.
    ///
    /// In the first tick after a restore, it starts from where the snapshot had it, unless that is much
    /// further than from where it is. So a rollback needs no other call.
    pub fn move_collider(&mut self, key: impl Into<Key>, pose: impl Into<Pose>) -> Result<()> {
        let pose = pose.into();
        pose.check()?;
        self.level.colliders.sweep(key.into(), pose, self.spacing())
    }

    /// Removes a collider. Returns whether there was one.
    pub fn remove_collider(&mut self, key: impl Into<Key>) -> bool {
        let key = key.into();
        self.release_ice(key);
        self.state.controllers.0.remove(&BodyId::Collider(key));
        self.level.colliders.remove(key).is_some()
    }

    /// The colliders that the water meets, for a renderer. They stand `blend` of the way through the last tick,
    /// from 0 to 1.
    pub fn draw_colliders(&self, blend: f32) -> Vec<(Key, Collider)> {
        let met = self.level.colliders.on_layers(self.settings().layers);
        met.map(|(key, placed)| (key, placed.blended(blend.clamp(0.0, 1.0)))).collect()
    }

    /// The impulses that have arrived since the last call. Take them once a tick, when the backend
    /// is ready and before the physics engine steps; then tell the world where each body goes.
    ///
    /// Together they are the water's whole push, buoyancy and drag alike. Gravity is the host's.
    pub fn take_impulses(&mut self) -> Vec<Impulse> {
        let (controllers, ice) = (&mut self.state.controllers, &self.state.ice);
        controllers.0.retain(|id, _| !matches!(id, &BodyId::Ice(piece) if ice.slot_of(piece).is_none()));
        controllers.take_impulses()
    }

    /// Lets go of any ice that has frozen to a collider.
    fn release_ice(&mut self, key: Key) {
        if let Some(bounds) =
            self.level.colliders.get(key).and_then(|placed| placed.anchoring(self.config.scale))
        {
            self.state.ice.release(bounds);
            // More may have frozen to it that no report has told of yet.
            self.state.in_flight.iter_mut().for_each(|step| step.released = step.released.join(bounds));
        }
    }
}
