//! Solids that the water meets, and its push on those that are free.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    platform::collections::HashMap,
    prelude::*,
};
use floe::{BodyId, Collider, Key, Mass, Pose, Shape};

use super::{WaterKey, placement::Placement, roster::Roster, shaping::Shaping};
use crate::{Floe, Phase, Run, WaterImpulse, ice::Pieces, messages::Faults, scene::Playing};

pub(super) fn plugin(app: &mut App) {
    Roster::watch::<(WaterCollider, Solid, Covered, IgnoresWater, WaterKey, Disabled)>(app);
    app.init_resource::<Colliders>()
        .register_type::<WaterCollider>()
        .register_type::<IgnoresWater>()
        .add_systems(Run::Receive, pass_on_impulses.in_set(Phase::Hear).after(crate::ice::follow_events))
        .add_systems(Run::Send, sync.in_set(Phase::Set));
}

/// Makes the entity's [shape](crate::WaterShape) a solid. As its `Transform` moves, it pushes the water.
///
/// Avian's colliders need none; on them, or on their body, it only sets options.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Shaping)]
#[non_exhaustive]
pub struct WaterCollider {
    /// Whether it is a container, with a wall of no thickness.
    pub hollow: bool,
    /// Whether it is a container with no lid on its own +y side.
    pub open_top: bool,
    /// The water meets it only when these bits share one with [`floe::Settings::layers`].
    pub layers: u32,
    /// What it warms or cools the water that touches it toward, °C.
    pub temperature: Option<f32>,
    /// Whether ice that freezes against it stays put for as long as it stands still.
    pub anchors_ice: bool,
    /// Makes it a free body of a physics engine other than Avian, which gets [`WaterImpulse`]s.
    #[reflect(ignore, clone)]
    pub mass: Option<Mass>,
}

impl Default for WaterCollider {
    fn default() -> Self {
        Self {
            hollow: false,
            open_top: false,
            layers: u32::MAX,
            temperature: None,
            anchors_ice: true,
            mass: None,
        }
    }
}

impl WaterCollider {
    /// A closed container, whose shape is its inside.
    pub fn container() -> Self {
        Self { hollow: true, ..default() }
    }

    /// A container with no lid.
    pub fn tank() -> Self {
        Self { open_top: true, ..Self::container() }
    }

    /// Sets its layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets its temperature, °C.
    pub fn temperature(self, celsius: f32) -> Self {
        Self { temperature: Some(celsius), ..self }
    }

    /// Sets whether ice freezes fast to it.
    pub fn anchors_ice(self, anchors_ice: bool) -> Self {
        Self { anchors_ice, ..self }
    }

    /// Sets its mass.
    pub fn mass(self, mass: Mass) -> Self {
        Self { mass: Some(mass), ..self }
    }

    fn dress(&self, shape: Shape) -> Collider {
        let mut collider = Collider::new(shape).hollow(self.hollow).open_top(self.open_top);
        if let Some(celsius) = self.temperature {
            collider = collider.temperature(celsius);
        }
        if let Some(mass) = self.mass {
            collider = collider.mass(mass);
        }
        collider.layers(self.layers).anchors_ice(self.anchors_ice)
    }
}

/// Lets the water pass through a collider, through all of a body, or through one part of a model.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct IgnoresWater;

/// A physics engine's word on an entity that the water meets. It overrides a `WaterCollider`.
#[derive(Component, Clone, Copy, PartialEq)]
#[require(Shaping)]
pub(crate) struct Solid {
    pub options: WaterCollider,
    /// How many times its true mass the water is told.
    pub heft: f32,
}

/// On an entity whose solid is another's: its body's, or its colliders'.
#[derive(Component, Clone, Copy)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "only Avian has bodies"))]
pub(crate) struct Covered;

/// The entities that are in the water's world as colliders.
#[derive(Resource, Default)]
pub(crate) struct Colliders {
    known: EntityHashMap<Known>,
    entities: HashMap<Key, Entity>,
    /// Where a snapshot left the colliders that have not been set since.
    resumed: HashMap<Key, Pose>,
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
    pub fn poses(&self) -> impl Iterator<Item = (Key, Pose)> {
        let poses = self.known.values().filter_map(|known| Some((known.key, known.set.as_ref()?.1)));
        poses.chain(self.resumed.iter().map(|(&key, &pose)| (key, pose)))
    }

