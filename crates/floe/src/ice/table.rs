//! The world's record of which frozen particles make up which piece.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use glam::{DMat3, DVec3, IVec3, Mat3, Quat, Vec3};

use super::{hulls, preparer::Prepared, stress::Cells, surface};
use crate::{
    geometry::{Bounds, Mass, Mesh, Pose, Scale, mass::point_inertia},
    key::PieceId,
};

/// A particle of a piece.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub id: u32,
    /// In its piece's frame, in position units.
    pub place: IVec3,
    /// Whether it has frozen to a collider.
    pub is_anchor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    /// Its frame is the world's, moved to this origin.
    Anchored(IVec3),
    /// The slot by which its particles know it.
    Free(u32),
}

/// One piece as it was last found. It never changes; a new one takes its place.
#[derive(Debug)]
pub struct PieceData {
    pub support: Support,
    pub members: Vec<Member>,
    /// Of the members' places.
    pub bounds: Bounds,
    pub mass: Mass,
    pub outline: OnceLock<Outline>,
    pub prepared: OnceLock<Prepared>,
    pub cells: OnceLock<Cells>,
}

/// In the piece's frame, m.
#[derive(Debug)]
pub struct Outline {
    pub surface: Mesh,
    pub convex_parts: Vec<Vec<Vec3>>,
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
    /// There must be a member; `particle_mass` is in kg.
    pub fn new(support: Support, members: Vec<Member>, particle_mass: f32, scale: Scale) -> Self {
        let bounds =
            members.iter().map(|member| Bounds::at(member.place)).fold(Bounds::default(), Bounds::join);
        let (count, spacing) = (members.len() as f64, scale.spacing());
        let metres = |member: &Member| scale.between(IVec3::ZERO, member.place) * spacing;
        let centre =
            (members.iter().map(|member| metres(member).as_dvec3()).sum::<DVec3>() / count).as_vec3();
        let spread: DMat3 =
            members.iter().map(|member| point_inertia(metres(member) - centre).as_dmat3()).sum();
        // Each particle is a little cube.
        let inertia = spread.as_mat3() + Mat3::IDENTITY * (count as f32 * spacing * spacing / 6.0);
        let mass = Mass::new(count as f32 * particle_mass, centre, inertia * particle_mass);
        Self {
            support,
            members,
            bounds,
            mass,
            outline: OnceLock::new(),
            prepared: OnceLock::new(),
            cells: OnceLock::new(),
        }
    }

    pub fn slot(&self) -> Option<u32> {
        match self.support {
            Support::Anchored(_) => None,
            Support::Free(slot) => Some(slot),
        }
    }

    /// In order.
    pub fn ids_where(&self, test: impl Fn(&Member) -> bool) -> Vec<u32> {
        let mut ids: Vec<u32> =
            self.members.iter().filter(|member| test(member)).map(|member| member.id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn cells(&self, scale: Scale) -> &Cells {
        self.cells.get_or_init(|| {
            Cells::new(
                self.members
                    .iter()
                    .map(|member| (scale.between(IVec3::ZERO, member.place), member.is_anchor)),
            )
        })
    }

    /// Worked out on first use, which is on the worker unless the piece comes from a snapshot.
    pub fn outline(&self, scale: Scale) -> &Outline {
        self.outline.get_or_init(|| {
            let points: Vec<_> =
                self.members.iter().map(|member| scale.between(IVec3::ZERO, member.place)).collect();
            let in_metres =
                |points: Vec<Vec3>| points.into_iter().map(|point| point * scale.spacing()).collect();
            let parts = || if self.slot().is_some() { hulls::convex_parts(&points) } else { Vec::new() };
            let ((vertices, triangles), parts) = rayon::join(|| surface::surface(&points), parts);
            Outline {
                surface: Mesh::new(in_metres(vertices), triangles)
                    .expect("points within the world have a surface"),
                convex_parts: parts.into_iter().map(in_metres).collect(),
            }
        })
    }
}
