//! Stages of your own: WGSL on the GPU, and closures on the CPU.
//!
//! A [`Program`] declares named attributes, parameters, arrays, totals and grids, and the stages
//! that use them. [`World::set_program`](crate::World::set_program) starts it, or replaces it while
//! the water runs. `docs/stages.md` is the reference for the WGSL side.
//!
//! ```
//! use floe::custom::{Program, Stage, Wgsl, When};
//! use floe::{Headless, Shape, Water, World};
//!
//! let mut program = Program::new();
//! let age = program.attribute("age", 0.0);
//! let lifetime = program.parameter("lifetime", 1.0);
//! let wgsl = "fn expire() {
//!     particle.age += step_seconds();
//!     if particle.age > parameters.lifetime { remove_particle(); }
//! }";
//! program.add_stage(Stage::new("expire", When::Tick).wgsl(Wgsl::new("expire.wgsl", wgsl)).rust(move |p| {
//!     p.set(age, p.get(age) + p.step_seconds());
//!     if p.get(age) > p.parameter(lifetime) {
//!         p.remove();
//!     }
//! }));
//!
//! let mut world = World::builder(0.1).build()?;
//! world.set_program(program)?;
//! world.set_parameter("lifetime", 0.1)?;
//! world.add_water(&Water::new(Shape::Sphere { radius: 0.3 }))?;
//! let mut water = Headless::cpu(world);
//! for _ in 0..10 {
//!     water.step()?;
//! }
//! assert!(water.particles()?.is_empty());
//! # Ok::<(), floe::Error>(())
//! ```

mod addition;
mod cell;
mod check;
mod context;
pub(crate) mod cpu;
mod given;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod grid;
mod inputs;
mod installed;
mod particle;
mod program;
mod saved;
mod stage;
mod state;
pub(crate) mod sums;
mod value;

pub use addition::NewParticle;
pub(crate) use addition::{Addition, Additions};
pub use cell::CellView;
use context::Shared;
pub use context::{ColliderSample, Context};
pub use grid::{Grid, Map};
pub(crate) use inputs::Inputs;
pub(crate) use installed::{Installed, Target};
pub(crate) use particle::TELEPORT_DISTANCE;
use particle::{Edit, MAX_ACCELERATION, ParticlesBefore};
pub use particle::{Neighbour, ParticleView};
use program::Field;
pub use program::{ParameterInfo, Program};
pub(crate) use saved::{Saved, Stored};
pub use stage::{CellStage, Stage, Wgsl, When};
use stage::{Entry, Over};
pub(crate) use state::ProgramState;
pub use value::{Array, Attribute, Channel, GridId, LiquidId, Parameter, Total, Value};

/// A channel on its way back from a GPU.
pub type PendingChannel = crate::pending::Pending<Map>;
