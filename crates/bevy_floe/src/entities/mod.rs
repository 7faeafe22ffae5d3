//! The components that a game spawns, and how they get into the water's world.
//!
//! Each tick, `placement` finds every entity's key and pose and `shaping` its shape. Then each kind of
//! component sets what has changed, and removes what has gone.

mod colliders;
mod key;
mod meshes;
mod placement;
mod queries;
mod roles;
mod roster;
mod shape;
mod shaping;
mod water;
mod zones;

use bevy::prelude::*;
pub(crate) use colliders::Colliders;
#[cfg(feature = "avian")]
pub(crate) use colliders::{Covered, Solid};
pub use colliders::{IgnoresWater, WaterCollider};
pub use key::WaterKey;
pub(crate) use key::is_entity_key;
#[cfg(feature = "avian")]
pub(crate) use key::key_of;
pub use queries::{Immersion, WaterHeights, WaterRay, WaterSensor};
#[cfg(feature = "avian")]
pub(crate) use roster::Roster;
pub use shape::WaterShape;
#[cfg(feature = "avian")]
pub(crate) use shaping::{EngineShape, Recipe};
pub use water::{Water, WaterEmitter};
pub use zones::{Heat, WaterDrain, WaterForce, WaterPause};

use crate::{Phase, Run};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<WaterKey>()
        .register_type::<WaterShape>()
        .add_plugins((shaping::plugin, colliders::plugin, water::plugin, zones::plugin, queries::plugin))
        .add_systems(Run::Send, (placement::place, shaping::shape).chain().in_set(Phase::Place));
}
