//! The running water, and the systems that drive it. No other module knows which backend it runs on.

pub(crate) mod build;
mod cadence;
pub(crate) mod clock;
mod engine;
mod lifecycle;
pub(crate) mod loading;
#[cfg(feature = "render")]
pub(crate) mod output;
mod resource;
mod rewind;
pub(crate) mod runner;
#[cfg(feature = "render")]
pub(crate) mod submitter;
pub(crate) mod tick;

use bevy::prelude::*;
pub use resource::Floe;

use crate::config::{WaterConfig, WaterSettings};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<WaterConfig>()
        .init_resource::<WaterSettings>()
        .register_type::<WaterConfig>()
        .register_type::<WaterSettings>()
        .insert_resource(Floe::new())
        .add_plugins((runner::plugin, clock::plugin, tick::plugin));
    #[cfg(feature = "render")]
    app.add_plugins(output::plugin);
}
