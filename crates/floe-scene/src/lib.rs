//! Scene files for [Floe](floe): water, solids, taps and drains described in TOML.
//!
//! A [`Scene`] is read from a file, from text or from the [`BuiltIn`] library. It makes a
//! [`World`](floe::World), and a [`Player`] keeps that world in step with the scene's timeline.
//!
//! ```
//! use floe::Headless;
//! use floe_scene::{Player, Scene};
//!
//! let scene = Scene::parse("spacing = 0.1\n[[water]]\nbox = [0.4, 0.4, 0.4]")?;
//! let mut water = Headless::cpu(scene.world(2)?);
//! let mut player = Player::start(scene, water.world_mut())?;
//! for _ in 0..3 {
//!     player.before_tick(water.world_mut())?;
//!     water.step()?;
//!     player.after_tick(water.world_mut())?;
//! }
//! assert_eq!(water.particles()?.len(), 64);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod built_in;
mod camera;
mod capacity;
mod error;
mod hosted;
mod look;
mod model;
mod object;
mod parse;
mod physics;
mod placing;
mod player;
mod scene;
mod stages;
mod text;
mod timeline;
mod warnings;

pub use built_in::BuiltIn;
pub use camera::{Camera, Lens};
pub use error::{Error, Result};
pub use hosted::{FreeBody, Mount};
pub use look::Look;
pub use model::Model;
pub use player::{Player, Solid};
pub use scene::Scene;
pub use timeline::TICKS_PER_SECOND;
