//! The numerical method, as far as both backends share it.
//!
//! Lengths here are in spacings, times in seconds and masses in particles, unless a field says
//! otherwise. Positions are fixed-point; see [`Scale`].

pub mod body;
mod bounds;
pub mod contacts;
pub mod film;
pub mod grid;
pub mod heat;
pub mod kernel;
pub mod meshes;
mod obstacles;
mod pace;
mod params;
mod scale;
pub mod sealed;
mod solid;
pub mod state;
mod tally;
pub mod thick;
pub mod walls;
pub mod zones;

pub use body::{Body, Drift, Sums};
pub use bounds::Bounds;
pub use grid::Grid;
pub use obstacles::Obstacles;
pub use pace::{Demand, Pace, Schedule};
pub use params::Params;
pub use scale::Scale;
pub use solid::Solid;
pub use tally::{Outcome, Tally};
