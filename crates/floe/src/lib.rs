//! Real-time SPH water for games, on the GPU or the CPU.
//!
//! Describe the level in a [`World`], and hand that to a backend: `GpuWater` records into a host's
//! wgpu encoder, `CpuWater` runs on threads, a [`Driver`] is either one for a frame loop, and
//! [`Headless`] is for where there is none. Units are SI, and temperatures are in °C.
//!
//! ```
//! use floe::{Collider, Headless, Shape, Water, World, glam::vec3};
//!
//! let mut world = World::builder(0.1).build()?;
//! let tank = Shape::Cuboid { size: vec3(2.0, 2.0, 0.5) };
//! world.set_collider(0, Collider::new(tank).at(vec3(0.0, 1.0, 0.0)).hollow(true))?;
//! let block = Shape::Cuboid { size: vec3(0.5, 1.0, 0.5) };
//! world.add_water(&Water::new(block).at(vec3(-0.75, 0.5, 0.0)))?;
//!
//! let mut water = Headless::cpu(world);
//! for _ in 0..60 {
//!     water.step()?;
//! }
//! assert!(water.particles()?.iter().any(|particle| particle.position.x > 0.9));
//! # Ok::<(), floe::Error>(())
//! ```
#![cfg_attr(
    not(all(feature = "cpu", feature = "gpu")),
    allow(dead_code, unused_imports, reason = "each backend uses its own part of the shared solver")
)]

/// Compiles and runs the guides' programs.
#[cfg(all(doctest, feature = "cpu", feature = "gpu"))]
#[doc = include_str!("../../../docs/guides/no_engine.md")]
#[doc = include_str!("../../../docs/guides/rollback.md")]
#[doc = include_str!("../../../docs/guides/troubleshooting.md")]
struct Guides;

// Imports run one way: `tests/layers.rs` has the order. A tick starts at `step`, and the equations are in `sph`.
mod backend;
mod boundary;
mod clock;
mod config;
mod coupling;
pub mod custom;
#[cfg(feature = "gpu")]
mod device;
mod dispatch;
mod error;
mod geometry;
mod ice;
mod key;
mod liquid;
mod neighbours;
mod oneshot;
mod params;
mod particles;
mod pending;
mod pressure;
mod queries;
mod settings;
mod sleep;
mod snapshot;
mod sources;
mod sph;
mod step;
mod streaming;
mod substance;
#[cfg(test)]
mod tests;
mod thermal;
#[cfg(feature = "gpu")]
mod wgsl;
mod world;

#[cfg(feature = "cpu")]
pub use backend::CpuWater;
#[cfg(any(feature = "cpu", feature = "gpu"))]
pub use backend::{Driver, Headless, Step};
#[cfg(feature = "gpu")]
pub use backend::{GpuWater, PendingSnapshot};
pub use boundary::Collider;
pub use clock::Clock;
pub use coupling::Impulse;
#[cfg(feature = "gpu")]
pub use device::Gpu;
pub use error::{Error, Result};
pub use geometry::{Compound, Mass, Mesh, Pose, Shape};
pub use glam;
pub use ice::{IceBreak, IceEvent, IcePatch, Piece, WeldCollider};
pub use key::{BodyId, Key, PieceId};
pub use liquid::{Liquid, MAX_LIQUIDS};
pub use particles::{DrawParticle, Particle};
pub use pending::Pending;
pub use queries::{Answer, Column, Event, Hit, Immersion, Noise, Query, Volume};
pub use settings::Settings;
pub use sleep::{Pause, SleepingWater};
pub use snapshot::Snapshot;
pub use sources::{Drain, Emitter, Force, Water};
pub use step::Report;
pub use streaming::Region;
pub use thermal::Heat;
#[cfg(feature = "gpu")]
pub use world::ColliderTree;
pub use world::{World, WorldBuilder};
