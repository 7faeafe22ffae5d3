//! Pieces of ice as a host sees them.

use std::{any::Any, fmt, sync::Arc};

use glam::Vec3;

use super::{
    IceBreak, IcePatch,
    gather::{Frame, world_bounds},
    table::{PieceData, PieceMotion},
};
use crate::{
    geometry::{Bounds, Mass, Mesh, Pose, Scale},
    key::PieceId,
};

/// A change that a host's physics engine must follow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum IceEvent {
    /// There is a new piece.
    Formed(Piece),
    /// A piece has grown, shrunk, come loose or frozen fast: take its shape, mass, pose and velocity
    /// anew. Its frame stays the same for as long as it stays free, or stays anchored.
    Changed(Piece),
    /// A piece has melted, crumbled, joined another or left the world.
    Gone(PieceId),
    /// Ice has cracked. The floes come as events of their own, so this is only for sounds and the like.
    Broke(IceBreak),
}

/// Connected ice. Clones share their data.
#[derive(Clone)]
pub struct Piece {
    pub(super) id: PieceId,
    pub(super) data: Arc<PieceData>,
    pub(super) motion: PieceMotion,
    pub(super) scale: Scale,
}

impl Piece {
    /// Its name.
    pub fn id(&self) -> PieceId {
        self.id
    }

    /// Whether it has frozen to a fixed collider. If not, it is a free body for the host to
    /// [move](crate::World::move_ice).
    pub fn is_anchored(&self) -> bool {
        self.data.slot().is_none()
    }

    /// Where its own frame is.
    pub fn pose(&self) -> Pose {
        self.motion.pose()
    }

    /// The velocity of its centre of mass, m/s.
    pub fn velocity(&self) -> Vec3 {
        self.motion.velocity_at(self.data.mass.centre())
    }

    /// Its angular velocity, rad/s.
    pub fn spin(&self) -> Vec3 {
        self.motion.spin
    }

    /// The [number](crate::Settings::liquid_number) of the liquid that most of it froze from. Solids of different liquids
    /// that freeze together are one piece.
    pub fn liquid(&self) -> u8 {
        self.data.members.liquid(self.scale)
    }

    /// Its mass, by its liquids' [`ice_density`](crate::Liquid::ice_density) when it last changed.
    pub fn mass(&self) -> &Mass {
        &self.data.mass
    }

    /// Its smooth, closed surface in its own frame: the collision shape of an anchored piece.
    pub fn surface(&self) -> &Mesh {
        self.data.surface(None, self.scale).whole()
    }

    /// The same in patches. An engine that keeps a collider for each need only replace those that a change has touched.
    pub fn patches(&self) -> impl Iterator<Item = &IcePatch> {
        self.data.surface(None, self.scale).patches()
    }

    /// The collision shape of a free piece: sets of points in its own frame, in m, whose convex hulls
    /// make it up. An anchored piece has none.
    pub fn convex_parts(&self) -> &[Vec<Vec3>] {
        self.data.convex_parts(self.scale)
    }

    /// No particle of it is further from its origin, m.
    pub(crate) fn radius(&self) -> f32 {
        self.scale.to_metres(self.data.bounds.min.abs().max(self.data.bounds.max.abs())).length()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        world_bounds(
            &self.data,
            Frame { origin: self.scale.to_units(self.motion.position), rotation: self.motion.rotation },
        )
    }

    /// What [`World::prepare_ice_with`](crate::World::prepare_ice_with) made of it. There is none
    /// for a piece that comes from a snapshot, or from before that call.
    pub fn prepared<T: Any>(&self) -> Option<&T> {
        self.data.prepared.get()?.downcast_ref()
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_anchored() { "anchored" } else { "free" };
        write!(
            f,
            "Piece({}, {kind}, {} particles at {})",
            self.id.0,
            self.data.members.len(),
            self.motion.position
        )
    }
}
