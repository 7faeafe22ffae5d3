//! The world's record of which frozen particles make up which piece.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use glam::{IVec3, Quat, Vec3};

use super::{
    hulls,
    members::{Member, Members},
    preparer::Prepared,
    solids::Solids,
    surface::Surface,
};
use crate::{
    geometry::{Bounds, Mass, Pose, Scale},
    key::PieceId,
};

/// The most free pieces at one time. Any more fall as crumbs.
pub const MAX_SLOTS: usize = 65_536;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    /// Its frame is the world's, moved to this origin.
    Anchored(IVec3),
    /// The slot by which its particles know it.
    Free(u32),
}

/// One piece as it was last found. It never changes; a new one takes its place.
#[derive(Clone, Debug)]
pub struct PieceData {
    pub support: Support,
    pub members: Members,
    /// Of the members' places.
    pub bounds: Bounds,
    pub mass: Mass,
    pub surface: OnceLock<Surface>,
    pub convex_parts: OnceLock<Vec<Vec<Vec3>>>,
    pub prepared: OnceLock<Prepared>,
}

#[derive(Clone, Debug, Default)]
pub struct PieceTable {
    pub pieces: BTreeMap<PieceId, Arc<PieceData>>,
    /// Held ice too small to be a piece, in the world's frame.
    pub frost: Arc<Vec<Member>>,
    /// Whether some frost only waits to see if it grows.
    pub has_waiting_frost: bool,
    pub next_id: u32,
    /// For each slot, the tick from which it can be used again.
    pub slots: Vec<u64>,
}

/// Where a piece is and how it moves, in SI units. The velocity is that of the frame's origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct PieceMotion {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl PieceMotion {
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// The velocity of a point of its own frame.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(self.rotation * point)
    }
}

impl PieceData {
    /// There must be a member.
    pub fn new(support: Support, members: Members, solids: &Solids, scale: Scale) -> Self {
        let (bounds, mass) = (members.bounds(scale), members.mass(solids, scale));
        let (surface, convex_parts, prepared) = Default::default();
        Self { support, members, bounds, mass, surface, convex_parts, prepared }
    }

    pub fn slot(&self) -> Option<u32> {
        match self.support {
            Support::Anchored(_) => None,
            Support::Free(slot) => Some(slot),
        }
    }

    /// Those within some bounds, in order.
    pub fn ids_where(&self, bounds: Bounds, scale: Scale, test: impl Fn(&Member) -> bool) -> Vec<u32> {
        let bricks = self.members.bricks(scale).values().filter(|brick| brick.bounds.meets(bounds));
        let mut ids: Vec<u32> = bricks
            .flat_map(|brick| &brick.members)
            .filter(|member| test(member))
            .map(|member| member.id)
            .collect();
        ids.sort_unstable();
        ids
    }

    /// Worked out on first use, which is on the worker unless the piece comes from a snapshot. It takes what it can from an
    /// `earlier` version.
    pub fn surface(&self, earlier: Option<&Self>, scale: Scale) -> &Surface {
        self.surface.get_or_init(|| {
            let nothing = (Members::default(), Surface::default());
            let known = earlier.and_then(|earlier| Some((&earlier.members, earlier.surface.get()?)));
            Surface::new(&self.members, known.unwrap_or((&nothing.0, &nothing.1)), scale)
        })
    }

    /// In the piece's frame, m. Also worked out on first use.
    pub fn convex_parts(&self, scale: Scale) -> &[Vec<Vec3>] {
        self.convex_parts.get_or_init(|| {
            let members = self.slot().into_iter().flat_map(|_| self.members.iter(scale));
            let points: Vec<_> = members.map(|member| scale.between(IVec3::ZERO, member.place)).collect();
            let probes = self.slot().map(|_| self.surface(None, scale).probes()).unwrap_or_default();
            let in_metres =
                |points: Vec<Vec3>| points.into_iter().map(|point| point * scale.spacing()).collect();
            hulls::convex_parts(&points, probes).into_iter().map(in_metres).collect()
        })
    }
}
