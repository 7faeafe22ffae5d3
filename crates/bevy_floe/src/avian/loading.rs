//! Makes new water wait for the colliders that Avian has yet to construct.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{
    entities::patience::{Patience, Wait},
    messages::Faults,
    simulation::{loading::Load, waters::Waters},
};

pub(super) fn await_constructors(
    mut waters: Waters,
    pending: Query<Entity, Or<(With<ColliderConstructor>, With<ColliderConstructorHierarchy>)>>,
    patience: Patience,
    mut waits: Local<EntityHashMap<Wait>>,
    mut faults: Faults,
) {
    waits.retain(|&entity, _| pending.contains(entity));
    let advice = "Avian has not constructed its collider, so see that its meshes load";
    let lasts =
        |&entity: &Entity| patience.lasts(entity, waits.entry(entity).or_default(), advice, &mut faults);
    let is_waiting = pending.iter().filter(lasts).count() > 0;
    waters.iter_mut().for_each(|floe| floe.set_loading(Load::Colliders, is_waiting));
}
