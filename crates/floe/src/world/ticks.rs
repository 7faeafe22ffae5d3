//! What a backend asks of its world.

use super::World;
use crate::{
    error::{Error, Result},
    particles::{Particle, Record},
    snapshot::Snapshot,
    step::{Plan, State, host::plan_tick},
};

impl World {
    pub(crate) fn plan(&mut self, plan: &mut Plan) {
        plan_tick(&self.config, &mut self.level, &mut self.state, plan);
    }

    /// Takes in what is due. Returns false if the next tick must still wait for something.
    pub(crate) fn retire(&mut self) -> bool {
        self.state.retire(&self.config)
    }

    /// Forgets the water and its history; keeps the settings and the level.
    pub(crate) fn reset(&mut self) {
        self.level.forget_next_tick();
        let (settings, custom) = (self.settings().clone(), self.state.custom.without_history());
        self.state = State { settings, custom, ..State::default() };
    }

    /// The particles that wait for the next tick.
    pub(crate) fn queued_particles(&self) -> impl Iterator<Item = Particle> {
        let particle = |record: &Record| record.to_particle(self.config.scale);
        self.state.spawned.records().iter().map(particle)
    }

    /// A snapshot that lacks what the backend holds.
    pub(crate) fn start_snapshot(&self) -> Snapshot {
        Snapshot::of(&self.config, &self.state, self.level.colliders.stances())
    }

    /// Takes on a snapshot's state; the backend takes its particles.
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (theirs, ours, state) = (snapshot.spacing(), self.spacing(), &snapshot.state);
        if theirs != ours {
            return Err(Error::Snapshot(format!("its spacing is {theirs} m, but this world's is {ours} m")));
        }
        let wanted = u64::from(state.max_particles()) + state.spawned.records().len() as u64;
        let (wanted, room) = (wanted.max(state.ice.max_assignments() as u64), self.capacity().into());
        if wanted > room {
            return Err(Error::TooManyParticles { wanted, room, limit: "the capacity" });
        }
        self.state = state.clone();
        self.level.colliders.rewind(&snapshot.stances);
        self.level.forget_next_tick();
        // The backend no longer has their proxies.
        self.state.controllers.0.values_mut().for_each(|controller| controller.index = None);
        self.retire();
        Ok(())
    }
}
