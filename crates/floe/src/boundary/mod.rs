//! Colliders, and how particles meet them.
//!
//! The host's [`colliders`] become [`ColliderPart`]s in a [`bvh`]. Near those, the [`narrow_phase`] finds a
//! particle's [`contacts`]. Those add [`wall_density`], push back by [`wall_forces`], and stop the particle
//! by [`non_penetration`]. A GPU has a broad phase and a contact cache besides, which only save time.

pub mod bvh;
mod collider;
mod collider_part;
pub mod colliders;
pub mod contacts;
pub mod mesh_contacts;
mod narrow_phase;
pub mod non_penetration;
pub mod planes;
pub mod sight;
pub mod wall_density;
pub mod wall_forces;

pub use bvh::Bvh;
pub use collider::Collider;
pub use collider_part::ColliderPart;
pub use colliders::{Colliders, mark};
pub use narrow_phase::Walls;
