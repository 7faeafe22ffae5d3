//! Questions about the water. They stand from tick to tick, and their answers come with the report.
//!
//! Each [`query`] becomes [`probe`]s, which leave whole numbers for the host to [`decode`].

mod answer;
pub mod decode;
mod immersion;
pub mod probe;
mod query;
pub mod splashes;

pub use answer::{Answer, Column, Event, Hit, Immersion, Noise, Volume};
pub use decode::{Answers, Layout};
pub use probe::{Probe, Probes};
pub use query::{Queries, Query};
