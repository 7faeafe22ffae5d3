//! Water, emitters, drains, forces and pauses.

use glam::{IVec3, Vec3};

use super::World;
use crate::{
    boundary::Bvh,
    error::{Error, FARTHEST, Result, check_range, check_temperature, check_vector},
    geometry::MeshStore,
    key::Key,
    particles::{Extras, Particle},
    sleep::{Island, Pause, Sleeper, footprint::cell_bits},
    sources::{
        Drain, Emitter, Force, SpawnQueue, Water,
        hulls::drop_enclosed,
        spawn_queue::{Batch, Stuff},
    },
};

impl World {
    /// Fills a shape with water, except where the colliders set so far or other water are. The particles' lattice
    /// is stretched to fit the shape, so a size need not be whole spacings. It stays out of a floating hull or a closed
    /// container, unless it lies mostly inside that.
    ///
    /// Returns how many particles it placed. Those among them that meet water of earlier ticks are
    /// left out when the next tick runs.
    pub fn add_water(&mut self, water: &Water) -> Result<u32> {
        let Self { config, level, state, .. } = self;
        let scale = config.scale;
        water.check(scale)?;
        let stuff = Stuff::new(&state.settings, state.settings.number_of(&water.liquid)?, water.temperature);
        let (mut bvh, mut meshes) = (Bvh::default(), MeshStore::new(scale));
        level.colliders.build_still(state.settings.layers, water.surroundings(scale), &mut bvh, &mut meshes);
        let (walls, room) = (bvh.walls(&meshes), state.room(config).into());
        let mut sites =
            water.free_sites(scale, room, state.spawned.records(), |site, gap| walls.way_clear(site, gap))?;
        for hull in level.colliders.hulls_in(state.settings.layers, water.surroundings(scale), scale) {
            bvh.add(&hull.collider, &mut meshes);
            bvh.build();
            drop_enclosed(&mut sites, hull.swept(scale), scale, |from, to| {
                bvh.walls(&meshes).is_open_between(from, to)
            });
        }

        let (velocity, is_tentative) =
            (water.velocity / scale.spacing(), state.max_particles() > 0 || !state.sleep.sleepers.is_empty());
        self.spawn(sites.len(), |queue| {
            sites.iter().for_each(|&site| queue.spawn(site, velocity, stuff, is_tentative))
        })?;
        let state = &mut self.state;
        if !sites.is_empty() {
            let (min, max) = water.shape.bounds(water.pose);
            state.heat.note(stuff.heat, &stuff.phases);
            if !state.settings.coarse_pressure {
                state.time_stepper.expect_head(state.settings.gravity.abs().dot(max - min));
            }
            state.note_height(min.y);
        }
        Ok(sites.len() as u32)
    }

    /// Adds these very particles in the next tick, with new ids in their order. Where they crowd each other or other water, they
    /// are eased apart. Those that are frozen set as ice, no warmer than their freezing point.
    pub fn insert_particles(&mut self, particles: &[Particle]) -> Result<()> {
        let (scale, wanted, room) =
            (self.config.scale, particles.len() as u64, self.state.room(&self.config).into());
        if wanted > room {
            return Err(Error::TooManyParticles { wanted, room, limit: "the room left in the capacity" });
        }
        for particle in particles {
            check_vector("position", particle.position, FARTHEST, "m")?;
            scale.check_holds(particle.position, particle.position)?;
            check_vector("velocity", particle.velocity, 1000.0, "m/s")?;
            check_temperature(particle.temperature)?;
            check_range("liquid", particle.liquid.into(), 0..=self.settings().liquids.len(), "")?;
        }
        let table = self.settings().phases();
        let stuff = |&Particle { liquid, temperature, frozen, .. }: &Particle| {
            let phases = table[usize::from(liquid)];
            Stuff {
                liquid,
                phases,
                heat: if frozen { phases.solid_heat_at(temperature) } else { phases.heat_at(temperature) },
            }
        };
        let spawn = |queue: &mut SpawnQueue, it: &Particle| {
            queue.spawn(scale.to_units(it.position), it.velocity / scale.spacing(), stuff(it), false)
        };
        self.spawn(particles.len(), |queue| particles.iter().for_each(|particle| spawn(queue, particle)))?;
        for particle in particles {
            let Stuff { heat, phases, .. } = stuff(particle);
            self.state.heat.note(heat, &phases);
            self.state.note_height(particle.position.y);
        }
        Ok(())
    }

