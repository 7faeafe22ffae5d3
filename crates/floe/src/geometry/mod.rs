//! Poses, shapes and meshes: as a host gives them, in metres, and as kernels read them, in spacings.

pub mod bake;
mod bounds;
mod compound;
mod fixed_point;
mod lattice;
pub mod mass;
mod mesh;
mod mesh_store;
pub mod moments;
mod pose;
mod primitive;
pub mod sequence;
mod shape;
mod volume_samples;

pub use bounds::Bounds;
pub use compound::Compound;
pub use fixed_point::{Scale, rounded};
pub use lattice::Lattice;
pub use mass::Mass;
pub use mesh::Mesh;
pub use mesh_store::MeshStore;
pub use pose::Pose;
pub use primitive::Primitive;
pub use shape::Shape;
