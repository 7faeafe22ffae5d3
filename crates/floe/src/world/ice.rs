//! Heat and cold, and the pieces of ice that come of them.

use std::any::Any;

use glam::Vec3;
use web_time::Instant;

use super::World;
use crate::{
    error::{Error, FARTHEST, Result, check_vector},
    geometry::{Pose, Shape},
    ice::{IceEvent, Piece, Preparer},
    key::{Key, PieceId},
    thermal::{Heat, HeatZone},
};

impl World {
    /// Starts or changes a source of heat or cold.
    pub fn set_heat(&mut self, key: impl Into<Key>, heat: Heat) -> Result<()> {
        self.check_zone(&heat.shape, heat.pose)?;
        heat.check()?;
        self.level.heat.steady.insert(key.into(), heat);
        Ok(())
    }

    /// Stops a source of heat or cold. Returns whether there was one.
    pub fn remove_heat(&mut self, key: impl Into<Key>) -> bool {
        self.level.heat.steady.remove(&key.into()).is_some()
    }

    /// Turns the water inside a shape to ice of -10 °C at the end of the next tick.
    pub fn freeze(&mut self, shape: &Shape, pose: impl Into<Pose>) -> Result<()> {
        self.cast(HeatZone::FREEZES, shape, pose.into())
    }

    /// Turns the ice inside a shape to water of 4 °C at the end of the next tick.
    pub fn melt(&mut self, shape: &Shape, pose: impl Into<Pose>) -> Result<()> {
        self.cast(HeatZone::MELTS, shape, pose.into())
    }

    /// [Freezes](Self::freeze) all water.
    pub fn freeze_all(&mut self) {
        self.level.heat.spells.push(Heat::spell_everywhere(HeatZone::FREEZES));
    }

    /// [Melts](Self::melt) all ice.
    pub fn melt_all(&mut self) {
        self.level.heat.spells.push(Heat::spell_everywhere(HeatZone::MELTS));
    }

    fn cast(&mut self, kind: u32, shape: &Shape, pose: Pose) -> Result<()> {
        self.check_zone(shape, pose)?;
        self.level.heat.spells.push(Heat::spell(kind, shape.clone(), pose));
        Ok(())
    }

    /// Cracks the ice inside a shape into floes, however strong it is. The ice in the cracks melts.
    pub fn shatter(&mut self, shape: &Shape, pose: impl Into<Pose>) -> Result<()> {
        let pose = pose.into();
        shape.check().and(pose.check())?;
        self.state.ice.shatter(shape, pose, self.config.scale);
        Ok(())
    }

    /// Takes a piece's ice out of the world; it counts as drained. Returns whether there was such a piece.
    pub fn remove_ice(&mut self, piece: PieceId) -> bool {
        self.state.ice.remove(piece)
    }

    /// Tells of a contact's impulse on a piece during the physics engine's last step, in N s at a position in m. The ice
    /// breaks there if that is more than it [bears](crate::Settings::ice_strength). A piece that has gone is passed over.
    pub fn load_ice(&mut self, piece: PieceId, position: Vec3, impulse: Vec3) -> Result<()> {
        check_vector("position", position, FARTHEST, "m")?;
        check_vector("impulse", impulse, 1e15, "N s")?;
        let (spacing, Self { config, level, state, .. }) = (self.spacing(), self);
        if let Some(found) = state.ice.piece(piece, config.scale) {
            let load = (piece, found.place_of(position), found.pose().rotation.conjugate() * impulse);
            state.ice.strains.loads.add(load, (spacing, config.tick_seconds), || {
                level.colliders.body_at(position, 2.0 * spacing)
            });
        }
        Ok(())
    }

    /// What has become of the ice since the last call. Take these once a tick, when the backend is
    /// ready and before the [impulses](Self::take_impulses).
    ///
    /// They come at most 4 ticks later than the report of the tick in which the ice changed.
    pub fn take_ice_events(&mut self) -> Vec<IceEvent> {
        self.state.ice.take_events(self.config.scale)
    }

    /// Has the thread that finds a piece's shape go on to call `prepare`, so that a physics engine's
    /// collider is ready in [`Piece::prepared`] when the event comes. A large one takes milliseconds
    /// to build. The piece's pose and motion are not yet known in that call.
    pub fn prepare_ice_with<T: Any + Send + Sync>(
        &mut self,
        prepare: impl Fn(&Piece) -> T + Send + Sync + 'static,
    ) {
        self.level.ice_worker.preparer = Some(Preparer::new(prepare));
    }

    /// All pieces, in order of id: for a host that builds its physics anew, as after a restore.
    pub fn ice_pieces(&self) -> impl Iterator<Item = Piece> {
        self.state.ice.all(self.config.scale)
    }

    /// Sweeps a free piece to `pose` during the next tick. One that is not moved stands still.
    pub fn move_ice(&mut self, piece: PieceId, pose: impl Into<Pose>) -> Result<()> {
        let pose = pose.into();
        pose.check()?;
        let unknown = || Error::invalid("piece", piece.get(), "a free piece of ice");
        self.state.ice.slot_of(piece).ok_or_else(unknown)?;
        self.level.ice_targets.insert(piece, Pose::new(pose.position, pose.rotation.normalize()));
        Ok(())
    }

    /// Waits for the thread that finds the pieces of ice, if the next tick would otherwise not be ready.
    pub fn wait_for_ice(&mut self) {
        let start = Instant::now();
        self.state.ice.wait(self.state.tick);
        self.ice_wait += start.elapsed();
        self.retire();
    }
}
