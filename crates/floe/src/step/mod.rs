//! One tick.
//!
//! The [`host`] turns the [`Level`] and the [`State`] into a [`Plan`] of plain arrays, with a list of
//! [`Stage`]s. A backend runs those, and sends a [`Readback`] of integer sums. That step is then *in flight*
//! until it is `report_lag` ticks old, when the state retires it.

pub mod begin;
pub mod drain;
pub mod finish;
pub mod host;
mod in_flight;
pub mod integrate;
mod level;
mod plan;
mod pour;
mod report;
pub mod shift;
pub mod sleep;
mod stage;
mod state;
pub mod streaming;

pub use in_flight::{InFlight, Readback};
pub use level::Level;
pub use plan::Plan;
pub use report::Report;
pub use stage::Stage;
pub use state::State;
