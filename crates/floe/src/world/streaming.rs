//! Water that leaves the world as data and comes back, and the origin.

use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3};

use super::World;
use crate::{
    boundary::Bvh,
    error::{Error, FARTHEST, Result, check_range, check_vector},
    geometry::{Bounds, MeshStore, Scale},
    key::Key,
    sleep::{Island, Sleeper},
    step::shift::shift_world,
    streaming::{Region, Streaming, resample::resample},
};

impl World {
    /// Takes the water and ice between two corners, in m, out of the world before the next tick. Boxes that share a
    /// face share no particle. Water that the box cuts off flows into the gap, so cut between pools.
    ///
    /// The data arrives under `key` with that tick's [report](Self::report): see [`take_region`](Self::take_region).
    ///
    /// ```
    /// use floe::{Headless, Shape, Water, glam::Vec3};
    /// # let mut world = floe::World::builder(0.1).build()?;
    /// world.add_water(&Water::new(Shape::Cuboid { size: Vec3::ONE }))?;
    /// let mut water = Headless::cpu(world);
    /// water.world_mut().unload(0, Vec3::splat(-5.0), Vec3::splat(5.0))?;
    /// let region = loop {
    ///     water.step()?;
    ///     if let Some(region) = water.world_mut().take_region(0) {
    ///         break region;
    ///     }
    /// };
    /// assert_eq!((region.count(), water.particles()?.len()), (1000, 0));
    /// water.world_mut().load(&floe::Region::from_bytes(&region.to_bytes())?)?;
    /// assert_eq!(water.particles()?.len(), 1000);
    /// # Ok::<(), floe::Error>(())
    /// ```
    pub fn unload(&mut self, key: impl Into<Key>, min: Vec3, max: Vec3) -> Result<()> {
        let key = key.into();
        check_vector("min", min, FARTHEST, "m").and(check_vector("max", max, FARTHEST, "m"))?;
        if !min.cmple(max).all() {
            return Err(Error::invalid("max", max, format!("at least `min`, {min}, along each axis")));
        }
        if self.state.streaming.unloading.contains_key(&key) {
            return Err(Error::invalid("key", key.get(), "that of no region that is yet to be taken"));
        }
        self.state.unload(key, (min, max), self.config.scale);
        Ok(())
    }

    /// The region that was [unloaded](Self::unload) under a key, once all of it has arrived. Until it is taken, snapshots hold it.
    pub fn take_region(&mut self, key: impl Into<Key>) -> Option<Region> {
        let (key, Streaming { unloading, tokens, .. }) = (key.into(), &mut self.state.streaming);
        unloading.get(&key).filter(|it| it.wanted.is_none() && it.awaited.is_none())?;
        let region = unloading.remove(&key)?.region;
        tokens.extend((region.count() > 0).then(|| region.token()));
        Some(region)
    }

    /// Puts a region back where it was, however the origin has been shifted since, and resampled if the spacing differs.
    /// Set its colliders first, and its liquids, which go by name. Returns how many particles that makes.
    ///
    /// Its ice comes back as new pieces. Particles keep their ids if this world unloaded them, and has not had them back yet.
    pub fn load(&mut self, region: &Region) -> Result<u32> {
        let (from, scale, streaming) = (Scale::new(region.spacing), self.config.scale, &self.state.streaming);
        let room = self.state.room(&self.config).into();
        let wanted = (f64::from(region.count()) * f64::from(region.spacing / scale.spacing()).powi(3)) as u64;
        if wanted > room {
            return Err(Error::TooManyParticles { wanted, room, limit: "the room left in the capacity" });
        }
        let mut sleepers = Vec::new();
        for (island, origin) in &region.parts {
            let out_of_reach = || {
                Error::invalid(
                    "region",
                    format_args!("about {origin}"),
                    "within the water's reach of the origin",
                )
            };
            let offset =
                streaming.offset_from(*origin, island.footprint.bounds, from).ok_or_else(out_of_reach)?;
            sleepers.push(Sleeper::due(region.renumbered(island, self.settings())?, offset));
        }
        if from != scale {
            sleepers = self.resampled(&sleepers, from)?;
        }
        self.check_fits(&sleepers, room)?;
        let keeps_ids = from == scale && self.state.streaming.tokens.remove(&region.token());
        let count = sleepers.iter().map(|sleeper| sleeper.island.len()).sum();
        sleepers.into_iter().for_each(|sleeper| self.state.add_loose(sleeper, keeps_ids, &self.config));
        Ok(count)
    }

