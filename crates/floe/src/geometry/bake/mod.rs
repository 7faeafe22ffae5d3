//! Baking: from a mesh's triangles to words that both backends can look a point up in.

pub mod boxes;
pub mod octree;
mod pieces;
mod simplify;
mod surface;
pub mod triangle;
mod volume;
pub mod voxels;
mod walls;

pub use volume::Volume;
pub use walls::Refusal;

use super::Mesh;

/// Walls act on particles nearer than this. A shorter range makes walls steeper, and a longer one
/// reaches the second layer of particles and lists more triangles.
pub const CONTACT_RANGE: f32 = 1.1;

/// How far a particle looks for colliders. It need not look again until it may have used that up, so
/// with less it looks more often, and with more each look meets more colliders.
pub const MAX_CLEARANCE: f32 = 3.0;

pub type Word = [u32; 4];

/// What a mesh is baked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A collider, which needs the triangles near a point.
    Walls,
    /// A drain, force, source of heat, pause or probe, which needs only to know what is inside.
    Zone,
}

impl Role {
    pub fn bake(self, mesh: &Mesh, spacing: f32) -> Result<Vec<Word>, Refusal> {
        match self {
            Self::Walls => walls::walls(mesh, spacing),
            Self::Zone => Ok(voxels::bake(mesh.volume(), mesh.local_box().1, spacing)),
        }
    }
}

/// Numbers in words, with the last filled up.
fn words(numbers: &[u32]) -> impl Iterator<Item = Word> {
    numbers.chunks(4).map(|some| std::array::from_fn(|k| some.get(k).copied().unwrap_or(0)))
}
