//! The running waters, and the systems that drive them. No other module knows which backend each runs on.

pub(crate) mod actions;
pub(crate) mod build;
pub(crate) mod cadence;
pub(crate) mod clock;
pub(crate) mod drawing_shaders;
mod engine;
mod lifecycle;
pub(crate) mod loading;
#[cfg(feature = "render")]
pub(crate) mod output;
pub(crate) mod per_water;
mod resource;
mod rewind;
pub(crate) mod runner;
#[cfg(feature = "render")]
pub(crate) mod submitter;
pub(crate) mod tick;
pub(crate) mod waters;

use bevy::prelude::*;
pub use resource::Floe;

use crate::config::{WaterConfig, WaterSettings};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WaterConfig>()
        .init_resource::<WaterSettings>()
        .register_type::<WaterConfig>()
        .register_type::<WaterSettings>()
        .add_plugins((waters::plugin, runner::plugin, clock::plugin, tick::plugin));
    #[cfg(feature = "render")]
    app.add_plugins(output::plugin);
}
