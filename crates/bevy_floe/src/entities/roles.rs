//! Keeps one kind of component in step with the waters' worlds.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use floe::Key;

use super::placement::Placement;
use crate::{
    dormant::once_used,
    messages::Faults,
    schedules::{Phase, Run},
    simulation::{per_water::PerWater, waters::Waters},
};

/// A component that stands in the water's world under its entity's key.
pub(super) trait Role: Component {
    /// Whether it acts on every water unless its entity belongs to one. If not, it is then the main water's.
    const IS_SHARED: bool = false;

    /// `None` if it has nothing to set, as while it waits for its shape.
    fn set(&self, placement: &Placement, world: &mut floe::World) -> Option<floe::Result<()>>;

    fn remove(key: Key, world: &mut floe::World);
}

pub(super) fn plugin<R: Role>(app: &mut App) {
    let is_used = once_used::<R>(app);
    app.add_systems(Run::Send, sync::<R>.in_set(Phase::Set).run_if(is_used));
}

struct Known {
    key: Key,
    generation: u32,
    is_faulty: bool,
}

/// Removals are found by comparing, since a frame may pass without a tick to read their messages.
fn sync<R: Role>(
    mut waters: Waters,
    roles: Query<(Entity, Ref<R>, Ref<Placement>)>,
    mut known: Local<PerWater<EntityHashMap<Known>>>,
    mut faults: Faults,
) {
    for floe in waters.working() {
        let (water, known) = (floe.entity(), known.of(floe.id()));
        let (generation, world) = (floe.lifecycle().generation(), floe.world_mut());
        known.retain(|&entity, known| {
            let stays = roles.get(entity).is_ok_and(|(_, _, placement)| {
                placement.key == known.key && placement.is_in(water, R::IS_SHARED)
            });
            if !stays {
                R::remove(known.key, world);
            }
            stays
        });
        for (entity, role, placement) in
            roles.iter().filter(|(.., placement)| placement.is_in(water, R::IS_SHARED))
        {
            let known =
                known.entry(entity).or_insert(Known { key: placement.key, generation: 0, is_faulty: false });
            let is_new = std::mem::replace(&mut known.generation, generation) != generation;
            if is_new || role.is_changed() || placement.is_changed() {
                let outcome = role.set(&placement, world);
                if !matches!(outcome, Some(Ok(()))) {
                    R::remove(known.key, world);
                }
                faults.check_once(Some(entity), outcome.unwrap_or(Ok(())), &mut known.is_faulty);
            }
        }
    }
}
