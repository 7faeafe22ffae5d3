//! From frozen particles to rigid pieces and back.
//!
//! A backend's [`phase`] stage holds newly frozen particles together, or bonds them to the piece that they
//! touch, and reports each [`change`]. A [`worker`] finds the connected components of the ice that changed:
//! a [`labelling`]. A fixed number of ticks later the [`table`] of [`pieces`] takes that in, the host hears
//! of them, and the particles are told which they belong to. From then on they are [`rigid`].

pub mod breaking;
pub mod carrier;
pub mod change;
pub mod clusters;
mod components;
mod gather;
mod groups;
mod hulls;
pub mod labelling;
pub mod launch;
pub mod loads;
pub mod members;
mod motion;
pub mod phase;
mod piece;
pub mod pieces;
mod preparer;
pub mod rigid;
mod rows;
#[cfg(test)]
mod samples;
mod shards;
pub mod solids;
pub mod streaming;
pub mod strength;
mod stress;
mod surface;
pub mod table;
mod vicinity;
mod weld;
mod worker;

pub use breaking::IceBreak;
pub use change::PhaseChange;
pub use piece::{IceEvent, Piece};
pub use pieces::Ice;
pub use preparer::Preparer;
pub use surface::IcePatch;
pub use weld::WeldCollider;
pub use worker::Worker;