    /// Refuses sleepers that are more than there is `room` for, or of which one could never wake.
    pub(super) fn check_fits(&self, sleepers: &[Sleeper], room: u64) -> Result<()> {
        let counts = || sleepers.iter().map(|sleeper| u64::from(sleeper.island.len()));
        let limits = [
            (counts().sum(), room, "the room left in the capacity"),
            (counts().max().unwrap_or(0), self.awake_capacity().into(), "the awake capacity"),
        ];
        let passed = limits.into_iter().find(|(wanted, room, _)| wanted > room);
        passed.map_or(Ok(()), |(wanted, room, limit)| Err(Error::TooManyParticles { wanted, room, limit }))
    }

    /// Loose water of another scale at this world's, and clear of its still colliders.
    pub(super) fn resampled(&self, sleepers: &[Sleeper], from: Scale) -> Result<Vec<Sleeper>> {
        let (scale, mut bvh, mut meshes) =
            (self.config.scale, Bvh::default(), MeshStore::new(self.config.scale));
        let all = sleepers.iter().map(Sleeper::bounds).fold(Bounds::default(), Bounds::join);
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let margin = 4.0 * from.spacing().max(scale.spacing());
        let (min, max) = (from.to_metres(all.min) - margin, from.to_metres(all.max) + margin);
        scale.check_holds(min, max)?;
        let colliders = self.level.colliders.on_layers(self.settings().layers).map(|(_, placed)| placed);
        for placed in
            colliders.filter(|it| it.collider.mass.is_none() && it.swept(scale).meets(scale.bounds(min, max)))
        {
            bvh.add(&placed.collider, &mut meshes);
        }
        bvh.build();
        let in_place = |it: &Sleeper| match it.offset == IVec3::ZERO {
            true => it.island.clone(),
            false => Arc::new(Island::new(&Vec::from_iter(it.records()), &it.island.extras, it.island.bits)),
        };
        let islands = Vec::from_iter(sleepers.iter().map(in_place));
        let new = resample(islands.iter().map(|island| &**island), from, bvh.walls(&meshes));
        Ok(new.into_iter().map(|island| Sleeper::due(island, IVec3::ZERO)).collect())
    }

    /// Moves the origin to this point, in m, which is taken off every position: of the water and the ice, of all that is
    /// set, and in answers and events. Do the same to your own, with the bodies of ice, and play goes on as before.
    ///
    /// It is refused if water would then be out of reach: [unload](Self::unload) that first. It waits for the pieces of ice
    /// to be found, if they are being looked for.
    pub fn shift_origin(&mut self, to: Vec3) -> Result<()> {
        let Self { config, level, state, .. } = self;
        check_vector("origin", to, FARTHEST, "m")?;
        let shifted = Streaming { origin: state.streaming.origin + to.as_dvec3(), ..Streaming::default() };
        check_range("origin", shifted.origin.length(), 0.0..=Streaming::FARTHEST, "m in all")?;
        let emitters = level.emitters.values().map(|it| it.bounds(config.spacing(), config.tick_seconds));
        let water = state
            .in_flight
            .iter()
            .map(|step| step.spawn_bounds)
            .chain([state.all_bounds(), state.spawned.bounds()]);
        let all = water
            .chain(emitters.map(|(min, max)| config.scale.bounds(min, max)))
            .fold(Bounds::default(), Bounds::join);
        let offset = shifted.offset_from(state.streaming.origin, all, config.scale).ok_or_else(|| {
            Error::invalid("origin", to, "within the water's reach of all water and emitters")
        })?;
        shift_world(config, level, state, offset, -to);
        state.streaming.origin = shifted.origin;
        Ok(())
    }

    /// The sum of all [shifts](Self::shift_origin), m. A restore takes on the snapshot's, and moves nothing that is set.
    pub fn origin(&self) -> DVec3 {
        self.state.streaming.origin
    }
}
