//! The layouts of a particle, and their packing. Nothing else touches raw bits of them.

mod coarse_kick;
mod draw;
mod export;
mod extras;
pub mod packing;
pub mod piece;
mod pressure_state;
mod record;
mod state;
mod statistics;

pub use coarse_kick::CoarseKick;
pub use draw::DrawParticle;
pub use extras::Extras;
pub use pressure_state::PressureState;
pub use record::{Particle, Record};
pub use state::{Attributes, Kind, Particles, PausedState, Position, Scalars, Tag, Velocity, liquid_of};
pub use statistics::Statistics;
