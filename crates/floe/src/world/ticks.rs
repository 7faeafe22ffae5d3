//! What a backend asks of its world.

use std::borrow::Cow;

use super::World;
use crate::{
    error::{Error, Result},
    geometry::Scale,
    particles::Particle,
    sleep::Sleeper,
    snapshot::Snapshot,
    step::{Plan, State, host::plan_tick, sleep::Reserve},
    streaming::Streaming,
};

impl World {
    pub(crate) fn plan(&mut self, plan: &mut Plan, reserve: Reserve) {
        plan_tick(&self.config, &mut self.level, &mut self.state, plan, reserve);
    }

    /// Takes in what is due. Returns false if the next tick must still wait for something.
    pub(crate) fn retire(&mut self) -> bool {
        self.state.retire(&self.config)
    }

    /// For when the backend no longer has the bodies' proxies.
    pub(crate) fn forget_backend(&mut self) {
        self.state.controllers.0.values_mut().for_each(|controller| controller.index = None);
    }

    /// Forgets the water and its history; keeps the settings and the level.
    pub(crate) fn reset(&mut self) {
        self.level.forget_next_tick();
        let (settings, custom) = (self.settings().clone(), self.state.custom.without_history());
        let streaming = Streaming { origin: self.origin(), ..Streaming::default() };
        self.state = State { settings, custom, streaming, ..State::default() };
    }

    /// The particles that no backend holds: those that sleep, and those that wait for the next tick.
    pub(crate) fn host_particles(&self) -> impl Iterator<Item = Particle> {
        let asleep = self.state.sleep.sleepers.iter().flat_map(Sleeper::records);
        let phases = self.settings().phases();
        asleep
            .chain(self.state.spawned.records().iter().copied())
            .map(move |record| record.to_particle(self.config.scale, &phases))
    }

    /// A snapshot that lacks what the backend holds.
    pub(crate) fn start_snapshot(&self) -> Snapshot {
        Snapshot::of(&self.config, &self.state, self.level.colliders.stances())
    }

    /// A snapshot at this world's spacing.
    fn fitted<'a>(&self, snapshot: &'a Snapshot) -> Result<Cow<'a, Snapshot>> {
        if snapshot.spacing() == self.spacing() {
            return Ok(Cow::Borrowed(snapshot));
        }
        let (wanted, room) = (snapshot.count_at(self.spacing()), self.capacity().into());
        if wanted > room {
            return Err(Error::TooManyParticles { wanted, room, limit: "the capacity" });
        }
        let (mut rest, water) = snapshot.loosened();
        rest.state.sleep = Default::default();
        let water = self.resampled(&water, Scale::new(snapshot.spacing()))?;
        Ok(Cow::Owned(rest.filled(water, self.spacing())))
    }

    /// Takes on a snapshot's state. The backend takes the particles of the one that is returned.
    pub(crate) fn restore<'a>(&mut self, snapshot: &'a Snapshot) -> Result<Cow<'a, Snapshot>> {
        let snapshot = self.fitted(snapshot)?;
        let state = &snapshot.state;
        let (wanted, room) = (u64::from(state.max_awake()), self.awake_capacity().into());
        if wanted > room && room < self.capacity().into() {
            return Err(Error::TooManyParticles { wanted, room, limit: "the awake capacity" });
        }
        let wanted = wanted + u64::from(state.sleep.particles());
        let (wanted, room) = (wanted.max(state.ice.max_assignments() as u64), self.capacity().into());
        if wanted > room {
            return Err(Error::TooManyParticles { wanted, room, limit: "the capacity" });
        }
        self.check_fits(&state.sleep.sleepers, room)?;
        self.state = state.clone();
        self.level.colliders.rewind(&snapshot.stances);
        self.level.forget_next_tick();
        self.forget_backend();
        self.retire();
        Ok(snapshot)
    }
}
