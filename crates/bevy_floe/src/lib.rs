//! [Floe](floe)'s water for Bevy: components that follow their `Transform`, floating bodies and ice
//! through Avian, and a surface drawn in Bevy's own 3D pipeline. Units are SI, and temperatures °C.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_floe::prelude::*;
//!
//! fn pool(mut commands: Commands) {
//!     commands.spawn((WaterCollider::tank(), WaterShape::cuboid(3.0, 2.0, 1.0), Transform::from_xyz(0.0, 1.0, 0.0)));
//!     commands.spawn((Water::default(), WaterShape::cuboid(1.0, 1.0, 1.0), Transform::from_xyz(-1.0, 0.5, 0.0)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, FloePlugin)).add_systems(Startup, pool).run();
//! ```
#![allow(
    clippy::type_complexity,
    clippy::too_many_arguments,
    reason = "a system's signature lists what it uses"
)]

/// Compiles the manual's programs.
#[cfg(all(doctest, feature = "avian", feature = "render"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

#[cfg(all(doctest, feature = "avian", feature = "render"))]
#[doc = include_str!("../../../docs/guides/character.md")]
#[doc = include_str!("../../../docs/guides/saves.md")]
struct Guides;

// The layers, from the bottom. A module imports only from those before it, by their own paths, and no file
// imports from its folder's `mod.rs` or from here.
//
// 1. config, dormant, extra, messages, overrides, owners, schedules: plain data and labels
// 2. simulation: each water's `Floe` and backend, and their clock
// 3. custom, restart: the program, and the builds that depend on it
// 4. entities, ice, bodies, impulses, splashes, regions, resuming, snapshots, origin: the game's entities in the water, and back
// 5. render, scene, avian: the features

#[cfg(feature = "avian")]
mod avian;
mod bodies;
mod config;
mod custom;
mod dormant;
mod entities;
mod extra;
mod ice;
mod impulses;
mod messages;
mod origin;
mod overrides;
mod owners;
mod regions;
#[cfg(feature = "render")]
mod render;
mod restart;
mod resuming;
#[cfg(feature = "scene")]
mod scene;
mod schedules;
mod simulation;
mod snapshots;
mod splashes;

use bevy::prelude::*;
pub use config::{Backend, WaterConfig, WaterSettings, WhenLate};
pub use custom::{channel::WaterChannel, program::WaterProgram};
pub use entities::{
    attributes::{WaterAttributes, WaterSum},
    colliders::{IgnoresWater, WaterCollider},
    key::WaterKey,
    liquid::WaterLiquid,
    queries::{Immersion, WaterHeights, WaterNoise, WaterRay},
    sensor::WaterSensor,
    shape::WaterShape,
    water::{Water, WaterEmitter},
    zones::{Heat, WaterDrain, WaterForce, WaterPause},
};
pub use extra::Extra;
pub use floe;
#[cfg(feature = "render")]
pub use floe_render;
#[cfg(feature = "scene")]
pub use floe_scene;
pub use ice::IcePiece;
pub use messages::{
    IceBroke, IceMessage, RegionId, SensorMessage, Splash, WaterBoiled, WaterError, WaterImpulse,
    WaterRestarted, WaterSaved, WaterUnloaded,
};
pub use origin::ShiftWaterOrigin;
pub use owners::ForWater;
#[cfg(feature = "render")]
pub use render::{look::WaterLook, mesh::WaterMesh};
#[cfg(feature = "scene")]
pub use scene::{asset::WaterSceneAsset, playing::WaterScene, solids::SceneSolid};
pub use schedules::FloeSystems;
pub use simulation::Floe;

/// All that a game usually needs. No name clashes with Bevy's or Avian's prelude.
pub mod prelude {
    pub use floe::Liquid;

    pub use crate::{
        Backend, Extra, Floe, FloePlugin, FloeSystems, ForWater, Heat, IceBroke, IceMessage, IcePiece,
        IgnoresWater, Immersion, RegionId, SensorMessage, ShiftWaterOrigin, Splash, Water, WaterAttributes,
        WaterBoiled, WaterChannel, WaterCollider, WaterConfig, WaterDrain, WaterEmitter, WaterError,
        WaterForce, WaterHeights, WaterImpulse, WaterKey, WaterLiquid, WaterNoise, WaterPause, WaterProgram,
        WaterRay, WaterRestarted, WaterSaved, WaterSensor, WaterSettings, WaterShape, WaterSum,
        WaterUnloaded, WhenLate,
    };
    #[cfg(feature = "scene")]
    pub use crate::{SceneSolid, WaterScene, WaterSceneAsset};
    #[cfg(feature = "render")]
    pub use crate::{WaterLook, WaterMesh};
}

/// Simulates and draws the water. Add it after `DefaultPlugins` or `MinimalPlugins`.
///
/// It uses the renderer, the asset server and Avian if the app has them, and needs none.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloePlugin;

impl Plugin for FloePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<overrides::Overrides>().add_plugins((
            messages::plugin,
            simulation::plugin,
            custom::plugin,
            restart::plugin,
            entities::plugin,
            ice::plugin,
            impulses::plugin,
            splashes::plugin,
            regions::plugin,
            resuming::plugin,
            snapshots::plugin,
        ));
        #[cfg(feature = "scene")]
        app.add_plugins(scene::plugin);
        #[cfg(feature = "avian")]
        app.add_plugins(avian::plugin);
        #[cfg(feature = "render")]
        app.add_plugins(render::plugin);
    }

    fn finish(&self, app: &mut App) {
        #[cfg(feature = "avian")]
        avian::clock::finish(app);
        simulation::runner::finish(app);
    }
}