    /// Has `fill` queue so many particles. If the next tick has no room for them, they wait for that.
    fn spawn(&mut self, count: usize, fill: impl FnOnce(&mut SpawnQueue)) -> Result<()> {
        let Self { config, state, .. } = self;
        let (wanted, room) = (count as u64, config.awake_capacity.into());
        if wanted > room {
            return Err(Error::TooManyParticles { wanted, room, limit: "the awake capacity" });
        }
        let (first, must_wait) = (state.spawned.records().len(), wanted > state.awake_room(config).into());
        state.spawned.reserve(count);
        fill(&mut state.spawned);
        if must_wait {
            let mut records = state.spawned.take_if(|index, _| index >= first);
            records.iter_mut().for_each(|record| record.is_tentative = true);
            let island = Island::new(&records, &Extras::default(), cell_bits(config.scale));
            state.sleep.sleepers.push(Sleeper { is_new: true, ..Sleeper::due(island, IVec3::ZERO) });
        } else {
            let batch = Batch::of(&state.spawned.records()[first..]);
            state.sleep.note_arrival(batch.bounds, batch.max_speed * config.spacing());
        }
        Ok(())
    }

    /// Starts or changes an emitter. A changed one keeps its rhythm, so it can be moved every tick. It rests
    /// while the settings lack its liquid.
    pub fn set_emitter(&mut self, key: impl Into<Key>, emitter: Emitter) -> Result<()> {
        emitter.check(self.spacing())?;
        self.settings().number_of(&emitter.liquid)?;
        let (min, max) = emitter.bounds(self.spacing(), self.tick_seconds());
        self.config.scale.check_holds(min, max)?;
        self.level.emitters.insert(key.into(), emitter);
        Ok(())
    }

    /// Stops an emitter. Returns whether there was one.
    pub fn remove_emitter(&mut self, key: impl Into<Key>) -> bool {
        self.level.emitters.remove(&key.into()).is_some()
    }

    /// Opens or changes a drain.
    pub fn set_drain(&mut self, key: impl Into<Key>, drain: Drain) -> Result<()> {
        self.check_zone(&drain.shape, drain.pose)?;
        self.settings().number_of(&drain.liquid)?;
        self.level.drains.insert(key.into(), drain);
        Ok(())
    }

    /// Closes a drain. Returns whether there was one.
    pub fn remove_drain(&mut self, key: impl Into<Key>) -> bool {
        self.level.drains.remove(&key.into()).is_some()
    }

    /// Starts or changes a force, of at most 10,000 m/s².
    pub fn set_force(&mut self, key: impl Into<Key>, force: Force) -> Result<()> {
        self.check_zone(&force.shape, force.pose)?;
        force.check()?;
        self.level.forces.steady.insert(key.into(), force);
        Ok(())
    }

    /// Stops a force. Returns whether there was one.
    pub fn remove_force(&mut self, key: impl Into<Key>) -> bool {
        self.level.forces.steady.remove(&key.into()).is_some()
    }

    /// Throws water away from a position during the next tick: by `speed` in m/s at the middle,
    /// fading to nothing at `radius` in m. Ice breaks and is thrown where that is more than its strength bears.
    pub fn blast(&mut self, position: Vec3, radius: f32, speed: f32) -> Result<()> {
        check_vector("position", position, FARTHEST, "m")?;
        check_range("radius", radius, 1e-6..=FARTHEST, "m")?;
        check_range("speed", speed, -1000.0..=1000.0, "m/s")?;
        self.level.forces.blasts.push(Force::blast(position, radius, speed, self.config.tick_seconds));
        self.state.ice.blast((position, radius, speed), &self.state.settings, self.config.scale);
        Ok(())
    }

    /// Starts a pause, or moves one.
    pub fn set_pause(&mut self, key: impl Into<Key>, pause: Pause) -> Result<()> {
        self.check_zone(&pause.shape, pause.pose)?;
        self.level.pauses.insert(key.into(), pause);
        Ok(())
    }

    /// Lets the water of a pause go on as it was. Returns whether there was one.
    pub fn remove_pause(&mut self, key: impl Into<Key>) -> bool {
        self.level.pauses.remove(&key.into()).is_some()
    }
}
