//! The components that a game spawns, and how they get into the water's world.
//!
//! Each tick, `placement` finds every entity's key and pose and `baking` its shape. Then each kind of
//! component sets what has changed, and removes what has gone.

mod baking;
pub(crate) mod collider_sync;
pub(crate) mod colliders;
pub(crate) mod frames;
pub(crate) mod key;
mod meshes;
mod models;
pub(crate) mod patience;
pub(crate) mod placement;
pub(crate) mod queries;
mod roles;
pub(crate) mod roster;
pub(crate) mod sensor;
pub(crate) mod shape;
pub(crate) mod shaping;
mod tessellate;
pub(crate) mod water;
pub(crate) mod zones;

use bevy::prelude::*;

use crate::schedules::{Phase, Run};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<key::WaterKey>()
        .register_type::<shape::WaterShape>()
        .register_type::<colliders::WaterCollider>()
        .register_type::<colliders::IgnoresWater>()
        .add_plugins((
            baking::plugin,
            collider_sync::plugin,
            water::plugin,
            zones::plugin,
            queries::plugin,
            sensor::plugin,
        ))
        .add_systems(Run::Send, (placement::place, baking::shape).chain().in_set(Phase::Place));
}
