//! Water as data that belongs to no world: a [`Region`] that is unloaded, and what a snapshot becomes at another spacing.
//!
//! Such water is *loose*. Its ice belongs to no piece: the particles of a free piece only share a `piece`, and other ice
//! sets anew where it is.

mod region;
pub mod resample;

pub use region::{Region, Streaming, Unloading, loosened};
