//! The components that a game spawns, and how they get into the water's world.
//!
//! Each tick, `placement` finds every entity's water, key and pose, and `baking` its shape. Then each kind of
//! component sets what has changed, and removes what has gone.

mod baking;
pub(crate) mod collider_sync;
pub(crate) mod colliders;
pub(crate) mod frames;
pub(crate) mod key;
pub(crate) mod liquid;
mod meshes;
mod models;
mod needs;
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

use crate::{
    config::WaterConfig,
    dormant::once_used,
    extra::Extra,
    owners::ForWater,
    schedules::{Phase, Run},
};

pub(crate) fn plugin(app: &mut App) {
    let (has_extras, has_owners) = (once_used::<Extra<WaterConfig>>(app), once_used::<ForWater>(app));
    let assign = placement::assign.run_if(move || has_extras() || has_owners());
    app.add_observer(placement::catch_up)
        .register_type::<ForWater>()
        .register_type::<key::WaterKey>()
        .register_type::<shape::WaterShape>()
        .register_type::<colliders::WaterCollider>()
        .register_type::<colliders::IgnoresWater>()
        .add_plugins((
            baking::plugin,
            collider_sync::plugin,
            liquid::plugin,
            water::plugin,
            zones::plugin,
            queries::plugin,
            sensor::plugin,
        ))
        .add_systems(Run::Send, (assign, placement::place, baking::shape).chain().in_set(Phase::Place));
}
