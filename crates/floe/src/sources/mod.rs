//! Where water comes from and goes, and the forces that a game puts on it.

pub mod drain;
pub mod emitter;
pub mod force;
pub mod hulls;
pub mod spawn_queue;
mod water;

pub use drain::Drain;
pub use emitter::Emitter;
pub use force::{Force, ForceField, Forces};
pub use spawn_queue::SpawnQueue;
pub use water::Water;