    pub fn resume_from(&mut self, poses: impl Iterator<Item = (Key, Pose)>) {
        self.resumed = poses.collect();
    }
}

fn sync(
    mut floe: ResMut<Floe>,
    mut colliders: ResMut<Colliders>,
    solids: Query<
        (Entity, Ref<Placement>, Option<Ref<WaterCollider>>, Option<&Solid>),
        (Or<(With<WaterCollider>, With<Solid>)>, Without<IgnoresWater>, Without<Covered>),
    >,
    roster: Res<Roster>,
    mut seen: Local<(u64, u32)>,
    mut faults: Faults,
) {
    let Colliders { known, entities, resumed } = &mut *colliders;
    let (generation, is_loading, world) = (floe.generation, floe.is_loading(), floe.world_mut());
    let is_rearranged =
        roster.has_changed(&mut seen.0) | (std::mem::replace(&mut seen.1, generation) != generation);
    if is_rearranged {
        known.retain(|&entity, known| {
            let stays = solids.get(entity).is_ok_and(|(_, placement, ..)| placement.key == known.key);
            if !stays {
                world.remove_collider(known.key);
                entities.remove(&known.key);
            }
            stays
        });
    }
    // A collider that goes further in a tick than water can has been put there, and sweeps nothing.
    let longest_sweep = world.settings().max_speed * world.tick_seconds();
    for (entity, placement, options, solid) in &solids {
        if !(is_rearranged || placement.is_changed() || options.as_ref().is_some_and(Ref::is_changed)) {
            continue;
        }
        let (key, pose) = (placement.key, placement.pose);
        let solid = solid
            .copied()
            .unwrap_or(Solid { options: options.as_deref().copied().unwrap_or_default(), heft: 1.0 });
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
        let Some(shape) = &placement.shape else {
            if known.set.take().is_some() {
                world.remove_collider(key);
            }
            continue;
        };
        let last = known.set.as_ref().map(|(_, pose)| *pose).or_else(|| resumed.remove(&key));
        let from = last.filter(|last| last.position.distance(pose.position) <= longest_sweep);
        let is_kept =
            is_same && from.is_some() && known.set.as_ref().is_some_and(|(known, _)| known == shape);
        let placed = match is_kept {
            true => Ok(()),
            false => world.set_collider(key, solid.options.dress(shape.clone()).at(from.unwrap_or(pose))),
        };
        let outcome = placed.and_then(|()| world.move_collider(key, pose));
        known.set = outcome.is_ok().then(|| (shape.clone(), pose));
        if outcome.is_err() {
            world.remove_collider(key);
        }
        faults.check_once(Some(entity), outcome, &mut known.is_faulty);
    }
    if !is_loading {
        resumed.clear();
    }
}

fn pass_on_impulses(
    mut floe: ResMut<Floe>,
    colliders: Res<Colliders>,
    pieces: Res<Pieces>,
    playing: Res<Playing>,
    unplaced: Query<(Entity, &WaterKey)>,
    mut impulses: MessageWriter<WaterImpulse>,
) {
    if playing.moves_bodies() {
        return;
    }
    let generation = floe.generation;
    for impulse in floe.world_mut().take_impulses() {
        let entity = match impulse.body {
            BodyId::Collider(key) => {
                let is_current = |entity: &Entity| colliders.known[entity].generation == generation;
                let set = colliders.entities.get(&key).copied();
                // Straight after a restore, the key may have passed to an entity that is not yet set.
                let named =
                    || unplaced.iter().find(|(_, own)| key == (**own).into()).map(|(entity, _)| entity);
                set.filter(is_current).or_else(named).or(set)
            }
            BodyId::Ice(id) => pieces.entity(id),
            _ => None,
        };
        let Some(entity) = entity else { continue };
        let heft = colliders.known.get(&entity).map_or(1.0, |known| known.solid.heft);
        impulses.write(WaterImpulse {
            entity,
            linear: impulse.linear / heft,
            angular: impulse.angular / heft,
        });
    }
}
