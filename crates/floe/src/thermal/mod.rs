//! Heat: its sources, and its conduction. `ice` acts on the phase that comes of it.

pub mod conduction;
pub mod heat;
mod sources;

pub use sources::{Heat, HeatSources, HeatState, HeatZone, longest_heat_step, set_heat_params};
