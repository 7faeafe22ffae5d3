//! Keeps each water's colliders in step with their entities.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    platform::collections::HashMap,
    prelude::*,
};
use floe::{Key, Pose, Shape};

use super::{
    colliders::{Covered, IgnoresWater, Solid, WaterCollider},
    key::WaterKey,
    placement::Placement,
    roster::Roster,
};
use crate::{
    messages::Faults,
    schedules::{Phase, Run},
    simulation::{Floe, per_water::PerWater, waters::Waters},
};

pub(super) fn plugin(app: &mut App) {
    Roster::watch::<(WaterCollider, Solid, Covered, IgnoresWater, WaterKey, Disabled)>(app);
    app.init_resource::<PerWater<Colliders>>().add_systems(Run::Send, sync.in_set(Phase::Set));
}

/// The entities that are in one water's world as colliders.
#[derive(Default)]
pub(crate) struct Colliders {
    known: EntityHashMap<Known>,
    entities: HashMap<Key, Entity>,
    /// Where a snapshot left the colliders that have not been set since.
    resumed: HashMap<Key, Pose>,
    /// The roster's count, and the water's generation and layers, at the last tick.
    seen: (u64, (u32, u32)),
}

struct Known {
    key: Key,
    generation: u32,
    solid: Solid,
    /// As the world has them, if it has the collider.
    set: Option<(Shape, Pose)>,
    is_faulty: bool,
}

impl Colliders {
    /// The entity that was last set under a key, and the generation in which it was.
    pub fn entity(&self, key: Key) -> Option<(Entity, u32)> {
        self.entities.get(&key).map(|entity| (*entity, self.known[entity].generation))
    }

    /// Of those that the world has.
    pub fn poses(&self) -> impl Iterator<Item = (Key, Pose)> {
        self.known.values().filter_map(|known| Some((known.key, known.set.as_ref()?.1)))
    }

    pub fn poses_to_save(&self) -> impl Iterator<Item = (Key, Pose)> {
        self.poses().chain(self.resumed.iter().map(|(&key, &pose)| (key, pose)))
    }

    /// Whether the world has any that is not a body.
    pub fn has_ground(&self) -> bool {
        let is_fixed = |options: WaterCollider| options.mass.is_none() && options.anchors_ice;
        self.known.values().any(|known| known.set.is_some() && is_fixed(known.solid.options))
    }

    /// Follows the origin, with the very sums that the world makes.
    pub fn shift(&mut self, to: Vec3) {
        let set = self.known.values_mut().filter_map(|known| known.set.as_mut()).map(|(_, pose)| pose);
        set.chain(self.resumed.values_mut()).for_each(|pose| pose.position -= to);
    }

    pub fn resume_from(&mut self, poses: impl Iterator<Item = (Key, Pose)>) {
        self.resumed = poses.collect();
    }
}

type Solids<'w, 's> = Query<
    'w,
    's,
    (Entity, Ref<'static, Placement>, Option<Ref<'static, WaterCollider>>, Option<&'static Solid>),
    (Or<(With<WaterCollider>, With<Solid>)>, Without<IgnoresWater>, Without<Covered>),
>;

fn sync(
    mut waters: Waters,
    mut colliders: ResMut<PerWater<Colliders>>,
    solids: Solids,
    roster: Res<Roster>,
    mut faults: Faults,
) {
    for floe in waters.working() {
        sync_one(colliders.of(floe.id()), floe, &solids, &roster, &mut faults);
    }
}

fn sync_one(
    colliders: &mut Colliders,
    floe: &mut Floe,
    solids: &Solids,
    roster: &Roster,
    faults: &mut Faults,
) {
    let Colliders { known, entities, resumed, seen } = colliders;
    let (generation, layers) = (floe.lifecycle().generation(), floe.world().settings().layers);
    let (is_fresh, world) = (floe.lifecycle().is_fresh(), floe.world_mut());
    let is_rearranged = roster.has_changed(&mut seen.0)
        | (std::mem::replace(&mut seen.1, (generation, layers)) != (generation, layers));
    if is_rearranged {
        known.retain(|&entity, known| {
            let stays = solids.get(entity).is_ok_and(|(_, placement, _, solid)| {
                placement.key == known.key && solid.is_none_or(|solid| solid.is_member_of(layers))
            });
            if !stays {
                world.remove_collider(known.key);
                entities.remove(&known.key);
            }
            stays
        });
    }
    // A collider that goes further in a tick than water can has been put there, and sweeps nothing.
    let longest_sweep = world.settings().max_speed * world.tick_seconds();
    for (entity, placement, options, solid) in solids {
        if !(is_rearranged || placement.is_changed() || options.as_ref().is_some_and(Ref::is_changed)) {
            continue;
        }
        let (key, pose) = (placement.key, placement.pose);
        let solid = Solid::of(solid, options.as_deref());
        if !solid.is_member_of(layers) {
            continue;
        }
        let known = known.entry(entity).or_insert_with(|| {
            entities.insert(key, entity);
            Known { key, generation, solid, set: None, is_faulty: false }
        });
        let is_same = std::mem::replace(&mut known.solid, solid) == solid;
        if std::mem::replace(&mut known.generation, generation) != generation {
            known.set = None;
        } else if is_same && known.set.is_some() && !placement.is_changed() {
            continue;
        }
        let Some(shape) = placement.shape_for(world.spacing()) else {
            if known.set.take().is_some() {
                world.remove_collider(key);
            }
            continue;
        };
        // Until the water goes on, that is where it last met the collider.
        let saved = resumed.get(&key).copied().filter(|_| is_fresh);
        let last = saved.or(known.set.as_ref().map(|(_, pose)| *pose));
        let from = last.filter(|last| last.position.distance(pose.position) <= longest_sweep);
        let is_kept = is_same
            && !is_fresh
            && from.is_some()
            && known.set.as_ref().is_some_and(|(known, _)| known == shape);
        let placed = match is_kept {
            true => Ok(()),
            false => {
                world.set_collider(key, solid.options.to_collider(shape.clone()).at(from.unwrap_or(pose)))
            }
        };
        let outcome = placed.and_then(|()| world.move_collider(key, pose));
        known.set = outcome.is_ok().then(|| (shape.clone(), pose));
        if outcome.is_err() {
            world.remove_collider(key);
        }
        faults.check_once(Some(entity), outcome, &mut known.is_faulty);
    }
    if !is_fresh {
        resumed.clear();
    }
}
