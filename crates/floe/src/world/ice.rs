//! Pieces of ice in the world: what the host hears of them, and how they move.

use std::any::Any;

use glam::Vec3;

use super::{BodyId, Flight, Plan, Pose, World, bodies::Moving};
use crate::{
    IceEvent, Piece, PieceId,
    error::{Error, Result},
    ice::{Preparer, Stand, Surroundings},
    solver::{Bounds, Scale, Solid},
};

impl World {
    /// What has become of the ice since the last call. Take these once a tick, when the backend is
    /// ready and before the [impulses](Self::take_impulses).
    ///
    /// They come at most 4 ticks later than the report of the tick in which the ice changed.
    pub fn take_ice_events(&mut self) -> Vec<IceEvent> {
        self.progress.ice.take_events(self.scale)
    }

    /// Has the thread that finds a piece's shape go on to call `prepare`, so that a physics engine's
    /// collider is ready in [`Piece::prepared`] when the event comes. A large one takes milliseconds
    /// to build. The piece's pose and motion are not yet known in that call.
    pub fn prepare_ice_with<T: Any + Send + Sync>(
        &mut self,
        prepare: impl Fn(&Piece) -> T + Send + Sync + 'static,
    ) {
        self.ice_preparer = Some(Preparer::new(prepare));
    }

    /// All pieces, in order of id: for a host that builds its physics anew, as after a restore.
    pub fn ice_pieces(&self) -> impl Iterator<Item = Piece> {
        self.progress.ice.blocks().filter_map(|(id, _)| self.progress.ice.piece(id, self.scale))
    }

    /// Sweeps a free piece to `pose` during the next tick. One that is not moved stands still.
    pub fn move_ice(&mut self, piece: PieceId, pose: impl Into<Pose>) -> Result<()> {
        let pose = pose.into();
        pose.check()?;
        let unknown = || Error::invalid("piece", piece.get(), "a free piece of ice");
        self.progress.ice.slot_of(piece).ok_or_else(unknown)?;
        self.ice_targets.insert(piece, Pose::new(pose.position, pose.rotation.normalize()));
        Ok(())
    }

    /// Starts a regrouping if one is wanted, and gives up a piece that has fallen below `lowest` in m
    /// or reached the edge of the world.
    pub(super) fn tend_ice(&mut self, lowest: f32) {
        let (tick, scale) = (self.tick(), self.scale);
        let ice = &self.progress.ice;
        let has_left = |piece: &Piece| {
            let centre = piece.pose().transform(piece.mass().centre());
            !piece.is_anchored()
                && (centre.y < lowest || scale.check_holds(centre * 1.1, centre * 1.1).is_err())
        };
        if let Some(piece) = ice.is_at_rest().then(|| self.ice_pieces().find(has_left)).flatten() {
            self.progress.ice.crumble(piece.id(), tick, tick + u64::from(self.report_lag) + 8);
        }
        if self.progress.ice.wants_regrouping() {
            let surroundings = Surroundings {
                scale,
                particle_mass: self.settings().ice_density * self.spacing().powi(3),
                tick,
                reported_tick: self.report().tick,
                anchors: self.anchors_in(self.progress.ice.loosened),
                preparer: self.ice_preparer.clone(),
            };
            self.progress.ice.start_regrouping(surroundings);
        }
    }

    /// Puts a solid for each slot behind the plan's tree, and moves the free pieces on.
    pub(super) fn gather_ice(&mut self, plan: &mut Plan, flight: &mut Flight) {
        let (scale, terms, first) = (self.scale, self.terms(), plan.obstacles.tree.len());
        plan.obstacles.tree.extend(self.progress.ice.stands.iter().map(|stand| seat(stand, scale)));
        if self.is_settling() {
            return;
        }
        let mut last = None;
        while let Some((id, slot, block)) = self.progress.ice.free_after(last) {
            last = Some(id);
            let from = self.progress.ice.stands[slot].pose();
            let to = self.ice_targets.get(&id).copied().unwrap_or(from);
            let (low, high) = (scale.to_metres(block.bounds.low), scale.to_metres(block.bounds.high));
            let mass = Some((BodyId::Ice(id), &block.mass));
            let moving = Moving { from, to, local_box: (low.midpoint(high), (high - low) / 2.0), mass };
            let carrier = self.progress.carrier(moving, terms, plan, flight);
            let solid = &mut plan.obstacles.tree[first + slot];
            *solid = carrier.carry(*solid, Bounds::default(), scale);

            let (of_centre, spin) = carrier.motion();
            let velocity: Vec3 = of_centre * terms.spacing - spin.cross(to.rotation * block.mass.centre());
            self.progress.ice.stands[slot] =
                Stand { position: to.position, rotation: to.rotation, velocity, spin };
        }
        self.ice_targets.clear();
    }
}

/// A solid that no walk of the tree enters, and that carries a slot's particles.
fn seat(stand: &Stand, scale: Scale) -> Solid {
    let (rotation, pivot) = (stand.rotation, scale.to_units(stand.position));
    Solid { rotation, pivot, skip: u32::MAX, ..Solid::branch(Bounds::default()) }
}
