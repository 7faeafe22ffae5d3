//! Real-time water for games.

mod draw;
mod world;

pub use draw::DrawParticle;
pub use glam;
pub use world::{Pose, Shape};
